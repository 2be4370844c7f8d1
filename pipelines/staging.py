"""Stage each capture in the store. None goes on to the user's pipelines."""

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from ..crawler.runtime.delivery import Delivery
from ..crawler.shared import required
from ..crawler.sources.capture import Capture
from ..crawler.sources.gatherer import Gatherer
from .base import CapturePipeline


class StagingPipeline(CapturePipeline):
    def __init__(self, crawler: Crawler, gatherer: Gatherer) -> None:
        super().__init__(crawler, gatherer)
        self._delivery = required(crawler, Delivery)

    async def process(self, capture: Capture) -> None:
        await self._delivery.staged(capture.record, self.gatherer.stage(capture))
        raise DropItem(f"{capture.entry.source} is staged", log_level="DEBUG")
