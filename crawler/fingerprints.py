"""Hashes by which texts are compared."""

import json
import re
from collections.abc import Mapping
from hashlib import sha256
from urllib.parse import urlsplit

from .policy.urls import without_signature
from .similarity import without_link_targets

_TARGET_WITH_QUERY = re.compile(r"\]\([^) ?\n]*+\?[^) \n]*+")
_OPENING = 10_000
_DIGITS_AS_0 = bytes.maketrans(b"123456789", b"0" * 9)
_ZERO = ord("0")
# Both start with a single digit, which lets the search skip quickly over all other characters.
_NUMBER = re.compile(r"\d\d*(?:[.,:]\d+)*")
_DATE = re.compile(
    r"""\d(?:
        \d*+ (?: [-/]\d+(?:[-/]\d+)? | \.\d+\.\d+ | 年(?:\d+月)?(?:\d+日)? )
        # At the start of a word: a day that is followed by its year, or a year alone.
        | (?<!\w\d) (?: \d?\S{0,2} (?: [ ](?:\w+[ ]){1,3} | ,?[ ] ) [12] | (?<=[12]) ) \d{3}\b
    )""",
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


def text_fingerprint(title: str, content: str) -> str:
    """Equal for copies of a page, whose links may carry different session ids."""
    return _hash(f"{title}\n{without_link_targets(content)}")


def words_fingerprint(title: str, content: str) -> str:
    """Equal for pages that differ only in their numbers."""
    text = f"{title}\n{without_link_targets(content[:_OPENING])}".encode("utf-8", "replace")
    words = [word for word in set(text.translate(_DIGITS_AS_0).split()) if _ZERO not in word]
    return sha256(b" ".join(sorted(words))).hexdigest()[:24]


def figures_fingerprint(url: str, content: str) -> str:
    """Equal for two empty days or months of a calendar, but not for two tide tables."""
    text = _DATE.sub(" ", without_link_targets(content[:_OPENING]))
    figures = _NUMBER.findall(text)
    parts = urlsplit(url)
    in_url = map(int, re.findall(r"\d{1,9}", f"{parts.path}?{parts.query}#{parts.fragment}"))
    # The page's own number, and those of the links to the one before and after.
    ignored = {str(number + step) for number in in_url for step in (-1, 0, 1)}
    if len(figures) >= len(_DAYS) and _DAYS.issubset(figure.lstrip("0") for figure in figures):
        ignored |= _DAYS_AND_WEEKS
    return _hash(" ".join([figure for figure in figures if figure not in ignored]))


def _hash(text: str) -> str:
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:24]
