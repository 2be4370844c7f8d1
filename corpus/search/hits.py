"""Choose the hits: words and meaning together, each text once, and no document over all others."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import merge, nlargest
from itertools import groupby, islice, starmap
from math import ceil, isclose
from operator import itemgetter
from typing import Any

from ..records import Chunk
from ..store.corpus import Corpus
from .index import Index, IndexedChunk, Place, wording_of
from .meaning import Likeness
from .ranking import WordQuery
from .terms import searchable

# Each way of searching proposes this many different texts, from at least this many documents.
_CANDIDATES, _LEAST_DOCUMENTS = 40, 10
_MOST_LOOKED_AT = 2000
# This many copies of a text are scored, since their titles may differ.
_SCORED_COPIES = 10
_MOST_COPIES = 100
# An answer often runs on into the next chunk, so a chunk gets this share of a neighbour's score.
_NEIGHBOUR_WEIGHT = 0.15
# A score by words counts by its square, on the scale of likeness. So a few common words hardly
# count, and a quotation decides.
_WORDS_WEIGHT = 0.05
# A model knows no order numbers or rare names. Up to this many exact matches share this bonus.
_FEW_EXACT, _EXACT_WEIGHT = 3, 0.6
# Below this likeness, a passage that has none of the words is no hit.
_LEAST_LIKENESS = 0.15
# A document keeps this share of the list. Its other hits give way to those of other documents that
# have nearly as many of the words, or nearly the same score.
_DOCUMENT_SHARE, _NEARLY = 0.6, 0.9
# A text that another contains is a copy only if it has this many characters, and this share of it.
_LEAST_CONTAINED, _CONTAINED_SHARE = 100, 0.8
# Only this many of the best are searched for such a text, or the time would grow quadratically.
_MOST_COMPARED = 20


class Hit(Chunk):
    """A chunk that a search found, with what a reader must know of its record."""

    source: str
    title: str
    score: float
    modified_at: str | None
    is_stale: bool
    copies: list[str]


@dataclass(frozen=True)
class Shelf:
    """One state, open for one search."""

    corpus: Corpus
    index: Index
    # The rows that the filters let through; None if there is no filter.
    rows: set[int] | None
    # None if the search is by words alone.
    likeness: Likeness | None = None
    _times: dict[str, str] = field(default_factory=dict, init=False)

    def changed_at(self, source: str) -> str:
        """Return the time of the run that stored a source's text; empty if it has none here."""
        if source not in self._times:
            times = map(self.corpus.changed_at, self.index.keys_of(source))
            self._times[source] = max(filter(None, times), default="")
        return self._times[source]


class OutdatedIndex(Exception):
    """An index has the stamp of its state by chance, as when another state has replaced that."""


@dataclass(eq=False)
class _Candidate:
    shelf: Shelf
    passage: IndexedChunk
    words: float = 0
    coverage: float = 0
    likeness: float | None = None
    score: float = 0
    # The passages of other documents that say the same.
    copies: list["_Candidate"] = field(default_factory=list)

    @property
    def has_all_words(self) -> bool:
        return isclose(self.coverage, 1)

    @cached_property
    def wording(self) -> str:
        return f" {wording_of(self.passage.chunk['text'])} "

    @cached_property
    def middle_words(self) -> list[str]:
        """A few long words that it has in common with every other cut of its text."""
        margin = ceil((1 - _CONTAINED_SHARE) * len(self.wording))
        return nlargest(3, self.wording[margin:-margin].split(), key=len)

    def order(self) -> tuple[Any, ...]:
        return -round(self.score, 6), self.passage.source, self.passage.row


def best_hits(shelves: Sequence[Shelf], query: WordQuery, limit: int) -> list[Hit]:
    candidates = _candidates(shelves, query, max(_CANDIDATES, limit))
    for each, match in zip(candidates, query.matches([c.passage for c in candidates]), strict=True):
        each.words, each.coverage = match
    _add_neighbours(candidates)
    if any(shelf.likeness for shelf in shelves):
        _add_meaning(candidates, query)
    ranked = _without_copies(sorted((c for c in candidates if c.score > 0), key=_Candidate.order))
    return [_hit(each, shelves) for each in _varied(ranked, limit)]


