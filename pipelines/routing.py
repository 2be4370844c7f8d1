"""Send each capture to the reader of its type, in a worker."""

from scrapy.crawler import Crawler

from ..crawler.extraction.extractor import Extractor
from ..crawler.extraction.records import Extraction, extract_record, marked_links
from ..crawler.items import new_problem
from ..crawler.shared import required
from ..crawler.signals import add_note
from ..crawler.sources.capture import Capture
from ..crawler.sources.gatherer import Gatherer
from ..crawler.state.observations import Absence
from ..formats import ExtractionError, Options
from ..formats.errors import ErrorCode
from .base import CapturePipeline

# The other failures may pass with another password, more time, or a program installed.
_CACHEABLE_FAILURES = frozenset(
    {
        ErrorCode.CORRUPT,
        ErrorCode.UNSUPPORTED_TYPE,
        ErrorCode.TOO_LARGE,
        ErrorCode.NO_MATCH,
        ErrorCode.OCR_REQUIRED,
    }
)


class RoutingPipeline(CapturePipeline):
    def __init__(self, crawler: Crawler, gatherer: Gatherer) -> None:
        super().__init__(crawler, gatherer)
        self._extractor, self._options = required(crawler, Extractor), required(crawler, Options)

    async def process(self, capture: Capture) -> None:
        if capture.download is None:
            return
        download, capture.download = capture.download, None
        record = capture.record
        self.crawler.stats.inc_value("extraction/read")
        try:
            self._fill(capture, await self._extractor.read(extract_record, download, self._options))
        except ExtractionError as error:
            record.type = error.type
            record.error = new_problem(error.code, error.message)
            capture.links = marked_links(download.payload.source.url, error.links, error.hints)
            capture.is_cacheable = error.code in _CACHEABLE_FAILURES
            if error.code == ErrorCode.NOT_FOUND and download.request:
                capture.absence = Absence.GONE
                # A wiki may lack only its start page.
                capture.links = capture.links if capture.entry.is_named else {}
        if download.is_replaced:
            # The same shell may show other data tomorrow.
            capture.is_cacheable = False
            final = download.payload
            record.url, record.media_type = final.source.url, final.source.media_type
            record.size, record.sha256 = final.size, final.sha256

    def _fill(self, capture: Capture, extraction: Extraction) -> None:
        record, document = capture.record, extraction.document
        record.success = True
        record.type = document.type
        record.content = document.content
        record.parts = document.parts
        record.sections = document.sections
        record.properties = document.properties
        record.modified_at = document.modified_at
        record.warnings = document.warnings
        capture.links = extraction.links
        capture.traits = extraction.traits
        capture.is_cacheable = not document.is_partial
        if extraction.has_session_links:
            add_note(self.crawler, "Cut a session-id loop: session ids in links are ignored")
