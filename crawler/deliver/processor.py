"""Scrapy's item processor, extended to deliver a run's records before the pipelines close."""

from collections import deque
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, Self

from itemadapter import ItemAdapter, is_item
from scrapy.crawler import Crawler
from scrapy.pipelines import ItemPipelineManager

from ...corpus.chunks.chunker import Chunker
from ...corpus.edits import follow_edit
from ...corpus.records import Record
from ..components import fail_run, find_shared, shared
from .delivery import Delivery, detached_copy
from .numpy_values import convert_fields
from .outcome import Outcome

# The fields that chunks are made from.
_BASIS = ("source", "url", "content", "parts", "sections")


class ChunkRefresher:
    """Cuts a record's chunks again after each pipeline that edits its text.

    A pipeline that embeds chunks must not get text that an earlier one took out. While the text
    stays the same, so does the list, with whatever a pipeline has added to it.
    """

    def __init__(self, chunker: Chunker, record: Record) -> None:
        self._chunker = chunker
        # The record as it was read, as a pipeline last left it, and as it was last cut.
        self._original = self._seen = self._cut = detached_copy(record)
        record.chunks = chunker.chunks(record)

    def refresh(self, item: Any) -> None:
        """Update the chunks of what a pipeline returned, which may be any kind of item."""
        if not is_item(item):
            return
        fields = ItemAdapter(item)
        record = replace(self._seen, **{name: fields[name] for name in _BASIS if name in fields})
        if not isinstance(record.content, str):
            return
        if _basis(record) == _basis(self._seen):
            return
        # Delivery moves the parts and sections too, but only after the last pipeline.
        moved = replace(record)
        follow_edit(moved, self._original)
        if "chunks" in fields:
            fields["chunks"] = self._chunker.chunks(moved)
            self._cut = detached_copy(moved)
        self._seen = detached_copy(record)

    def finish(self, record: Record) -> None:
        """Update the chunks once more, if delivery has moved the parts and sections."""
        if _basis(record) != _basis(self._cut):
            record.chunks = self._chunker.chunks(record)


# The refresher of the record that is passing through the pipelines in this task.
_refresher: ContextVar[ChunkRefresher | None] = ContextVar("refresher", default=None)


class RecordProcessor(ItemPipelineManager):
    """Runs the pipelines, and delivers the records when the spider closes, whatever closed it."""

    _delivery: Delivery | None
    _chunker: Chunker | None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        processor = super().from_crawler(crawler)
        processor._delivery = find_shared(crawler, Delivery)
        processor._chunker = find_shared(crawler, Chunker)
        if processor._chunker:
            steps = processor.methods["process_item"]
            processor.methods["process_item"] = deque(
                each for step in steps for each in (step, _refresh_chunks)
            )
        return processor

    async def process_item_async(self, item: Any) -> Any:
        if self._delivery is None:
            return await self._run_pipelines(item)
        if self._chunker is None or not isinstance(item, Record):
            return await self._delivery.run_pipelines(self._run_pipelines, item)
        refresher = ChunkRefresher(self._chunker, item)
        token = _refresher.set(refresher)
        try:
            record = await self._delivery.run_pipelines(self._run_pipelines, item)
        finally:
            _refresher.reset(token)
        refresher.finish(record)
        return record

    async def _run_pipelines(self, item: Any) -> Any:
        return convert_fields(await super().process_item_async(item))

    async def close_spider_async(self) -> None:
        crawler = self.crawler
        assert crawler
        is_whole = crawler.engine.running and not shared(crawler, Outcome).is_aborted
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


def _basis(record: Record) -> tuple[object, ...]:
    return tuple(getattr(record, name) for name in _BASIS)
