"""What our pipelines have in common."""

import sqlite3
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from ..crawler.capture import Capture
from ..crawler.errors import RunError
from ..crawler.run import Run
from ..crawler.state.corpus import Corpus


class CapturePipeline:
    """Acts on the captures of `harvest` and `files`, and lets the actions' results through."""

    def __init__(self, crawler: Crawler) -> None:
        self.run = Run.of(crawler)
        self.stats = crawler.stats

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        if not (isinstance(item, Capture) and self.run.corpus):
            return item
        if not self.run.outcome.faults:
            try:
                return await self.process(item, self.run.corpus) or item
            except (sqlite3.DatabaseError, RunError) as error:
                self.run.abort_on(error)
        raise DropItem("the run is stopping", log_level="DEBUG")

    async def process(self, capture: Capture, corpus: Corpus) -> Any:
        """Change the capture, or return what takes its place."""
        raise NotImplementedError
