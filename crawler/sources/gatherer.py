"""What gathering from a site and from a folder have in common. It changes no record."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from ..policy.reasons import Skip
from ..state.comparison import Finding, compare
from ..state.observations import Observation
from ..state.queue import Entry, Kind
from ..state.sameness import Sameness
from ..state.store import Store
from ..state.versions import ReadingVersions
from .capture import Capture


@dataclass
class Coverage:
    """How far a run got."""

    # Why it stopped before it had looked at everything, if it did.
    stop: str | None = None
    notes: list[str] = field(default_factory=list)
    # `include` is given, and nothing matched it.
    includes_nothing: bool = False


class Gatherer(ABC):
    def __init__(self, store: Store, versions: ReadingVersions) -> None:
        self.store = store
        self._versions = versions

    def begin(self, spider: str, plan: str) -> int | None:
        """Start the run. If it takes up an interrupted one, how many records that had."""
        with self.store.database:
            is_resumed = self.store.begin(spider, plan) and self._review_staged()
            self._seed()
        return self.count_records() if is_resumed else None

    def cached(self, source: str) -> Observation | None:
        """What an earlier run read, if reading the same bytes again would give the same text."""
        known = self.store.accepted.get(source) if self.store.is_kept else None
        return known if known and known.version == self._versions.of(known.type) else None

    def stage(self, capture: Capture) -> Observation | None:
        """Store it and mark its entry done, or neither. Returns it if it is sure to be a record."""
        with self.store.database:
            seen = self._observe(capture)
            self.store.staged.put(seen)
            self.store.queue.finish(capture.entry)
        return seen

    def count_records(self) -> int:
        return self.store.staged.count("left_out IS NULL")

    @abstractmethod
    def site_of(self, source: str) -> str:
        """The name of the site or folder that it is judged with."""

    @abstractmethod
    def conclude(self) -> Coverage:
        """Settle what had to wait until everything was seen."""

    @abstractmethod
    def _seed(self) -> None:
        """Queue what the user named."""

    def _observe(self, capture: Capture) -> Observation:
        version = self._versions.of(capture.record.type) if self.store.is_kept else ""
        return capture.observe(self.store.texts, version)

    def _pass_over(self, entry: Entry, reason: Skip, destination: str | None = None) -> None:
        """Settle an entry that gives no record. Callers own the transaction."""
        self.store.queue.finish(entry, reason)
        # A limit is no evidence about what lies beyond it.
        is_evidence = entry.kind == Kind.CONTENT and reason is not Skip.TOO_DEEP
        if is_evidence and self.store.is_kept and self.store.accepted.record(entry.source):
            seen = Observation(entry.source, entry.depth, entry.parent, left_out=reason)
            seen.destination = destination
            self.store.staged.put(seen)

    def _review_staged(self) -> bool:
        """An interrupted run may have been a bad night. False if none of it can be trusted."""
        store, sameness = self.store, Sameness(self.store.texts.opening)
        is_start_replaced = has_survivor = False
        for seen in store.staged.all():
            record = compare(store.accepted.record(seen.source), seen, "")
            is_replaced = sameness.is_replaced(record)
            is_start_replaced |= is_replaced and record.is_start
            has_survivor |= record.finding is Finding.SAME and record.before is not None
            is_loss = record.before and record.finding not in (Finding.SAME, Finding.EDITED)
            if is_replaced or is_loss or record.is_outage or (record.is_start and record.error):
                store.staged.delete(seen.source)
                store.queue.put_back(seen.source)
        if is_start_replaced and not has_survivor:
            store.forget_gathered()
            return False
        return True
