"""Let a crawl close while items from `start()` are in the pipelines.

Scrapy waits for them, but looks again only when a response is done with, so with no response it
would wait for ever. This reaches into `engine.scraper.slot`, which is not a public API.
"""

from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

_SECONDS_BETWEEN_LOOKS = 0.05


class ClosingWatch:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._looks = create_looping_call(self._look)
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._stop, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start(self) -> None:
        self._looks.start(_SECONDS_BETWEEN_LOOKS, now=False)

    def _stop(self) -> None:
        if self._looks.running:
            self._looks.stop()

    def _look(self) -> None:
        slot = self._crawler.engine.scraper.slot
        if slot and slot.closing and not slot.closing.called and slot.is_idle():
            slot.closing.callback(self._crawler.spider)  # pyright: ignore[reportArgumentType]
