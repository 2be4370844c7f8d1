"""Writing systems: which have no spaces, which run right to left, and how their lines join."""

import re
from collections.abc import Collection, Iterable

# Ranges for a regular expression's character class.
IDEOGRAPHS = "\u3005\u3400-\u9fff\U00020000-\U0003ffff"
HANGUL = "\uac00-\ud7a3"
# The letters of Thai, Lao, Burmese, Khmer, Japanese and Chinese, which put no spaces between words.
UNSPACED_LETTERS = f"\u0e01-\u0eff\u1000-\u1049\u1780-\u17d3\u3041-\u30fa\u30fc{IDEOGRAPHS}"

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Printed lines and words are joined without a space between these: Thai, Japanese and Chinese,
# with their punctuation and full-width forms.
UNSPACED = "[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
_IS_UNSPACED = re.compile(UNSPACED).match
_BROKEN_WORD = re.compile(r"([^\W\d_]{1,40})[-\u2010\xad]$")
_FIRST_WORD = re.compile(r"[^\W\d_]*")
_COMPOUND = re.compile(r"(?<![^\W\d_])[^\W\d_]++-[^\W\d_]+")
# A URL, a mail address, an option, or a name with several hyphens. Typesetters
# break these only at their own hyphens, since a reader could not tell which to type.
_NAME = re.compile(r"://|\w@\w|www\.|^\W*--?[a-z]|[a-z]-[a-z]+-[a-z]+-[a-z]")


def compounds(text: str) -> set[str]:
    """Return a text's hyphenated words, which keep their hyphen at the end of a line too."""
    return {word.lower() for word in _COMPOUND.findall(text)}


def is_unspaced_joint(before: str, after: str) -> bool:
    """True if the two texts meet in a script that puts no spaces between its words."""
    return bool(_IS_UNSPACED(before[-1]) and _IS_UNSPACED(after))


def join_lines(lines: Iterable[str], known_compounds: Collection[str] = ()) -> str:
    pieces: list[str] = []
    for line in filter(None, lines):
        if pieces:
            pieces[-1] = _ending(pieces[-1], line, known_compounds)
        pieces.append(line)
    return "".join(pieces)


def _is_in_name(line: str, following: str) -> bool:
    """True if the line ends inside an address, an option or the like."""
    start, rest = line[-200:].rpartition(" ")[2], following[:200].partition(" ")[0]
    return line[-1] == "-" and bool(_NAME.search(start + rest))


def _ending(line: str, following: str, known_compounds: Collection[str]) -> str:
    if line[-1] in "-\u2010\xad" and (broken := _BROKEN_WORD.search(line[-41:])):
        rest = "".join(_FIRST_WORD.findall(following[:40])[:1])
        is_compound = not rest.islower() and not (rest.isupper() and broken[1].isupper())
        is_compound = is_compound or f"{broken[1]}-{rest}".lower() in known_compounds
        is_compound = is_compound or _is_in_name(line, following)
        return line if is_compound and line[-1] != "\xad" else line[:-1]
    is_closed_up = line[-1] in "\n-–—/" and line[-2:-1] != " "
    if is_closed_up or line[-1] == "\n" or is_unspaced_joint(line, following):
        return line
    return line + " "
