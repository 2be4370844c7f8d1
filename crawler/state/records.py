"""The stored records."""

import json
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from ..items import Problem, Record


class Twin(NamedTuple):
    """A stored record that holds the same page or document as a new one."""

    source: str
    url: str
    is_named: bool


class Records:
    """Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def put(self, record: Record, is_named: bool, place: str, fingerprint: str) -> None:
        code = record.error["code"] if record.error else None
        item = json.dumps(vars(record))
        self._database.execute(
            "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (record.source, is_named, record.url, record.type, code, place, fingerprint, item),
        )

    def delete(self, source: str) -> None:
        self._database.execute("DELETE FROM records WHERE source = ?", (source,))

    def twin(self, url: str, place: str, fingerprint: str) -> Twin | None:
        row = self._database.execute(
            "SELECT source, url, is_named FROM records WHERE error_code IS NULL"
            " AND (url = ? OR (place = ? AND text_fingerprint = ?)) LIMIT 1",
            (url, place, fingerprint),
        ).fetchone()
        return Twin(*row) if row else None

    def has_text(self, url: str, fingerprint: str) -> bool:
        query = "SELECT 1 FROM records WHERE url = ? AND text_fingerprint = ?"
        return self._database.execute(query, (url, fingerprint)).fetchone() is not None

    def outcomes(self) -> Iterator[tuple[str, str | None, Problem | None, bool]]:
        """Each record's source, type and error, and whether the user named it."""
        rows = self._database.execute(
            "SELECT source, type, iif(error_code IS NULL, 'null', json_extract(item, '$.error')),"
            " is_named FROM records ORDER BY source"
        )
        return (
            (source, kind, json.loads(error), bool(named)) for source, kind, error, named in rows
        )

    def __iter__(self) -> Iterator[Record]:
        for (item,) in self._database.execute("SELECT item FROM records ORDER BY source"):
            yield Record(**json.loads(item))
