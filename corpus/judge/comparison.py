"""Compare what a run has staged with what was accepted before: source by source, and by text."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from ...formats.errors import ErrorCode
from ..markdown import without_link_targets
from ..records import Problem
from ..similarity import Sketch, SketchIndex, resemblance, sketch_of, words_in
from ..skips import GUESSED, Skip
from ..store.observations import GONE_STATUSES, Absence, Destination, Observation
from ..store.store import Store
from ..store.texts import Opening

_OUTAGE_CODES = frozenset(
    {
        ErrorCode.CONNECTION_ERROR,
        ErrorCode.TLS_ERROR,
        ErrorCode.TIMEOUT,
        ErrorCode.UNREADABLE,
        ErrorCode.LOGIN_REQUIRED,
        ErrorCode.HTTP_ERROR,
        ErrorCode.ROBOTS_DISALLOWED,
    }
)

# It is suspect when this many records say the same, or lead to one destination.
LEAST_ALIKE = 3
_NEARLY_THE_SAME = 0.75
_STILL_THE_SAME = 0.8
# Below this resemblance, a text counts as replaced rather than edited.
REPLACED = 0.3
# An error page may show the address that was asked for, the time, and a request's number.
_ADDRESS = re.compile(r"(?<!\S)\S*?(?:/|%2[fF])\S*")
_SERIAL = re.compile(r"(?=.*\d).{5,}")
_MOST_SERIALS = 8


class Finding(Enum):
    """What a run found for one source, compared with the corpus."""

    # The site has not changed it.
    SAME = auto()
    EDITED = auto()
    # It has text, and the corpus had none for it.
    ADDED = auto()
    FAILED = auto()
    # There is evidence that it no longer exists.
    GONE = auto()
    # A record now redirects to, or stands for, something else, or our own rules leave it out.
    DIVERTED = auto()
    # The arguments leave a record out.
    EXCLUDED = auto()
    UNVISITED = auto()


@dataclass(frozen=True, slots=True)
class Comparison:
    """One source before and after a run, with what the judge needs to know of it."""

    source: str
    site: str
    finding: Finding
    is_start: bool = False
    # The ids of its accepted text, and of the text that this run read.
    before: int | None = None
    after: int | None = None
    url: str | None = None
    parent: str | None = None
    # Where it leads now, if it did not lead there before.
    destination: Destination | None = None
    # It is left out as a view or a copy of another page, and is still at the same URL.
    is_repeat: bool = False
    error: Problem | None = None
    status: int | None = None
    absence: int = Absence.NONE
    failing_since: float | None = None
    held_since: float | None = None

    @property
    def is_outage(self) -> bool:
        return is_outage(self.error, self.status) and not self.absence


def is_outage(error: Problem | None, status: int | None) -> bool:
    """True if a failure may be the site's, rather than a broken link's or a bad file's."""
    return error is not None and error["code"] in _OUTAGE_CODES and status not in GONE_STATUSES


def comparisons(store: Store, site_of: Callable[[str], str]) -> Iterator[Comparison]:
    """Compare each staged source, and then each record that the run did not visit."""
    has_corpus = store.has_corpus()
    for seen in store.staged.all():
        before = store.accepted.record(seen.source) if has_corpus else None
        if before or seen.left_out is None or seen.depth == 0:
            yield compare(before, seen, site_of(seen.source))
    for before in store.accepted.records_missing_from("staged"):
        yield Comparison(
            before.source, site_of(before.source), Finding.UNVISITED, before=before.text_id
        )


def compare(before: Observation | None, seen: Observation, site: str) -> Comparison:
    """Compare one source. `before` is None unless the corpus has text for it."""
    has_new_destination = before is None or seen.destination != before.destination
    destination = seen.destination if has_new_destination else None
    named = seen.canonical and Destination.at(seen.canonical)
    is_by_canonical = seen.left_out is Skip.DUPLICATE and bool(named) and seen.destination == named
    is_view = seen.left_out in GUESSED or is_by_canonical
    return Comparison(
        seen.source,
        site,
        _finding(before, seen, destination),
        is_start=seen.depth == 0,
        before=before.text_id if before else None,
        after=seen.text_id if seen.digest else None,
        url=seen.url,
        parent=seen.parent,
        destination=destination,
        is_repeat=is_view and bool(seen.digest) and seen.url == (before or seen).url,
        error=seen.error,
        status=seen.status,
        absence=seen.absence,
        failing_since=before.failing_since if before else None,
        held_since=before.held_since if before else None,
    )


