"""Find the passages that best answer a question, in a time that hardly grows with the corpus.

FTS5 picks candidates by the rarer terms. They are then scored with all the terms, for phrases,
and for their neighbours.
"""

from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import accumulate, pairwise
from math import log

from .index import Index, IndexedChunk
from .terms import COLUMN_WEIGHTS, Analyzer, Term

_CANDIDATES = 40
# The most matches that FTS5 ranks for one expression, or counts for one term.
_MOST_RANKED = 10_000
_MOST_TERMS = 48
_MOST_COMMON = 4
# BM25's saturation and length normalisation.
_K1, _B = 1.2, 0.75
# The bonus for two terms that follow each other as they do in the query.
_PAIR_WEIGHT = 0.3
# An answer often runs on into the next chunk, so a chunk gets this share of a neighbour's score.
_NEIGHBOUR_WEIGHT = 0.15

# By stem, the positions of the words that have it.
WordPositions = Mapping[str, list[int]]


def rank(index: Index, query: str, limit: int) -> list[tuple[float, IndexedChunk]]:
    """Return the best passages with their scores, best first."""
    info = index.info()
    with closing(Analyzer()) as analyzer:
        terms = analyzer.terms(query)
        terms = [term for term in terms if not term.is_stop_word] or terms
        distinct = list({term.stem: term for term in terms}.values())[:_MOST_TERMS]
        counts = {
            term: count
            for term in distinct
            if (count := index.frequency(term.quoted, _MOST_RANKED))
        }
        rows = dict.fromkeys(_candidates(index, counts, max(_CANDIDATES, limit)))
        passages = [index.chunk(row) for row in rows]
        rarities = {term.stem: _rarity(count, info.chunks) for term, count in counts.items()}
        positions = analyzer.positions([passage.columns() for passage in passages], set(rarities))
    pairs = set(pairwise(term.stem for term in terms if term.stem in rarities))
    scores = {}
    for number, passage in enumerate(passages):
        columns = positions[number]
        relative_length = len(passage.chunk["text"]) * info.chunks / info.characters
        score = _bm25(columns, rarities, relative_length)
        score += _PAIR_WEIGHT * sum(
            _pairs(positions_by_stem, rarities, pairs) for positions_by_stem in columns.values()
        )
        scores[passage.text_version, passage.row] = score
    scored = []
    for passage in passages:
        before, own, after = (
            scores.get((passage.text_version, passage.row + n), 0) for n in (-1, 0, 1)
        )
        scored.append((own + _NEIGHBOUR_WEIGHT * max(before, after), passage))
    return sorted(scored, key=lambda hit: (-hit[0], hit[1].source, hit[1].row))[:limit]


def _candidates(index: Index, counts: Mapping[Term, int], limit: int) -> Iterator[int]:
    terms = sorted(counts, key=counts.__getitem__)
    quoted = [term.quoted for term in terms]
    rare = sum(total <= _MOST_RANKED for total in accumulate(counts[term] for term in terms))
    if rare:
        yield from index.best(" OR ".join(quoted[:rare]), limit, _MOST_RANKED)
    if rare == len(terms):
        return
    # The others are too common to rank every chunk that has one. Few chunks have several.
    common = quoted[rare : rare + _MOST_COMMON]
    for width in range(len(common), 0, -1):
        together = " AND ".join(common[:width])
        if index.first(together, 1):
            yield from index.best(together, limit, _MOST_RANKED // 2)
            break
    yield from index.first(f"{{title headings}}: ({' AND '.join(common)})", limit)


def _rarity(count: int, total: int) -> float:
    return log(1 + (total - count + 0.5) / (count + 0.5))


def _bm25(
    columns: Mapping[str, WordPositions], rarities: Mapping[str, float], length: float
) -> float:
    score = 0.0
    for stem, rarity in rarities.items():
        # A title is as long for a short chunk as for a long one.
        frequency = len(columns["text"].get(stem, ())) / (1 - _B + _B * length)
        frequency += sum(
            COLUMN_WEIGHTS[name] for name in ("title", "headings") if stem in columns[name]
        )
        score += rarity * frequency * (_K1 + 1) / (frequency + _K1)
    return score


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
