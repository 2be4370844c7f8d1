"""The stored records."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

from ..items import Problem, Record
from ..policy.links import Links, Mark
from .changes import Standing
from .queue import Entry


@dataclass
class Row:
    source: str
    # The latest run that looked at it, and the one in which it joined the corpus.
    run: int
    first_run: int
    seen_at: float
    depth: int
    parent: str | None
    url: str | None
    type: str | None
    # False for a duplicate or a page read only for its links, kept so as not to download it again.
    is_listed: bool
    digest: str
    change: str
    pending: str | None
    # JSON of the latest failure's `error` and `status`, which a stale record's text does not hold.
    failure: str | None
    place: str = ""
    text_fingerprint: str = ""
    wording: str = ""
    # A hash of the options and the extractor that gave the text; empty if it must be read again.
    recipe: str = ""
    sha256: str | None = None
    etag: str = ""
    last_modified: str = ""

    @property
    def standing(self) -> Standing:
        return Standing(self.digest, self.change, self.pending)


_PUT = f"INSERT OR REPLACE INTO records VALUES ({', '.join('?' * len(fields(Row)))})"
_ITEMS = "SELECT item, content, failure, change FROM records JOIN texts USING (source)"


class Records:
    """Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def row(self, source: str) -> Row | None:
        return next(self._rows("source = ?", source), None)

    def put_row(self, row: Row) -> None:
        self._database.execute(_PUT, tuple(vars(row).values()))

    def put_text(self, record: Record, links: Links, keeps_earlier: bool = False) -> None:
        item = json.dumps(vars(record) | {"content": ""})
        lines = "\n".join(f"{url}\t{mark:d}" if mark else url for url, mark in links.items())
        self._database.execute(
            "INSERT INTO texts VALUES (?1, ?2, ?3, ?4, NULL) ON CONFLICT DO UPDATE SET links = ?2,"
            " item = ?3, content = ?4,"
            " earlier_content = iif(?5, coalesce(earlier_content, content), NULL)",
            (record.source, lines, item, record.content, keeps_earlier),
        )

    def last_reading(self, source: str) -> Record:
        query = "SELECT item, content FROM texts WHERE source = ?"
        item, content = self._database.execute(query, (source,)).fetchone()
        return Record(**json.loads(item) | {"content": content})

    def record(self, source: str) -> Record:
        return _record(*self._database.execute(f"{_ITEMS} WHERE source = ?", (source,)).fetchone())

    def links(self, source: str) -> Links:
        query = "SELECT links FROM texts WHERE source = ?"
        lines = self._database.execute(query, (source,)).fetchone()[0].splitlines()
        pairs = (line.partition("\t") for line in lines)
        return {url: Mark(int(mark or 0)) for url, _, mark in pairs}

    def earlier_content(self, source: str) -> str:
        query = "SELECT earlier_content FROM texts WHERE source = ?"
        return self._database.execute(query, (source,)).fetchone()[0] or ""

    def twin(self, run: int, url: str, place: str, fingerprint: str) -> Row | None:
        """A record of this run that holds the same page or document."""
        same = "(url = ? OR (place = ? AND text_fingerprint = ?))"
        condition = f"run = ? AND is_listed AND failure IS NULL AND {same} LIMIT 1"
        return next(self._rows(condition, run, url, place, fingerprint), None)

    def has_text(self, url: str, fingerprint: str) -> bool:
        query = "SELECT 1 FROM records WHERE url = ? AND text_fingerprint = ?"
        return self._database.execute(query, (url, fingerprint)).fetchone() is not None

    def named(self, run: int) -> list[Row]:
        return list(self._rows("run = ? AND depth = 0", run))

    def unvisited(self, run: int) -> Iterator[Entry]:
        """What the corpus holds, but the run has not come across."""
        for row in self._rows("run != ? AND digest != '' ORDER BY depth, source", run):
            yield Entry(row.source, False, max(row.depth, 1), row.parent)

    def outcomes(self, run: int) -> Iterator[tuple[str, str | None, Problem | None, bool]]:
        """The source, type and error of each record of the run, and whether the user named it."""
        for row in self._rows("run = ? AND is_listed ORDER BY source", run):
            error = json.loads(row.failure)["error"] if row.failure else None
            yield row.source, row.type, error, row.depth == 0

    def count(self, run: int) -> int:
        query = "SELECT count(*) FROM records WHERE run = ? AND is_listed"
        return self._database.execute(query, (run,)).fetchone()[0]

    def change_counts(self) -> Counter[str]:
        """Records that have never held text count as `failed`."""
        rows = self._database.execute(
            "SELECT iif(digest = '' AND change != 'removed', 'failed', change), count(*)"
            " FROM records WHERE is_listed GROUP BY 1"
        )
        return Counter(dict(rows))

    def feed(self, only_changes: bool = False) -> Iterator[Record]:
        condition = "is_listed AND change != 'unchanged'" if only_changes else "is_listed"
        for columns in self._database.execute(f"{_ITEMS} WHERE {condition} ORDER BY source"):
            yield _record(*columns)

    def start_afresh(self) -> None:
        """Forget the changes that have been delivered."""
        for statement in (
            "UPDATE texts SET earlier_content = NULL WHERE source IN"
            " (SELECT source FROM records WHERE change = 'changed' AND pending IS NULL)",
            "UPDATE records SET is_listed = is_listed AND change != 'removed', change = 'unchanged'"
            " WHERE change IN ('new', 'changed', 'removed') AND pending IS NULL",
        ):
            self._database.execute(statement)

    def drop_unvisited_leftovers(self, run: int) -> None:
        """Failed links and duplicates that nothing leads to any more."""
        leftovers = "FROM records WHERE run != ? AND digest = '' AND pending IS NOT 'removed'"
        self._database.execute(
            f"DELETE FROM texts WHERE source IN (SELECT source {leftovers})", (run,)
        )
        self._database.execute(f"DELETE {leftovers}", (run,))

    def mark_delivered(self) -> None:
        self._database.execute("UPDATE records SET pending = NULL WHERE pending = change")

    def _rows(self, condition: str, *values: Any) -> Iterator[Row]:
        rows = self._database.execute(f"SELECT * FROM records WHERE {condition}", values)
        return (Row(*row) for row in rows)


def failure_of(record: Record) -> str | None:
    return json.dumps({"error": record.error, "status": record.status}) if record.error else None


def _record(item: str, content: str, failure: str | None, change: str) -> Record:
    values = json.loads(item) | {"content": content, "change": change}
    return Record(**(values | json.loads(failure) | {"success": False} if failure else values))
