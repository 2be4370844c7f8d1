"""Move large bodies to disk, so that documents waiting for a worker cost no memory."""

import asyncio
from tempfile import NamedTemporaryFile

from scrapy import Request
from scrapy.http import Response

from ...formats.detection import HEAD_SIZE
from ..workers.jobs import Spooled
from .base import Middleware

_KEPT_IN_MEMORY = 1_000_000


class SpoolMiddleware(Middleware):
    async def process_response(self, request: Request, response: Response) -> Response:
        is_wanted = 200 <= response.status < 300 and "max_size" not in request.meta
        if not is_wanted or len(response.body) <= _KEPT_IN_MEMORY:
            return response
        try:
            request.meta["spooled"] = await asyncio.to_thread(self._write, response.body)
        except OSError as error:
            self.run.abort(f"Cannot write to {self.run.scratch}: {error.strerror}.")
            raise
        return response.replace(body=response.body[:HEAD_SIZE])

    def _write(self, body: bytes) -> Spooled:
        with NamedTemporaryFile(dir=self.run.scratch, delete=False) as file:
            file.write(body)
        return Spooled.of(file.name, body)
