"""Gather a site: choose which URLs to request next, and stage what comes back."""

from collections.abc import Iterator

from ...corpus.skips import Skip
from ...corpus.store.observations import Destination, Observation
from ...corpus.store.queue import Entry, Kind, Queue
from ...corpus.store.store import ReadingVersions, Store
from ...corpus.store.texts import LinkFlag, Links
from ...corpus.urls import origin, without_signature
from ..download.hosts import HostPolicy
from ..download.pace import Paces
from ..links.following import OUTSIDE_LANE, Follower, FollowOptions, LinkRules
from ..links.scope import Reach, Scope
from ..links.traps import Traps, url_key
from ..links.views import variation_of
from ..signin.credentials import Credentials
from .classifier import Classifier
from .gatherer import Capture, Coverage, Gatherer
from .probes import Probes


class Frontier:
    """Takes entries from the queue's lanes in turn, each origin at its own pace."""

    def __init__(self, queue: Queue, paces: Paces, most_in_flight: int, is_by_depth: bool) -> None:
        self._queue, self._paces = queue, paces
        self.most_in_flight = most_in_flight
        # With `max_depth`, an entry's depth must be final before it is requested.
        self._is_by_depth = is_by_depth

    def take(self, count: int, has_open_starts: bool) -> list[Entry]:
        """Start and return up to `count` entries of the first lane that has room."""
        queue = self._queue
        origin_count = len(queue.lanes) - (OUTSIDE_LANE in queue.lanes)
        most_per_lane = max(2, self.most_in_flight // max(1, origin_count))
        lanes = [lane for lane in queue.lanes if lane != OUTSIDE_LANE or not has_open_starts]
        turns = self._paces.lanes_with_room(
            lanes, lambda lane: len(queue.in_flight(lane)), most_per_lane
        )
        for lane, room in turns:
            in_flight = list(queue.in_flight(lane))
            if entries := self._ready(queue.take_turn(lane, min(count, room)), in_flight):
                for entry in entries:
                    queue.start(entry)
                return entries
        return []

    def _ready(self, entries: list[Entry], in_flight: list[Entry]) -> list[Entry]:
        """Return the entries that need not wait: start URLs first, then by depth or by level."""
        ahead = in_flight + entries[:1]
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
        hosts: HostPolicy,
        credentials: Credentials,
        scope: Scope,
        options: FollowOptions,
        frontier: Frontier,
        traps: Traps,
    ) -> None:
        super().__init__(store, versions)
        self.credentials, self.scope, self.options = credentials, scope, options
        self.frontier, self.probes = frontier, Probes(store, scope.site_of)
        self._hosts, self._traps = hosts, traps
        self._rules = LinkRules(hosts, credentials.is_signed_in, scope, options)
        self._classifier = Classifier(store, credentials, scope, self._rules)
        self._follower = Follower(store, self._rules, traps)
        # The start URLs that have not answered yet, and so may still widen the scope.
        self._open_starts: set[str] = set()
        self._item_count = 0
        self._throttled_count: float = float("inf")
        self._has_queued_known = self._has_queued_probes = False

    @property
    def has_more(self) -> bool:
        """True if entries are waiting, as they do while their site has asked for a pause."""
        return self._room_for_items() > 0 and bool(self.store.queue.lanes)

    def take(self, count: int) -> list[Entry]:
        """Return up to `count` entries to request now, skipping those that the rules refuse."""
        queue, taken = self.store.queue, list[Entry]()
        with self.store.database:
            while (wanted := min(count - len(taken), self._room_for_items())) > 0:
                entries = self.frontier.take(int(wanted), bool(self._open_starts))
                if not entries and (queue.lanes or not self._refill_queue()):
                    break
                for entry in entries:
                    if reason := self._rules.reason_to_skip(entry, queue):
                        self._skip(entry, reason)
                    else:
                        taken.append(entry)
        return taken

    def skip(self, entry: Entry, reason: Skip | None, redirect: str | None = None) -> None:
        """Finish an entry that was requested, and gives no record."""
        with self.store.database:
            if reason:
                reason = Skip.GUESS if entry.flags & LinkFlag.GUESS else reason
                self._skip(entry, reason, Destination.at(redirect) if redirect else None)
            else:
                self.store.queue.finish(entry)

    def stage(self, capture: Capture) -> Observation | None:
        entry, store = capture.entry, self.store
        with store.database:
            seen = self._observe(capture)
            url = seen.url or seen.source
            seen = seen.with_url_keys(url_key(url), variation_of(url).family if seen.digest else "")
            if entry.is_named:
                self._widen_scope(seen)
            seen, copy = self._classifier.deduplicate(self._classifier.classify(capture, seen))
            store.staged.put(seen)
            store.queue.finish(entry)
            if capture.sitemaps:
                store.queue.add(_sitemap_entry(*sitemap) for sitemap in capture.sitemaps)
            if (links := self._links_of(capture, seen)) or seen.canonical:
                self._follower.follow(entry, seen, links, copy)
        self._item_count += seen.left_out is None and copy is None
        return seen if self._is_final(seen) else None

    def stage_sitemap(self, entry: Entry, pages: list[str], sitemaps: list[str]) -> None:
        # A sitemap lists the whole site. Trying each URL outside the start folder, in case it is
        # a document, would request all of it.
        listed = [url for url in pages if self.scope.reach(url) is not Reach.DOCUMENT_ONLY]
        with self.store.database:
            self.store.queue.add(_sitemap_entry(url, entry.source) for url in sitemaps)
            self.store.queue.add(self._rules.entry(url, 1, entry.source) for url in listed)
            self.store.queue.lower_depth(listed, 1)
            self.store.queue.finish(entry)

    def record_source(self, entry: Entry) -> str:
        """Return the record's `source`. For a link that is signed anew, it is the stored one."""
        url = without_signature(entry.source)
        if url == entry.source or entry.is_named:
            return entry.source
        known = (each.source for each in self.store.accepted.records_at_url(url))
        return min((each for each in known if without_signature(each) == url), default=entry.source)

    def site_of(self, source: str) -> str:
        return self.scope.site_of(source)

    def conclude(self) -> Coverage:
        with self.store.database:
            self.probes.mark_missing()
            self._classifier.conclude()
        coverage, staged = Coverage(notes=list(self._trap_notes())), self.store.staged
        if waiting := self.store.queue.count_waiting():
            is_full = self._item_count == self.options.max_pages
            where = f"at max_pages={self._item_count}" if is_full else "early"
            coverage.stop = f"Stopped {where}, with {waiting:,} known URLs not looked at."
        elif self.scope.has_include and staged.any_has_text():
            matches = (self.scope.is_included(seen.source) or seen.depth for seen in staged.items())
            coverage.includes_nothing = not any(matches)
        return coverage

    def _seed(self) -> None:
        self.store.queue.add(self._rules.entry(url, 0, None) for url in self.scope.starts)
        self._open_starts = set(self.scope.starts)
        for seen in self.store.staged.starts():
            self._widen_scope(seen)
        self._item_count = self.store.staged.count_items()

    def _links_of(self, capture: Capture, seen: Observation) -> Links:
        """Return the page's links, or its last known ones if it has failed for now."""
        if seen.error and not seen.absence and (before := self.store.accepted.record(seen.source)):
            return self.store.texts.links(before.text_id or 0)
        return capture.links

    def _room_for_items(self) -> float:
        if self.options.max_pages is None:
            return float("inf")
        return self.options.max_pages - self._item_count - self.store.queue.in_flight_count

    def _refill_queue(self) -> bool:
        """Queue the next round once the links have run out. False if there is none.

        First come the throttled URLs, then the records that no link led to, then the probes.
        """
        store, entry = self.store, self._rules.entry
        if store.queue.in_flight_count:
            return False
        failures = store.staged.failures() if self.options.retries_throttled else ()
        throttled = [seen.source for seen in failures if seen.was_throttled]
        # Try again only while each round gets some of them, and the site answers at all.
        if 0 < len(throttled) < min(self._throttled_count, self._item_count):
            self._throttled_count = len(throttled)
            self._item_count -= len(throttled)
            for source in throttled:
                store.requeue(source)
        elif not self._has_queued_known:
            self._has_queued_known = True
            known = store.accepted.records_missing_from("queue", "staged")
            store.queue.add(entry(each.source, max(each.depth, 1), each.parent) for each in known)
        elif not self._has_queued_probes:
            self._has_queued_probes = True
            store.queue.add(entry(url, 1, None, LinkFlag.GUESS) for url in self.probes.urls())
        else:
            return False
        return bool(store.queue.lanes) or self._refill_queue()

    def _widen_scope(self, start: Observation) -> None:
        """Mark a start URL as answered, and add its final URL, or the last run's, to the scope."""
        self._open_starts.discard(start.source)
        before = self.store.accepted.get(start.source)
        reached = start if start.digest or (start.status == 200 and not before) else before
        if reached and reached.url and (reached.digest or reached.status == 200):
            self.scope.follow_start(start.source, reached.url)
            self._hosts.admit_start_host(reached.url)

    def _is_final(self, seen: Observation) -> bool:
        """True if it is an item that nothing later in the run can change."""
        if seen.left_out or seen.was_throttled:
            return False
        may_be_missing = seen.depth and origin(seen.source) in self.probes.catch_all_origins
        return not (seen.canonical or may_be_missing or self._classifier.may_be_archive(seen))

    def _trap_notes(self) -> Iterator[str]:
        for trap, count in self._traps.cuts.items():
            example = self._traps.examples[trap]
            yield f"Cut an endless {trap.value} (a crawler trap): {count:,} links like {example}"


def _sitemap_entry(url: str, parent: str | None) -> Entry:
    return Entry(url, Kind.SITEMAP, 1, parent, origin(url))
