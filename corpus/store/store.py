"""A state's tables, as one run works on them."""

import sqlite3
from dataclasses import asdict
from hashlib import blake2b
from pathlib import Path
from time import time

from ...formats.readers import readers
from ...formats.source import Options
from ..errors import RunError
from .delivered import Records
from .observations import Observations
from .queue import Queue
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


class ReadingVersions:
    """A stored text may be used again while the version of its type is the same."""

    def __init__(self, options: Options, for_pages: object = None) -> None:
        """`for_pages` is whatever else bears on web pages alone, such as rendering."""
        # Even a hash of the password would let it be guessed.
        self._options = asdict(options) | {"password": None}
        self._for_pages = for_pages
        self._by_type: dict[str | None, str] = {}

    def of(self, kind: str | None) -> str:
        if kind not in self._by_type:
            reader = readers().get(kind or "")
            # What no reader could read may be for one that has been installed since.
            code = reader.full_version() if reader else sorted(readers())
            terms = self._options, code, self._for_pages if kind == "html" else None
            self._by_type[kind] = blake2b(ascii(terms).encode(), digest_size=12).hexdigest()
        return self._by_type[kind]