@dataclass(frozen=True)
class _TextWords:
    title: str
    words: frozenset[str]
    # The words without serial numbers, which an error page varies.
    message: frozenset[str]


class TextComparer:
    """Finds the pages that have come to say the same thing, and those that have only moved."""

    def __init__(self, opening_of: Callable[[int], Opening]) -> None:
        self._opening_of = opening_of
        self._text = lru_cache(maxsize=64)(self._read)

    def is_replaced(self, record: Comparison) -> bool:
        """True if its new text has almost nothing in common with the one before."""
        if record.before is None or record.after is None:
            return False
        before, after = self._text(record.before), self._text(record.after)
        return resemblance(before.message, after.message) < REPLACED

    def alike(self, edited: Iterable[Comparison]) -> Iterator[list[Comparison]]:
        """Yield groups of records that differed, and now say nearly the same or nothing."""
        identical: defaultdict[int, list[Comparison]] = defaultdict(list)
        similar: defaultdict[str, list[Comparison]] = defaultdict(list)
        index = SketchIndex(_NEARLY_THE_SAME)
        for record in edited:
            identical[hash(self._text(record.after).message)].append(record)
            if self.is_replaced(record):
                sketch = self._sketch(record.after)
                if (first := index.find(sketch)) is None:
                    index.add(sketch, first := record.source)
                similar[first].append(record)
        for group in identical.values():
            # Pages that were alike before, such as tide tables, are not suspect for being alike.
            if self._differed(group, lambda text: text.message) and not self._keep_own_words(group):
                yield group
        for group in similar.values():
            if self._differed(group, lambda text: text.words) and not self._keep_own_words(group):
                yield group

    def like_any(self, added: Iterable[Comparison], groups: Sequence[list[Comparison]]) -> set[str]:
        """Return the sources of the new pages that say what one of the groups says."""
        index = SketchIndex(_NEARLY_THE_SAME)
        for first, *_ in groups:
            index.add(self._sketch(first.after), first.source)
        return {new.source for new in added if groups and index.find(self._sketch(new.after))}

    def moved(self, lost: Iterable[Comparison], added: Iterable[Comparison]) -> set[str]:
        """Return the sources of the lost records whose text has turned up at a new address."""
        index = SketchIndex(_STILL_THE_SAME)
        for new in added:
            index.add(sketch_of(self._text(new.after).words), new.source)
        return {old.source for old in lost if index.take(sketch_of(self._text(old.before).words))}

    def _differed(
        self, group: list[Comparison], view: Callable[[_TextWords], frozenset[str]]
    ) -> bool:
        if len(group) < LEAST_ALIKE:
            return False
        return len({hash(view(self._text(record.before))) for record in group}) > 1

    def _keep_own_words(self, group: list[Comparison]) -> bool:
        """True if these are pages from one template, each of which still names its own subject."""
        titles_before = {self._text(record.before).title for record in group}
        titles_after = {self._text(record.after).title for record in group}
        if len(titles_after) == 1 < len(titles_before):
            return False
        uses = Counter(word for record in group for word in self._text(record.after).words)
        common = {word for word, count in uses.items() if count > len(group) / 2}
        keeping = sum(
            not (self._text(record.after).words - common).isdisjoint(
                self._text(record.before).words
            )
            for record in group
        )
        return keeping > len(group) / 2

    def _sketch(self, text_id: int | None) -> Sketch:
        return sketch_of(self._text(text_id).message)

    def _read(self, text_id: int | None) -> _TextWords:
        title, content = self._opening_of(text_id) if text_id else Opening("", "")
        heading, _, rest = content.partition("\n")
        # A page may keep its own heading above an error message.
        body = rest if rest.strip() and words_in(heading) <= words_in(title) else content
        words = words_in(_ADDRESS.sub(" ", without_link_targets(body)))
        serials = frozenset(filter(_SERIAL.fullmatch, words))
        return _TextWords(title, words, words - serials if len(serials) <= _MOST_SERIALS else words)


def _finding(
    before: Observation | None, seen: Observation, destination: Destination | None
) -> Finding:
    if seen.left_out:
        if before is None:
            return Finding.SAME
        return Finding.DIVERTED if destination or seen.left_out in GUESSED else Finding.EXCLUDED
    if seen.error:
        return Finding.GONE if before and seen.absence else Finding.FAILED
    if before is None:
        return Finding.ADDED
    # Other options or a newer reader may make another text of the same bytes.
    is_same = seen.digest == before.digest or (seen.sha256 and seen.sha256 == before.sha256)
    return Finding.SAME if is_same else Finding.EDITED
