"""Compare what a run has staged with what was accepted before, source by source."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from ...formats.errors import ErrorCode
from ..records import Problem
from ..skips import GUESSED, Skip
from ..store.observations import GONE_STATUSES, Absence, Destination, Hold, Observation
from ..store.store import Store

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


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    """One source before and after a run, with what the judge needs to know of it."""

    source: str
    site: str
    finding: Finding
    is_start: bool = False
    # For a member, the source of its outermost container.
    root: str | None = None
    # The ids of its accepted text, and of the text that this run read.
    before: int | None = None
    after: int | None = None
    url: str | None = None
    parent: str | None = None
    # Where it leads now, if it did not lead there before.
    destination: Destination | None = None
    # It is left out as a view or a copy of another page, and is still at the same URL.
    is_repeat: bool = False
    # Its text was read with other options, or by another version of its reader.
    is_read_otherwise: bool = False
    # It was edited, and no link or sitemap leads to it any more.
    is_unlinked: bool = False
    is_withdrawn: bool = False
    left_out: Skip | None = None
    error: Problem | None = None
    status: int | None = None
    absence: int = Absence.NONE
    failing_since: float | None = None
    held_since: float | None = None
    hold: Hold | None = None

    @property
    def is_outage(self) -> bool:
        # However many members a container has, its failure is one request's.
        return is_outage(self.error, self.status) and not (self.absence or self.root)


def is_outage(error: Problem | None, status: int | None) -> bool:
    """True if a failure may be the site's, rather than a broken link's or a bad file's."""
    return error is not None and error["code"] in _OUTAGE_CODES and status not in GONE_STATUSES


def comparisons(store: Store, site_of: Callable[[str], str]) -> Iterator[Comparison]:
    """Compare each staged source, and then each record that the run did not visit."""
    has_corpus = store.has_corpus()
    for seen in store.staged.all():
        before = store.accepted.record(seen.source) if has_corpus else None
        if before or seen.left_out is None or seen.depth == 0:
            found = compare(before, seen, site_of(seen.source))
            is_unlinked = found.finding is Finding.EDITED and store.leads.is_unlinked(seen.source)
            yield replace(found, is_unlinked=True) if is_unlinked else found
    for before in store.accepted.records_missing_from_staged():
        yield Comparison(
            before.source,
            site_of(before.source),
            Finding.UNVISITED,
            root=before.root,
            before=before.text_id,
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
        root=seen.root,
        before=before.text_id if before else None,
        after=seen.text_id if seen.digest else None,
        url=seen.url,
        parent=seen.parent,
        destination=destination,
        is_repeat=is_view and bool(seen.digest) and seen.url == (before or seen).url,
        is_read_otherwise=before is not None and "" != before.version != seen.version != "",
        is_withdrawn=seen.is_withdrawn,
        left_out=seen.left_out,
        error=seen.error,
        status=seen.status,
        absence=seen.absence,
        failing_since=before.failing_since if before else None,
        held_since=before.held_since if before else None,
        hold=before.hold if before else None,
    )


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
