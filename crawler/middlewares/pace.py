"""Hold each request until its host is ready for it."""

import asyncio
from time import monotonic, time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response

from ...formats.dates import parse_date
from .. import meta
from ..http.failures import Refusal
from ..items import Problem
from ..policy.pace import Pace, Paces
from ..policy.urls import origin
from ..shared import shared

_OVERLOADED = frozenset({429, 502, 503, 504})
_FIRST_RETRY_DELAY = 0.5
_LONGEST_RETRY_DELAY = 30


class _Host:
    def __init__(self, pace: Pace) -> None:
        self.pace = pace
        self.line = asyncio.Lock()
        self.freed = asyncio.Event()


class PaceMiddleware:
    def __init__(self, paces: Paces) -> None:
        self._paces = paces
        self._hosts: dict[str, _Host] = {}
        self._in_flight: dict[Request, _Host] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(shared(crawler, Paces))

    async def process_request(self, request: Request) -> None:
        if tries := request.meta.get("retry_times"):
            await asyncio.sleep(min(_FIRST_RETRY_DELAY * 2 ** (tries - 1), _LONGEST_RETRY_DELAY))
        name = origin(request.url)
        if name not in self._hosts:
            self._hosts[name] = _Host(self._paces.of(name))
        host = self._hosts[name]
        host.pace.crawl_delay = request.meta.get(meta.CRAWL_DELAY, host.pace.crawl_delay)
        async with host.line:
            await self._wait_for_turn(name, host)
            host.pace.start(monotonic())
            self._in_flight[request] = host

    def process_response(self, request: Request, response: Response) -> Response:
        if host := self._release(request):
            if response.status in _OVERLOADED:
                host.pace.back_off(monotonic(), _retry_after(response))
            else:
                host.pace.answered(request.meta.get("download_latency", 0))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if (host := self._release(request)) and isinstance(exception, DownloadTimeoutError):
            host.pace.back_off(monotonic(), 0)

    async def _wait_for_turn(self, name: str, host: _Host) -> None:
        while True:
            wait = host.pace.wait(monotonic())
            if wait > self._paces.longest_wait:
                message = (
                    f"{name} asks for a pause of {wait:.0f}s (Retry-After or Crawl-delay). "
                    "Try again later, or raise the LONGEST_WAIT setting."
                )
                raise Refusal(Problem(code="http_error", message=message), is_transient=True)
            if wait > 0:
                await asyncio.sleep(wait)
            elif host.pace.is_full:
                host.freed.clear()
                await host.freed.wait()
            else:
                return

    def _release(self, request: Request) -> _Host | None:
        if host := self._in_flight.pop(request, None):
            host.pace.finish()
            host.freed.set()
        return host


def _retry_after(response: Response) -> float:
    stated = (response.headers.get("Retry-After") or b"").decode("ascii", "ignore").strip()
    if stated.replace(".", "", 1).isdigit():
        return float(stated)
    date = parse_date(stated)
    return date.timestamp() - time() if date else 0
