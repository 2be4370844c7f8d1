"""Tell blocks of code apart, and write their lines as they were typed."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain, pairwise
from statistics import median
from typing import TypeGuard

from . import tolerances as tol
from .lines import Line
from .paragraphs import Item, PagePassage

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
        leading = min(step, tol.WIDEST_CODE_LEADING * size)
        longest = max(tol.EMPTY_LINE_STEP * leading, tol.LEAST_EMPTY_LINE * size)
        if line.bottom - above.bottom > longest:
            rows.append("")
        rows.append(" " * min(round((line.left - left) / pitch), tol.MOST_CODE_SPACES) + text)
    return "\n".join(rows)


def _unbroken(start: str, rest: str) -> str:
    start, is_marked = _GOES_ON.subn("", start)
    # listings never breaks a word, and does not always print the space that it breaks at.
    start += " " * (bool(is_marked) and start[-1:].isalnum() and rest[:1].isalnum())
    # A space at the break is printed as a sign.
    start = start[:-1] + " " if start.endswith("␣") else start
    return start + _WENT_ON.sub("", rest)


def with_blocks_apart(pages: list[list[Item]]) -> list[list[Item]]:
    """Split code wherever a gap is not a whole number of the document's lines of code."""
    steps: dict[float, Counter[float]] = defaultdict(Counter)
    for item in chain(*pages):
        for line, below in pairwise(item.lines if _is_code(item) else ()):
            steps[line.font.size][round(below.bottom - line.bottom, 1)] += 1
    usual = {size: own.most_common(1)[0][0] for size, own in steps.items()}
    return [
        [own for item in page for own in (_blocks(item, usual) if _is_code(item) else [item])]
        for page in pages
    ]


def _is_code(item: Item) -> TypeGuard[PagePassage]:
    return isinstance(item, PagePassage) and item.is_code


def _blocks(code: PagePassage, steps: dict[float, float]) -> list[PagePassage]:
    blocks = [replace(code, lines=code.lines[:1])]
    for line, below in pairwise(code.lines):
        count = (below.bottom - line.bottom) / (steps[line.font.size] or 1)
        if count > tol.LEAST_CODE_BREAK and abs(count - round(count)) > tol.OFF_LINE:
            blocks.append(replace(code, lines=[], starts_run=False))
        blocks[-1].lines.append(below)
    return blocks


def shared_left(left: float, rest: list[Line]) -> float | None:
    """Return a block's left edge once `rest` is added, or None if that page's margin differs."""
    own = min(line.left for line in rest)
    cells = (own - left) / _pitch(rest)
    is_indent = abs(cells - round(cells)) < tol.OFF_GRID and abs(cells) <= tol.DEEPEST_CODE_STEP
    return min(left, own) if is_indent else None


def _pitch(lines: list[Line]) -> float:
    return median(line.width / len(line.code or line.text) for line in lines) or 1
