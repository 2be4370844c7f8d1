"""What a run found at each URL or path, before any of the user's pipelines.

The `staged` table holds the current run's observations, and `accepted` those that the judge has
accepted from earlier runs.
"""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from operator import itemgetter
from time import time
from typing import Any, Literal, NamedTuple, Self

from ...formats.errors import ErrorCode
from ..records import Problem
from ..similarity import Fingerprints, Sketch
from ..skips import Skip

# The statuses by which a server says that a page no longer exists. 451 is a legal takedown.
GONE_STATUSES = (404, 410, 451)
# The statuses by which it says that we may not read a page.
_WITHDRAWN_STATUSES = (401, 403, 451)
# The statuses by which a rate limiter refuses. nginx's answers 503 by default.
THROTTLED_STATUSES = (429, 503)

_ROWS_AT_ONCE = 500
IS_RECORD = "digest != '' AND left_out IS NULL"
_IS_PAGE = "type = 'html' AND digest != '' AND (left_out IS NULL OR left_out = 'DUPLICATE')"


class Absence(IntEnum):
    """Whether a failure is evidence that the source no longer exists."""

    NONE = 0
    GONE = 1
    # Its folder is there but empty, as when a drive is not mounted.
    FOLDER_EMPTY = 2


class DestinationKind(Enum):
    """What a URL can lead to. States store these values, so they must not be reworded."""

    URL = ""
    VIEW = "a view of "
    SIGN_IN_PAGE = "a sign-in page"
    EMPTY_PAGE = "an empty page"
    ARCHIVE = "a list of posts"
    CATCH_ALL_PAGE = "a page that every address shows"


class Destination(NamedTuple):
    """What a URL redirects to, copies or shows, instead of being a page of its own."""

    kind: DestinationKind
    # The URL, or for a view the `url_key` of the page that it is a view of.
    address: str = ""

    @classmethod
    def at(cls, url: str) -> Self:
        return cls(DestinationKind.URL, url)

    @property
    def url(self) -> str | None:
        return self.address if self.kind is DestinationKind.URL else None

    def __str__(self) -> str:
        return self.kind.value + self.address


class Validators(NamedTuple):
    """What lets the next run see that the bytes are the same without reading them."""

    etag: str = ""
    last_modified: str = ""


class Severity(IntEnum):
    """How much of a site a night has lost. States store the numbers."""

    # A new page makes up for the loss.
    TURNOVER = 0
    MINOR = 1
    MAJOR = 2
    # The start page is lost too, or the site as a whole cannot be trusted.
    TOTAL = 3


class Hold(NamedTuple):
    """How the latest run held a record's loss back, so that the next can tell if it lasts."""

    severity: int
    # What became of the record, and the words that it showed, if any.
    symptom: str
    sketch: Sketch = ()


