"""A corpus that grows by following links."""

import json
import math
from dataclasses import dataclass

from ..capture import Capture
from ..policy.access import Access
from ..policy.scope import Scope, Verdict
from ..policy.urls import host_of
from ..reporting.outcome import OUTSIDE_HOSTS, Outcome
from ..state.corpus import Corpus, Store, out_of_scope
from ..state.queue import DONE, DUPLICATE, Entry
from ..state.records import Row
from .copies import enter_unless_copy
from .shapes import shape
from .traps import Traps, Visit

_HOST_REASONS = {"domain_not_allowed": OUTSIDE_HOSTS, "domain_blocked": "on blocked domains"}
_TOO_DEEP = "beyond max_depth"


@dataclass(frozen=True)
class Limits:
    max_pages: int | None
    max_depth: int | None
    trap_repeats: int
    trap_chain: int


class SiteCorpus(Corpus):
    def __init__(
        self, store: Store, outcome: Outcome, access: Access, scope: Scope, limits: Limits
    ) -> None:
        super().__init__(store, outcome)
        self._access = access
        self.scope = scope
        self._limits = limits
        self._traps = Traps(limits.trap_repeats, limits.trap_chain, self._report_cut)
        self._record_count = self.records.count(self.run_id)
        self._has_added_known = not self.is_kept
        # For each start URL, the status with which it failed, or 200.
        self._starts: dict[str, int | None] = {}
        for row in self.records.named(self.run_id):
            self._settle_start(row)

    @property
    def has_vanished(self) -> bool:
        """Whether every start URL is missing: a broken deployment, whose 404s prove nothing."""
        return all(status in (404, 410) for status in self._starts.values())

    def take(self, count: int) -> list[Entry]:
        """Up to `count` entries to request now. Those out of scope are settled on the way."""
        if self._limits.max_pages is not None:
            promised = self._record_count + len(self.queue.in_flight)
            count = min(count, self._limits.max_pages - promised)
        taken: list[Entry] = []
        with self.database:
            while len(taken) < count and (self.queue.waiting or self._add_known()):
                entries = self._next_entries(count - len(taken))
                if not entries:
                    break
                for entry in entries:
                    if reason := self._reason_to_skip(entry):
                        self._pass_over(entry, reason)
                    else:
                        taken.append(entry)
        return taken

    def skip(self, entry: Entry, reason: str) -> None:
        with self.database:
            self._pass_over(entry, reason)

    def commit(self, capture: Capture) -> bool:
        entry = capture.entry
        with self.database:
            status, twin = self._store(capture)
            if entry.is_named and (row := self.records.row(entry.source)):
                self._settle_start(row)
            self._follow(capture, twin)
            self.queue.finish(entry, status)
        is_new = status == DONE and twin is None
        self._record_count += is_new
        return is_new

    def commit_sitemap(self, entry: Entry, pages: list[str], sitemaps: list[str]) -> None:
        # A sitemap lists the whole site, so asking for each URL that may be a document would too.
        listed = [url for url in pages if self.scope.judge(url) is not Verdict.DOCUMENT_ONLY]
        with self.database:
            self.queue.add(Entry(url, True, 1, entry.source) for url in sitemaps)
            self.queue.add(Entry(url, False, 1, entry.source) for url in listed)
            self.queue.bring_nearer(listed, 1)
            self.queue.finish(entry)

    def give_up_sitemap(self, entry: Entry, reason: str) -> None:
        # A sitemap that nothing listed was only a guess.
        if entry.parent:
            self.outcome.add_note(f"The sitemap {entry.source} was not read: {reason}")
        self.skip(entry, DONE)

    def conclude(self) -> None:
        super().conclude()
        if self.queue.waiting and self._record_count == self._limits.max_pages:
            self.outcome.add_note(
                f"Stopped at max_pages={self._record_count}, "
                f"with {self.queue.waiting:,} known URLs not looked at."
            )

    def _settle_start(self, row: Row) -> None:
        """Take in where a start URL leads; if it failed this time, where it last led."""
        self._starts[row.source] = json.loads(row.failure)["status"] if row.failure else 200
        if (final := row.url) and (row.digest or self._starts[row.source] == 200):
            self.scope.follow_start(row.source, final)
            if self._access.follows_start and self._access.hosts.allowed is not None:
                self._access.hosts.allowed.add(host_of(final).removeprefix("www."))

    def _add_known(self) -> bool:
        """When the links run out, ask for the records that none of them led to."""
        if not (self._has_added_known or self.queue.in_flight):
            self._has_added_known = True
            self.queue.add(self.records.unvisited(self.run_id))
        return bool(self.queue.waiting)

    def _next_entries(self, count: int) -> list[Entry]:
        """None so deep that a page in flight could change whether it is in scope."""
        in_flight = self.queue.in_flight
        nearest = min((entry.depth for entry in in_flight), default=None)
        if nearest is None:
            return self.queue.take(1)
        if nearest == 0 or self._limits.max_depth is None:
            return self.queue.take(count, math.inf if nearest else 0)
        return self.queue.take(1, 1 if any(e.is_sitemap for e in in_flight) else nearest + 1)

    def _reason_to_skip(self, entry: Entry) -> str | None:
        if entry.is_named:
            return None
        if not entry.is_sitemap:
            if problem := self._access.hosts.check_url(entry.source):
                return _HOST_REASONS[problem["code"]]
            if reason := self._access.check_effect(entry.source):
                return reason
            if not (verdict := self.scope.judge(entry.source)).is_requested:
                return verdict.value
        if self._limits.max_depth is not None and entry.depth > self._limits.max_depth:
            return _TOO_DEEP
        return None

    def _pass_over(self, entry: Entry, reason: str) -> None:
        # Where a start URL has failed, the scope may be narrower than the user means it to be.
        is_evidence = self.is_kept and reason != _TOO_DEEP and {*self._starts.values()} == {200}
        self.pass_over(entry, reason, out_of_scope(reason) if is_evidence else None)

    def _store(self, capture: Capture) -> tuple[str, Row | None]:
        """The entry's status, and the record that holds the same page, if there is one."""
        entry, record = capture.entry, capture.record
        url = record.url or record.source
        if record.error and (row := self.records.row(entry.source) if self.is_kept else None):
            if not (row.is_listed or row.failure or entry.is_named):
                self.ledger.keep(row)
                return DUPLICATE, None
            if row.digest and not capture.is_gone:
                capture.links = self.records.links(entry.source)
        is_page = not entry.is_named and record.type == "html"
        if is_page and (verdict := self.scope.judge(url)) is not Verdict.RECORD:
            # Otherwise a script has led out of the scope.
            capture.links = capture.links if verdict is Verdict.PASS_THROUGH else {}
            self.ledger.enter_unlisted(capture, out_of_scope(verdict.value))
            return verdict.value, None
        return enter_unless_copy(self, capture)

    def _follow(self, capture: Capture, twin: Row | None) -> None:
        entry, url = capture.entry, capture.record.url or capture.entry.source
        self.queue.add(Entry(sitemap, True, 1, parent) for sitemap, parent in capture.sitemaps)
        if not capture.links:
            return
        is_deeper = entry.parent is not None and url.count("/") > entry.parent.count("/")
        visit = Visit(
            url,
            capture.fingerprints.wording,
            entry.depth,
            entry.barren_chain,
            is_copy=twin is not None and twin.url != url,
            echoes_parent=is_deeper
            and self.records.has_text(entry.parent or "", capture.fingerprints.text),
        )
        inside: list[str] = []
        outside: list[str] = []
        for link in self.queue.unseen(list(capture.links)):
            # Another page may link to the same URL in the ordinary way, so it is not settled.
            if (mark := capture.links[link]) and (reason := self._access.check_effect(link, mark)):
                self.outcome.add_skipped(link, reason)
                continue
            (outside if self._access.hosts.check_url(link) else inside).append(link)
        inside, chain = self._traps.sift(visit, inside)
        self.queue.add(Entry(link, False, entry.depth + 1, url, chain) for link in inside + outside)
        if self._limits.max_depth is not None:
            self.queue.bring_nearer(list(capture.links), entry.depth + 1)

    def _report_cut(self, kind: str, url: str) -> None:
        self.outcome.add_note(f"Cut an endless {kind} (a crawler trap) at {shape(url)}")
