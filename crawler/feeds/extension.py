"""Scrapy's feed exports, fed from the store and published only by a run that did its job."""

import os
import signal
import sqlite3
import sys
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, NotConfigured, UsageError
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, StdoutFeedStorage
from scrapy.settings import BaseSettings

from ..errors import RunError
from ..run import Run
from .storage import AtomicFileStorage

STDOUT = "stdout:"
_UNFINISHED = ("shutdown", "cancelled", "fault", "start_error", "memusage_exceeded")


def prints_items(settings: BaseSettings) -> bool:
    return STDOUT in settings.getdict("FEEDS")


def print_unless_feed(settings: BaseSettings) -> None:
    try:
        has_feed = settings.getdict("FEEDS") or settings["FEED_URI"]
    except ValueError:
        raise UsageError("FEEDS must be a JSON object") from None
    if not has_feed:
        settings.set("FEEDS", {STDOUT: {"format": "jsonlines"}}, "cmdline")


class Feeds(FeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings["FEEDS"] and not crawler.settings["FEED_URI"]:
            raise NotConfigured
        try:
            super().__init__(crawler)
        except NotConfigured:
            # Scrapy would crawl on, and store nothing.
            raise UsageError("a feed cannot be used; the line above says why") from None
        self._run = Run.of(crawler)
        self._outcome = self._run.outcome

    def open_spider(self, spider: Spider) -> None:
        """Find out now, rather than after a night's crawl, that a feed cannot be written."""
        try:
            super().open_spider(spider)
        except (KeyError, ValueError) as error:
            self._run.abort(f"A feed's name has an unknown placeholder: {error}")
        for slot in self.slots:
            try:
                if isinstance(slot.storage, AtomicFileStorage):
                    slot.start_exporting()
                    slot.storage.prepare(slot.exporter)
            except (OSError, RunError) as error:
                self._fail(slot.uri, error)
        if self._is_spoiled:
            raise CloseSpider("fault")

    def item_scraped(self, item: Any, spider: Spider) -> None:
        self._export(item, spider, live=True)

    async def close_spider(self, spider: Spider, reason: str = "finished") -> None:
        if reason in _UNFINISHED and not (self._outcome.faults or self._outcome.signal):
            self._outcome.add_fault(f"The run ended early ({reason}).")
        try:
            self._export_stored(spider)
        except sqlite3.DatabaseError as error:
            self._run.abort_on(error)
        wanted = len(self.slots)
        if self._is_spoiled:
            self.slots = [slot for slot in self.slots if _is_stdout(slot) and slot.itemcount]
        elif not self._outcome.succeeded:
            self.slots = [slot for slot in self.slots if self._may_hold_only_failures(slot)]
        is_whole = len(self.slots) == wanted
        await super().close_spider(spider)
        if self._run.corpus and not self._is_spoiled:
            try:
                self._run.corpus.finish(is_delivered=is_whole)
            except sqlite3.DatabaseError as error:
                self._run.abort_on(error)

    def _export_stored(self, spider: Spider) -> None:
        if corpus := self._run.corpus:
            corpus.conclude()
            for record in corpus.feed() if not all(map(self._is_live, self.slots)) else ():
                if self._is_spoiled:
                    break
                self._export(record, spider, live=False)

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        storage = type(slot.storage).__name__
        failures = f"feedexport/failed_count/{storage}"
        try:
            await super()._close_slot(slot, spider)
            if _is_stdout(slot):
                sys.stdout.buffer.flush()
                return
        except Exception as error:
            self._fail(slot.uri, error)
            return
        if isinstance(slot.storage, AtomicFileStorage) and slot.storage.error:
            self._fail(slot.uri, slot.storage.error)
        elif self.crawler.stats.get_value(failures):
            self._outcome.add_fault(f"Cannot store the feed ({storage}); the log says why.")
        elif slot.itemcount or (slot.store_empty and slot.batch_id == 1):
            self._outcome.feeds.append(f"Wrote {slot.itemcount:,} items to {_shown(slot.uri)}")

    @property
    def _is_spoiled(self) -> bool:
        return bool(self._outcome.faults or self._outcome.signal)

    def _export(self, item: Any, spider: Spider, live: bool) -> None:
        """Give the item to the feeds that take items as they come, or to the others."""
        every_slot = self.slots
        for index, slot in enumerate(every_slot):
            if self._is_live(slot) != live or self._is_spoiled:
                continue
            self.slots = [slot]
            try:
                super().item_scraped(item, spider)
                if _is_stdout(slot):
                    sys.stdout.buffer.flush()
            except Exception as error:
                self._fail(slot.uri, error)
            # A full batch has been replaced by the next.
            every_slot[index] = self.slots[0]
        self.slots = every_slot

    def _is_live(self, slot: FeedSlot) -> bool:
        """Feeds are written from the store at the end, in order.

        A pipe need not wait, unless the store holds more than this process will see.
        """
        corpus = self._run.corpus
        return corpus is None or (_is_stdout(slot) and not corpus.is_kept)

    def _may_hold_only_failures(self, slot: FeedSlot) -> bool:
        storage = slot.storage
        if _is_stdout(slot) or (isinstance(storage, AtomicFileStorage) and not storage.exists):
            return True
        self._outcome.feeds.append(f"Nothing succeeded, so {_shown(slot.uri)} was left as it was")
        return False

    def _fail(self, uri: str, error: Exception) -> None:
        if uri == STDOUT and isinstance(error, OSError):
            # Or Python would report the same error again on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                self._outcome.signal = signal.SIGPIPE
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        self._run.abort(f"Cannot write {_shown(uri)}: {cause}")


def _is_stdout(slot: FeedSlot) -> bool:
    return isinstance(slot.storage, StdoutFeedStorage)


def _shown(uri: str) -> str:
    """Without the credentials that an FTP or S3 address may hold."""
    scheme, separator, rest = uri.partition("://")
    return scheme + separator + rest.rpartition("@")[2]