@dataclass(frozen=True)
class Observation:
    """One visit to a source. It never changes; its methods return changed copies."""

    source: str
    # The number of links from a start URL; 0 if the user named it.
    depth: int = 0
    parent: str | None = None
    seen_at: float = field(default_factory=time)
    # For a member, the source of its outermost container.
    root: str | None = field(default=None, kw_only=True)
    # The time of its last change, as the sitemaps of the same run gave it.
    lastmod: float | None = field(default=None, kw_only=True)

    # The response. `error` is the latest failure; with a digest, the text is the last good one.
    url: str | None = None
    status: int | None = None
    media_type: str | None = None
    sha256: str | None = None
    validators: Validators = field(default_factory=Validators)
    error: Problem | None = None
    absence: int = Absence.NONE

    # What was read. `text_id` is None if it was not requested, and `digest` is empty without text.
    type: str | None = None
    text_id: int | None = None
    digest: str = ""
    fingerprints: Fingerprints = field(default_factory=Fingerprints)
    page_flags: int = 0
    # The page's `rel=canonical`, if that names another page of the site.
    canonical: str | None = None
    # The name of the platform whose profile recognised the page.
    platform: str = ""
    # It was requested without credentials, since it may be a control's.
    as_guest: bool = False
    # See `ReadingVersions`. Empty if it must be read again.
    version: str = ""
    # When a browser made its text, if `Renderings` has all that went into that.
    rendered_at: float | None = None

    # Coarser forms of its URL: equal for a page's copies; equal for the pages of one list.
    url_key: str = ""
    family: str = ""
    # Why it is not a record. It is stored all the same, to save downloading it again.
    left_out: Skip | None = None
    destination: Destination | None = None

    # True once a run without state has streamed its record out, ahead of delivery.
    is_sent: bool = False
    # When it began to fail while its site was healthy, and when its loss was first held back.
    failing_since: float | None = None
    held_since: float | None = None
    hold: Hold | None = None

    @property
    def is_record(self) -> bool:
        """True if the corpus has text for it, or will once it is accepted."""
        return bool(self.digest) and self.left_out is None

    @property
    def was_throttled(self) -> bool:
        """True if it failed as requests do when a server is asked too fast."""
        if self.error is None:
            return False
        is_timeout = self.status is None and self.error["code"] == ErrorCode.TIMEOUT
        return is_timeout or self.status in THROTTLED_STATUSES

    @property
    def is_withdrawn(self) -> bool:
        """True if the site refuses to show it, or asks to sign in."""
        if self.destination and self.destination.kind is DestinationKind.SIGN_IN_PAGE:
            return True
        is_asked = self.error and self.error["code"] == ErrorCode.LOGIN_REQUIRED
        return bool(is_asked) or self.status in _WITHDRAWN_STATUSES

    def changed(self, **fields: Any) -> Self:
        """Return a copy with these fields. `dataclasses.replace` takes ten times as long."""
        return self._of(vars(self) | fields)

    @classmethod
    def _of(cls, fields: dict[str, Any]) -> Self:
        made = object.__new__(cls)
        vars(made).update(fields)
        return made

    def revisited(self, depth: int, parent: str | None, validators: Validators) -> Self:
        """Return this earlier observation as the current run's, for bytes that are unchanged."""
        visit = {"depth": depth, "parent": parent, "seen_at": time(), "validators": validators}
        reset = dict.fromkeys(("left_out", "destination", "failing_since", "held_since", "hold"))
        return self.changed(error=None if self.digest else self.error, **visit, **reset)

    def with_url_keys(self, url_key: str, family: str) -> Self:
        return self.changed(url_key=url_key, family=family)

    def classified(self, left_out: Skip | None, destination: Destination | None) -> Self:
        return self.changed(left_out=left_out, destination=destination)

    def as_copy_of(self, original: "Observation") -> Self:
        return self.classified(Skip.DUPLICATE, Destination.at(original.url or original.source))

    def as_missing(self, error: Problem, text_id: int, destination: Destination | None) -> Self:
        """Return it as a failure, for a page that only says that it does not exist."""
        failed = self.changed(error=error, absence=Absence.GONE, text_id=text_id)
        return failed.changed(digest="", version="").classified(None, destination)

    def as_stale(
        self,
        latest: "Observation",
        error: Problem,
        failing_since: float | None = None,
        held_since: float | None = None,
        hold: Hold | None = None,
    ) -> Self:
        """Return it with its text kept, after the `latest` visit failed or was held back."""
        stale = self.changed(depth=latest.depth, status=latest.status, error=error)
        return stale.changed(failing_since=failing_since, held_since=held_since, hold=hold)


