"""The pipelines that take a `Capture` from its bytes to the store. They run before any user's."""

import asyncio
import hashlib
import mimetypes
import sqlite3
import stat
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from ..corpus.errors import RunError
from ..corpus.records import Record, new_problem
from ..corpus.similarity import Fingerprints
from ..corpus.store.observations import Absence, Validators
from ..corpus.store.queue import Entry
from ..corpus.store.texts import Links
from ..crawler.components import add_note, fail_run, find_shared, shared
from ..crawler.deliver.delivery import Delivery
from ..crawler.deliver.outcome import Outcome
from ..crawler.download.hosts import HostPolicy
from ..crawler.download.responses import Download
from ..crawler.gather.addresses import Addresses, final_url
from ..crawler.gather.files import FileGatherer, FileGroup, real_path
from ..crawler.gather.gatherer import HIDES_LINKS, Capture, Gatherer
from ..crawler.gather.rendered import inputs_to_store
from ..crawler.signin.own_secrets import Secrets
from ..crawler.workers.batches import goes_alone
from ..crawler.workers.extractor import Extractor
from ..crawler.workers.jobs import Extraction, described_links, extract_record
from ..crawler.workers.pool import Pool
from ..crawler.workers.unpacker import Unpacker
from ..formats import ExtractionError, Options
from ..formats.containers.members import too_large
from ..formats.errors import ErrorCode
from ..formats.loading import file_error, is_archive
from ..formats.source import Source

# Below this, hashing costs less than handing it to a thread.
_HASHED_INLINE = 200_000
# Only small files need to be in flight by the batch. An archive or a large mail holds memory, and
# perhaps an open file, until its last member is staged.
_LARGE_FILES_PER_WORKER = 4

# Failures that the same bytes would give again. Others may pass with a password or more time.
_CACHEABLE_FAILURES = frozenset(
    {
        ErrorCode.CORRUPT,
        ErrorCode.UNSUPPORTED_TYPE,
        ErrorCode.TOO_LARGE,
        ErrorCode.NO_MATCH,
        ErrorCode.OCR_REQUIRED,
    }
)
# The same for a rendered page, whose other failures may pass with other limits.
_RENDERED_FAILURES = (ErrorCode.NOT_FOUND, ErrorCode.NO_MATCH)


class CapturePipeline:
    """Acts on the captures of `harvest` and `files`, and lets every other item through."""

    def __init__(self, crawler: Crawler, gatherer: Gatherer) -> None:
        self.crawler, self.gatherer = crawler, gatherer
        self._outcome = shared(crawler, Outcome)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if (gatherer := find_shared(crawler, Gatherer)) is None:
            raise NotConfigured
        return cls(crawler, gatherer)

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Capture):
            return item
        if not self._outcome.faults:
            try:
                await self.process(item)
                return item
            except (sqlite3.DatabaseError, RunError) as error:
                fail_run(self.crawler, error)
        raise DropItem("the run is stopping", log_level="DEBUG")

    async def process(self, capture: Capture) -> None:
        """Change the capture in place."""
        raise NotImplementedError

    async def send(self, capture: Capture) -> None:
        """Send a further capture through all the pipelines, as part of the current item."""
        with suppress(DropItem):
            await self.crawler.engine.scraper.itemproc.process_item_async(capture)


