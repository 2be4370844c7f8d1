"""How alike two texts are, in any language."""

import re
from collections.abc import Iterable, Iterator
from heapq import nsmallest
from itertools import combinations
from zlib import crc32

# Scripts without spaces are cut into pairs of characters.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|\d+(?:[.,:]\d+)+|[^\W_{_UNSPACED}]+")
_LINK_TARGET = re.compile(r"\]\([^) \n]*+\)")
_SKETCH_SIZE = 48

# The smallest hashes of a text's words, in order: a sample that like texts share.
Sketch = tuple[int, ...]


def without_link_targets(text: str) -> str:
    return _LINK_TARGET.sub("]", text)


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(without_link_targets(text).casefold()))


def phrases_in(text: str) -> frozenset[str]:
    """Each three words in a row. A long text has most common words, but few phrases."""
    words = _WORD.findall(without_link_targets(text).casefold())
    return frozenset(map(" ".join, zip(words, words[1:], words[2:], strict=False)))


def share_within(words: frozenset[str], others: frozenset[str]) -> float:
    """How many of the words are among the others, from 0 to 1."""
    return len(words & others) / len(words) if words else 0.0


def resemblance(words: frozenset[str], others: frozenset[str]) -> float:
    """The Jaccard index. Two empty texts are alike."""
    return len(words & others) / len(words | others) if words or others else 1.0


def sketch_of(words: Iterable[str]) -> Sketch:
    return tuple(nsmallest(_SKETCH_SIZE, {crc32(word.encode()) for word in words}))


def sketch_resemblance(one: Sketch, other: Sketch) -> float:
    """An estimate of `resemblance`; exact for short texts."""
    sample = sorted({*one, *other})[:_SKETCH_SIZE]
    return len(set(one).intersection(other, sample)) / len(sample) if sample else 1.0


class SketchIndex:
    """Finds a like text among many, in a time that does not grow with their number."""

    # Only common words fill a bucket, and like texts meet in another as well.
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
        """As `find`, but no name is given twice."""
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


def _keys(sketch: Sketch) -> Iterator[Sketch]:
    return combinations(sketch[:4], 2)
