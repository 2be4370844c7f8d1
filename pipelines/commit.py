"""Commit each capture to the store, and pass on its record."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from ..crawler.capture import Capture
from ..crawler.run import Run


class CommitPipeline:
    def __init__(self, run: Run) -> None:
        self._run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Run.of(crawler))

    def process_item(self, item: Any) -> Any:
        if not (isinstance(item, Capture) and self._run.corpus):
            return item
        if item.record.error:
            item.record.content = self._run.fallback
        if not self._run.corpus.commit(item):
            raise DropItem(f"{item.record.source} adds no record", log_level="DEBUG")
        return item.record

    def close_spider(self) -> None:
        if self._run.corpus:
            self._run.corpus.conclude()
