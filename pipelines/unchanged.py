"""Spare the workers the bytes that an earlier run has read."""

from ..crawler.sources.capture import Capture
from .base import CapturePipeline


class UnchangedPipeline(CapturePipeline):
    async def process(self, capture: Capture) -> None:
        fresh, cached = capture.record, capture.cached
        if cached is None or fresh.error:
            return
        # Links are relative to the address, and the media type may decide how bytes are read.
        is_same = (fresh.sha256, fresh.url, fresh.media_type) == (
            cached.sha256,
            cached.url,
            cached.media_type,
        )
        if capture.download and is_same:
            capture.download.payload.discard()
            capture.download, capture.is_unchanged = None, True
        if capture.is_unchanged:
            capture.links = self.gatherer.store.texts.links(cached.text_id or 0)
            self.crawler.stats.inc_value("extraction/reused")