class Observations:
    """The `staged` or the `accepted` table. Callers own the transactions.

    Iterators go in the order of `source`, and the table may be written to while they are in use.
    """

    def __init__(self, database: sqlite3.Connection, table: Literal["staged", "accepted"]) -> None:
        self._database, self._table = database, table
        names, values = ", ".join(COLUMNS), ", ".join("?" * len(COLUMNS))
        self._insert = f"INSERT OR REPLACE INTO {table} ({names}) VALUES ({values})"
        self._select = f"SELECT {names} FROM {table}"

    def put(self, observation: Observation) -> None:
        self._database.execute(self._insert, _in_order(_to_row(observation)))

    def mark_sent(self, source: str) -> None:
        self._database.execute(f"UPDATE {self._table} SET is_sent = 1 WHERE source = ?", (source,))

    def delete(self, source: str) -> None:
        self._database.execute(f"DELETE FROM {self._table} WHERE source = ?", (source,))

    def clear(self) -> None:
        self._database.execute(f"DELETE FROM {self._table}")

    def get(self, source: str) -> Observation | None:
        return self._first("source = ?", source)

    def record(self, source: str) -> Observation | None:
        """Return the source's observation if it is a record."""
        return self._first(f"source = ? AND {IS_RECORD}", source)

    def at_url(self, url: str) -> Observation | None:
        """Return one whose final URL, after redirects, is this."""
        return self._first("url = ?", url)

    def known_as(self, url: str) -> Observation | None:
        """Return the one with this source, or else one with this final URL."""
        return self.get(url) or self.at_url(url)

    def records_at_url(self, url: str) -> list[Observation]:
        return self._some(f"url = ? AND {IS_RECORD}", url)

    def find_copy(self, observation: Observation) -> Observation | None:
        """Return another source's record of the same page or document."""
        return self._first(
            "(url = ? OR (url_key = ? AND fingerprint = ?)) AND error IS NULL AND source != ?"
            " AND coalesce(left_out, 'MEMBERS_ONLY') = 'MEMBERS_ONLY'",
            *(observation.url, observation.url_key, observation.fingerprints.text),
            observation.source,
        )

    def with_same_text(self, observation: Observation) -> list[Observation]:
        """Return some other records that have the same text, at any address."""
        condition = f"fingerprint = ? AND source != ? AND {IS_RECORD}"
        return self._some(condition, observation.fingerprints.text, observation.source, limit=10)

    def in_family(self, family: str, limit: int) -> list[Observation]:
        """Return the pages of one list or article that have text, shortest URL first."""
        return self._some("family = ? AND digest != '' ORDER BY length(url)", family, limit=limit)

    def is_empty(self) -> bool:
        return self._first("1") is None

    def any_has_text(self) -> bool:
        return self._first("digest != ''") is not None

    def all(self) -> Iterator[Observation]:
        return self._each("1")

    def starts(self) -> Iterator[Observation]:
        """Yield those of the sources that the user named."""
        return self._each("depth = 0")

    def items(self) -> Iterator[Observation]:
        """Yield those that go into feeds: the records and the failures."""
        return self._each("left_out IS NULL")

    def count_items(self, with_members: bool = True) -> int:
        return self._count("left_out IS NULL" + ("" if with_members else " AND root IS NULL"))

    def has_member_item(self) -> bool:
        return self._first("left_out IS NULL AND root IS NOT NULL") is not None

    def skipped_members(self) -> Iterator[Observation]:
        return self._each("root IS NOT NULL AND left_out IS NOT NULL")

    def failures(self) -> Iterator[Observation]:
        return self._each("left_out IS NULL AND error IS NOT NULL")

    def records_missing_from_staged(self) -> Iterator[Observation]:
        return self._each(f"{IS_RECORD} AND {_missing_from('staged')}")

    def members_missing_from_staged(self) -> Iterator[Observation]:
        return self._each(f"{IS_RECORD} AND root IS NOT NULL AND {_missing_from('staged')}")

    def unmet_sources(self) -> Iterator[Observation]:
        """Yield the records that the run has not come across, and the containers that hold any."""
        is_unmet = f"{_missing_from('queue')} AND {_missing_from('staged')}"
        yield from self._each(f"{IS_RECORD} AND root IS NULL AND {is_unmet}")
        roots = f"SELECT DISTINCT root AS source FROM {self._table} WHERE {IS_RECORD}"
        query = f"SELECT source FROM ({roots}) WHERE source IS NOT NULL AND {is_unmet}"
        for (root,) in self._database.execute(query).fetchall():
            if not (container := self.get(root) or Observation(root, 1)).is_record:
                yield container

    def unsent_with_canonical(self) -> Iterator[Observation]:
        return self._each(f"{IS_RECORD} AND canonical IS NOT NULL AND NOT is_sent")

    def pages_with_new_text(self) -> Iterator[Observation]:
        """Yield the linked pages that did not redirect, and whose text is not the accepted one."""
        same = f"SELECT source FROM accepted AS old WHERE old.digest = {self._table}.digest"
        return self._each(f"{_IS_PAGE} AND depth > 0 AND source = url AND source NOT IN ({same})")

    def unlike_accepted(self) -> Iterator[Observation]:
        """Yield those of accepted records that now fail, are left out or have another text."""
        differs = "digest != staged.digest OR staged.error IS NOT NULL OR staged.left_out NOT NULL"
        return self._each(_has_accepted(f"{IS_RECORD} AND ({differs})"))

    def unrequested(self) -> Iterator[Observation]:
        """Yield those that were copied from `accepted` without a request; see `recheck`."""
        return self._each(_has_accepted("seen_at = staged.seen_at"))

    def count_pages(self, origin: str) -> int:
        prefix = f"{origin}/"
        return self._count(f"{_IS_PAGE} AND substr(source, 1, ?) = ?", len(prefix), prefix)

    def shared_fingerprints(self) -> set[str]:
        """Return the fingerprints of the texts that stand at more than one URL."""
        query = f"SELECT fingerprint FROM {self._table} GROUP BY 1 HAVING count(DISTINCT url) > 1"
        return {fingerprint for (fingerprint,) in self._database.execute(query)}

    def _first(self, condition: str, *values: Any) -> Observation | None:
        return next(iter(self._some(condition, *values, limit=1)), None)

    def _some(self, condition: str, *values: Any, limit: int = -1) -> list[Observation]:
        rows = self._database.execute(f"{self._select} WHERE {condition} LIMIT {limit}", values)
        return list(map(_from_row, rows))

    def _each(self, condition: str) -> Iterator[Observation]:
        query, last = f"({condition}) AND source > ? ORDER BY source", ""
        while batch := self._some(query, last, limit=_ROWS_AT_ONCE):
            yield from batch
            last = batch[-1].source

    def _count(self, condition: str, *values: Any) -> int:
        query = f"SELECT count(*) FROM {self._table} WHERE {condition}"
        return self._database.execute(query, values).fetchone()[0]


