"""Scrapy's item processor, extended to deliver a run's records before the pipelines close."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.pipelines import ItemPipelineManager

from ..shared import find, shared
from ..signals import fail_run
from .delivery import Delivery
from .outcome import Outcome


class RecordProcessor(ItemPipelineManager):
    """Gathering may end in many ways, such as CLOSESPIDER_TIMEOUT. All of them pass here."""

    _delivery: Delivery | None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        processor = super().from_crawler(crawler)
        processor._delivery = find(crawler, Delivery)
        return processor

    async def process_item_async(self, item: Any) -> Any:
        if self._delivery is None:
            return await super().process_item_async(item)
        return await self._delivery.through(super().process_item_async, item)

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
