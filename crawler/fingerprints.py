"""Hashes by which texts are compared."""

import json
import re
from collections.abc import Mapping
from hashlib import sha256
from urllib.parse import urlsplit
from zlib import crc32

from .policy.urls import without_signature

_TARGET_WITH_QUERY = re.compile(r"\]\([^) ?\n]*+\?[^) \n]*+")
_OPENING = 10_000
_DIGITS_AS_0 = bytes.maketrans(b"123456789", b"0" * 9)
_ZERO = ord("0")
# Latin, Arabic, Persian, Devanagari, Bengali, Thai and wide. A search skips to these twice as fast
# as to `\d`.
_DIGIT = "[0-9\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u09e6-\u09ef\u0e50-\u0e59\uff10-\uff19]"
_DATE_OR_NUMBER = re.compile(
    _DIGIT
    + r"""(?:(?P<date>
        \d*+ (?: [-/]\d+(?:[-/]\d+)? | \.\d+\.\d+ | 年(?:\d+月)?(?:\d+日)? )
        # At the start of a word: a day that is followed by its year, or a year alone.
        | (?<!\w\d) (?: \d?\S{0,2} (?: [ ](?:\w+[ ]){1,3} | ,?[ ] ) [12] | (?<=[12]) ) \d{3}\b
    ) | \d*(?:[.,:]\d+)*)""",
    re.X,
)
# A month's grid shows the days, and may show the weeks.
_DAYS = frozenset(map(str, range(1, 29)))
_DAYS_AND_WEEKS = frozenset(f"{number:0{width}}" for number in range(54) for width in (1, 2))


def digest(content: str, properties: Mapping[str, object]) -> str:
    """Equal while a record's text and properties are."""
    # The address of a picture or a download may be signed anew for each request.
    picture = str(properties.get("header_image", "")).partition("?")[0]
    stated = json.dumps({**properties, "header_image": picture}, sort_keys=True, default=str)
    if "](" in content:
        content = _TARGET_WITH_QUERY.sub(lambda target: without_signature(target[0]), content)
    return _hash(f"{stated}\n{content}")


def text_fingerprint(title: str, text: str) -> str:
    """Equal for copies of a page.

    Here and below, `text` is without the targets of its links, which may carry session ids.
    """
    return _hash(f"{title}\n{text}")


def words_fingerprint(title: str, text: str) -> str:
    """Equal for pages that differ only in their numbers."""
    opening = f"{title}\n{text[:_OPENING]}".encode("utf-8", "replace").translate(_DIGITS_AS_0)
    # A sum, so that the words need not be sorted.
    return f"{sum([crc32(word) for word in set(opening.split()) if _ZERO not in word]):x}"


def figures_fingerprint(url: str, text: str) -> str:
    """Equal for two empty days or months of a calendar, but not for two tide tables."""
    found = _DATE_OR_NUMBER.finditer(text, 0, _OPENING)
    figures = [match[0] for match in found if match.lastgroup != "date"]
    parts = urlsplit(url)
    in_url = map(int, re.findall(r"\d{1,9}", f"{parts.path}?{parts.query}#{parts.fragment}"))
    # The page's own number, and those of the links to the one before and after.
    ignored = {str(number + step) for number in in_url for step in (-1, 0, 1)}
    if len(figures) >= len(_DAYS) and _DAYS.issubset(figure.lstrip("0") for figure in figures):
        ignored |= _DAYS_AND_WEEKS
    return _hash(" ".join([figure for figure in figures if figure not in ignored]))


def _hash(text: str) -> str:
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:24]
