"""Scrapy's feed exports, published only when the run's ending says so."""

import os
import sys
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, NotConfigured, UsageError
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, StdoutFeedStorage
from scrapy.settings import BaseSettings

from ....corpus.errors import RunError
from ....corpus.records import UNCHANGED
from ...components import fail_run
from .parquet import require_pyarrow
from .storage import AtomicFileStorage

STDOUT = "stdout:"


class OutputClosed(RunError):
    """The program that read our standard output has ended, as `head` does."""


def prints_items(settings: BaseSettings) -> bool:
    return STDOUT in settings.getdict("FEEDS")


def only_prints_items(settings: BaseSettings) -> bool:
    return list(settings.getdict("FEEDS")) == [STDOUT] and not settings["FEED_URI"]


def print_unless_feed(settings: BaseSettings) -> None:
    try:
        has_feed = settings.getdict("FEEDS") or settings["FEED_URI"]
    except ValueError:
        raise UsageError("FEEDS must be a JSON object") from None
    if not has_feed:
        settings.set("FEEDS", {STDOUT: {"format": "jsonlines"}}, "cmdline")


class Feeds(FeedExporter):
    """Scrapy's feed exporter, where a feed that cannot be written fails the run.

    Call `publish` or `abandon` at the end. If the spider's `emits_only_changes` is true, unchanged
    records are left out.
    """

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings["FEEDS"] and not crawler.settings["FEED_URI"]:
            raise NotConfigured
        try:
            super().__init__(crawler)
        except NotConfigured:
            # Scrapy would crawl on, and store nothing.
            raise UsageError("a feed cannot be used; the line above says why") from None
        if any(feed["format"] == "parquet" for feed in self.feeds.values()):
            require_pyarrow()
        self._emits_only_changes = getattr(crawler.spider, "emits_only_changes", False)
        self._has_failed = False
        # Lines for the summary.
        self.notes: list[str] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        feeds = cls(crawler)
        crawler.signals.connect(feeds.open_spider, signals.spider_opened)
        crawler.signals.connect(feeds.item_scraped, signals.item_scraped)
        crawler.signals.connect(feeds._check_stored, signals.feed_slot_closed)
        return feeds

    def open_spider(self, spider: Spider) -> None:
        """Open the feeds, so that one that cannot be written fails now and not after the crawl."""
        try:
            super().open_spider(spider)
        except (KeyError, ValueError) as error:
            self._fail(RunError(f"A feed's name has an unknown placeholder: {error}"))
        for slot in self.slots:
            _hide_credentials(slot)
            try:
                if isinstance(slot.storage, AtomicFileStorage):
                    slot.start_exporting()
                    slot.storage.prepare(slot.exporter)
            except (OSError, RunError) as error:
                self._cannot_write(slot.uri, error)
        if self._has_failed:
            raise CloseSpider("fault")

    def item_scraped(self, item: Any, spider: Spider) -> None:
        if self._emits_only_changes and getattr(item, "change", None) == UNCHANGED:
            return
        # One feed at a time, so that an error can name its feed.
        every_slot = self.slots
        for index, slot in enumerate(every_slot):
            if self._has_failed:
                break
            self.slots = [slot]
            try:
                super().item_scraped(item, spider)
                if _is_stdout(slot):
                    sys.stdout.buffer.flush()
            except Exception as error:
                self._cannot_write(slot.uri, error)
            # A full batch has been replaced by the next.
            if self.slots[0] is not slot:
                every_slot[index] = self.slots[0]
                _hide_credentials(every_slot[index])
        self.slots = every_slot

    async def publish(self, spider: Spider, reason_to_keep_old: str | None) -> bool:
        """Store the feeds, keeping existing ones if there is a reason. True if all were written."""
        kept = [slot for slot in self.slots if reason_to_keep_old and _may_exist(slot)]
        self.notes += [f"{reason_to_keep_old}, so {slot.uri} was left as it was" for slot in kept]
        self.slots = [slot for slot in self.slots if slot not in kept]
        for slot in self.slots:
            # Scrapy does this too, but in a task whose errors nothing looks at.
            try:
                if slot.itemcount:
                    slot.finish_exporting()
            except Exception as error:
                self._cannot_write(slot.uri, error)
        await (self.abandon(spider) if self._has_failed else self.close_spider(spider))
        return not (kept or self._has_failed)

    async def abandon(self, spider: Spider) -> None:
        """Leave every feed as it was. What has been printed is brought to a valid end."""
        self.slots = [slot for slot in self.slots if _is_stdout(slot) and slot.itemcount]
        await self.close_spider(spider)

    def _check_stored(self, slot: FeedSlot) -> None:
        storage = type(slot.storage).__name__
        if _is_stdout(slot):
            try:
                sys.stdout.buffer.flush()
            except OSError as error:
                self._cannot_write(slot.uri, error)
        elif isinstance(slot.storage, AtomicFileStorage) and slot.storage.error:
            self._cannot_write(slot.uri, slot.storage.error)
        elif self.crawler.stats.get_value(f"feedexport/failed_count/{storage}"):
            self._fail(RunError(f"Cannot store the feed {slot.uri}; the log says why."))
        else:
            self.notes.append(f"Wrote {slot.itemcount:,} items to {slot.uri}")

    def _cannot_write(self, uri: str, error: Exception) -> None:
        if uri == STDOUT and isinstance(error, OSError):
            # Otherwise Python would report the same error again on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        is_pipe_closed = uri == STDOUT and isinstance(error, BrokenPipeError)
        self._fail((OutputClosed if is_pipe_closed else RunError)(f"Cannot write {uri}: {cause}"))

    def _fail(self, error: RunError) -> None:
        self._has_failed = True
        fail_run(self.crawler, error)


def _is_stdout(slot: FeedSlot) -> bool:
    return isinstance(slot.storage, StdoutFeedStorage)


def _may_exist(slot: FeedSlot) -> bool:
    if isinstance(slot.storage, AtomicFileStorage):
        return slot.storage.exists
    return not _is_stdout(slot)


def _hide_credentials(slot: FeedSlot) -> None:
    """Remove the credentials from `slot.uri`, which Scrapy logs. The storage has read them."""
    scheme, separator, rest = slot.uri.partition("://")
    if separator and scheme != "file":
        slot.uri = scheme + separator + rest.rpartition("@")[2]
