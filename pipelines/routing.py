"""Send each capture to the reader of its type, in a worker."""

from ..crawler.browser.reading import Download
from ..crawler.capture import Capture
from ..crawler.items import Problem
from ..crawler.state.corpus import Corpus
from ..crawler.workers.jobs import Extraction, extract_record
from ..formats import ExtractionError
from .base import CapturePipeline

# The other failures may pass with another password, more time, or a program installed.
_LASTING_FAILURES = frozenset(
    {"corrupt", "unsupported_type", "too_large", "no_match", "ocr_required"}
)


class RoutingPipeline(CapturePipeline):
    async def process(self, capture: Capture, corpus: Corpus) -> None:
        if capture.payload is None:
            return
        download, capture.payload = Download(capture.payload, {"entry": capture.entry}), None
        record = capture.record
        self.stats.inc_value("extraction/read")
        try:
            self._fill(
                capture, await self.run.reader.read(extract_record, download, self.run.options)
            )
        except ExtractionError as error:
            record.type, capture.links = error.type, dict(error.links)
            record.error = Problem(code=error.code, message=error.message)
            capture.is_lasting = error.code in _LASTING_FAILURES
            capture.is_gone = download.has_met_browser and error.code == "not_found"
        if download.has_met_browser:
            # The same shell may show other data tomorrow.
            capture.is_lasting = False
            final = download.payload
            record.url, record.media_type = final.source.url, final.source.media_type
            record.size, record.sha256 = final.size, final.sha256

    def _fill(self, capture: Capture, extraction: Extraction) -> None:
        record, document = capture.record, extraction.document
        record.success = True
        record.type = document.type
        record.content = document.content
        record.parts = document.parts
        record.properties = document.properties
        record.warnings = document.warnings
        capture.links = extraction.links
        capture.fingerprints = extraction.fingerprints
        capture.is_lasting = not document.is_partial
        if extraction.has_session_links:
            self.run.outcome.add_note("Cut a session-id loop: session ids in links are ignored")
