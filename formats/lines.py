"""Join the printed lines of a paragraph back into running text."""

import re
from collections.abc import Collection, Iterable

# Scripts that put no spaces between words.
UNSPACED = "[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
_IS_UNSPACED = re.compile(UNSPACED).match
_BROKEN_WORD = re.compile(r"([^\W\d_]{1,40})[-\u2010\xad]$")
_FIRST_WORD = re.compile(r"[^\W\d_]*")
_COMPOUND = re.compile(r"(?<![^\W\d_])[^\W\d_]++-[^\W\d_]+")


def compounds(text: str) -> set[str]:
    """The hyphenated words of a text, whose hyphen also belongs at the end of a line."""
    return {word.lower() for word in _COMPOUND.findall(text)}


def join_lines(lines: Iterable[str], known_compounds: Collection[str] = ()) -> str:
    pieces: list[str] = []
    for line in filter(None, lines):
        if pieces:
            pieces[-1] = _ending(pieces[-1], line, known_compounds)
        pieces.append(line)
    return "".join(pieces)


def _ending(line: str, following: str, known_compounds: Collection[str]) -> str:
    if line[-1] in "-\u2010\xad" and (broken := _BROKEN_WORD.search(line[-41:])):
        rest = "".join(_FIRST_WORD.findall(following[:40])[:1])
        is_compound = not rest.islower() and not (rest.isupper() and broken[1].isupper())
        is_compound = is_compound or f"{broken[1]}-{rest}".lower() in known_compounds
        return line if is_compound and line[-1] != "\xad" else line[:-1]
    is_closed_up = line[-1] in "\n-–—/" and line[-2:-1] != " "
    if is_closed_up or line[-1] == "\n" or (_IS_UNSPACED(line[-1]) and _IS_UNSPACED(following)):
        return line
    return line + " "
