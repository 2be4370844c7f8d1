"""What a file's name says about it."""

import re
import unicodedata
from pathlib import PurePosixPath

_YEAR = r"(?P<year>(?:1[5-9]|20)\d\d)"
_PATTERNS = (
    re.compile(rf"(?P<author>[^_]+)_(?P<title>.+)_{_YEAR}"),
    re.compile(rf"(?P<author>.+?) [-–—] (?P<title>.+?) ?[(（]{_YEAR}[)）]"),
)
_LONE_YEAR = re.compile(r"(?<![^\W_])(?:19\d\d|20[0-4]\d)(?![^\W_])")


def named_properties(name: str) -> dict[str, object]:
    """Author, title and year from `Author_Title_2024.txt` or `Author - Title (2024).md`."""
    stem = unicodedata.normalize("NFC", PurePosixPath(name).stem)
    for pattern in _PATTERNS:
        match = pattern.fullmatch(stem)
        # `meeting_notes_2024` and `01_Intro_2024` name no one.
        if match and match["author"][0].isalpha() and not match["author"].islower():
            return {**match.groupdict(), "title": match["title"].replace("_", " ")}
    return {}


def year_in(name: str) -> str:
    """The last year that stands alone in the name."""
    stem = PurePosixPath(name).stem
    return str(named_properties(name).get("year") or ["", *_LONE_YEAR.findall(stem)][-1])
