"""The delivered corpus, for those who read a state without running on it."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from ..errors import RunError
from ..items import Record
from .records import Records
from .runs import Runs


class Corpus:
    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        """Raises RunError if no run has stored its records yet."""
        runs = Runs(database)
        latest = runs.latest_judged()
        self._records = Records(database)
        # Why the records are not a whole corpus, if they are not.
        self.gap = None
        if not runs.has_whole_run():
            self.gap = (
                f"The first run on the state in {folder} was interrupted, or is still going, so "
                "there is no whole corpus yet. Run the same command again, and let it finish."
            )
        if latest is None:
            raise RunError(self.gap)
        self.run = latest.id

    def records(self, since: int | None = None) -> Iterator[Record]:
        """All of them, or those that were added, changed or removed after that run."""
        if since is None:
            return self._records.feed()
        if since > self.run:
            raise RunError(
                f"There is no run {since}; this state's latest is {self.run}. If the state was "
                "replaced, build your copy again from a whole export."
            )
        return self._records.since(since)
