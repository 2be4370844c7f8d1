"""The item that travels through our own pipelines, and ends in the store as an observation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from time import time

from ...corpus.judge.comparison import Finding, Sameness, compare
from ...corpus.records import Record
from ...corpus.skips import Skip
from ...corpus.store.observations import Absence, Observation
from ...corpus.store.queue import Entry, Kind
from ...corpus.store.store import ReadingVersions, Store
from ...corpus.store.texts import Links, Texts, encode_links
from ..download.responses import Download, Validators
from ..workers.jobs import Traits


@dataclass(repr=False)
class Capture:
    entry: Entry
    record: Record
    # None when there is nothing to extract, as after a failed download.
    download: Download | None = None
    validators: Validators = field(default_factory=Validators)
    links: Links = field(default_factory=dict)
    # Each with the robots.txt that lists it, or None if it is only a guess.
    sitemaps: list[tuple[str, str | None]] = field(default_factory=list)
    traits: Traits = field(default_factory=Traits)
    # What an earlier run read, if the same bytes would give the same text.
    cached: Observation | None = None
    # The bytes are known to be the same, so the cached text and links stand.
    is_unchanged: bool = False
    # The same bytes would give the same record again.
    is_cacheable: bool = False
    absence: Absence = Absence.NONE

    def __repr__(self) -> str:
        return f"Capture({self.entry.source!r})"

    def observe(self, texts: Texts, version: str) -> Observation:
        """Store its text, unless that is the cached one. An empty version keeps no links."""
        entry, record = self.entry, self.record
        validators = {"etag": self.validators.etag, "last_modified": self.validators.last_modified}
        if self.is_unchanged and self.cached:
            seen = replace(self.cached, depth=entry.depth, parent=entry.parent, **validators)
            seen.seen_at, seen.failing_since, seen.held_since = time(), None, None
            seen.left_out = seen.destination = None
            if seen.digest:
                seen.error = None
            return seen
        return Observation(
            record.source,
            entry.depth,
            entry.parent,
            url=record.url,
            type=record.type,
            media_type=record.media_type,
            text_id=texts.add(record, encode_links(self.links) if version else ""),
            error=record.error,
            status=record.status,
            absence=self.absence,
            version=version if self.is_cacheable else "",
            sha256=record.sha256,
            **validators,  # pyright: ignore[reportArgumentType]
            **vars(self.traits),
        )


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