def _candidates(shelves: Sequence[Shelf], query: WordQuery, count: int) -> list[_Candidate]:
    """Return the same chunks, however the corpus is split into states."""
    by_rare_terms, by_common_terms, by_meaning = [], [], []
    for number, shelf in enumerate(shelves):
        scored = query.by_rare_terms(shelf.index, shelf.rows)
        ranks = ((-round(score, 6), row) for row, score in scored)
        by_rare_terms.append(_placed(shelf, number, ranks))
        for rows in query.by_common_terms(shelf.index, shelf.rows, count):
            by_common_terms.append(_placed(shelf, number, enumerate(rows)))
        alike = shelf.likeness.best(_MOST_LOOKED_AT, shelf.rows) if shelf.likeness else ()
        by_meaning.append(_placed(shelf, number, ((-value, row) for value, row in alike)))
    chosen = set[tuple[int, int]]()
    for ranked in (merge(*by_rare_terms), *by_common_terms, merge(*by_meaning)):
        for place, number in _first(shelves, ranked, count):
            copies = islice(_copies(shelves, place.fingerprint), _SCORED_COPIES)
            chosen |= {(number, place.row), *(copy[1:] for copy in copies)}
    return [_Candidate(shelves[n], shelves[n].index.chunk(row)) for n, row in sorted(chosen)]


def _is_superseded(shelves: Sequence[Shelf], number: int, source: str) -> bool:
    """True if another state has a later text for the source, as `export` would find."""
    if len(shelves) == 1:
        return False
    times = [shelf.changed_at(source) for shelf in shelves]
    return times[number] < max(times)


def _placed(
    shelf: Shelf, number: int, ranked: Iterable[tuple[float, int]]
) -> Iterator[tuple[float, Place, int]]:
    """Yield each rank with its row's place and the shelf's number, and ties in a fixed order."""
    for rank, tied in groupby(ranked, itemgetter(0)):
        for place in shelf.index.places([row for _, row in tied]):
            yield rank, place, number


def _first(
    shelves: Sequence[Shelf], ranked: Iterable[tuple[float, Place, int]], count: int
) -> Iterator[tuple[Place, int]]:
    """Yield the first chunks with different texts, and then some of further documents."""
    texts, documents = set[int](), set[tuple[int, int]]()
    for _, place, number in islice(ranked, _MOST_LOOKED_AT):
        is_wanted = len(texts) < count or (number, place.record) not in documents
        if not is_wanted or place.fingerprint in texts:
            continue
        if not _is_superseded(shelves, number, shelves[number].index.source(place.record)):
            texts.add(place.fingerprint)
            documents.add((number, place.record))
            yield place, number
            if len(texts) >= count and len(documents) >= _LEAST_DOCUMENTS:
                return


def _copies(shelves: Sequence[Shelf], fingerprint: int) -> Iterator[tuple[str, int, int]]:
    """Yield the source, shelf and row of each chunk with this text that is searched, by source."""

    def on_shelf(number: int, shelf: Shelf) -> Iterator[tuple[str, int, int]]:
        for source, row in shelf.index.copies(fingerprint):
            is_wanted = shelf.rows is None or row in shelf.rows
            if is_wanted and not _is_superseded(shelves, number, source):
                yield source, number, row

    return merge(*starmap(on_shelf, enumerate(shelves)))


def _add_neighbours(candidates: list[_Candidate]) -> None:
    """Set each one's score by its words, and by those of the chunks before and after it."""
    words = {(c.shelf.index, c.passage.text_version, c.passage.row): c.words for c in candidates}
    for each in candidates:
        place, row = (each.shelf.index, each.passage.text_version), each.passage.row
        beside = max(words.get((*place, row + step), 0) for step in (-1, 1))
        each.score = each.words and each.words + _NEIGHBOUR_WEIGHT * beside


