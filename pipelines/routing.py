"""Send each capture to the reader of its type, in a worker."""

from ..crawler.capture import Capture
from ..crawler.items import Problem
from ..crawler.state.corpus import Corpus
from ..crawler.workers.jobs import Extraction, Payload, extract_record
from ..formats import ExtractionError
from .base import CapturePipeline

# The other failures may pass with another password, more time, or a program installed.
_LASTING_FAILURES = frozenset(
    {"corrupt", "unsupported_type", "too_large", "no_match", "ocr_required"}
)


class RoutingPipeline(CapturePipeline):
    async def process(self, capture: Capture, corpus: Corpus) -> None:
        if capture.payload:
            _fill(capture, extraction := await self._extract(capture.payload))
            capture.payload = None
            self.stats.inc_value("extraction/read")
            if extraction.has_session_links:
                self.run.outcome.add_note("Cut a session-id loop: session ids in links are ignored")

    async def _extract(self, payload: Payload) -> Extraction:
        try:
            return await self.run.workers.run(extract_record, payload, self.run.options)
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
        capture.is_lasting = not document.is_partial
    elif error := extraction.error:
        record.type = error.type
        record.error = Problem(code=error.code, message=error.message)
        capture.is_lasting = error.code in _LASTING_FAILURES
