"""Among lines that differ, find which old line each new line was."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .alignment import Pair, anchors, common_length, gaps

# In a script that is written without spaces, each character counts as a word.
_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff"
WORD = rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+"

_CELL_BORDER = re.compile(r"\t|(?<!\\)\|")
_LEAST_LIKENESS = 0.4
# Each line is compared with at most so many others.
_WINDOW = 40


def cells(line: str) -> list[str]:
    """Of a table's row, each followed by its border. Any other line is one cell."""
    is_row = "\t" in line or line.startswith("|")
    ends = [border.end() for border in _CELL_BORDER.finditer(line)] if is_row else []
    return [line[start:end] for start, end in zip([0, *ends], [*ends, len(line)], strict=True)]


def pair_lines(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Rows go by their first cell, since their figures may be like any other row's."""
    found = anchors(list(map(_label, old)), list(map(_label, new)))
    for olds, news in list(gaps(found, len(old), len(new))):
        inner = _pair_by_likeness(old[olds.start : olds.stop], new[news.start : news.stop])
        found += [(olds.start + old_at, news.start + new_at) for old_at, new_at in inner]
    return sorted(found)


def _label(line: str) -> str:
    """A row's first cell, or a line without the number that ends it, or its first words."""
    if len(row := cells(line)) > 1:
        return next((cell for cell in row if cell.strip("| \t")), "")
    words = line.split(maxsplit=8)
    return " ".join(words[:-1] if len(words) > 1 else words)


class _Words(NamedTuple):
    ordered: list[str]
    distinct: set[str]


def _pair_by_likeness(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """A window moves down both sides. Only the pairs in its upper half are sure."""
    if len(old) == len(new) == 1:
        return [(0, 0)]
    old_words, new_words = list(map(_words, old)), list(map(_words, new))
    pairs: list[Pair] = []
    i = j = 0
    while i < len(old) and j < len(new):
        found = _best_pairs(old_words[i : i + _WINDOW], new_words[j : j + _WINDOW])
        sure = [pair for pair in found if min(pair) < _WINDOW // 2]
        pairs += [(i + old_at, j + new_at) for old_at, new_at in sure]
        if sure:
            i, j = pairs[-1][0] + 1, pairs[-1][1] + 1
        elif len(old) - i > len(new) - j:
            i += _WINDOW // 2
        else:
            j += _WINDOW // 2
    return pairs


def _words(line: str) -> _Words:
    words = re.findall(WORD, line)
    return _Words(words, set(words))


def _best_pairs(old: list[_Words], new: list[_Words]) -> list[Pair]:
    # best[i][j] is the most likeness that pairs among old[i:] and new[j:] can add up to.
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i in reversed(range(len(old))):
        for j in reversed(range(len(new))):
            paired = best[i + 1][j + 1] + _likeness(old[i], new[j])
            best[i][j] = max(best[i + 1][j], best[i][j + 1], paired)
    pairs, i, j = [], 0, 0
    while i < len(old) and j < len(new):
        if best[i][j] == best[i + 1][j]:
            i += 1
        elif best[i][j] == best[i][j + 1]:
            j += 1
        else:
            pairs.append((i, j))
            i, j = i + 1, j + 1
    return pairs


def _likeness(one: _Words, other: _Words) -> float:
    """Mostly the share of words that they have in common; 0 if that may be chance."""
    total = len(one.distinct) + len(other.distinct)
    share = 2 * len(one.distinct & other.distinct) / (total or 1)
    if share < _LEAST_LIKENESS:
        return 0
    # A line names its subject first, and its figures after that.
    return share + common_length(one.ordered, other.ordered) / len(one.ordered)
