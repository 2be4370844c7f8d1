"""One live line of progress, on a terminal only."""

import logging
import sys
from time import monotonic
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.log import get_scrapy_root_handler

from ..components import Resources, find_shared, item_staged, shared
from ..gather.gatherer import Gatherer
from .feeds.extension import prints_items

_SECONDS_BETWEEN_COUNTS = 0.25


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        from rich import progress
        from rich.console import Console

        self._resources, self._gatherer = shared(crawler, Resources), find_shared(crawler, Gatherer)
        self._waiting, self._counted_at = 0, 0.0
        self._display = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(),
            progress.TextColumn("{task.description}"),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._task = self._display.add_task("starting", total=None)
        self._succeeded = self._failed = 0
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(
            self._advance, item_staged if self._gatherer else signals.item_scraped
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # Items that scroll past on the same terminal are progress enough, and would tear the line.
        shares_terminal = prints_items(crawler.settings) and sys.stdout.isatty()
        if (
            not sys.stderr.isatty()
            or shares_terminal
            or not crawler.settings.getbool("LOG_ENABLED")
        ):
            raise NotConfigured
        return cls(crawler)

    def _start(self) -> None:
        handler, terminal = get_scrapy_root_handler(), sys.stderr
        self._resources.enter_context(self._display)
        # The display has replaced sys.stderr with a stream that prints above it.
        if isinstance(handler, logging.StreamHandler) and handler.stream is terminal:
            handler.setStream(sys.stderr)
            self._resources.callback(handler.setStream, terminal)

    def _advance(self, item: object) -> None:
        if getattr(item, "error", None) is None:
            self._succeeded += 1
        else:
            self._failed += 1
        done = self._succeeded + self._failed
        description = f"{self._succeeded:,} ok, {self._failed:,} failed"
        total = None
        if self._gatherer:
            if monotonic() - self._counted_at > _SECONDS_BETWEEN_COUNTS:
                self._waiting = self._gatherer.store.queue.count_waiting()
                self._counted_at = monotonic()
            waiting = self._waiting
            description, total = f"{description}, {waiting:,} to go", done + waiting + 1
        self._display.update(self._task, description=description, completed=done, total=total)
