"""The history of a state folder."""

import json
import sqlite3
from collections.abc import Mapping
from time import time
from typing import NamedTuple

from ..errors import RunError
from ..items import timestamp

_KEPT_RUNS = 1000
# What an interrupted run saw longer ago than this is worth asking for again.
_RESUMABLE_SECONDS = 12 * 3600


class PastRun(NamedTuple):
    id: int
    spider: str
    plan: str
    started: str
    # None if it was interrupted, or is still going.
    finished: str | None
    counts: dict[str, int]


class Runs:
    """Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def history(self) -> list[PastRun]:
        rows = self._database.execute("SELECT * FROM runs ORDER BY id")
        return [PastRun(*row[:-1], counts=json.loads(row[-1] or "{}")) for row in rows]

    def resumable(self, spider: str, plan: str) -> int | None:
        for last in self.history()[-1:]:
            if last.spider != spider:
                raise RunError(f"This state belongs to the {last.spider} spider. Use a new folder.")
            (seen_at,) = self._database.execute("SELECT max(seen_at) FROM records").fetchone()
            is_recent = time() - (seen_at or 0) < _RESUMABLE_SECONDS
            if last.plan == plan and not last.finished and is_recent:
                return last.id
        return None

    def begin(self, spider: str, plan: str) -> int:
        (run,) = self._database.execute(
            "SELECT coalesce(max(id), 0) + 1 FROM runs",
        ).fetchone()
        insert = "INSERT INTO runs (id, spider, plan, started) VALUES (?, ?, ?, ?)"
        self._database.execute(insert, (run, spider, plan, timestamp()))
        self._database.execute("DELETE FROM runs WHERE id <= ?", (run - _KEPT_RUNS,))
        return run

    def finish(self, run: int, counts: Mapping[str, int]) -> None:
        update = "UPDATE runs SET finished = ?, counts = ? WHERE id = ?"
        self._database.execute(update, (timestamp(), json.dumps(counts), run))
