"""Compare texts in any language: by their words, by sketches of them, and by hashes."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from heapq import nsmallest
from itertools import combinations
from typing import NamedTuple
from urllib.parse import urlsplit
from zlib import crc32

from ..formats.text.ages import without_ages
from ..formats.text.scripts import UNSPACED_LETTERS
from .markdown import (
    link_targets,
    without_link_positions,
    without_link_signatures,
    without_link_targets,
)

# Scripts without spaces are cut into pairs of characters.
_WORD = re.compile(rf"[{UNSPACED_LETTERS}]{{1,2}}|\d+(?:[.,:]\d+)+|[^\W_{UNSPACED_LETTERS}]+")
_SKETCH_SIZE = 48

# The smallest hashes of a text's words, in order: a sample that similar texts share.
Sketch = tuple[int, ...]

# The words and figures fingerprints cover only this many characters.
_OPENING = 10_000
_DIGITS_AS_0 = bytes.maketrans(b"123456789", b"0" * 9)
_ZERO = ord("0")
# Latin, Arabic, Persian, Devanagari, Bengali, Thai and full-width digits. Searching for these is
# twice as fast as searching for `\d`.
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


def word_list(text: str) -> list[str]:
    """Return the text's words in their order, in lower case."""
    return _WORD.findall(without_link_targets(text).casefold())


def words_in(text: str) -> frozenset[str]:
    """Return the text's distinct words, in lower case."""
    return frozenset(word_list(text))


def phrases_in(text: str) -> frozenset[str]:
    """Return each run of three words. A long text has most common words, but few phrases."""
    words = word_list(text)
    return frozenset(map(" ".join, zip(words, words[1:], words[2:], strict=False)))


def share_within(words: frozenset[str], others: frozenset[str]) -> float:
    """Return the share of the words that are among the others, from 0 to 1."""
    return len(words & others) / len(words) if words else 0.0


def resemblance(words: frozenset[str], others: frozenset[str]) -> float:
    """Return the Jaccard index. Two empty texts are alike."""
    return len(words & others) / len(words | others) if words or others else 1.0


def sketch_of(words: Iterable[str]) -> Sketch:
    return tuple(nsmallest(_SKETCH_SIZE, {crc32(word.encode()) for word in words}))


def sketch_resemblance(one: Sketch, other: Sketch) -> float:
    """Estimate `resemblance` from two sketches. It is exact for short texts."""
    sample = sorted({*one, *other})[:_SKETCH_SIZE]
    return len(set(one).intersection(other, sample)) / len(sample) if sample else 1.0


class SketchIndex:
    """Finds a similar text among many, in a time that does not grow with their number."""

    # Only common words overflow a bucket, and similar texts also share a rarer one.
    _BUCKET_SIZE = 12

    def __init__(self, least_resemblance: float) -> None:
        self._least = least_resemblance
        self._exact: dict[Sketch, list[str]] = {}
        self._buckets: dict[Sketch, list[Sketch]] = {}

    def add(self, sketch: Sketch, name: str) -> None:
        if sketch not in self._exact:
            for key in _keys(sketch):
                if len(bucket := self._buckets.setdefault(key, [])) < self._BUCKET_SIZE:
                    bucket.append(sketch)
        self._exact.setdefault(sketch, []).append(name)

    def find(self, sketch: Sketch) -> str | None:
        names = self._names_like(sketch)
        return names[-1] if names else None

    def take(self, sketch: Sketch) -> str | None:
        """Like `find`, but never return the same name twice."""
        names = self._names_like(sketch)
        return names.pop() if names else None

    def _names_like(self, sketch: Sketch) -> list[str]:
        if names := self._exact.get(sketch):
            return names
        for key in _keys(sketch):
            for other in self._buckets.get(key, ()):
                if self._exact[other] and sketch_resemblance(sketch, other) >= self._least:
                    return self._exact[other]
        return []


class Fingerprints(NamedTuple):
    """Hashes by which a harvest finds copies of a page, and endless series of pages."""

    # Equal for exact copies.
    text: str = ""
    # Equal for pages that differ only in their numbers.
    words: str = ""
    # Equal for pages with the same numbers, dates aside.
    figures: str = ""


def record_digest(
    content: str, properties: Mapping[str, object], extra: Mapping[str, object] | None = None
) -> str:
    """Return a hash of a record's text and properties. A different one makes it `changed`.

    Ages such as "5 minutes ago" do not count. `extra` is what pipelines have added, as JSON gives
    it back.
    """
    # Sites rotate this picture, or sign its address anew for each request.
    compared = {**properties, "header_image": ""}
    for name in ("title", "abstract"):
        if isinstance(value := compared.get(name), str):
            compared[name] = without_ages(value)
    stated = json.dumps(compared, sort_keys=True, default=str)
    if extra:
        stated += json.dumps(extra, sort_keys=True)
    # A forum's links lead to the first unread post, which our own reading moves.
    text = without_link_positions(without_link_signatures(content))
    return _hash(f"{stated}\n{_ageless(text)}")


def page_fingerprints(url: str, title: str, content: str) -> Fingerprints:
    # The targets of links may carry session ids.
    text = without_link_targets(content)
    return Fingerprints(
        _hash(f"{title}\n{text}"), _words_fingerprint(title, text), figures_fingerprint(url, text)
    )


def figures_fingerprint(url: str, text: str) -> str:
    """Hash a page's numbers, so that two empty calendar days match and two tide tables do not."""
    found = _DATE_OR_NUMBER.finditer(text, 0, _OPENING)
    figures = [match[0] for match in found if match.lastgroup != "date"]
    parts = urlsplit(url)
    in_url = map(int, re.findall(r"\d{1,9}", f"{parts.path}?{parts.query}#{parts.fragment}"))
    # Ignore the page's own number, and those of the previous and the next page.
    ignored = {str(number + step) for number in in_url for step in (-1, 0, 1)}
    if len(figures) >= len(_DAYS) and _DAYS.issubset(figure.lstrip("0") for figure in figures):
        ignored |= _DAYS_AND_WEEKS
    return _hash(" ".join([figure for figure in figures if figure not in ignored]))


def _ageless(text: str) -> str:
    """Return the text with one mark for every age, and if it has any, its links' targets last."""
    # A link's target can stand within an age, as in `[5 minutes](url) ago`.
    bare = without_link_targets(text)
    ageless = without_ages(bare)
    return text if ageless == bare else "\n".join([ageless, *link_targets(text)])


def _words_fingerprint(title: str, text: str) -> str:
    opening = f"{title}\n{text[:_OPENING]}".encode("utf-8", "replace").translate(_DIGITS_AS_0)
    # A sum, so that the words need not be sorted.
    return f"{sum([crc32(word) for word in set(opening.split()) if _ZERO not in word]):x}"


def _keys(sketch: Sketch) -> Iterator[Sketch]:
    return combinations(sketch[:4], 2)


def _hash(text: str) -> str:
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:24]
