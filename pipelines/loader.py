"""Load a local file: check it, and hand it on by its path, so that it costs no memory here."""

import asyncio
import hashlib
import mimetypes
import stat
from pathlib import Path

from ..crawler.extraction.downloads import Download
from ..crawler.extraction.payloads import Payload, Spooled
from ..crawler.http.responses import Validators
from ..crawler.items import new_problem
from ..crawler.sources.capture import Capture
from ..crawler.sources.files.gatherer import FileGatherer
from ..crawler.sources.files.names import real_path
from ..formats import ExtractionError
from ..formats.errors import ErrorCode
from ..formats.loading import file_error
from ..formats.source import Source
from .base import CapturePipeline

# Below this, hashing costs less than handing it to a thread.
_HASHED_AT_ONCE = 200_000


class LoaderPipeline(CapturePipeline):
    async def process(self, capture: Capture) -> None:
        files = self.gatherer
        if not isinstance(files, FileGatherer) or capture.record.error:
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
            # A folder gets here only if it could not be listed, and says why when asked again.
            if path.is_dir():
                next(path.iterdir(), None)
            raise ExtractionError(
                ErrorCode.UNREADABLE, "It is not an ordinary file. Name one, or a folder."
            )
        record.size, record.media_type = status.st_size, mimetypes.guess_type(path.name)[0]
        if status.st_size > (limit := files.selection.max_size):
            message = f"It is larger than {limit:,} bytes. Raise max_document_size to read it."
            raise ExtractionError(ErrorCode.TOO_LARGE, message)
        # Copying tools restore the modification time, but cannot set the change time.
        capture.validators = Validators(
            f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        )
        capture.cached = files.cached(record.source)
        if capture.cached and capture.cached.etag == capture.validators.etag:
            capture.is_unchanged = True
            return
        is_small = status.st_size < _HASHED_AT_ONCE
        record.sha256 = _hash(path) if is_small else await asyncio.to_thread(_hash, path)
        source = Source(b"", name=Path(record.source).name, modified=int(status.st_mtime))
        on_disk = Spooled(str(path), status.st_size, record.sha256, is_temporary=False)
        capture.download = Download(Payload(source, on_disk))


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
