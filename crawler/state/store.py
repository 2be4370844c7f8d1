"""A state's tables, as one run works on them."""

import sqlite3
from pathlib import Path
from time import time

from ..errors import RunError
from .observations import Observations
from .queue import Queue
from .records import Records
from .runs import Runs
from .texts import Texts

# What an interrupted run saw longer ago than this is worth asking for again.
_RESUMABLE_SECONDS = 12 * 3600


class Store:
    """Use `with store.database:` around each step, so that a run may stop at any moment."""

    def __init__(self, database: sqlite3.Connection, folder: Path, is_kept: bool) -> None:
        self.database = database
        self.folder = folder
        # A run without `state` has a temporary store.
        self.is_kept = is_kept
        self.queue = Queue(database)
        self.staged = Observations(database, "staged")
        self.accepted = Observations(database, "accepted")
        self.texts = Texts(database)
        self.records = Records(database)
        self.runs = Runs(database)
        self.run = 0

    def has_corpus(self) -> bool:
        """Whether an earlier run has left anything to compare with."""
        return self.accepted.first("1") is not None

    def begin(self, spider: str, plan: str) -> bool:
        """Start a run, or take up an interrupted one with the same plan. True if it did that."""
        last = self.runs.latest()
        if last and last.spider != spider:
            raise RunError(f"This state belongs to the {last.spider} spider. Use a new folder.")
        (seen_at,) = self.database.execute("SELECT max(seen_at) FROM staged").fetchone()
        is_recent = time() - (seen_at or 0) < _RESUMABLE_SECONDS
        is_resumed = bool(last and last.plan == plan and not last.finished and is_recent)
        # Readers may have seen a judged run's number, so any further change needs another.
        self.run = last.id if last and not last.judged else self.runs.begin(spider, plan)
        if not is_resumed:
            self.runs.restart(self.run, plan)
            self.forget_gathered()
        return is_resumed

    def forget_gathered(self) -> None:
        self.queue.clear()
        self.staged.clear()

    def finish(self, is_delivered: bool) -> None:
        """Changes that were not delivered stay due for the next run's feed."""
        if self.is_kept:
            with self.database:
                if is_delivered:
                    self.records.mark_delivered()
                self.staged.clear()
                self.texts.drop_unused()
                self.runs.finish(self.run)
