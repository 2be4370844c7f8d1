"""Score passages by a query's words, in a time that hardly grows with the corpus.

The rarer terms pick the candidates, which are then scored with all the terms, and for phrases.
Every statistic is that of all the indexes together, so they rank as one would.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from math import log
from operator import itemgetter
from typing import NamedTuple

from .index import Index, IndexedChunk
from .terms import LABEL_WEIGHT, Analyzer

# The most matches that are ranked for one expression, or counted for one term in one index.
_MOST_RANKED = 10_000
_MOST_TERMS = 48
_MOST_COMMON = 4
# BM25's saturation and length normalisation.
_K1, _B = 1.2, 0.75
# The bonus for two terms that follow each other as they do in the query.
_PAIR_WEIGHT = 0.3

# By stem, the positions of the words that have it.
WordPositions = Mapping[str, list[int]]


class WordMatch(NamedTuple):
    score: float
    # The share of the query's words that the passage has, the rarer counting for more.
    coverage: float


class WordQuery:
    def __init__(self, text: str, indexes: Sequence[Index], analyzer: Analyzer) -> None:
        self._analyzer, infos = analyzer, [index.info() for index in indexes]
        terms = analyzer.terms(text)
        terms = [term for term in terms if not term.is_stop_word] or terms
        distinct = list({term.stem: term for term in terms}.values())[:_MOST_TERMS]
        totals = {
            term: sum(index.frequency(term.quoted, _MOST_RANKED) for index in indexes)
            for term in distinct
        }
        found = sorted(filter(totals.__getitem__, totals), key=totals.__getitem__)
        rare_count = sum(
            total <= _MOST_RANKED for total in accumulate(totals[term] for term in found)
        )
        self._rare, self._common = found[:rare_count], found[rare_count:][:_MOST_COMMON]
        chunks = sum(info.chunks for info in infos)
        self._usual_length = sum(info.characters for info in infos) / (chunks or 1)
        self._rarities = {term.stem: _rarity(totals[term], chunks) for term in found}
        self._pairs = set(pairwise(term.stem for term in terms if totals.get(term)))
        # The rarity of a word that one chunk has. Scores grow with it, as the corpus does.
        self.rarest = _rarity(1, max(chunks, 1))
        # A word that no chunk has counts too, since a passage without it answers less.
        self._whole_rarity = sum(_rarity(count or 1, chunks or 1) for count in totals.values())

    def by_rare_terms(self, index: Index, among: set[int] | None) -> list[tuple[int, float]]:
        """Return the rows that have any of the rarer terms, with their scores, the best first."""
        found = {term.stem: index.occurrences(term.stem) for term in self._rare}
        rows = {stem: counts.keys() | labels for stem, (counts, labels) in found.items()}
        every = set[int]().union(*rows.values())
        lengths = index.lengths(every if among is None else every & among)
        scores, bm25 = dict.fromkeys(lengths, 0.0), self._bm25
        for stem, (counts, labels) in found.items():
            for row in rows[stem].intersection(lengths):
                scores[row] += bm25(stem, lengths[row], counts.get(row, 0), labels.get(row, 0))
        return sorted(scores.items(), key=itemgetter(1), reverse=True)

    def by_common_terms(
        self, index: Index, among: set[int] | None, most: int
    ) -> Iterator[list[int]]:
        """Yield lists of the rows that may score best by the other terms, the likeliest first."""
        if not (common := [term.quoted for term in self._common]):
            return
        # They are too common to rank every chunk that has one. Few chunks have several.
        choices = (" AND ".join(common[:width]) for width in range(len(common), 0, -1))
        for expression in (*choices, " OR ".join(common)):
            if index.first(expression, 1, among):
                yield index.best(expression, _MOST_RANKED // 2, among)
                break
        yield index.first(f"{{title headings}}: ({' AND '.join(common)})", most, among)

    def matches(self, passages: Sequence[IndexedChunk]) -> Iterator[WordMatch]:
        rarities = self._rarities
        positions = self._analyzer.positions([each.columns() for each in passages], set(rarities))
        for at, passage in enumerate(passages):
            columns = positions[at]
            length, score = len(passage.chunk["text"]), 0.0
            for stem in rarities:
                labels = (stem in columns["title"]) + (stem in columns["headings"])
                score += self._bm25(stem, length, len(columns["text"].get(stem, ())), labels)
            score += _PAIR_WEIGHT * sum(_pairs(c, rarities, self._pairs) for c in columns.values())
            found = (r for stem, r in rarities.items() if any(stem in c for c in columns.values()))
            yield WordMatch(score, sum(found) / (self._whole_rarity or 1))

    def _bm25(self, stem: str, length: int, count: int, labels: int) -> float:
        # A title is as long for a short chunk as for a long one.
        frequency = count / (1 - _B + _B * length / self._usual_length) + LABEL_WEIGHT * labels
        return self._rarities[stem] * frequency * (_K1 + 1) / (frequency + _K1)


def _rarity(count: int, total: int) -> float:
    return log(1 + (total - count + 0.5) / (count + 0.5))


def _pairs(
    positions_by_stem: WordPositions, rarities: Mapping[str, float], pairs: set[tuple[str, str]]
) -> float:
    """Score the pairs of terms that stand together, with up to two words between them."""
    return sum(
        (rarities[first] + rarities[second]) / 2
        for first, second in pairs
        if first in positions_by_stem and second in positions_by_stem
        if {at + step for at in positions_by_stem[first] for step in (1, 2, 3)}.intersection(
            positions_by_stem[second]
        )
    )