def _missing_from(table: Literal["queue", "staged"]) -> str:
    return f"source NOT IN (SELECT source FROM {table})"


def _has_accepted(condition: str) -> str:
    return f"EXISTS (SELECT 1 FROM accepted WHERE source = staged.source AND {condition})"


def _to_row(observation: Observation) -> dict[str, Any]:
    """Return the value of each column, by its name."""
    row = dict(vars(observation))
    row["etag"], row["last_modified"] = row.pop("validators")
    row["fingerprint"], row["words"], row["figures"] = row.pop("fingerprints")
    row["error"] = observation.error and json.dumps(observation.error)
    row["left_out"] = observation.left_out and observation.left_out.name
    row["destination"] = observation.destination and str(observation.destination)
    row["hold"] = observation.hold and json.dumps(observation.hold)
    return row


def _from_row(values: tuple[Any, ...]) -> Observation:
    row = dict(zip(COLUMNS, values, strict=True))
    row["validators"] = Validators(row.pop("etag"), row.pop("last_modified"))
    row["fingerprints"] = Fingerprints(row.pop("fingerprint"), row.pop("words"), row.pop("figures"))
    row["error"] = row["error"] and json.loads(row["error"])
    row["left_out"] = row["left_out"] and Skip[row["left_out"]]
    row["destination"] = row["destination"] and _stored_destination(row["destination"])
    if row["hold"]:
        severity, symptom, sketch = json.loads(row["hold"])
        row["hold"] = Hold(severity, symptom, tuple(sketch))
    return Observation._of(row)


def _stored_destination(stored: str) -> Destination:
    # Every text starts with the empty value of `URL`, so that kind is tried last.
    kind = next(kind for kind in reversed(DestinationKind) if stored.startswith(kind.value))
    return Destination(kind, stored.removeprefix(kind.value))


# Derived from `_to_row`, so that rows are written and read by the same names.
COLUMNS = tuple(_to_row(Observation("")))
_in_order = itemgetter(*COLUMNS)
