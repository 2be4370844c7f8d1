"""End a run: stop it on a failure, and decide whether its feeds are published."""

import logging
import signal
import sqlite3
from typing import Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.defer import deferred_from_coro
from twisted.python.failure import Failure

from ...corpus.errors import RunError, storage_error
from ...corpus.search import has_index
from ...corpus.store.store import Store
from ..components import Resources, find_shared, note_added, run_failed, shared
from ..gather.gatherer import Gatherer
from .feeds.extension import Feeds, OutputClosed
from .feeds.guard import FeedGuard
from .outcome import Outcome

logger = logging.getLogger(__name__)

_UNFINISHED = ("shutdown", "cancelled", "fault", "start_error", "memusage_exceeded")

_POLL_SECONDS = 0.05


class Ending:
    """Stops the run on a failure, and publishes or abandons its feeds."""

    def __init__(self, crawler: Crawler, outcome: Outcome, store: Store | None) -> None:
        self._crawler, self._outcome, self._store = crawler, outcome, store

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        gatherer = find_shared(crawler, Gatherer)
        ending = cls(crawler, shared(crawler, Outcome), gatherer.store if gatherer else None)
        for handler, sent in (
            (ending._on_failure, signals.spider_error),
            (ending._on_failure, signals.item_error),
            (ending._on_own_error, run_failed),
            (ending._outcome.add_note, note_added),
            (ending._end, signals.spider_closed),
            (ending._release, signals.engine_stopped),
        ):
            crawler.signals.connect(handler, sent)
        return ending

    async def _end(self, spider: Spider, reason: str) -> None:
        outcome, feeds = self._outcome, self._crawler.get_extension(Feeds)
        if reason in _UNFINISHED and not outcome.is_aborted:
            outcome.add_fault(f"The run ended early ({reason}).")
        if self._store is None and not (outcome.succeeded or outcome.may_be_empty):
            outcome.reason_to_keep_feeds = "Nothing succeeded"
        guard = find_shared(self._crawler, FeedGuard)
        if guard and not (outcome.is_aborted or outcome.reason_to_keep_feeds):
            guard.check()
        is_delivered = True
        if feeds and outcome.is_aborted:
            await feeds.abandon(spider)
        elif feeds:
            is_delivered = await feeds.publish(spider, outcome.reason_to_keep_feeds)
            outcome.feeds = feeds.notes
        if self._store and not outcome.is_aborted:
            try:
                self._store.finish(is_delivered)
                if has_index(self._store.folder):
                    from ...corpus.search.indexing import erase_from_index

                    erase_from_index(self._store.folder, self._store.database)
            except (sqlite3.DatabaseError, OSError) as error:
                self._stop(error)

    def _on_failure(self, failure: Failure) -> None:
        """Stop on an error in a callback or a pipeline, which Scrapy has logged already."""
        self._stop(failure.value or RuntimeError())

    def _on_own_error(self, error: BaseException) -> None:
        if not isinstance(error, RunError | sqlite3.DatabaseError):
            logger.error("Internal error", exc_info=error)
        self._stop(error)

    def _stop(self, error: BaseException) -> None:
        if isinstance(error, sqlite3.DatabaseError) and self._store:
            error = storage_error(self._store.folder, error)
        if isinstance(error, OutputClosed):
            self._outcome.signal = signal.SIGPIPE
        engine = self._crawler.engine
        if not self._outcome.faults and engine.running and engine.spider:
            deferred_from_coro(self._close())
        is_explained = isinstance(error, RunError)
        self._outcome.add_fault(
            str(error) if is_explained else f"The run stopped on an error: {error!r}"
        )

    async def _close(self) -> None:
        # It may have closed by itself in the meantime.
        if self._crawler.engine.spider:
            await self._crawler.engine.close_spider_async(reason="fault")

    def _release(self) -> None:
        shared(self._crawler, Resources).close()


class ClosingWatch:
    """Lets a crawl close while items from `start()` are in the pipelines.

    Scrapy waits for them, but checks again only after a response, so with no response it would wait
    for ever. This uses `engine.scraper.slot`, which is not a public API.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._polling = create_looping_call(self._poll)
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._stop, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start(self) -> None:
        self._polling.start(_POLL_SECONDS, now=False)

    def _stop(self) -> None:
        if self._polling.running:
            self._polling.stop()

    def _poll(self) -> None:
        slot = self._crawler.engine.scraper.slot
        if slot and slot.closing and not slot.closing.called and slot.is_idle():
            slot.closing.callback(self._crawler.spider)  # pyright: ignore[reportArgumentType]
