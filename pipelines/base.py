"""What our pipelines have in common."""

import sqlite3
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from ..crawler.errors import RunError
from ..crawler.runtime.outcome import Outcome
from ..crawler.shared import find, shared
from ..crawler.signals import fail_run
from ..crawler.sources.capture import Capture
from ..crawler.sources.gatherer import Gatherer


class CapturePipeline:
    """Acts on the captures of `harvest` and `files`, and lets every other item through."""

    def __init__(self, crawler: Crawler, gatherer: Gatherer) -> None:
        self.crawler, self.gatherer = crawler, gatherer
        self._outcome = shared(crawler, Outcome)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if (gatherer := find(crawler, Gatherer)) is None:
            raise NotConfigured
        return cls(crawler, gatherer)

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Capture):
            return item
        if not self._outcome.faults:
            try:
                await self.process(item)
                return item
            except (sqlite3.DatabaseError, RunError) as error:
                fail_run(self.crawler, error)
        raise DropItem("the run is stopping", log_level="DEBUG")

    async def process(self, capture: Capture) -> None:
        """Change the capture in place."""
        raise NotImplementedError
