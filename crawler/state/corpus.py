"""The records of a run, and the one way in for each."""

from collections.abc import Iterator
from pathlib import Path

from ..capture import Capture
from ..items import Record
from ..reporting.outcome import Outcome
from .database import open_database
from .queue import Entry, Queue
from .records import Records


class Corpus:
    def __init__(self, folder: Path, outcome: Outcome) -> None:
        self.outcome = outcome
        self.database = open_database(folder)
        self.queue = Queue(self.database)
        self.records = Records(self.database)

    def commit(self, capture: Capture) -> bool:
        """Store the record and mark its entry done, or neither. False if it is not a new record."""
        with self.database:
            self.records.put(capture.record, capture.entry.is_named, "", "")
            self.queue.finish(capture.entry)
        return True

    def skip(self, entry: Entry, reason: str) -> None:
        with self.database:
            self.queue.finish(entry, reason)

    def conclude(self) -> None:
        """Tell the outcome what the store holds, and what gave no record."""
        for item in self.records.outcomes():
            self.outcome.add_item(*item)
        for source, reason in self.queue.without_record():
            self.outcome.add_skipped(source, reason)

    def feed(self) -> Iterator[Record]:
        return iter(self.records)

    def close(self) -> None:
        self.database.close()
