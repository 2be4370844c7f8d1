"""Gather a site by following its links."""

from collections.abc import Iterable
from time import monotonic

from ...corpus.skips import Skip
from ...corpus.store.observations import Observation
from ...corpus.store.queue import Entry, Kind, Queue
from ...corpus.store.store import ReadingVersions, Store
from ...corpus.store.texts import Mark, encode_links
from ...corpus.urls import origin, without_signature
from ...formats.errors import ErrorCode
from ..download.pace import Paces
from ..links.following import OUTSIDE_LANE, Bounds, Follower, LinkRules
from ..links.scope import Reach, Scope
from ..links.traps import Traps, place
from ..links.views import variation_of
from ..signin.credentials import Access
from .classifier import Classifier, Sifter
from .gatherer import Capture, Coverage, Gatherer
from .probes import Probes

# A guarded server refuses in these ways when it is asked too fast.
_REFUSED = (
    "left_out IS NULL AND error IS NOT NULL AND (status IN (429, 503)"
    " OR (status IS NULL AND json_extract(error, '$.code') = 'timeout'))"
)
_NOT_MET = "source NOT IN (SELECT source FROM queue) AND source NOT IN (SELECT source FROM staged)"


class Frontier:
    def __init__(self, queue: Queue, paces: Paces, most_in_flight: int, is_by_depth: bool) -> None:
        self._queue, self._paces = queue, paces
        self.most_in_flight = most_in_flight
        # With `max_depth`, an entry's depth must be final before it is requested.
        self._is_by_depth = is_by_depth

    def take(self, count: int, has_open_starts: bool) -> list[Entry]:
        """Some entries of the first lane that has room. They are in flight from now on."""
        queue, now = self._queue, monotonic()
        share = max(
            2, self.most_in_flight // max(1, len(queue.lanes) - (OUTSIDE_LANE in queue.lanes))
        )
        for lane in list(queue.lanes):
            if lane == OUTSIDE_LANE and has_open_starts:
                continue
            busy = list(queue.in_flight(lane))
            room = int(min(count, min(share, self._paces.room(lane, now)) - len(busy)))
            if room > 0 and (entries := self._ready(queue.peek(lane, room), busy)):
                for entry in entries:
                    queue.start(entry)
                return entries
        return []

    def _ready(self, entries: list[Entry], busy: list[Entry]) -> list[Entry]:
        """None that a page in flight could still change the scope or the depth of."""
        ahead = busy + entries[:1]
        if not ahead:
            return []
        nearest, plainest = min(each.depth for each in ahead), min(each.level for each in ahead)
        if nearest == 0:
            return [entry for entry in entries if entry.is_named]
        if self._is_by_depth:
            is_reading_sitemap = any(each.kind == Kind.SITEMAP for each in ahead)
            deepest = nearest if is_reading_sitemap else nearest + 1
            return [entry for entry in entries if entry.depth <= deepest]
        return [entry for entry in entries if entry.level <= plainest]


