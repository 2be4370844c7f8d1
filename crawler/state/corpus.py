"""The corpus as a run works on it. Each step is one transaction, so it may stop at any moment."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from ..capture import Capture
from ..items import Problem, Record
from ..reporting.outcome import Outcome
from .ledger import Ledger
from .queue import Entry, Queue
from .records import Records
from .runs import Runs

OUT_OF_SCOPE = "out_of_scope"


@dataclass(frozen=True)
class Store:
    database: sqlite3.Connection
    spider: str
    plan: str
    # None if the folder is a temporary one.
    recipe: str | None
    emits_only_changes: bool


class Corpus:
    def __init__(self, store: Store, outcome: Outcome) -> None:
        self.store = store
        self.outcome = outcome
        self.database = store.database
        self.queue = Queue(self.database)
        self.records = Records(self.database)
        self._runs = Runs(self.database)
        with self.database:
            self.run_id = self._resume() or self._begin()
        self.ledger = Ledger(self.records, self.run_id, store.recipe)

    @property
    def is_kept(self) -> bool:
        return self.store.recipe is not None

    def holds(self, source: str) -> bool:
        """Whether the corpus has text for it."""
        row = self.records.row(source) if self.is_kept else None
        return bool(row and row.digest)

    def commit(self, capture: Capture) -> bool:
        """Store the record and mark its entry done, or neither. False if it adds no record."""
        with self.database:
            self.ledger.enter(capture)
            self.queue.finish(capture.entry)
        return True

    def pass_over(self, entry: Entry, reason: str, why_removed: Problem | None) -> None:
        """Settle an entry that gives no record. Callers own the transaction."""
        self.queue.finish(entry, reason)
        row = self.records.row(entry.source) if self.is_kept and not entry.is_sitemap else None
        if row and row.digest and why_removed:
            self.ledger.withdraw(row, why_removed)

    def conclude(self) -> None:
        """Tell the outcome what the run found, and what gave no record."""
        for item in self.records.outcomes(self.run_id):
            self.outcome.add_item(*item)
        for source, reason in self.queue.without_record():
            self.outcome.add_skipped(source, reason)
        if self.is_kept and not self.outcome.faults:
            with self.database:
                self.records.drop_unvisited_leftovers(self.run_id)
            self.outcome.changes = self.records.change_counts()

    def feed(self) -> Iterator[Record]:
        return self.records.feed(self.store.emits_only_changes)

    def finish(self, is_delivered: bool) -> None:
        """Changes that were not delivered stay due for the next run's feed."""
        if self.is_kept:
            with self.database:
                if is_delivered:
                    self.records.mark_delivered()
                self._runs.finish(self.run_id, self.outcome.changes)

    def _resume(self) -> int | None:
        if run := self._runs.resumable(self.store.spider, self.store.plan):
            self.queue.resume()
            self.outcome.add_note(
                f"Resumed an interrupted run at {self.records.count(run):,} records"
            )
        return run

    def _begin(self) -> int:
        self.queue.clear()
        self.records.start_afresh()
        return self._runs.begin(self.store.spider, self.store.plan)


def out_of_scope(reason: str) -> Problem:
    message = f"It is no longer in scope ({reason}). Widen the arguments to have it back."
    return Problem(code=OUT_OF_SCOPE, message=message)
