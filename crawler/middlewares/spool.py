"""Move large bodies to disk, so that documents waiting for a worker cost no memory."""

import asyncio
from tempfile import NamedTemporaryFile
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from ...formats.detection import HEAD_SIZE
from .. import meta
from ..errors import RunError
from ..extraction.payloads import Spooled
from ..resources import Resources
from ..shared import shared
from ..signals import fail_run

_KEPT_IN_MEMORY = 1_000_000


class SpoolMiddleware:
    """Acts on requests with `may_spool` in their meta. Other middlewares get whole bodies."""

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

    def _write(self, body: bytes) -> Spooled:
        with NamedTemporaryFile(dir=self._resources.scratch, delete=False) as file:
            file.write(body)
        return Spooled.of(file.name, body)
