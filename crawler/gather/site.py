"""Gather a site: choose which URLs to request next, and stage what comes back."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from ...corpus.skips import GUESSED, Evidence, Skip
from ...corpus.store.leads import Clue
from ...corpus.store.observations import Destination, Observation
from ...corpus.store.queue import Entry, Fate, Kind, Mark, Queue, Status
from ...corpus.store.store import ReadingVersions, Store
from ...corpus.store.texts import Links
from ...corpus.urls import origin
from ...formats.hints import Link
from ..download.pace import Paces
from ..links.following import NEW_LEVEL, OUTSIDE_LANE, Follower, LinkPolicy
from ..links.patterns import address_of
from ..links.scope import Reach
from ..links.traps import Traps, url_key
from ..signin.credentials import Credentials
from .choosing import Chooser
from .classifier import Classifier
from .gatherer import Capture, Coverage, Gatherer
from .members import MemberRules
from .probes import Probes
from .recheck import Rechecks

# What only such a page led to is no longer taken.
_DEAD_ENDS = GUESSED - {Skip.ARCHIVE, Skip.TOOL, Skip.TRAP}


class Frontier:
    """Takes entries from the queue's lanes in turn, each origin at its own pace."""

    def __init__(
        self, queue: Queue, paces: Paces, most_in_flight: int, waits_for_sitemaps: bool = False
    ) -> None:
        self._queue, self._paces, self._waits_for_sitemaps = queue, paces, waits_for_sitemaps
        self.most_in_flight = most_in_flight

    def take(
        self, count: int, has_open_starts: bool, begin_round: Callable[[str], bool]
    ) -> list[Entry]:
        """Start and return up to `count` entries of the first lane that has room.

        `begin_round` gets a lane that has run dry, and returns True if it has found it more work.
        """
        queue = self._queue
        origin_count = len(queue.lanes) - (OUTSIDE_LANE in queue.lanes)
        most_per_lane = max(2, self.most_in_flight // max(1, origin_count))
        lanes = [lane for lane in queue.lanes if lane != OUTSIDE_LANE or not has_open_starts]
        turns = self._paces.lanes_with_room(
            lanes, lambda lane: len(queue.in_flight(lane)), most_per_lane
        )
        for lane, room in turns:
            entries, in_flight = queue.take_turn(lane, min(count, room)), queue.in_flight(lane)
            while not (entries or in_flight) and begin_round(lane):
                entries = queue.take_turn(lane, min(count, room))
            if any(map(self._comes_first, (*in_flight, *entries[:1]))):
                entries = list(filter(self._comes_first, entries))
            for entry in entries:
                queue.start(entry)
            if entries:
                return entries
        return []

    def _comes_first(self, entry: Entry) -> bool:
        """True for a start URL, which decides the scope, and for a sitemap that `recheck` needs."""
        return entry.is_named or (self._waits_for_sitemaps and entry.kind == Kind.SITEMAP)


class SiteGatherer(Gatherer):
    def __init__(
        self,
        store: Store,
        versions: ReadingVersions,
        credentials: Credentials,
        policy: LinkPolicy,
        frontier: Frontier,
        traps: Traps,
        rules: MemberRules,
        rechecks: Rechecks,
        retries_throttled: bool,
    ) -> None:
        super().__init__(store, versions, rules)
        self.credentials, self.policy, self.scope = credentials, policy, policy.scope
        self.frontier, self.probes = frontier, Probes(store, policy.scope.site_of, policy.take)
        self.rechecks, self._traps, self._retries_throttled = rechecks, traps, retries_throttled
        self._classifier = Classifier(store, credentials, policy)
        self._follower, self._chooser = Follower(store, policy, traps), Chooser(store, policy)
        self._item_count = 0
        self._throttled_count: float = float("inf")
        self._has_queued_known = self._has_queued_probes = False

    @property
    def has_more(self) -> bool:
        """True if entries are waiting, as they do while their site has asked for a pause."""
        return self._room_for_items() > 0 and bool(self.store.queue.lanes)

    def take(self, count: int) -> list[Entry]:
        """Return up to `count` entries to request now."""
        queue, taken = self.store.queue, list[Entry]()
        with self.store.database:
            if self._room_for_items() <= 0 and not queue.in_flight_count:
                # Pages that turn out to be no records make room again.
                self._assess_all()
                if self._room_for_items() <= 0:
                    self._confirm_spared()
            while (wanted := min(count - len(taken), self._room_for_items())) > 0:
                has_open_starts = bool(self._follower.open_starts)
                entries = self.frontier.take(int(wanted), has_open_starts, self._begin_round)
                if not entries and (queue.lanes or not self._refill_queue()):
                    break
                taken += entries
        return taken

    def skip(self, entry: Entry, reason: Skip | None, redirect: str | None = None) -> None:
        """Finish an entry that was requested, and gives no record."""
        with self.store.database:
            if reason:
                reason = Skip.GUESS if entry.marks & Mark.GUESS else reason
                self._tally(entry, reason)
                self._skip(entry, reason, Destination.at(redirect) if redirect else None)
            else:
                self.store.queue.finish(entry)

    def opens(self, container: Capture) -> bool:
        return bool(container.root) or not self._classifier.mark_snapshot(container)

    def stage(self, capture: Capture) -> Observation | None:
        if capture.root:
            # It stands only if its container does, which may yet turn out to be a copy.
            super().stage(capture)
            return None
        entry, store, classifier = capture.entry, self.store, self._classifier
        with store.database:
            seen = self._observe(capture)
            url = seen.url or seen.source
            seen = seen.with_url_keys(url_key(url), address_of(url).family() if seen.digest else "")
            if seen.as_guest != bool(entry.marks & Mark.AS_GUEST):
                seen = seen.changed(as_guest=not seen.as_guest)
            self.policy.note_platform(seen)
            if entry.is_named:
                self._widen_scope(seen)
            seen, copy = classifier.deduplicate(classifier.classify(capture, seen))
            store.staged.put(seen := self._unless_only_opened(seen))
            if capture.sitemaps:
                store.queue.add(_sitemap_entry(*sitemap) for sitemap in capture.sitemaps)
            is_doubtful = classifier.is_doubtful(entry, seen)
            if is_doubtful and seen.is_record and seen.source == entry.source:
                store.queue.finish(entry)
                store.queue.decide(replace(entry, marks=entry.marks | Mark.DOUBTFUL), Status.READ)
            else:
                fate = seen.left_out or (Status.FAILED if seen.error else Status.DONE)
                is_by_profile = fate is Skip.OTHER_VIEW and not seen.error
                store.queue.finish(entry, fate, Evidence.PROFILE if is_by_profile else None)
                self._tally(entry, fate)
                self._follower.follow(entry, seen, self._links_of(capture, seen), copy)
        self._item_count += seen.left_out is None and copy is None
        return seen if not is_doubtful and self._is_final(seen) else None

    def stage_sitemap(self, entry: Entry, pages: dict[str, float], sitemaps: list[str]) -> None:
        """Queue a sitemap's pages, which come with the times of their `lastmod`, and sitemaps."""
        # A sitemap lists the whole site. Trying each URL outside the start folder, in case it is
        # a document, would request all of it.
        listed = [url for url in pages if self.scope.reach(url) is not Reach.DOCUMENT_ONLY]
        queue = self.store.queue
        with self.store.database:
            queue.add(_sitemap_entry(url, entry.source) for url in sitemaps)
            queue.lower_depth(listed, 1)
            wanted = dict.fromkeys(queue.unsettled(listed), Clue.SITEMAP)
            self._follower.add(Entry(entry.source), wanted, {})
            self.store.listings.add(entry, pages)
            queue.finish(entry)

    def site_of(self, source: str) -> str:
        return self.scope.site_of(source)

    def conclude(self) -> Coverage:
        with self.store.database:
            self._assess_all()
            self.probes.mark_missing()
            self._classifier.merge_renamed()
            self._assess_again()
            self.store.listings.copy_lastmods_to_staged()
        self.members.conclude()
        coverage = Coverage(notes=[*self._trap_notes(), *self.rechecks.notes()])
        staged = self.store.staged
        if waiting := self.store.queue.count_waiting():
            is_full = self._item_count == self.policy.max_pages
            where = f"at max_pages={self._item_count}" if is_full else "early"
            coverage.stop = f"Stopped {where}, with {waiting:,} known URLs not looked at."
        elif self.scope.has_include and staged.any_has_text():
            matches = (self.scope.is_included(seen.source) or seen.depth for seen in staged.items())
            coverage.includes_nothing = not any(matches)
        return coverage

    def _seed(self) -> None:
        named = Evidence.START.name
        self.store.queue.add(
            Entry(url, lane=origin(url), pattern=url, evidence=named) for url in self.scope.starts
        )
        self._follower.open_starts = set(self.scope.starts)
        for seen in self.store.staged.starts():
            self._widen_scope(seen)
        for entry, fate in self.store.queue.marked(Mark.DOUBTFUL):
            if self.store.staged.get(entry.source) and fate is not Status.READ:
                self._tally(entry, fate)
        self._chooser.resume()
        self._item_count = self.store.staged.count_items(with_members=False)

    def _begin_round(self, lane: str) -> bool:
        """Assess the pages of the lane's last round, or else decide its next. False if done."""
        queue = self.store.queue
        if read := queue.read_in(lane):
            self._assess(read)
            return True
        entries = queue.next_round(lane)
        if entries and entries[0].level >= NEW_LEVEL and self._queue_known(lane):
            return True
        for entry, reason in self._chooser.decide(entries):
            self._note_skipped(entry, reason)
        return bool(entries)

    def _assess(self, entries: list[Entry]) -> None:
        """Decide which doubtful pages are records, and then follow their links."""
        store, classifier = self.store, self._classifier
        classifier.note_siblings(entries)
        for entry in entries:
            if (seen := store.staged.get(entry.source)) is None:
                continue
            evidence = None
            if seen.is_record:
                seen, evidence = self._assessed(entry, seen)
                self._item_count -= not seen.is_record
            store.queue.finish(entry, seen.left_out or Status.DONE, evidence)
            self._tally(entry, seen.left_out or Status.DONE)
            tally = self._chooser.tallies[entry.pattern]
            tally.superseded += classifier.compare_with_newer(seen)
            tally.fruitful += self._follower.follow(
                entry, seen, store.texts.links(seen.text_id or 0), None
            )

    def _assess_all(self) -> None:
        for lane in list(self.store.queue.lanes):
            self._assess(self.store.queue.read_in(lane))

    def _assess_again(self) -> None:
        """Assess the doubtful records once more, now that all their relatives have been read."""
        store, tallies = self.store, self._chooser.tallies
        entries = [
            entry for entry, fate in store.queue.marked(Mark.DOUBTFUL) if fate is Status.DONE
        ]
        for tally in tallies.values():
            tally.superseded = 0 if not tally.is_old_version else tally.superseded
        for entry in entries:
            if seen := store.staged.record(entry.source):
                tallies[entry.pattern].superseded += self._classifier.compare_with_newer(seen)
        for entry in entries:
            if (seen := store.staged.record(entry.source)) and not seen.is_sent:
                seen, evidence = self._assessed(entry, seen)
                store.queue.finish(entry, seen.left_out or Status.DONE, evidence)

    def _assessed(self, entry: Entry, seen: Observation) -> tuple[Observation, Evidence | None]:
        if self._chooser.tallies[entry.pattern].is_old_version:
            reason, evidence = Skip.OLD_VERSION, Evidence.NEWER_VERSION
        else:
            reason, evidence = self._classifier.assess(entry, seen)
        if reason is None:
            return seen, evidence if entry.marks & Mark.UNNAMED else None
        self.store.staged.put(seen := seen.classified(reason, seen.destination))
        return seen, evidence

    def _tally(self, entry: Entry, fate: Fate) -> None:
        if entry.marks & Mark.DOUBTFUL:
            self._chooser.tallies[entry.pattern].fates[fate] += 1

    def _links_of(self, capture: Capture, seen: Observation) -> Links:
        """Return the page's links, or its last known ones if it has failed for now."""
        before = self.cached(seen.source) if seen.error and not seen.absence else None
        return (
            self.store.texts.links(before.text_id or 0)
            if before and before.digest
            else capture.links
        )

    def _room_for_items(self) -> float:
        if self.policy.max_pages is None:
            return float("inf")
        return self.policy.max_pages - self._item_count - self.store.queue.in_flight_count

    def _refill_queue(self) -> bool:
        """Queue the next round once the links have run out. False if there is none.

        First come the throttled URLs, then the records that no link led to, then the pages
        that `recheck` should not have spared, then the probes.
        """
        store = self.store
        if store.queue.in_flight_count:
            return False
        failures = store.staged.failures() if self._retries_throttled else ()
        throttled = [seen.source for seen in failures if seen.was_throttled and not seen.root]
        # Try again only while each round gets some of them, and the site answers at all.
        if 0 < len(throttled) < min(self._throttled_count, self._item_count):
            self._throttled_count = len(throttled)
            self._item_count -= len(throttled)
            for source in throttled:
                store.requeue(source)
        elif not self._has_queued_known:
            self._has_queued_known = True
            self._queue_known()
        elif self._confirm_spared():
            return True
        elif not self._has_queued_probes:
            self._has_queued_probes = True
            for url in self.probes.urls():
                if not self.policy.out_of_scope(url):
                    store.queue.add([Entry(url, depth=1, lane=origin(url), marks=Mark.GUESS)])
        else:
            return False
        return bool(store.queue.lanes) or self._refill_queue()

    def _confirm_spared(self) -> bool:
        """Queue again the pages that `recheck` should not have spared. True if there are any."""
        if doubted := self.rechecks.to_confirm():
            for source in doubted:
                self.store.requeue(source)
            self._item_count = self.store.staged.count_items(with_members=False)
        return bool(doubted)

    def _queue_known(self, lane: str | None = None) -> bool:
        """Queue the records that no link has led to, under their titles. True if there are any."""
        store, count = self.store, 0

        @cache
        def is_dead_end(url: str, steps: int = 50) -> bool:
            page = store.accepted.known_as(url)
            if queued := store.queue.get(page.source if page else url):
                return queued[1] in _DEAD_ENDS
            return bool(steps and page and page.parent and is_dead_end(page.parent, steps - 1))

        known = [
            (each, Clue.EARLIER | (Clue.FROM_VIEW if is_dead_end(each.parent or "") else Clue.NONE))
            for each in store.accepted.unmet_sources()
            if lane in (None, origin(each.source))
        ]
        for each, clues in known:
            parent = Entry(each.parent or "", depth=max(each.depth, 1) - 1)
            title = Link((each.text_id and store.texts.opening(each.text_id).title) or "")
            clues |= Clue.FROM_GUEST if each.as_guest else Clue.NONE
            self._follower.add(parent, {each.source: clues}, {each.source: title}, each)
            count += 1
        return bool(count)

    def _widen_scope(self, start: Observation) -> None:
        """Mark a start URL as answered, and add its final URL, or the last run's, to the scope."""
        self._follower.open_starts.discard(start.source)
        self._classifier.note_start(start)
        before = self.store.accepted.get(start.source)
        reached = start if start.digest or (start.status == 200 and not before) else before
        if reached and reached.url and (reached.digest or reached.status == 200):
            self.scope.follow_start(start.source, reached.url)
            self.policy.hosts.admit_start_host(reached.url)

    def _is_final(self, seen: Observation) -> bool:
        """True if it is an item that nothing later in the run can change."""
        if seen.left_out or seen.was_throttled:
            return False
        # The guess at a sitemap shows whether the site answers every address with a page.
        server = origin(seen.source)
        is_unknown = any(entry.kind == Kind.SITEMAP for entry in self.store.queue.in_flight(server))
        may_be_missing = seen.depth and (is_unknown or server in self.probes.catch_all_origins)
        return not (seen.canonical or may_be_missing)

    def _trap_notes(self) -> Iterator[str]:
        for trap, count in self._traps.cuts.items():
            example = self._traps.examples[trap]
            yield f"Cut an endless {trap.value} (a crawler trap): {count:,} links like {example}"


def _sitemap_entry(url: str, parent: str | None) -> Entry:
    return Entry(url, Kind.SITEMAP, 1, parent, origin(url))