class SiteGatherer(Gatherer):
    def __init__(
        self,
        store: Store,
        versions: ReadingVersions,
        access: Access,
        scope: Scope,
        starts: list[str],
        bounds: Bounds,
        frontier: Frontier,
        traps: Traps,
    ) -> None:
        super().__init__(store, versions)
        self.access, self.scope, self.bounds, self.frontier = access, scope, bounds, frontier
        self.probes = Probes(store, scope.site_of)
        self.comes_back_to_refused = True
        self._starts, self._traps = starts, traps
        self._rules = LinkRules(access, scope, bounds, starts)
        self._sifter = Sifter(store, bounds.follows_all)
        self._classifier = Classifier(store, access, scope, self._rules, self._sifter)
        self._follower = Follower(store, self._rules, traps, bounds.max_depth is not None)
        self._open_starts: set[str] = set()
        self._record_count = 0
        self._refused_count: float = float("inf")
        self._has_added_known = self._has_added_probes = False

    @property
    def has_more(self) -> bool:
        """Whether entries are waiting, as they do while their site has asked for a pause."""
        return self._room_for_records() > 0 and bool(self.store.queue.lanes)

    def take(self, count: int) -> list[Entry]:
        """Up to `count` entries to request now. The unwanted ones are settled on the way."""
        queue, taken = self.store.queue, list[Entry]()
        with self.store.database:
            while (wanted := min(count - len(taken), self._room_for_records())) > 0:
                entries = self.frontier.take(int(wanted), bool(self._open_starts))
                if not entries and (queue.lanes or not self._add_more()):
                    break
                for entry in entries:
                    if reason := self._rules.reason_to_skip(entry, queue):
                        self._pass_over(entry, reason)
                    else:
                        taken.append(entry)
        return taken

    def skip(self, entry: Entry, reason: Skip | None, destination: str | None = None) -> None:
        """Settle an entry that was requested, and gives no record."""
        with self.store.database:
            if reason:
                self._pass_over(
                    entry, Skip.GUESS if entry.mark & Mark.GUESS else reason, destination
                )
            else:
                self.store.queue.finish(entry)

    def stage(self, capture: Capture) -> Observation | None:
        entry, store = capture.entry, self.store
        with store.database:
            seen = self._observe(capture)
            if entry.is_named:
                self._settle_start(seen)
            twin = self._classifier.classify(capture, seen)
            store.staged.put(seen)
            store.queue.finish(entry)
            if capture.sitemaps:
                store.queue.add(self._sitemap_entry(*sitemap) for sitemap in capture.sitemaps)
            if capture.links or seen.canonical:
                self._follower.follow(entry, seen, capture.links, twin)
        self._record_count += seen.left_out is None and twin is None
        return seen if self._is_final(seen) else None

    def stage_sitemap(self, entry: Entry, pages: list[str], sitemaps: list[str]) -> None:
        # A sitemap lists the whole site, so asking for each URL that may be a document would too.
        listed = [url for url in pages if self.scope.judge(url) is not Reach.DOCUMENT_ONLY]
        with self.store.database:
            self.store.queue.add(self._sitemap_entry(url, entry.source) for url in sitemaps)
            self.store.queue.add(self._rules.entry(url, 1, entry.source) for url in listed)
            self.store.queue.bring_nearer(listed, 1)
            self.store.queue.finish(entry)

    def known_as(self, entry: Entry) -> str:
        """A link that is signed anew each night keeps the source that it had at first."""
        url = without_signature(entry.source)
        if url != entry.source and not entry.is_named:
            for known in self.store.accepted.records("url = ?", url):
                if without_signature(known.source) == url:
                    return known.source
        return entry.source

    def site_of(self, source: str) -> str:
        return self.scope.site_of(source)

    def conclude(self) -> Coverage:
        with self.store.database:
            self.probes.mark_missing()
            self._sifter.judge_rest()
        coverage = Coverage(notes=list(self._trap_notes()))
        if waiting := self.store.queue.count_waiting():
            is_full = self._record_count == self.bounds.max_pages
            where = f"at max_pages={self._record_count}" if is_full else "early"
            coverage.stop = f"Stopped {where}, with {waiting:,} known URLs not looked at."
        elif self.scope.has_include and self.store.staged.first("digest != ''"):
            records = self.store.staged.all("left_out IS NULL")
            matches = (self.scope.is_included(seen.source) or seen.depth for seen in records)
            coverage.includes_nothing = not any(matches)
        return coverage

    def _seed(self) -> None:
        self.store.queue.add(self._rules.entry(url, 0, None) for url in self._starts)
        self._open_starts = set(self._starts)
        for seen in self.store.staged.all("depth = 0"):
            self._settle_start(seen)
        self._record_count = self.count_records()

    def _observe(self, capture: Capture) -> Observation:
        seen = super()._observe(capture)
        url = seen.url or seen.source
        seen.place, seen.family = place(url), variation_of(url).family if seen.digest else ""
        if not (self.store.is_kept or capture.is_unchanged) and self._sifter.may_be_archive(seen):
            # It is compared with its posts at the end, so even a temporary store needs its links.
            seen.text_id = self.store.texts.add(capture.record, encode_links(capture.links))
        return seen

    def _room_for_records(self) -> float:
        if self.bounds.max_pages is None:
            return float("inf")
        return self.bounds.max_pages - self._record_count - self.store.queue.in_flight_count

    def _add_more(self) -> bool:
        """When the links run out: what was refused, then the records that no link led to."""
        store = self.store
        if store.queue.in_flight_count:
            return False
        refused = list(store.staged.all(_REFUSED)) if self.comes_back_to_refused else []
        # Another round is worth it while the last one got something, and the site answers at all.
        if 0 < len(refused) < min(self._refused_count, self._record_count):
            self._refused_count = len(refused)
            self._record_count -= len(refused)
            for seen in refused:
                store.staged.delete(seen.source)
                store.queue.put_back(seen.source)
        elif not self._has_added_known:
            self._has_added_known = True
            known = store.accepted.records(_NOT_MET)
            store.queue.add(
                self._rules.entry(each.source, max(each.depth, 1), each.parent) for each in known
            )
        elif not self._has_added_probes:
            self._has_added_probes = True
            store.queue.add(
                self._rules.entry(url, 1, None, Mark.GUESS) for url in self.probes.wanted()
            )
        else:
            return False
        return bool(store.queue.lanes) or self._add_more()

    def _settle_start(self, seen: Observation) -> None:
        """Take in where a start URL leads, and where it last led, in case tonight is a bad one."""
        self._open_starts.discard(seen.source)
        before = self.store.accepted.get(seen.source) if self.store.is_kept else None
        reached = seen if seen.digest or (seen.status == 200 and not before) else before
        if reached and reached.url and (reached.digest or reached.status == 200):
            self.scope.follow_start(seen.source, reached.url)
            self.access.admit_start_host(reached.url)

    def _is_final(self, seen: Observation) -> bool:
        """Whether nothing that the run may yet see would change it."""
        if seen.left_out or (seen.error and _may_be_refused(seen)):
            return False
        may_be_missing = seen.depth and origin(seen.source) in self.probes.catch_all_origins
        return not (seen.canonical or may_be_missing or self._sifter.may_be_archive(seen))

    def _sitemap_entry(self, url: str, parent: str | None) -> Entry:
        return Entry(url, Kind.SITEMAP, 1, parent, origin(url))

    def _trap_notes(self) -> Iterable[str]:
        for trap, count in self._traps.cuts.items():
            example = self._traps.examples[trap]
            yield f"Cut an endless {trap.value} (a crawler trap): {count:,} links like {example}"


def _may_be_refused(seen: Observation) -> bool:
    """As `_REFUSED` says it."""
    is_timeout = seen.status is None and seen.error and seen.error["code"] == ErrorCode.TIMEOUT
    return bool(is_timeout) or seen.status in (429, 503)