class LoaderPipeline(CapturePipeline):
    """Checks and hashes a local file, and hands it on by its path, so it costs no memory here."""

    def __init__(self, crawler: Crawler, gatherer: Gatherer) -> None:
        super().__init__(crawler, gatherer)
        self._large_turns = asyncio.Semaphore(_LARGE_FILES_PER_WORKER * shared(crawler, Pool).size)

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, FileGroup):
            return await super().process_item(item)
        await asyncio.gather(*(self._send_file(entry, item) for entry in item.entries))
        raise DropItem("its files are staged", log_level="DEBUG")

    async def _send_file(self, entry: Entry, group: FileGroup) -> None:
        try:
            source = Source(b"", entry.source, path=str(real_path(entry.source)))
            async with self._large_turns if goes_alone(source) else nullcontext():
                await self.send(Capture(entry, Record(entry.source, file_path=entry.source)))
        except Exception as error:
            # If it were raised, Scrapy would close without waiting for the group's other files.
            fail_run(self.crawler, error)
        group.on_done()

    async def process(self, capture: Capture) -> None:
        files = self.gatherer
        if not isinstance(files, FileGatherer) or capture.root or capture.record.error:
            return
        path = real_path(capture.entry.source)
        try:
            try:
                files.selection.check_root(path)
                await self._load(capture, path, files)
            except OSError as error:
                raise file_error(Path(capture.entry.source), error) from error
        except ExtractionError as error:
            capture.record.error = new_problem(error.code, error.message)
            if error.code == ErrorCode.NOT_FOUND:
                capture.absence = files.absence_of(path)

    async def _load(self, capture: Capture, path: Path, files: FileGatherer) -> None:
        record, status = capture.record, path.stat()
        if not stat.S_ISREG(status.st_mode):
            # A folder gets here only if it could not be listed. Listing it again raises the cause.
            if path.is_dir():
                next(path.iterdir(), None)
            raise ExtractionError(
                ErrorCode.UNREADABLE, "It is not an ordinary file. Name one, or a folder."
            )
        record.size, record.media_type = status.st_size, mimetypes.guess_type(path.name)[0]
        source = Source(
            b"",
            name=record.source.rpartition("/")[2],
            modified=int(status.st_mtime),
            path=str(path),
        )
        # An archive is never loaded, so the limit applies to each of its members instead.
        if status.st_size > (limit := files.selection.max_size) and not (
            shared(self.crawler, Options).type in (None, "archive")
            and await shared(self.crawler, Unpacker).pool.run(is_archive, source)
        ):
            raise too_large(limit)
        # Include the change time, since copying tools restore the modification time.
        capture.validators = Validators(
            f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        )
        capture.cached = files.cached(record.source)
        if capture.cached and capture.cached.validators == capture.validators:
            capture.is_unchanged = True
            return
        if status.st_size < _HASHED_INLINE:
            record.sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
        else:
            record.sha256 = await asyncio.to_thread(_hash, path)
        capture.download = Download(source, status.st_size, record.sha256)


class UnchangedPipeline(CapturePipeline):
    """Skips the reading of bytes that an earlier run has read."""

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
        # A rendered page is more than its bytes, so only `RenderedMiddleware` can tell.
        if capture.download and is_same and not cached.rendered_at:
            capture.download.discard()
            capture.download, capture.is_unchanged = None, True
        if capture.is_unchanged:
            capture.links = self.gatherer.store.texts.links(cached.text_id or 0)
            self.crawler.stats.inc_value("extraction/reused")


