"""A state's tables as one run works on them, and the check of whether a stored text is current."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path
from time import time

from ...formats.readers import readers
from ...formats.source import Options
from ..errors import RunError
from .delivered import DeliveredRecords
from .history import History
from .leads import Leads
from .listings import Listings
from .members import StoredMembers
from .observations import Observations
from .queue import Queue
from .renderings import Renderings
from .runs import Runs
from .texts import Texts

# An interrupted run that is older than this starts over, since what it saw is out of date.
_RESUMABLE_SECONDS = 12 * 3600
# Format 2 hashed these options even at their defaults. Changing the set outdates every stored text.
_ALWAYS_HASHED = frozenset(
    "keep format type content_selector drop_selector ocr ocr_language password properties".split()
)


class Store:
    """All the tables. Put `with store.database:` around each step, so a run can stop anywhere."""

    def __init__(
        self, database: sqlite3.Connection, folder: Path, encoder: json.JSONEncoder | None = None
    ) -> None:
        self.database = database
        self.folder = folder
        self.queue = Queue(database)
        self.leads = Leads(database)
        self.listings = Listings(database)
        self.staged = Observations(database, "staged")
        self.accepted = Observations(database, "accepted")
        self.members = StoredMembers(database)
        self.texts = Texts(database, encoder)
        self.renderings = Renderings(database)
        self.records = DeliveredRecords(database)
        self.history = History(database)
        self.runs = Runs(database)
        self.run = 0

    def has_corpus(self) -> bool:
        """True if an earlier run has left anything to compare with."""
        return not self.accepted.is_empty()

    def is_known(self, source: str) -> bool:
        """True if the corpus has text for it, or for one of its members."""
        return self.accepted.record(source) is not None or self.members.has_records(source)

    def begin(self, spider: str, plan: str) -> bool:
        """Start a run, or resume an interrupted one with the same plan. True if it resumed."""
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

    def requeue(self, source: str) -> None:
        """Discard a staged observation, so that its source is visited again.

        For a member, that is its outermost container.
        """
        if (seen := self.staged.get(source)) and seen.root:
            source, seen = seen.root, self.staged.get(seen.root)
        self.members.drop_unread(source)
        # One that the rules refused must not be requested without asking them again.
        is_refused = seen and seen.left_out and seen.text_id is None and self.leads.to(source)
        self.staged.delete(source)
        self.queue.put_back(source, is_decided=not is_refused)

    def forget_gathered(self) -> None:
        self.queue.clear()
        self.listings.clear()
        self.leads.clear()
        self.staged.clear()

    def expire(self, history_seconds: float) -> None:
        """Forget the versions that were replaced longer ago than that, and the oldest removals."""
        since = datetime.fromtimestamp(max(0, time() - history_seconds), UTC)
        self.history.expire(self.runs.last_before(since) if history_seconds else self.run, self.run)
        self.records.forget_old_removals(self.run)

    def finish(self, is_delivered: bool) -> None:
        """End the run. Unless `is_delivered`, its changes go into the next run's feed again."""
        with self.database:
            if is_delivered:
                self.records.mark_delivered()
            self.staged.clear()
            self.leads.clear()
            self.texts.drop_unused()
            self.renderings.drop_unused()
            self.runs.finish(self.run)
        # The log holds what was deleted, and would outlast the run if a reader had the state open.
        self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class ReadingVersions:
    """Hashes what decides a text besides its bytes: the options, and the reader's version.

    A stored text is used again as long as the hash for its type is the same.
    """

    def __init__(
        self, options: Options, page_arguments: Mapping[str, object] | None = None
    ) -> None:
        """`page_arguments` are those that affect only web pages, such as `render`."""
        # A later option counts only where it is set, so adding one outdates no stored text.
        defaults = asdict(type(options)())
        self._options = {
            name: value
            for name, value in asdict(options).items()
            if name in _ALWAYS_HASHED or value != defaults[name]
        }
        # Even a hash of the password would let it be guessed.
        self._options["password"] = None
        self._page_arguments = page_arguments
        self._by_type: dict[str | None, str] = {}

    def of(self, kind: str | None) -> str:
        if kind not in self._by_type:
            reader = readers().get(kind or "")
            # A file that no reader could read is tried again once another reader is installed.
            code = reader.full_version() if reader else sorted(readers())
            key = self._options, code, self._page_arguments if kind == "html" else None
            self._by_type[kind] = blake2b(ascii(key).encode(), digest_size=12).hexdigest()
        return self._by_type[kind]
