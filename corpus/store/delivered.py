"""The rules for a record's `change`, given what its readers were told before."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from ..errors import RunError
from ..records import Record
from .texts import record_from, stored_fields

NEW, CHANGED, UNCHANGED, REMOVED, STALE = "new", "changed", "unchanged", "removed", "stale"
CHANGES = (NEW, CHANGED, UNCHANGED, REMOVED, STALE)

# At least so many removals are remembered, and as many as there are records.
_KEPT_REMOVALS = 10_000

_WITH_TEXT = "FROM records JOIN texts ON texts.id = text_id"


class Condition(Enum):
    CURRENT = auto()
    # It failed or was held back, and has its last good text.
    KEPT = auto()
    # It failed, and has no text.
    FAILED = auto()
    GONE = auto()


@dataclass(frozen=True)
class Status:
    # Of the text and properties that the corpus holds; empty if it holds none.
    digest: str
    change: str
    # A change that no feed has delivered yet.
    due: str | None


def next_status(before: Status | None, condition: Condition, digest: str = "") -> Status | None:
    """None if there is nothing to tell: it is gone, and no reader has its text."""
    had_text = bool(before and before.digest)
    if condition is Condition.GONE:
        is_news = had_text or (before and before.due == REMOVED)
        return Status("", REMOVED, REMOVED) if is_news else None
    if condition is Condition.FAILED:
        due = before.due if before else NEW
        return Status("", due or UNCHANGED, due)
    if before is None or not had_text:
        due = NEW
    else:
        due = before.due or (CHANGED if digest != before.digest else None)
    return Status(digest, STALE if condition is Condition.KEPT else due or UNCHANGED, due)


@dataclass
class Delivered:
    source: str
    text_id: int
    # The text before the latest change, for the report.
    earlier_text_id: int | None
    digest: str
    change: str
    due: str | None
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
        earlier_text_id: int | None,
        digest: str,
        due: str | None,
        first_run: int,
    ) -> Self:
        outcome = json.dumps([record.success, record.error, record.status])
        change, run = record.change, record.run
        return cls(
            record.source, text_id, earlier_text_id, digest, change, due, run, first_run, outcome
        )

    @property
    def status(self) -> Status:
        return Status(self.digest, self.change, self.due)


class Records:
    """Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, source: str) -> Delivered | None:
        row = self._database.execute("SELECT * FROM records WHERE source = ?", (source,)).fetchone()
        return row and Delivered(*row)

    def record(self, source: str) -> Record | None:
        return next(self._records("WHERE source = ?", source), None)

    def feed(self) -> Iterator[Record]:
        """What the latest run's whole feed held."""
        return self._records("ORDER BY source")

    def since(self, run: int) -> Iterator[Record]:
        """What a copy of the corpus made after that run must take in. 0 is before any run."""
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
        """Records that have no text count as `failed`."""
        rows = self._database.execute(
            "SELECT iif(digest = '' AND change != 'removed', 'failed', change), count(*)"
            " FROM records GROUP BY 1"
        )
        return Counter(dict(rows))

    def put(self, row: Delivered) -> None:
        insert = "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._database.execute(insert, tuple(vars(row).values()))

    def delete(self, source: str) -> None:
        self._database.execute("DELETE FROM records WHERE source = ?", (source,))

    def add_removal(self, record: Record, source: str | None = None) -> None:
        """`source` is the state's name for it, should a pipeline have given it another."""
        insert = "INSERT OR REPLACE INTO removals VALUES (?, ?, ?)"
        self._database.execute(insert, (source or record.source, record.run, stored_fields(record)))

    def undo_removal(self, source: str) -> None:
        self._database.execute("DELETE FROM removals WHERE source = ?", (source,))

    def forget_old_removals(self, run: int) -> None:
        """So that the state grows with the site, and not with time. This run's are kept."""
        oldest = self._database.execute(
            "SELECT run FROM removals WHERE run < ? ORDER BY run DESC LIMIT 1"
            " OFFSET max(?, (SELECT count(*) FROM records))",
            (run, _KEPT_REMOVALS),
        ).fetchone()
        if oldest:
            self._database.execute("DELETE FROM removals WHERE run <= ?", oldest)
            self._database.execute("UPDATE horizon SET run = max(run, ?)", oldest)

    def mark_delivered(self) -> None:
        self._database.execute("UPDATE records SET due = NULL WHERE due = change")

    def _records(self, clause: str, *values: object) -> Iterator[Record]:
        query = f"SELECT fields, content, outcome, change, run {_WITH_TEXT} {clause}"
        for fields, content, outcome, change, run in self._database.execute(query, values):
            record = record_from(fields, content)
            record.success, record.error, record.status = json.loads(outcome)
            record.change, record.run = change, run
            yield record


def _as_changed(fields: str, content: str, run: int, change: str) -> Record:
    """A record that has gone stale since it changed still has the text of that change."""
    record = record_from(fields, content)
    record.change, record.run = change, run
    if change != REMOVED:
        record.success, record.error = True, None
    return record
