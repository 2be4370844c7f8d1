"""The records as the report lists them, and the places that link to the missing ones."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ...formats.errors import ErrorCode
from ..judge.comparison import is_outage
from ..records import REMOVED, STALE, Record
from ..skips import Skip
from ..store.delivered import DeliveredRecords
from ..store.history import History
from ..store.observations import GONE_STATUSES
from ..store.runs import PastRun
from ..store.texts import Texts
from .wording import problem_of

# A record that failed, and never had text. The other statuses are the values of `change`.
FAILED = "failed"
# The report's lists, besides those of the changes.
ALL, BROKEN, HELD, FAILING = "all", "broken", "held", "failing"
WARNED, EMPTY, UNVISITED = "warned", "empty", "unvisited"

# An entry's number, or the address of a sitemap or of a page that is read only for its links.
Referrer = int | str
# The pages that are no records, but that somebody edits or fills all the same.
_LISTS = (Skip.LINKS_ONLY.name, Skip.ARCHIVE.name, Skip.VARIANT.name, Skip.TOOL.name)


@dataclass(frozen=True)
class ReportEntry:
    """One record's row. It holds no text, so that all of them fit in memory."""

    # Its key in the state, and its delivered `source`, which a pipeline may have changed.
    key: str
    source: str
    title: str
    type: str
    status: str
    # Its error's code, and that in an owner's words; empty if it has none.
    code: str
    message: str
    # It is a URL that the server says does not exist.
    is_missing: bool
    # Its failure may be the site's, rather than a link's or a file's.
    is_outage: bool
    has_content: bool
    has_warnings: bool
    is_start: bool
    is_visited: bool
    # When its text was last confirmed, and since when it has failed.
    seen_at: float | None
    failing_since: float | None
    is_held: bool
    # False if it was removed before the latest run.
    is_current: bool

    def lists(self, is_linked: bool) -> list[str]:
        """Return the names of the report's lists that it belongs in."""
        is_broken = self.is_missing and is_linked
        is_failing = self.status in (STALE, FAILED) and not (self.is_held or is_broken)
        # An archive's text is in its members.
        is_empty = not self.has_content and self.type != "archive"
        conditions = {
            BROKEN: is_broken,
            HELD: self.is_held,
            FAILING: is_failing,
            WARNED: self.has_warnings,
            EMPTY: is_empty and self.status not in (FAILED, REMOVED),
            UNVISITED: not self.is_visited,
        }
        return [name for name, is_member in conditions.items() if is_member]


def read_entries(
    database: sqlite3.Connection, run: PastRun, since: int
) -> Iterator[tuple[ReportEntry, Record]]:
    """Yield the current records, and then those that were removed after run `since`."""
    rows = database.execute(
        "SELECT source, records.digest, depth, seen_at, failing_since, hold,"
        " lastmod IS NOT NULL AND source IN (SELECT source FROM queue WHERE status = 'done')"
        " FROM records LEFT JOIN accepted USING (source) ORDER BY source"
    )
    records = DeliveredRecords(database)
    for row, record in zip(rows, records.feed(), strict=True):
        yield _entry(record, run, *row), record
    for key in History(database).sources(since):
        if records.get(key) is None and (record := records.removal(key)) and record.run > since:
            yield replace(_entry(record, run, key), is_current=False, is_missing=False), record


def _entry(
    record: Record,
    run: PastRun,
    key: str,
    digest: str = "",
    depth: int | None = None,
    seen_at: float | None = None,
    failing_since: float | None = None,
    hold: str | None = None,
    is_vouched_for: bool = False,
) -> ReportEntry:
    is_partial = run.summary.get("stop") or Skip.TOO_DEEP.name in run.summary.get("skipped", ())
    started = datetime.fromisoformat(run.started).timestamp()
    status = record.change if digest or record.change == REMOVED else FAILED
    code = record.error["code"] if record.error else ""
    is_gone = record.status in GONE_STATUSES or code == ErrorCode.NOT_FOUND
    is_gone &= not record.container
    # A stale record keeps the time of its last good visit, whether it was tried or not.
    # So does one that the run reached, but spared because its sitemap vouched for it.
    is_older = seen_at and seen_at < started and not is_vouched_for
    is_unvisited = is_partial and status != STALE and is_older
    return ReportEntry(
        key,
        record.source,
        str(record.properties.get("title") or ""),
        record.type or "",
        status,
        code,
        problem_of(record),
        is_missing=is_gone and code != ErrorCode.SUSPECT_CHANGE and "://" in key,
        is_outage=is_outage(record.error, record.status)
        and status != REMOVED
        and not record.container,
        # A failed record's content is the user's `fallback`.
        has_content=bool(digest and record.content.strip()),
        has_warnings=bool(record.warnings),
        is_start=depth == 0,
        is_visited=not is_unvisited,
        seen_at=seen_at,
        failing_since=failing_since,
        is_held=code == ErrorCode.SUSPECT_CHANGE or bool(hold and not failing_since),
        is_current=True,
    )


def referrers(
    database: sqlite3.Connection, entries: Sequence[ReportEntry], sitemaps: Mapping[str, list[str]]
) -> dict[int, list[Referrer]]:
    """Return, by each missing entry's number, the pages and the sitemaps that link to it."""
    numbers = {entry.key: number for number, entry in enumerate(entries)}
    missing = {entry.key: number for number, entry in enumerate(entries) if entry.is_missing}
    if not missing:
        return {}
    found: defaultdict[int, list[Referrer]] = defaultdict(list)
    texts = Texts(database)
    rows = "SELECT source, text_id, left_out FROM accepted WHERE digest != '' ORDER BY source"
    for source, text_id, left_out in database.execute(rows):
        # A page that a pipeline has dropped must not be named.
        is_delivered = source in numbers and entries[numbers[source]].status != REMOVED
        if is_delivered or left_out in _LISTS:
            for link in texts.links(text_id).keys() & missing.keys():
                found[missing[link]].append(numbers[source] if is_delivered else source)
    for link in missing.keys() & sitemaps.keys():
        found[missing[link]] += sitemaps[link]
    return dict(found)