def _add_meaning(candidates: list[_Candidate], query: WordQuery) -> None:
    for each in candidates:
        each.likeness = each.shelf.likeness and each.shelf.likeness.of(each.passage.row)
    known = sorted((c.likeness for c in candidates if c.likeness is not None), reverse=True)
    exact = {each.passage.fingerprint for each in candidates if each.has_all_words}
    bonus = _EXACT_WEIGHT / len(exact) if 0 < len(exact) <= _FEW_EXACT else 0
    for place, each in enumerate(sorted(candidates, key=_Candidate.order)):
        if each.likeness is None:
            # It has no vector yet, so it is taken to rank by meaning as it does by words.
            each.likeness = min(known[: place + 1], default=0) if each.words else 0
        if each.words or each.likeness >= _LEAST_LIKENESS:
            words = _WORDS_WEIGHT * (each.score / query.rarest) ** 2 + bonus * each.has_all_words
            each.score = max(0, each.likeness) + words


def _without_copies(ranked: list[_Candidate]) -> list[_Candidate]:
    kept: dict[int, _Candidate] = {}
    for each in ranked:
        folded = searchable(each.passage.chunk["text"]).lower()
        best = islice(kept.values(), _MOST_COMPARED)
        # A wording takes long to make, and a few words rule out nearly every text.
        alike = (first for first in best if all(map(folded.__contains__, first.middle_words)))
        same = kept.get(each.passage.fingerprint) or next(
            (first for first in alike if _is_recut(each, first)), None
        )
        if same:
            same.copies.append(each)
        else:
            kept[each.passage.fingerprint] = each
    return list(kept.values())


def _is_recut(one: _Candidate, another: _Candidate) -> bool:
    """True if both are the same text, cut at other places or under a title that one lacks.

    Any other surplus may be an amendment, which a reader must see.
    """
    text, other = one.wording, another.wording
    if len(text) > len(other):
        return _is_recut(another, one)
    is_most = len(text) >= max(_LEAST_CONTAINED, _CONTAINED_SHARE * len(other))
    if not (is_most and text in other and one.passage.source != another.passage.source):
        return False
    before, _, after = other.partition(text)
    before, after = f"{before} ", f" {after}"
    previous, following = one.shelf.index.neighbours(one.passage.row)
    if not f" {wording_of(following)} ".startswith(after):
        return False
    if f" {wording_of(previous)} ".endswith(before):
        return True
    for passage in (another.passage, one.passage):
        for label in (passage.title, *passage.chunk["headings"]):
            before = before.replace(f" {wording_of(label)} ", " ", 1)
    return before.isspace()


def _varied(ranked: list[_Candidate], limit: int) -> list[_Candidate]:
    """Return the best, but let no one document fill the list while others match as well."""
    best = ranked[:limit]
    for source, count in Counter(each.passage.source for each in best).most_common(1):
        own = [each for each in best if each.passage.source == source]
        rivals = (
            each
            for each in ranked[limit:]
            if each.passage.source != source
            and (
                each.coverage >= _NEARLY * own[-1].coverage or each.score >= _NEARLY * own[-1].score
            )
        )
        surplus = max(0, count - ceil(_DOCUMENT_SHARE * limit))
        for rival, displaced in zip(islice(rivals, surplus), reversed(own), strict=False):
            best.remove(displaced)
            best.append(rival)
    return best


def _hit(found: _Candidate, shelves: Sequence[Shelf]) -> Hit:
    passage, corpus = found.passage, found.shelf.corpus
    key, version = passage.text_version
    if corpus.version(key) != version:
        raise OutdatedIndex
    fingerprints = {each.passage.fingerprint for each in (found, *found.copies)}
    copies = merge(*(_copies(shelves, each) for each in fingerprints))
    others = (source for source, _ in groupby(copies, itemgetter(0)) if source != passage.source)
    modified_at, is_stale = corpus.freshness(key)
    return Hit(
        **passage.chunk,
        source=passage.source,
        title=passage.title,
        score=round(found.score, 4),
        modified_at=modified_at,
        is_stale=is_stale,
        copies=list(islice(others, _MOST_COPIES)),
    )
