"""Line up two sequences, in time that grows about as fast as they do.

difflib alone takes quadratic time or worse. So long sequences are first cut at items that occur
once in each, as patience diff does.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

# An index in the old sequence, and its partner in the new.
Pair = tuple[int, int]

_MOST_COMPARISONS = 10_000
_DEEPEST = 40


def matches(old: Sequence[str], new: Sequence[str], depth: int = 0) -> list[Pair]:
    """Return the indexes of equal items, as pairs in rising order."""
    head = common_length(old, new)
    tail = common_length(old[head:][::-1], new[head:][::-1])
    middle = _inner_matches(old[head : len(old) - tail], new[head : len(new) - tail], depth)
    return [
        *((at, at) for at in range(head)),
        *((head + old_at, head + new_at) for old_at, new_at in middle),
        *((len(old) - back, len(new) - back) for back in range(tail, 0, -1)),
    ]


def gaps(pairs: Sequence[Pair], old_length: int, new_length: int) -> Iterator[tuple[range, range]]:
    """Yield the ranges that lie before, between and after the pairs."""
    old_from = new_from = 0
    for old_at, new_at in (*pairs, (old_length, new_length)):
        if old_at > old_from or new_at > new_from:
            yield range(old_from, old_at), range(new_from, new_at)
        old_from, new_from = old_at + 1, new_at + 1


def anchors(old: Sequence[str], new: Sequence[str], only_unique: bool = True) -> list[Pair]:
    """Pair the items that occur equally often in both, as far as their order allows."""
    old_counts, new_counts = Counter(old), Counter(new)
    indexes: defaultdict[str, list[int]] = defaultdict(list)
    for at in reversed(range(len(new))):
        indexes[new[at]].append(at)
    candidates = [
        (at, indexes[item].pop())
        for at, item in enumerate(old)
        if old_counts[item] == new_counts[item] and (old_counts[item] == 1 or not only_unique)
    ]
    return _longest_rising(candidates)


def common_length(old: Sequence[str], new: Sequence[str]) -> int:
    """Count the items that both sequences begin with."""
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _inner_matches(old: Sequence[str], new: Sequence[str], depth: int) -> list[Pair]:
    if depth > _DEEPEST or set(old).isdisjoint(new):
        return []
    if len(old) * len(new) <= _MOST_COMPARISONS:
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        return [(a + step, b + step) for a, b, size in blocks for step in range(size)]
    found = anchors(old, new) or anchors(old, new, only_unique=False)
    stretches = list(gaps(found, len(old), len(new))) if found else _halves(len(old), len(new))
    for olds, news in stretches:
        inner = matches(old[olds.start : olds.stop], new[news.start : news.stop], depth + 1)
        found += [(olds.start + old_at, news.start + new_at) for old_at, new_at in inner]
    return sorted(found)


def _halves(old_length: int, new_length: int) -> list[tuple[range, range]]:
    old_half, new_half = old_length // 2, new_length // 2
    return [
        (range(old_half), range(new_half)),
        (range(old_half, old_length), range(new_half, new_length)),
    ]


def _longest_rising(pairs: list[Pair]) -> list[Pair]:
    # For each length, the pair that ends a rising run of that length at the lowest index.
    ends: list[Pair] = []
    before: dict[Pair, Pair | None] = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run, last = [], ends[-1] if ends else None
    while last is not None:
        run.append(last)
        last = before[last]
    return run[::-1]
