"""`recheck`: spare the request for a page whose `lastmod` in the sitemap is unchanged."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from heapq import nsmallest
from time import time
from typing import Self
from zlib import crc32

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured

from ...corpus.judge.comparison import Comparison, Finding, compare
from ...corpus.judge.losses import LEAST_ALIKE, TextComparer
from ...corpus.store.observations import Observation
from ...corpus.store.queue import Entry, Mark
from ...corpus.store.store import Store
from .. import meta
from ..components import find_shared

_HOUR = 3600
# A page that was read so soon after its `lastmod` may have changed again under the same one. A
# date has no time of day and no zone, and a cache may serve the old page after the new sitemap.
_SETTLING = 36 * _HOUR
_NEXT_NIGHT = 12 * _HOUR
# So many spared pages are requested after all, when a site looks broken.
_SAMPLE = 5


class NotDue(IgnoreRequest):
    """The page is taken to be as it was."""


class Rechecks:
    """Decides which pages need no request, and when a site's sitemap can no longer be believed."""

    def __init__(
        self, store: Store, interval: float, site_of: Callable[[str], str], visitor: str
    ) -> None:
        """`visitor` stands for how the run presents itself, which may decide what it is shown."""
        self._store, self.interval, self._site_of = store, interval, site_of
        last = store.runs.latest_judged()
        earlier, since = (last.summary if last else {}).get("visitor", (visitor, 0))
        # What a guest or another agent read before that time is not spared.
        self._same_visitor_since = since if earlier == visitor else time()
        # For the run's summary, where the next run finds it.
        self.remembered = {"visitor": (visitor, self._same_visitor_since)}
        # By site, how many signs of trouble it had shown when some spared pages were requested.
        self._sampled_at: dict[str, int] = {}

    def spares(self, entry: Entry, cached: Observation) -> bool:
        """True if the page that an earlier run has read need not be requested yet."""
        if not self.interval or entry.is_named or self._site_of(entry.source) in self._sampled_at:
            return False
        is_sound = cached.digest and not cached.error
        as_guest = bool(entry.marks & Mark.AS_GUEST)
        was_read_alike = cached.as_guest == as_guest and cached.seen_at >= self._same_visitor_since
        if not (is_sound and was_read_alike and cached.lastmod):
            return False
        wait = self.interval if _has_settled(cached) else min(self.interval, _NEXT_NIGHT)
        is_due = not 0 <= time() - cached.seen_at < wait
        return not is_due and cached.lastmod == self._store.listings.lastmod(cached)

    def to_confirm(self) -> list[str]:
        """Return the spared pages that must be requested after all.

        The judge takes each for a page that still works, and would then accept a maintenance page
        for the few that were requested. So a site in trouble gets a sample of requests, and if
        those show more trouble, the rest.
        """
        if not (self.interval and (troubled := self._troubled_sites())):
            return []
        spared, wanted = defaultdict[str, list[Observation]](list), list[Observation]()
        for seen in self._store.staged.unrequested():
            if (site := self._site_of(seen.source)) in troubled:
                spared[site].append(seen)
        for site, pages in spared.items():
            wanted += pages if site in self._sampled_at else nsmallest(_SAMPLE, pages, key=_lot)
        self._sampled_at |= troubled
        return [seen.source for seen in wanted]

    def notes(self) -> Iterator[str]:
        """Yield what the summary must say. Staged observations must have their `lastmod`."""
        store = self._store
        if not self.interval:
            return
        if count := sum(1 for _ in store.staged.unrequested()):
            yield f"Not requested, since the sitemap's lastmod is unchanged (recheck): {count:,}"
        elif not store.listings.has_lastmod():
            yield "recheck had no effect: no sitemap that was read gives a lastmod"
        comparer = TextComparer(store.texts.opening)
        unannounced = [
            found.source
            for before, seen, found in self._differences()
            if found.finding is Finding.EDITED
            and not (found.is_start or found.is_read_otherwise)
            and before.lastmod == seen.lastmod
            and _has_settled(before)
            # A maintenance page is no edit that the sitemap has failed to announce.
            and not (found.site in self._sampled_at and _is_emptied(found, comparer))
        ]
        if unannounced:
            yield (
                f"Changed under the same lastmod, which recheck finds late: {len(unannounced):,}, "
                f"such as {unannounced[0]}"
            )

    def _troubled_sites(self) -> dict[str, int]:
        """Return the signs of trouble of each site that has enough, or more than at its sample."""
        comparer, signs = TextComparer(self._store.texts.opening), Counter[str]()
        for _, _, found in self._differences():
            # A plain deletion says nothing of the other pages, unless the sitemap still lists it.
            is_lost = found.finding in (Finding.GONE, Finding.DIVERTED) and (
                found.is_start or self._store.listings.lastmod(Observation(found.source))
            )
            if _is_emptied(found, comparer) or is_lost or found.is_outage:
                signs[found.site] += LEAST_ALIKE if found.is_start else 1
        return {
            site: count
            for site, count in signs.items()
            if count > self._sampled_at.get(site, LEAST_ALIKE - 1)
        }

    def _differences(self) -> Iterator[tuple[Observation, Observation, Comparison]]:
        for seen in self._store.staged.unlike_accepted():
            if not seen.root and (before := self._store.accepted.record(seen.source)):
                yield before, seen, compare(before, seen, self._site_of(seen.source))


class RecheckMiddleware:
    """Stops the request for a spared page, after the host policy and robots.txt allow it."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not ((rechecks := find_shared(crawler, Rechecks)) and rechecks.interval):
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        if request.meta.get(meta.IS_SPARED):
            raise NotDue


def _has_settled(page: Observation) -> bool:
    return page.lastmod is not None and page.seen_at > page.lastmod + _SETTLING


def _is_emptied(found: Comparison, comparer: TextComparer) -> bool:
    is_edited = found.finding is Finding.EDITED
    return is_edited and (comparer.is_replaced(found) or comparer.has_shrunk(found))


def _lot(page: Observation) -> tuple[bool, int]:
    """Draw records before other pages, from all over the site."""
    return not page.is_record, crc32(page.source.encode("utf-8", "replace"))
