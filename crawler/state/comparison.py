"""Set what a run has staged beside what was accepted before, in the terms that the judge uses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from ...formats.errors import ErrorCode
from ..items import Problem
from ..policy.reasons import NOT_CONTENT, Skip
from .observations import Absence, Observation
from .store import Store

_OUTAGE_CODES = frozenset(
    {
        ErrorCode.CONNECTION_ERROR,
        ErrorCode.TLS_ERROR,
        ErrorCode.TIMEOUT,
        ErrorCode.UNREADABLE,
        ErrorCode.LOGIN_REQUIRED,
        ErrorCode.HTTP_ERROR,
    }
    | {ErrorCode.ROBOTS_DISALLOWED}
)


class Finding(Enum):
    # The site has not changed it.
    SAME = auto()
    EDITED = auto()
    # It has text, and the corpus had none for it.
    ADDED = auto()
    FAILED = auto()
    # There is evidence that it no longer exists.
    GONE = auto()
    # The site has turned a record into a way to something else.
    DIVERTED = auto()
    # The arguments, or our own rules, leave a record out.
    EXCLUDED = auto()
    UNVISITED = auto()


@dataclass(frozen=True, slots=True)
class Comparison:
    source: str
    site: str
    finding: Finding
    is_start: bool = False
    # The ids of its text in the corpus, and of its text tonight.
    before: int | None = None
    after: int | None = None
    url: str | None = None
    parent: str | None = None
    # Where it leads now, if it did not lead there before.
    destination: str | None = None
    # Its text tonight is a reason to leave it out, unless that text has replaced its own.
    is_repeat: bool = False
    error: Problem | None = None
    status: int | None = None
    absence: int = Absence.NONE
    failing_since: float | None = None
    held_since: float | None = None

    @property
    def is_outage(self) -> bool:
        """Whether its failure may be the site's, rather than a broken link's or a bad file's."""
        code = self.error and self.error["code"]
        return code in _OUTAGE_CODES and self.status not in (404, 410) and not self.absence


def comparisons(store: Store, site_of: Callable[[str], str]) -> Iterator[Comparison]:
    has_corpus = store.has_corpus()
    for seen in store.staged.all():
        before = store.accepted.record(seen.source) if has_corpus else None
        if before or seen.left_out is None or seen.depth == 0:
            yield compare(before, seen, site_of(seen.source))
    for before in store.accepted.records("source NOT IN (SELECT source FROM staged)"):
        yield Comparison(
            before.source, site_of(before.source), Finding.UNVISITED, before=before.text_id
        )


def compare(before: Observation | None, seen: Observation, site: str) -> Comparison:
    """`before` is None unless the corpus has text for it."""
    is_new_way = before is None or seen.destination != before.destination
    destination = seen.destination if is_new_way else None
    is_by_canonical = seen.left_out is Skip.DUPLICATE and seen.canonical == seen.destination
    is_view = seen.left_out in NOT_CONTENT or is_by_canonical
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


def _finding(before: Observation | None, seen: Observation, destination: str | None) -> Finding:
    if seen.left_out:
        if before is None:
            return Finding.SAME
        return Finding.DIVERTED if destination else Finding.EXCLUDED
    if seen.error:
        return Finding.GONE if before and seen.absence else Finding.FAILED
    if before is None:
        return Finding.ADDED
    # Other options or a newer reader may make another text of the same bytes.
    is_same = seen.digest == before.digest or (seen.sha256 and seen.sha256 == before.sha256)
    return Finding.SAME if is_same else Finding.EDITED
