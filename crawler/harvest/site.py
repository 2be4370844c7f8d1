"""A corpus that grows by following links."""

import math
from dataclasses import dataclass
from pathlib import Path

from ..capture import Capture
from ..policy.access import Access
from ..policy.scope import Scope, Verdict
from ..reporting.outcome import OUTSIDE_HOSTS, Outcome
from ..state.corpus import Corpus
from ..state.queue import DONE, DUPLICATE, Entry
from ..state.records import Twin
from .shapes import place, shape
from .traps import Traps, Visit

_HOST_REASONS = {"domain_not_allowed": OUTSIDE_HOSTS, "domain_blocked": "on blocked domains"}


@dataclass(frozen=True)
class Limits:
    max_pages: int | None
    max_depth: int | None
    trap_repeats: int
    trap_chain: int


class SiteCorpus(Corpus):
    def __init__(
        self, folder: Path, outcome: Outcome, access: Access, scope: Scope, limits: Limits
    ) -> None:
        super().__init__(folder, outcome)
        self._hosts = access.hosts
        self.scope = scope
        self._limits = limits
        self._traps = Traps(limits.trap_repeats, limits.trap_chain, self._report_cut)
        self._record_count = 0

    def take(self, count: int) -> list[Entry]:
        """Up to `count` entries to request now. Those out of scope are settled on the way."""
        if self._limits.max_pages is not None:
            promised = self._record_count + len(self.queue.in_flight)
            count = min(count, self._limits.max_pages - promised)
        taken: list[Entry] = []
        with self.database:
            while len(taken) < count and self.queue.waiting:
                entry = self.queue.take(self._deepest_settled())
                if entry is None:
                    break
                if reason := self._reason_to_skip(entry):
                    self.queue.finish(entry, reason)
                else:
                    taken.append(entry)
        return taken

    def commit(self, capture: Capture) -> bool:
        with self.database:
            if self._verdict(capture) is Verdict.PASS_THROUGH:
                status, twin = Verdict.PASS_THROUGH.value, None
            else:
                status, twin = self._store(capture)
            self._follow(capture, twin)
            self.queue.finish(capture.entry, status)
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

    def _verdict(self, capture: Capture) -> Verdict:
        """How the scope sees the capture now that its final URL and its type are known."""
        if capture.entry.is_named or capture.record.type != "html":
            return Verdict.RECORD
        return self.scope.judge(capture.record.url or capture.entry.source)

    def conclude(self) -> None:
        super().conclude()
        if self.queue.waiting and self._record_count == self._limits.max_pages:
            self.outcome.add_note(
                f"Stopped at max_pages={self._record_count}, "
                f"with {self.queue.waiting:,} known URLs not looked at."
            )

    def _deepest_settled(self) -> float:
        """How deep an entry may be, for no page in flight to change whether it is in scope."""
        nearest = min((entry.depth for entry in self.queue.in_flight), default=math.inf)
        if nearest == 0:
            return 0
        if self._limits.max_depth is None:
            return math.inf
        return 1 if any(entry.is_sitemap for entry in self.queue.in_flight) else nearest + 1

    def _reason_to_skip(self, entry: Entry) -> str | None:
        if entry.is_named:
            return None
        if not entry.is_sitemap:
            if problem := self._hosts.check_url(entry.source):
                return _HOST_REASONS[problem["code"]]
            if not (verdict := self.scope.judge(entry.source)).is_requested:
                return verdict.value
        if self._limits.max_depth is not None and entry.depth > self._limits.max_depth:
            return "beyond max_depth"
        return None

    def _store(self, capture: Capture) -> tuple[str, Twin | None]:
        record, is_named = capture.record, capture.entry.is_named
        url = record.url or record.source
        where, fingerprint = place(url), capture.fingerprints.text
        twin = self.records.twin(url, where, fingerprint) if record.success else None
        if twin:
            if _rank(twin) <= _rank(Twin(record.source, url, is_named)):
                return DUPLICATE, twin
            self.records.delete(twin.source)
            self.queue.finish(Entry(twin.source), DUPLICATE)
        self.records.put(record, is_named, where, fingerprint)
        return DONE, twin

    def _follow(self, capture: Capture, twin: Twin | None) -> None:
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
        for link in self.queue.unseen(capture.links):
            (outside if self._hosts.check_url(link) else inside).append(link)
        inside, chain = self._traps.sift(visit, inside)
        self.queue.add(Entry(link, False, entry.depth + 1, url, chain) for link in inside + outside)
        if self._limits.max_depth is not None:
            self.queue.bring_nearer(capture.links, entry.depth + 1)

    def _report_cut(self, kind: str, url: str) -> None:
        self.outcome.add_note(f"Cut an endless {kind} (a crawler trap) at {shape(url)}")


def _rank(copy: Twin) -> tuple[bool, bool, int, str]:
    """Which of two copies to keep, whichever came first: the lower."""
    return not copy.is_named, copy.source != copy.url, len(copy.source), copy.source
