"""What runs have seen at each URL or path, before any of the user's pipelines."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from enum import IntEnum
from time import time
from typing import Any, Literal

from ..records import Problem
from ..skips import Skip

_ROWS_AT_ONCE = 500
_IS_RECORD = "digest != '' AND left_out IS NULL"


class Absence(IntEnum):
    """Whether a failure is evidence that the source no longer exists."""

    NONE = 0
    GONE = 1
    # Its folder is there but empty, as when a drive is not mounted.
    FOLDER_EMPTY = 2


@dataclass
class Observation:
    source: str
    # 0 if the user named it.
    depth: int = 0
    parent: str | None = None
    seen_at: float = field(default_factory=time)
    url: str | None = None
    type: str | None = None
    media_type: str | None = None
    # None if it was not requested.
    text_id: int | None = None
    # Of the text and the properties; empty if it has no text.
    digest: str = ""
    # The latest failure. With a digest, the text is the last good one.
    error: Problem | None = None
    status: int | None = None
    absence: int = Absence.NONE
    # Why it is no record. It is kept all the same, so as not to download it again.
    left_out: Skip | None = None
    # What it leads to or stands for instead of being a page of its own: a URL, or a description.
    destination: str | None = None
    # Coarser forms of its URL; see `policy.shapes.place` and `policy.views.Variation`.
    place: str = ""
    family: str = ""
    # See `fingerprints`.
    fingerprint: str = ""
    words: str = ""
    figures: str = ""
    # The page's `Sign` flags, and its `rel=canonical` if that names another page of the site.
    signs: int = 0
    canonical: str | None = None
    # A hash of the options and the reader that gave the text; empty if it must be read again.
    version: str = ""
    sha256: str | None = None
    etag: str = ""
    last_modified: str = ""
    # A run without state has passed it on already.
    is_sent: bool = False
    # Since when it has failed, and since when its removal has been held back, on a healthy site.
    failing_since: float | None = None
    held_since: float | None = None

    @property
    def is_record(self) -> bool:
        """Whether the corpus has, or would have, text for it."""
        return bool(self.digest) and self.left_out is None


_NAMES = [each.name for each in fields(Observation)]
_ERROR, _LEFT_OUT = _NAMES.index("error"), _NAMES.index("left_out")


class Observations:
    """One of the two tables. Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection, table: Literal["staged", "accepted"]) -> None:
        self._database = database
        self._table = table
        self._put = f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(_NAMES))})"

    def get(self, source: str) -> Observation | None:
        return self.first("source = ?", source)

    def record(self, source: str) -> Observation | None:
        return self.first(f"source = ? AND {_IS_RECORD}", source)

    def first(self, condition: str, *values: Any) -> Observation | None:
        return next(iter(self.some(condition, *values, limit=1)), None)

    def some(self, condition: str, *values: Any, limit: int) -> list[Observation]:
        query = f"SELECT * FROM {self._table} WHERE {condition} LIMIT {limit}"
        return [_observation(row) for row in self._database.execute(query, values)]

    def all(self, condition: str = "1", *values: Any) -> Iterator[Observation]:
        """In the order of their sources. The table may be written to meanwhile."""
        last = ""
        query = f"({condition}) AND source > ? ORDER BY source"
        while batch := self.some(query, *values, last, limit=_ROWS_AT_ONCE):
            yield from batch
            last = batch[-1].source

    def records(self, condition: str = "1", *values: Any) -> Iterator[Observation]:
        return self.all(f"{_IS_RECORD} AND ({condition})", *values)

    def count(self, condition: str = "1", *values: Any) -> int:
        query = f"SELECT count(*) FROM {self._table} WHERE {condition}"
        return self._database.execute(query, values).fetchone()[0]

    def shared_fingerprints(self) -> set[str]:
        """Of the texts that stand at more than one URL."""
        query = f"SELECT fingerprint FROM {self._table} GROUP BY 1 HAVING count(DISTINCT url) > 1"
        return {fingerprint for (fingerprint,) in self._database.execute(query)}

    def put(self, observation: Observation) -> None:
        row = list(vars(observation).values())
        row[_ERROR] = observation.error and json.dumps(observation.error)
        row[_LEFT_OUT] = observation.left_out and observation.left_out.name
        self._database.execute(self._put, row)

    def mark_sent(self, source: str) -> None:
        self._database.execute(f"UPDATE {self._table} SET is_sent = 1 WHERE source = ?", (source,))

    def delete(self, source: str) -> None:
        self._database.execute(f"DELETE FROM {self._table} WHERE source = ?", (source,))

    def clear(self) -> None:
        self._database.execute(f"DELETE FROM {self._table}")


def _observation(row: tuple[Any, ...]) -> Observation:
    observation = Observation(*row)
    observation.error = row[_ERROR] and json.loads(row[_ERROR])
    observation.left_out = row[_LEFT_OUT] and Skip[row[_LEFT_OUT]]
    return observation
