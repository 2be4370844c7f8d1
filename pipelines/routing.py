"""Send each capture to the reader of its type, in a worker."""

from typing import Any, Self

from scrapy.crawler import Crawler

from ..crawler.capture import Capture
from ..crawler.items import Problem
from ..crawler.run import Run
from ..crawler.workers.jobs import Extraction, Payload, extract_record
from ..formats import ExtractionError


class RoutingPipeline:
    def __init__(self, run: Run) -> None:
        self._run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Run.of(crawler))

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Capture) and item.payload:
            _fill(item, extraction := await self._extract(item.payload))
            item.payload = None
            if extraction.has_session_links:
                self._run.outcome.add_note(
                    "Cut a session-id loop: session ids in links are ignored"
                )
        return item

    async def _extract(self, payload: Payload) -> Extraction:
        try:
            return await self._run.workers.run(extract_record, payload, self._run.options)
        except ExtractionError as error:
            return Extraction(error=error)
        finally:
            payload.discard()


def _fill(capture: Capture, extraction: Extraction) -> None:
    record = capture.record
    capture.links = extraction.links
    capture.fingerprints = extraction.fingerprints
    if document := extraction.document:
        record.success = True
        record.type = document.type
        record.content = document.content
        record.parts = document.parts
        record.properties = document.properties
        record.warnings = document.warnings
    elif error := extraction.error:
        record.type = error.type
        record.error = Problem(code=error.code, message=error.message)
