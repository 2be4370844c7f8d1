"""Scrapy's item processor, extended to deliver a run's records before the pipelines close."""

from collections import deque
from contextvars import ContextVar
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.pipelines import ItemPipelineManager

from ..items import Record
from ..outputs.chunks.chunker import Chunker
from ..outputs.chunks.refresh import ChunkRefresher
from ..shared import find, shared
from ..signals import fail_run
from .delivery import Delivery
from .outcome import Outcome

# That of the record which is passing through the pipelines in this task.
_refresher: ContextVar[ChunkRefresher | None] = ContextVar("refresher", default=None)


class RecordProcessor(ItemPipelineManager):
    """Gathering may end in many ways, such as CLOSESPIDER_TIMEOUT. All of them pass here."""

    _delivery: Delivery | None
    _chunker: Chunker | None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        processor = super().from_crawler(crawler)
        processor._delivery = find(crawler, Delivery)
        processor._chunker = find(crawler, Chunker)
        if processor._chunker:
            steps = processor.methods["process_item"]
            processor.methods["process_item"] = deque(
                each for step in steps for each in (step, _refresh_chunks)
            )
        return processor

    async def process_item_async(self, item: Any) -> Any:
        if self._delivery is None:
            return await super().process_item_async(item)
        if self._chunker is None or not isinstance(item, Record):
            return await self._delivery.through(super().process_item_async, item)
        refresher = ChunkRefresher(self._chunker, item)
        token = _refresher.set(refresher)
        try:
            record = await self._delivery.through(super().process_item_async, item)
        finally:
            _refresher.reset(token)
        refresher.finish(record)
        return record

    async def close_spider_async(self) -> None:
        crawler = self.crawler
        assert crawler
        is_whole = crawler.engine.running and not shared(crawler, Outcome).is_spoiled
        # Scrapy would log an error of either step, and go on to publish the feeds.
        try:
            if self._delivery and is_whole:
                await self._delivery.deliver()
        except Exception as error:
            fail_run(crawler, error)
        try:
            await super().close_spider_async()
        except Exception as error:
            fail_run(crawler, error)


def _refresh_chunks(item: Any) -> Any:
    if refresher := _refresher.get():
        refresher.refresh(item)
    return item
