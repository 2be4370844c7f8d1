"""Spare the workers the bytes that an earlier run has read."""

from ..crawler.capture import Capture
from ..crawler.state.corpus import Corpus
from ..crawler.workers.jobs import Fingerprints, digest
from .base import CapturePipeline


class UnchangedPipeline(CapturePipeline):
    async def process(self, capture: Capture, corpus: Corpus) -> None:
        fresh = capture.record
        known = None if fresh.error else corpus.ledger.reusable(fresh.source)
        if not known or not (capture.is_unmodified or fresh.sha256 == known.sha256):
            return
        stored = corpus.records.last_reading(fresh.source)
        # Links are relative to the address, and the media type may decide how bytes are read.
        if capture.payload and (fresh.url, fresh.media_type) != (stored.url, stored.media_type):
            return
        if capture.payload:
            capture.payload.discard()
        capture.record, capture.payload = stored, None
        capture.links = corpus.records.links(fresh.source)
        said = known.digest or digest(stored.content, stored.properties) * stored.success
        capture.fingerprints = Fingerprints(known.text_fingerprint, known.wording, said)
        capture.is_reused = capture.is_lasting = True
        self.stats.inc_value("extraction/reused")
