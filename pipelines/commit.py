"""Commit each capture to the store, and pass on its record."""

from scrapy.exceptions import DropItem

from ..crawler.capture import Capture
from ..crawler.items import Record
from ..crawler.state.corpus import Corpus
from .base import CapturePipeline


class CommitPipeline(CapturePipeline):
    async def process(self, capture: Capture, corpus: Corpus) -> Record:
        if capture.record.error:
            capture.record.content = self.run.fallback
        if not corpus.commit(capture):
            raise DropItem(f"{capture.record.source} adds no record", log_level="DEBUG")
        return capture.record