class RoutingPipeline(CapturePipeline):
    """Has a worker read the capture with the reader of its type."""

    def __init__(self, crawler: Crawler, gatherer: Gatherer) -> None:
        super().__init__(crawler, gatherer)
        self._extractor, self._options = shared(crawler, Extractor), shared(crawler, Options)
        self._secrets, self._addresses = shared(crawler, Secrets), find_shared(crawler, Addresses)
        self._pool, self._unpacker = shared(crawler, Pool), shared(crawler, Unpacker)

    async def process(self, capture: Capture) -> None:
        if capture.download is None:
            return
        download, record, first = capture.download, capture.record, replace(capture.download)
        self.crawler.stats.inc_value("extraction/read")
        try:
            extraction = await self._read(capture, download)
            # Anything but a page with text is a copy only if its bytes are the same.
            if not extraction.fingerprints.text:
                extraction.fingerprints = Fingerprints(download.sha256)
            if download.list_warning:
                extraction.document.warnings.append(download.list_warning)
            if download.list_fault and self._had_more(record.source, extraction, download):
                record.type, record.error = extraction.document.type, download.list_fault
                self._set_links(capture, extraction.links, extraction.hidden_links)
            else:
                self._fill(capture, extraction)
        except ExtractionError as error:
            record.type = error.type
            record.error = new_problem(error.code, error.message)
            redactor = self._secrets.redactor
            found = described_links(error.links, error.hints, redactor, record.url or "")
            self._set_links(capture, *found)
            capture.is_cacheable = error.code in _CACHEABLE_FAILURES
            if error.code == ErrorCode.NOT_FOUND and download.request:
                capture.absence = Absence.GONE
                # Follow a missing page's links only if it is a start URL, as on a new wiki.
                capture.links = capture.links if capture.entry.is_named else {}
        if download.is_replaced or download.has_more:
            self._set_inputs(capture, first, download)
        if download.is_replaced:
            record.url = final_url(capture.entry, download.source.url, self._secrets.redactor)
            record.media_type = download.source.media_type
            record.size, record.sha256 = download.size, download.sha256

    def _set_inputs(self, capture: Capture, first: Download, download: Download) -> None:
        """Make a page that scripts have worked on cacheable only together with what they loaded."""
        error = capture.record.error
        is_lasting = error["code"] in _RENDERED_FAILURES if error else capture.is_cacheable
        if is_lasting and not (download.list_warning or capture.hides_links):
            capture.inputs = inputs_to_store(self.crawler, capture, first)
        capture.is_cacheable = capture.inputs is not None

    async def _read(self, capture: Capture, download: Download) -> Extraction:
        job = extract_record, download.source
        if capture.root:
            # A member is no page of the site, so it is never rendered. `type` is its container's.
            options = replace(self._options, type=None)
            return await self._pool.run(*job, options, self._secrets.redactor)
        if download.size > self.gatherer.members.rules.max_size and not download.request:
            # Only an archive may be so large, and it must not be sent to a cluster.
            return await self._unpacker.pool.run(*job, self._options, self._secrets.redactor)
        return await self._extractor.read(extract_record, download, self._options)

    def _had_more(self, source: str, extraction: Extraction, download: Download) -> bool:
        """True if an earlier run got further with the page's list, so that its text must stay."""
        store = self.gatherer.store
        before = store.accepted.record(source)
        if not (before and before.text_id):
            return False
        # Any other version is that of a text that was read without a browser.
        if not (before.rendered_at or before.version in ("", HIDES_LINKS)):
            return False
        stored = store.texts.record(before.text_id)
        is_longer = len(stored.content) > len(extraction.document.content)
        return is_longer and download.list_warning not in stored.warnings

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
        capture.extraction = extraction
        self._set_links(capture, extraction.links, extraction.hidden_links)
        capture.is_cacheable = not document.is_partial
        if extraction.has_session_links:
            add_note(self.crawler, "Cut a session-id loop: session ids in links are ignored")

    def _set_links(self, capture: Capture, links: Links, hidden: dict[str, str]) -> None:
        if capture.root:
            return
        if hidden and self._addresses:
            links = self._addresses.adopt(links, hidden, self.gatherer.store)
            capture.hides_links = not all(map(shared(self.crawler, HostPolicy).check_url, hidden))
        capture.links = links


class StagingPipeline(CapturePipeline):
    """Stages the capture in the store, and drops it. The user's pipelines get records later."""

    def __init__(self, crawler: Crawler, gatherer: Gatherer) -> None:
        super().__init__(crawler, gatherer)
        self._delivery = shared(crawler, Delivery)

    async def process(self, capture: Capture) -> None:
        if capture.download:
            capture.download.discard()
        await self._delivery.on_staged(capture.record, self.gatherer.stage(capture))
        raise DropItem(f"{capture.entry.source} is staged", log_level="DEBUG")


def _hash(path: Path) -> str:
    """Hash a file without loading it."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
