"""What gathering from a site and from a folder have in common. Gathering changes no record."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from time import time

from ...corpus.judge.comparison import Finding, compare
from ...corpus.judge.losses import TextComparer
from ...corpus.records import Problem, Record
from ...corpus.similarity import Fingerprints
from ...corpus.skips import Skip
from ...corpus.store.observations import Absence, Destination, Observation, Validators
from ...corpus.store.queue import Entry, Kind, Status
from ...corpus.store.renderings import Inputs
from ...corpus.store.store import ReadingVersions, Store
from ...corpus.store.texts import Links, encode_links
from ..download.responses import Download
from ..workers.jobs import Extraction
from .members import MemberRules, Members

# The `version` of a page whose links were redacted. Only reading it again gives their addresses.
HIDES_LINKS = "hides links"
# A page's scripts may go by the clock, so it is rendered every week, even if that run is early.
_RENDERING_LASTS = 6.5 * 24 * 3600


@dataclass(repr=False)
class Capture:
    """The item that our own pipelines fill in, and that the store keeps as an `Observation`."""

    entry: Entry
    record: Record
    # None when there is nothing left to read, as after a failed request.
    download: Download | None = None
    validators: Validators = field(default_factory=Validators)
    # What an earlier run read, if the same bytes would give the same text.
    cached: Observation | None = None
    # The bytes are the same as last time, so the cached text and links stand.
    is_unchanged: bool = False
    # It is only taken to be unchanged, and was not requested.
    is_spared: bool = False
    extraction: Extraction | None = None
    links: Links = field(default_factory=dict)
    # Each sitemap's URL, with the robots.txt that lists it, or None if it is only a guess.
    sitemaps: list[tuple[str, str | None]] = field(default_factory=list)
    # The same bytes would give the same record again.
    is_cacheable: bool = False
    # What else must be the same for that, if it was rendered.
    inputs: Inputs | None = None
    hides_links: bool = False
    absence: Absence = Absence.NONE
    # For a member, the source of its outermost container.
    root: str | None = None
    is_container: bool = False

    def fail(self, error: Problem) -> None:
        """Give up what was read. The same bytes are read again by the next run."""
        blank = Record(self.record.source)
        for name in ("success", "content", "parts", "sections", "properties", "warnings"):
            setattr(self.record, name, getattr(blank, name))
        self.record.error, self.extraction, self.is_cacheable = error, None, False

    def __repr__(self) -> str:
        return f"Capture({self.entry.source!r})"


@dataclass
class Coverage:
    """How far a run got."""

    # Why it stopped before it had looked at everything, if it did.
    stop: str | None = None
    notes: list[str] = field(default_factory=list)
    # `include` is given, and nothing matched it.
    includes_nothing: bool = False


class Gatherer(ABC):
    """Hands out the queue's entries, and stages what comes back for each."""

    def __init__(self, store: Store, versions: ReadingVersions, rules: MemberRules) -> None:
        self.store, self.members = store, Members(store, versions, rules)
        self._versions = versions
        self.is_resumed = False
        self._began_at = time()

    def begin(self, spider: str, plan: str) -> int | None:
        """Start the run. If it resumes an interrupted one, return how many items that had."""
        with self.store.database:
            self.is_resumed = self.store.begin(spider, plan) and self._review_staged()
            self._seed()
        return self.store.staged.count_items() if self.is_resumed else None

    def cached(self, source: str) -> Observation | None:
        """Return what an earlier run read, if the same bytes would give the same text now."""
        # An interrupted run may have read it as a member of a container that it did not finish.
        staged = self.store.staged.get(source) if self.is_resumed else None
        if staged and staged.root and staged.version == self._versions.of(staged.type):
            return staged
        known = self.store.accepted.get(source)
        if (
            known
            and known.rendered_at
            and abs(self._began_at - known.rendered_at) > _RENDERING_LASTS
        ):
            return None
        if known and known.version == self._versions.of(known.type):
            return known
        return known if known and self.members.are_current(known) else None

    def opens(self, container: Capture) -> bool:
        """True if the members of a container that has been read are wanted."""
        return True

    def stage(self, capture: Capture) -> Observation | None:
        """Store a capture and mark its entry done, in one transaction.

        Return its observation if it is an item that nothing later in the run can change.
        """
        with self.store.database:
            seen = self._unless_only_opened(self._observe(capture))
            self.store.staged.put(seen)
            if not capture.root:
                self.store.queue.finish(capture.entry, seen.left_out or Status.DONE)
        return None if seen.left_out else seen

    @abstractmethod
    def site_of(self, source: str) -> str:
        """Return the name of the site or folder that the source is judged with."""

    @abstractmethod
    def conclude(self) -> Coverage:
        """Make the decisions that had to wait until everything was gathered."""

    @abstractmethod
    def _seed(self) -> None:
        """Queue what the user named."""

    def _observe(self, capture: Capture) -> Observation:
        """Store the capture's text, unless it is the cached one, and return its observation."""
        entry, record, read = capture.entry, capture.record, capture.extraction
        if capture.is_unchanged and capture.cached:
            self.members.keep(capture.cached)
            seen = capture.cached.revisited(entry.depth, entry.parent, capture.validators)
            return seen.changed(seen_at=capture.cached.seen_at) if capture.is_spared else seen
        version_of = self.members.version_of if capture.is_container else self._versions.of
        version = version_of(record.type) if capture.is_cacheable else ""
        text_id = self.store.texts.add(record, encode_links(capture.links))
        if capture.inputs:
            self.store.renderings.add(text_id, capture.inputs)
        return Observation(
            record.source,
            entry.depth,
            entry.parent,
            root=capture.root,
            url=record.url,
            status=record.status,
            media_type=record.media_type,
            sha256=record.sha256,
            validators=capture.validators,
            error=record.error,
            absence=capture.absence,
            type=record.type,
            text_id=text_id,
            digest=read.digest if read else "",
            fingerprints=read.fingerprints if read and not capture.root else Fingerprints(),
            page_flags=read.page_flags if read else 0,
            canonical=read.canonical if read else None,
            platform=read.platform if read else "",
            version=HIDES_LINKS if capture.hides_links else version,
            rendered_at=time() if capture.inputs else None,
        )

    def _is_only_opened(self, entry: Entry | Observation, root: str | None = None) -> bool:
        source = entry.source
        return entry.depth > 0 and self.members.rules.is_only_opened(source, root or source)

    def _unless_only_opened(self, seen: Observation) -> Observation:
        """Leave out a container that was read only because `include` may match its members."""
        if seen.is_record and self._is_only_opened(seen, seen.root):
            return seen.classified(Skip.MEMBERS_ONLY, seen.destination)
        return seen

    def _skip(self, entry: Entry, reason: Skip, destination: Destination | None = None) -> None:
        """Finish an entry that gives no record. Callers own the transaction."""
        self.store.queue.finish(entry, reason)
        self._note_skipped(entry, reason, destination)

    def _note_skipped(
        self, entry: Entry, reason: Skip, destination: Destination | None = None
    ) -> None:
        # The judge must learn that a record is now skipped, unless a limit only hid it.
        is_evidence = entry.kind == Kind.CONTENT and reason is not Skip.TOO_DEEP
        if is_evidence and self.store.is_known(entry.source):
            seen = Observation(entry.source, entry.depth, entry.parent)
            self.store.staged.put(seen.classified(reason, destination))

    def _review_staged(self) -> bool:
        """Queue again the losses, outages and failed starts of an interrupted run.

        The site may have been down. If all of it had been replaced, discard the run and return
        False.
        """
        store, comparer = self.store, TextComparer(self.store.texts.opening)
        is_start_replaced = has_survivor = False
        for seen in store.staged.all():
            record = compare(store.accepted.record(seen.source), seen, "")
            is_replaced = comparer.is_replaced(record)
            is_start_replaced |= is_replaced and record.is_start
            has_survivor |= record.finding is Finding.SAME and record.before is not None
            is_loss = record.before and record.finding is not Finding.SAME
            if record.finding is Finding.EDITED:
                is_loss = comparer.has_shrunk(record)
            if is_replaced or is_loss or record.is_outage or (record.is_start and record.error):
                store.requeue(seen.source)
        if is_start_replaced and not has_survivor:
            store.forget_gathered()
            return False
        return True
