"""Write the lines of a block of code as they were typed."""

import re
from itertools import pairwise
from statistics import median

from . import tolerances as tol
from .lines import Line

_WIDEST_INDENT = 200
# The arrows with which Sphinx, minted and listings show that they had to break a long line.
# TeX builds a hooked arrow from two glyphs, whose characters depend on the font.
_GOES_ON = re.compile(r" ?(?:←[-֓↩˒]|[↩↵⤦⏎])$")
_WENT_ON = re.compile(r"^(?:[˓,↪֒] ?→|[↪⤷])")


def code_text(lines: list[Line], left: float | None = None) -> str:
    """Return the lines with their indents, counted from `left` or else from the leftmost."""
    pitch = _pitch(lines)
    left = min(line.left for line in lines) if left is None else left
    step = min((b.bottom - a.bottom for a, b in pairwise(lines)), default=0)
    rows: list[str] = []
    for above, line in zip([lines[0], *lines], lines, strict=False):
        text, size = line.code or line.text, line.font.size
        if rows and (_GOES_ON.search(rows[-1]) or _WENT_ON.match(text)):
            rows[-1] = _unbroken(rows[-1], text)
            continue
        if line.bottom - above.bottom > max(1.5 * min(step, 1.5 * size), 1.6 * size):
            rows.append("")
        rows.append(" " * min(round((line.left - left) / pitch), _WIDEST_INDENT) + text)
    return "\n".join(rows)


def _unbroken(start: str, rest: str) -> str:
    start = _GOES_ON.sub("", start)
    # A space at the break is printed as a sign.
    start = start[:-1] + " " if start.endswith("␣") else start
    return start + _WENT_ON.sub("", rest)


def shared_left(first: list[Line], rest: list[Line]) -> float | None:
    """Return the left edge of a block's two parts, or None if their pages' margins differ."""
    lefts = [min(line.left for line in lines) for lines in (first, rest)]
    cells = (lefts[1] - lefts[0]) / _pitch(first)
    is_indent = abs(cells - round(cells)) < tol.OFF_GRID and abs(cells) <= tol.DEEPEST_CODE_STEP
    return min(lefts) if is_indent else None


def _pitch(lines: list[Line]) -> float:
    return median(line.width / len(line.code or line.text) for line in lines) or 1
