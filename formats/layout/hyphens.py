"""Tell from the rest of a document which hyphens at the ends of its lines belong to their words."""

import re
from itertools import pairwise

from ..text.scripts import compounds
from . import tolerances as tol
from .lines import Line

_LETTERS = re.compile(r"[^\W\d_]+")
_PATH = re.compile(r"/.*/|[a-z]{2}\.[a-z]{2}")
_BROKEN = re.compile(r"([^\W\d_]+)-\n([^\W\d_]+)")


def hyphenated_words(lines: list[Line]) -> set[str]:
    """Return the words, in lower case, that keep their hyphen at the end of a line.

    They have it elsewhere, or are code, a path or a host, or the document never breaks a word.
    """
    known = compounds(" ".join([line.text for line in lines if "-" in line.text[:-1]]))
    reach = tol.LONGEST_WORD_PART
    breaks = [
        (found[1], found[2], _ends_in_code(line, below))
        for line, below in pairwise(lines)
        if line.text.endswith("-")
        and (found := _BROKEN.search(f"{line.text[-reach:]}\n{below.text[:reach]}".lower()))
    ]
    if not breaks:
        return known
    tokens = set(" ".join([line.text for line in lines]).lower().split())
    words = set(_LETTERS.findall(" ".join(tokens)))
    broken = sum(start + rest in words for start, rest, _ in breaks)
    whole = sum(f"{start}-{rest}" in known for start, rest, _ in breaks)
    never_breaks = whole >= tol.HYPHENS_PER_BREAK * max(broken, 1)
    return known | {
        f"{start}-{rest}"
        for start, rest, is_code in breaks
        if (is_code or never_breaks) and start + rest not in words
    }


def _ends_in_code(line: Line, below: Line) -> bool:
    is_path = bool(_PATH.search(line.text.rpartition(" ")[2] + below.text.partition(" ")[0]))
    return is_path or (line.ends_monospaced and not line.font.is_monospaced)
