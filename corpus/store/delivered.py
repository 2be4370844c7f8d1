"""The records as they were delivered, and the rules for their `change`.

Every output but a run's own feeds is read from here.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from ...formats.properties import blank_properties
from ..errors import RunError
from ..records import CHANGED, NEW, REMOVED, STALE, UNCHANGED, Record
from .texts import record_from

# Removals are remembered up to this many, or up to the number of records if that is more.
_KEPT_REMOVALS = 10_000

# In the order of `DeliveredRecord`'s fields.
_COLUMNS = "source, text_id, digest, change, undelivered_change, run, first_run, outcome"
_WITH_TEXT = "FROM records JOIN texts ON texts.id = text_id"


class Condition(Enum):
    """How a source stands after a run has been judged."""

    CURRENT = auto()
    # It failed or was held back, and has its last good text.
    KEPT = auto()
    # It failed, and has no text.
    FAILED = auto()
    GONE = auto()


@dataclass(frozen=True)
class ChangeStatus:
    # The digest of the text and properties that the corpus holds; empty if it holds none.
    digest: str
    change: str
    # A change that no feed has delivered yet.
    undelivered_change: str | None


def next_status(
    before: ChangeStatus | None, condition: Condition, digest: str = ""
) -> ChangeStatus | None:
    """Return a record's status after a run. None if it is gone and no feed ever had its text."""
    had_text = bool(before and before.digest)
    if condition is Condition.GONE:
        is_reported = had_text or (before and before.undelivered_change == REMOVED)
        return ChangeStatus("", REMOVED, REMOVED) if is_reported else None
    if condition is Condition.FAILED:
        undelivered = before.undelivered_change if before else NEW
        return ChangeStatus("", undelivered or UNCHANGED, undelivered)
    if before is None or not had_text:
        undelivered = NEW
    else:
        undelivered = before.undelivered_change or (CHANGED if digest != before.digest else None)
    return ChangeStatus(
        digest, STALE if condition is Condition.KEPT else undelivered or UNCHANGED, undelivered
    )


@dataclass
class DeliveredRecord:
    source: str
    text_id: int
    digest: str
    change: str
    undelivered_change: str | None
    # The run in which it last became new, changed or removed, and the one in which it was new.
    run: int
    first_run: int
    # JSON of `success`, `error` and `status`, which a stale record's text does not hold.
    outcome: str

    @classmethod
    def of(
        cls,
        record: Record,
        text_id: int,
        digest: str,
        undelivered: str | None,
        first_run: int,
    ) -> Self:
        outcome = json.dumps([record.success, record.error, record.status])
        change, run = record.change, record.run
        return cls(
            record.source,
            text_id,
            digest,
            change,
            undelivered,
            run,
            first_run,
            outcome,
        )

    @property
    def status(self) -> ChangeStatus:
        return ChangeStatus(self.digest, self.change, self.undelivered_change)


class DeliveredRecords:
    """The `records` and `removals` tables. Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, source: str) -> DeliveredRecord | None:
        row = self._database.execute(
            f"SELECT {_COLUMNS} FROM records WHERE source = ?", (source,)
        ).fetchone()
        return row and DeliveredRecord(*row)

    def record(self, source: str) -> Record | None:
        return next(self._records("WHERE source = ?", source), None)

    def removal(self, source: str) -> Record | None:
        """Return a removed record as it was delivered, if it is still remembered."""
        query = f"SELECT record, '', run, '{REMOVED}' FROM removals WHERE source = ?"
        row = self._database.execute(query, (source,)).fetchone()
        return row and _as_changed(*row)

    def feed(self) -> Iterator[Record]:
        """Yield the records as the latest run's whole feed held them."""
        return self._records("ORDER BY source")

    def since(self, run: int) -> Iterator[Record]:
        """Yield what was added, changed or removed after that run. 0 is before any run."""
        (horizon,) = self._database.execute("SELECT run FROM horizon").fetchone()
        if 0 < run < horizon:
            raise RunError(
                f"The state no longer knows what was removed before run {horizon + 1}. "
                "Build your copy again from a whole export."
            )
        rows = self._database.execute(
            f"SELECT source, fields, content, run, iif(first_run > ?1, '{NEW}', '{CHANGED}')"
            f" {_WITH_TEXT} WHERE run > ?1 AND digest != '' UNION ALL"
            f" SELECT source, record, '', run, '{REMOVED}' FROM removals WHERE run > ?1 ORDER BY 1",
            (run,),
        )
        return (_as_changed(*row[1:]) for row in rows)

    def change_counts(self) -> Counter[str]:
        """Count the records by `change`. Those that never had text count as `failed`."""
        rows = self._database.execute(
            f"SELECT iif(digest = '' AND change != '{REMOVED}', 'failed', change), count(*)"
            " FROM records GROUP BY 1"
        )
        return Counter(dict(rows))

    def put(self, row: DeliveredRecord) -> None:
        insert = f"INSERT OR REPLACE INTO records ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self._database.execute(insert, tuple(vars(row).values()))

    def delete(self, source: str) -> None:
        self._database.execute("DELETE FROM records WHERE source = ?", (source,))

    def add_removal(self, source: str, run: int, fields_json: str) -> None:
        """Remember a removed record for `since`."""
        insert = "INSERT OR REPLACE INTO removals VALUES (?, ?, ?)"
        self._database.execute(insert, (source, run, fields_json))

    def undo_removal(self, source: str) -> None:
        self._database.execute("DELETE FROM removals WHERE source = ?", (source,))

    def blank_removals(self, through_run: int) -> None:
        """Erase the titles and other properties of what was removed by the end of that run."""
        self._database.execute(
            "UPDATE removals SET record = json_set(record, '$.properties', json(?1))"
            " WHERE run <= ?2 AND json_extract(record, '$.properties') != json(?1)",
            (json.dumps(blank_properties()), through_run),
        )

    def forget_old_removals(self, run: int) -> None:
        """Drop the oldest removals, so that the state grows with the site and not with time."""
        oldest = self._database.execute(
            "SELECT run FROM removals WHERE run < ? ORDER BY run DESC LIMIT 1"
            " OFFSET max(?, (SELECT count(*) FROM records))",
            (run, _KEPT_REMOVALS),
        ).fetchone()
        if oldest:
            self._database.execute("DELETE FROM removals WHERE run <= ?", oldest)
            self._database.execute("UPDATE horizon SET run = max(run, ?)", oldest)

    def mark_delivered(self) -> None:
        self._database.execute(
            "UPDATE records SET undelivered_change = NULL WHERE undelivered_change = change"
        )

    def _records(self, clause: str, *values: object) -> Iterator[Record]:
        query = f"SELECT fields, content, outcome, change, run {_WITH_TEXT} {clause}"
        for fields, content, outcome, change, run in self._database.execute(query, values):
            record = record_from(fields, content)
            record.success, record.error, record.status = json.loads(outcome)
            record.change, record.run = change, run
            yield record


def _as_changed(fields: str, content: str, run: int, change: str) -> Record:
    """Rebuild a record as it was when it changed, even if it has gone stale since."""
    record = record_from(fields, content)
    record.change, record.run = change, run
    if change != REMOVED:
        record.success, record.error = True, None
    return record
