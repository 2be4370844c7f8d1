"""Enforce the size limits while a body arrives and is decompressed, and spool large bodies."""

import asyncio
from dataclasses import dataclass
from hashlib import sha256
from tempfile import NamedTemporaryFile
from typing import Self
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response

from ...corpus.errors import RunError
from ...corpus.records import new_problem
from ...formats.detection import HEAD_SIZE, BodyKind, sniff
from ...formats.errors import ErrorCode
from .. import meta
from ..components import Resources, fail_run, shared
from .compression import ACCEPTED, DamagedEncoding, decompress, decompressed_head
from .failures import DocumentTooLarge, Refusal
from .responses import SpooledBody, content_codings, header_media_type

# Below this, finishing a download that is of no use costs less than a new connection.
_WORTH_ABORTING = 1_000_000

_KEPT_IN_MEMORY = 1_000_000


@dataclass(frozen=True)
class SizeLimits:
    """The most bytes of a response, after decompression too."""

    page: int
    # None where documents share the pages' limit, as in the actions.
    document: int | None = None


@dataclass
class _Transfer:
    headers: Headers
    announced: int
    received: int = 0
    head: bytes = b""
    kind: BodyKind | None = None
    refusal: Refusal | None = None


class SizeMiddleware:
    """Stops a body at its limit. `max_size` in a request's meta replaces both `SizeLimits`."""

    def __init__(self, limits: SizeLimits, asks_for_compression: bool = True) -> None:
        self._limits, self._asks_for_compression = limits, asks_for_compression
        self._transfers: WeakKeyDictionary[Request, _Transfer] = WeakKeyDictionary()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(
            shared(crawler, SizeLimits), crawler.settings.getbool("COMPRESSION_ENABLED")
        )
        crawler.signals.connect(middleware._on_headers, signals.headers_received)
        crawler.signals.connect(middleware._on_bytes, signals.bytes_received)
        return middleware

    def process_request(self, request: Request) -> None:
        if self._asks_for_compression:
            request.headers.setdefault("Accept-Encoding", ACCEPTED)
        request.meta["download_maxsize"] = 0

    def process_response(self, request: Request, response: Response) -> Response:
        self._transfers.pop(request, None)
        if not 200 <= response.status < 300:
            return self._readable_error(response)
        codings = content_codings(response.headers)
        if not codings and self._is_small(request, len(response.body)):
            return response
        kind = _kind(response.body[: 16 * HEAD_SIZE], response.headers)
        if codings:
            try:
                body = decompress(response.body, codings, self._limit(request, kind)[0])
            except DamagedEncoding as error:
                raise Refusal(new_problem(ErrorCode.CORRUPT, str(error)), True) from error
            response = response.replace(body=body)
        if refusal := self._excess(request, kind, len(response.body)):
            raise refusal
        return response

    def process_exception(self, request: Request, exception: Exception) -> Response | None:
        transfer = self._transfers.pop(request, None)
        if not (isinstance(exception, StopDownload) and transfer and transfer.refusal):
            return None
        # The body of a redirect or an error page does not matter.
        if exception.response and exception.response.status >= 300:
            return exception.response
        raise transfer.refusal

    def _readable_error(self, response: Response) -> Response:
        """Decompress an error's body, which may hold a sign-in form. Damage gives an empty body."""
        if not (codings := content_codings(response.headers)):
            return response
        try:
            body = decompress(response.body, codings, self._limits.page)
        except DamagedEncoding:
            body = b""
        return response.replace(body=body)

    def _on_headers(self, headers: Headers, body_length: int | str, request: Request) -> None:
        announced = body_length if isinstance(body_length, int) else 0
        transfer = self._transfers[request] = _Transfer(headers, announced)
        if announced > self._limit(request, "page")[0]:
            transfer.refusal = self._excess(request, "document", announced)
        if transfer.refusal:
            raise StopDownload

    def _on_bytes(self, data: bytes, request: Request) -> None:
        transfer = self._transfers[request]
        transfer.received += len(data)
        size = max(transfer.announced, transfer.received)
        if len(transfer.head) < HEAD_SIZE:
            transfer.head += data
        if self._is_small(request, size):
            return
        if transfer.kind is None:
            if len(transfer.head) < min(HEAD_SIZE, self._limits.page):
                return
            transfer.kind = _kind(transfer.head, transfer.headers)
        transfer.refusal = self._excess(request, transfer.kind, size)
        is_useless = transfer.kind == "unreadable" and meta.MAX_SIZE not in request.meta
        if not transfer.refusal and is_useless and size > _WORTH_ABORTING:
            label = header_media_type(transfer.headers) or "unknown"
            message = f"Its type ({label}) is not one that sitesheaf reads. Exclude it."
            transfer.refusal = Refusal(new_problem(ErrorCode.UNSUPPORTED_TYPE, message))
        if transfer.refusal:
            raise StopDownload

    def _is_small(self, request: Request, size: int) -> bool:
        """True if the size is within every limit, so that the body's type does not matter."""
        page, document = self._limit(request, "page"), self._limit(request, "document")
        return size <= min(page[0], document[0], _WORTH_ABORTING)

    def _limit(self, request: Request, kind: BodyKind) -> tuple[int, str]:
        if request.meta.get(meta.IS_RESOURCE):
            kind = "page"
        elif meta.MAX_SIZE in request.meta:
            return request.meta[meta.MAX_SIZE], "Split it up."
        if kind == "page" or self._limits.document is None:
            return self._limits.page, "Raise max_response_size to read it."
        return self._limits.document, "Raise max_document_size to read it."

    def _excess(self, request: Request, kind: BodyKind, size: int) -> Refusal | None:
        limit, advice = self._limit(request, kind)
        if size <= limit:
            return None
        problem = new_problem(ErrorCode.TOO_LARGE, f"It is larger than {limit:,} bytes. {advice}")
        return Refusal(problem) if kind == "page" else DocumentTooLarge(problem)


class SpoolMiddleware:
    """Moves large bodies to disk, so that those waiting for a worker cost no memory.

    It acts on requests with `may_spool` in their meta, after all other middlewares.
    """

    def __init__(self, crawler: Crawler, resources: Resources) -> None:
        self._crawler, self._resources = crawler, resources

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, shared(crawler, Resources))

    async def process_response(self, request: Request, response: Response) -> Response:
        is_wanted = 200 <= response.status < 300 and request.meta.get(meta.MAY_SPOOL)
        if not is_wanted or len(response.body) <= _KEPT_IN_MEMORY:
            return response
        try:
            request.meta[meta.SPOOLED] = await asyncio.to_thread(self._write, response.body)
        except OSError as error:
            message = f"Cannot write to {self._resources.scratch}: {error.strerror}."
            fail_run(self._crawler, RunError(message))
            raise
        return response.replace(body=response.body[:HEAD_SIZE])

    def _write(self, body: bytes) -> SpooledBody:
        with NamedTemporaryFile(dir=self._resources.scratch, delete=False) as file:
            file.write(body)
        return SpooledBody(file.name, len(body), sha256(body).hexdigest())


def _kind(head: bytes, headers: Headers) -> BodyKind:
    head = decompressed_head(head, content_codings(headers), HEAD_SIZE)
    return sniff(head, header_media_type(headers))
