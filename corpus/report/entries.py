"""The records as the report lists them, with their times, counts and broken links."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from ...formats.errors import ErrorCode
from ..judge.comparison import is_outage
from ..records import CHANGED, NEW, REMOVED, STALE, Record
from ..skips import Skip
from ..store.delivered import DeliveredRecords
from ..store.observations import GONE_STATUSES
from ..store.runs import PastRun
from ..store.texts import Texts

# A record that failed, and never had text. The other statuses are the values of `change`.
FAILED = "failed"
# The report's lists, besides NEW, CHANGED and REMOVED.
BROKEN, HELD, FAILING = "broken", "held", "failing"
WARNED, EMPTY, UNVISITED = "warned", "empty", "unvisited"

# An entry's number, or the address of a sitemap or of a page that is read only for its links.
Referrer = int | str
_UNITS = {"day": 86_400, "hour": 3_600, "minute": 60}


@dataclass(frozen=True)
class ReportEntry:
    """One record's row. It holds no text, so that all of them fit in memory."""

    # Its key in the state, and its delivered `source`, which a pipeline may have changed.
    key: str
    source: str
    title: str
    type: str
    status: str
    # Its error's code and message; empty if it has none.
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
    earlier_text_id: int | None

    @property
    def is_held(self) -> bool:
        return self.code == ErrorCode.SUSPECT_CHANGE

    def lists(self, is_linked: bool) -> list[str]:
        """Return the names of the report's lists that it belongs in."""
        is_broken = self.is_missing and is_linked
        is_failing = self.status in (STALE, FAILED) and not (self.is_held or is_broken)
        conditions = {
            self.status: self.status in (NEW, CHANGED, REMOVED),
            BROKEN: is_broken,
            HELD: self.is_held,
            FAILING: is_failing,
            WARNED: self.has_warnings,
            EMPTY: not self.has_content and self.status not in (FAILED, REMOVED),
            UNVISITED: not self.is_visited,
        }
        return [name for name, is_member in conditions.items() if is_member]


def read_entries(
    database: sqlite3.Connection, run: PastRun
) -> Iterator[tuple[ReportEntry, Record]]:
    is_partial = run.summary.get("stop") or Skip.TOO_DEEP.name in run.summary.get("skipped", ())
    started = datetime.fromisoformat(run.started).timestamp()
    rows = database.execute(
        "SELECT source, records.digest, earlier_text_id, depth, seen_at, failing_since"
        " FROM records LEFT JOIN accepted USING (source) ORDER BY source"
    )
    for row, record in zip(rows, DeliveredRecords(database).feed(), strict=True):
        key, digest, earlier_text_id, depth, seen_at, failing_since = row
        status = record.change if digest or record.change == REMOVED else FAILED
        code = record.error["code"] if record.error else ""
        is_gone = record.status in GONE_STATUSES or code == ErrorCode.NOT_FOUND
        # A stale record keeps the time of its last good visit, whether it was tried or not.
        is_unvisited = is_partial and status != STALE and seen_at and seen_at < started
        entry = ReportEntry(
            key,
            record.source,
            str(record.properties.get("title") or ""),
            record.type or "",
            status,
            code,
            record.error["message"] if record.error else "",
            is_missing=is_gone and code != ErrorCode.SUSPECT_CHANGE and "://" in key,
            is_outage=is_outage(record.error, record.status) and status != REMOVED,
            # A failed record's content is the user's `fallback`.
            has_content=bool(digest and record.content.strip()),
            has_warnings=bool(record.warnings),
            is_start=depth == 0,
            is_visited=not is_unvisited,
            seen_at=seen_at,
            failing_since=failing_since,
            earlier_text_id=earlier_text_id if status == CHANGED else None,
        )
        yield entry, record


def referrers(
    database: sqlite3.Connection, entries: Sequence[ReportEntry]
) -> dict[int, list[Referrer]]:
    """Return, by each missing entry's number, the pages that linked to it when last read."""
    numbers = {entry.key: number for number, entry in enumerate(entries)}
    missing = {entry.key: number for number, entry in enumerate(entries) if entry.is_missing}
    if not missing:
        return {}
    found: defaultdict[int, list[Referrer]] = defaultdict(list)
    texts, pages = Texts(database), set[str]()
    rows = "SELECT source, url, text_id, digest, left_out, parent FROM accepted ORDER BY source"
    parents = {}
    for source, url, text_id, digest, left_out, parent in database.execute(rows):
        pages.update((source, url))
        if source in missing:
            parents[missing[source]] = parent
        # A page that a pipeline has dropped must not be named.
        is_delivered = source in numbers and entries[numbers[source]].status != REMOVED
        if digest and (is_delivered or left_out == Skip.LINKS_ONLY.name):
            for link in texts.links(text_id).keys() & missing.keys():
                found[missing[link]].append(numbers[source] if is_delivered else source)
    for number, parent in parents.items():
        # A parent that is not a stored page is a sitemap. A removed record's may be out of date.
        if parent and parent not in pages and entries[number].status != REMOVED:
            found[number].append(parent)
    return dict(found)


def shown_time(moment: str | float) -> str:
    """Format a time that is given in ISO 8601 or in Unix seconds."""
    if isinstance(moment, str):
        return f"{moment[:10]} {moment[11:16]} UTC"
    try:
        return shown_time(datetime.fromtimestamp(moment, UTC).isoformat())
    except (ValueError, OverflowError):
        return str(moment)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def age(seconds: float) -> str:
    whole = (
        counted(int(seconds // size), unit) for unit, size in _UNITS.items() if seconds >= size
    )
    return next(whole, "less than a minute")
