"""The one owner of a run's ending: what stops it, and what is published when it has stopped."""

import logging
import signal
import sqlite3
from typing import Self

from scrapy import Spider
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.python.failure import Failure

from .. import signals
from ..errors import ReaderGone, RunError
from ..outputs.feeds.extension import Feeds
from ..resources import Resources
from ..shared import find, shared
from ..sources.gatherer import Gatherer
from ..state.database import storage_error
from ..state.store import Store
from .outcome import Outcome

logger = logging.getLogger(__name__)

_UNFINISHED = ("shutdown", "cancelled", "fault", "start_error", "memusage_exceeded")


class Ending:
    def __init__(self, crawler: Crawler, outcome: Outcome, store: Store | None) -> None:
        self._crawler, self._outcome, self._store = crawler, outcome, store

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        gatherer = find(crawler, Gatherer)
        ending = cls(crawler, shared(crawler, Outcome), gatherer.store if gatherer else None)
        for handler, sent in (
            (ending._on_failure, scrapy_signals.spider_error),
            (ending._on_failure, scrapy_signals.item_error),
            (ending._on_own_error, signals.run_failed),
            (ending._on_note, signals.noted),
            (ending._end, scrapy_signals.spider_closed),
            (ending._release, scrapy_signals.engine_stopped),
        ):
            crawler.signals.connect(handler, sent)
        return ending

    async def _end(self, spider: Spider, reason: str) -> None:
        outcome, feeds = self._outcome, self._crawler.get_extension(Feeds)
        if reason in _UNFINISHED and not outcome.is_spoiled:
            outcome.add_fault(f"The run ended early ({reason}).")
        if self._store is None and not (outcome.succeeded or outcome.may_be_empty):
            outcome.reason_to_keep_feeds = "Nothing succeeded"
        is_delivered = True
        if feeds and outcome.is_spoiled:
            await feeds.abandon(spider)
        elif feeds:
            is_delivered = await feeds.publish(spider, outcome.reason_to_keep_feeds)
            outcome.feeds = feeds.notes
        if self._store and not outcome.is_spoiled:
            try:
                self._store.finish(is_delivered)
            except sqlite3.DatabaseError as error:
                self._stop(error)

    def _on_failure(self, failure: Failure) -> None:
        """Scrapy has logged it already."""
        self._stop(failure.value or RuntimeError())

    def _on_own_error(self, error: BaseException) -> None:
        if not isinstance(error, RunError | sqlite3.DatabaseError):
            logger.error("Internal error", exc_info=error)
        self._stop(error)

    def _on_note(self, note: str) -> None:
        self._outcome.add_note(note)

    def _stop(self, error: BaseException) -> None:
        if isinstance(error, sqlite3.DatabaseError) and self._store:
            error = storage_error(self._store.folder, error)
        if isinstance(error, ReaderGone):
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
