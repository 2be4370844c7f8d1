"""The runs that a state has had."""

import json
import sqlite3
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from ..errors import RunError
from ..moments import Moment
from ..records import timestamp

_KEPT_RUNS = 1000


class PastRun(NamedTuple):
    id: int
    spider: str
    plan: str
    started: str
    # When its records were stored, and when its feeds were written. Each is None until then.
    judged: str | None
    finished: str | None
    counts: dict[str, int]
    # See `Outcome.for_history`. Only the latest judged run keeps its summary.
    summary: dict[str, Any]


class Runs:
    """The `runs` table. Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def history(self) -> list[PastRun]:
        return self._runs("ORDER BY id")

    def latest(self) -> PastRun | None:
        return next(iter(self._runs("ORDER BY id DESC LIMIT 1")), None)

    def latest_judged(self) -> PastRun | None:
        """Return the run that the stored records are from."""
        return next(iter(self._runs("WHERE judged IS NOT NULL ORDER BY id DESC LIMIT 1")), None)

    def last_before(self, moment: datetime) -> int:
        """Return the latest run that had stored its records by then; 0 if none that it knows."""
        query = "SELECT coalesce(max(id), 0) FROM runs WHERE judged <= ?"
        return self._database.execute(query, (timestamp(moment),)).fetchone()[0]

    def number(self, moment: Moment) -> int:
        """Return the run that a moment stands for. Raises RunError if the state cannot tell."""
        query = "SELECT min(id), max(id), min(judged) FROM runs WHERE judged IS NOT NULL"
        first, latest, earliest = self._database.execute(query).fetchone()
        if isinstance(moment, datetime):
            if not (run := self.last_before(moment)) and (first or 0) > 1:
                raise RunError(f"The state no longer knows its runs before {earliest}.")
            return run
        if moment > (latest or 0):
            raise RunError(
                f"There is no run {moment}; this state's latest is {latest}. If the state was "
                "replaced, build your copy again from a whole export."
            )
        return moment

    def has_whole_run(self) -> bool:
        """True if a run got as far as storing all its records. Format 1 stored them one by one."""
        return bool(self._runs("WHERE counts IS NOT NULL LIMIT 1"))

    def begin(self, spider: str, plan: str) -> int:
        (run,) = self._database.execute("SELECT coalesce(max(id), 0) + 1 FROM runs").fetchone()
        insert = "INSERT INTO runs (id, spider, plan, started) VALUES (?, ?, ?, ?)"
        self._database.execute(insert, (run, spider, plan, timestamp()))
        old = "DELETE FROM runs WHERE id <= ? AND id < (SELECT history_run FROM horizon)"
        self._database.execute(old, (run - _KEPT_RUNS,))
        return run

    def restart(self, run: int, plan: str) -> None:
        update = "UPDATE runs SET plan = ?, started = ? WHERE id = ?"
        self._database.execute(update, (plan, timestamp(), run))

    def mark_judged(self, run: int, counts: Mapping[str, int], summary: Mapping[str, Any]) -> None:
        # Readers keep this time as their cursor, so it must rise even if the clock is set back.
        now = datetime.now(UTC)
        if (last := self.latest_judged()) and last.judged:
            now = max(now, datetime.fromisoformat(last.judged) + timedelta(seconds=1))
        self._database.execute("UPDATE runs SET summary = NULL WHERE summary IS NOT NULL")
        update = "UPDATE runs SET judged = ?, counts = ?, summary = ? WHERE id = ?"
        self._database.execute(
            update, (timestamp(now), json.dumps(counts), json.dumps(summary), run)
        )

    def finish(self, run: int) -> None:
        self._database.execute("UPDATE runs SET finished = ? WHERE id = ?", (timestamp(), run))

    def _runs(self, clause: str) -> list[PastRun]:
        rows = self._database.execute(f"SELECT * FROM runs {clause}")
        return [
            PastRun(*row[:-2], *(json.loads(text or "{}") for text in row[-2:])) for row in rows
        ]
