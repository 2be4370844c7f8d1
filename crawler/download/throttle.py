"""Hold each request until its host is ready for it."""

import asyncio
from time import monotonic, time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response

from ...corpus.records import new_problem
from ...corpus.store.observations import THROTTLED_STATUSES
from ...corpus.urls import origin
from ...formats.errors import ErrorCode
from ...formats.text.dates import parse_date
from .. import meta
from ..components import shared
from .failures import Refusal
from .pace import Pace, Paces

_TOO_MANY_REQUESTS = 429
_BAD_GATEWAY = (502, 504)
_FIRST_RETRY_DELAY = 0.5
_LONGEST_RETRY_DELAY = 30


class _Host:
    def __init__(self, pace: Pace) -> None:
        self.pace = pace
        self.lock = asyncio.Lock()
        self.freed = asyncio.Event()


class ThrottleMiddleware:
    def __init__(self, paces: Paces, retries: int) -> None:
        self._paces, self._retries = paces, retries
        self._hosts: dict[str, _Host] = {}
        self._in_flight: dict[Request, tuple[_Host, float]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(shared(crawler, Paces), crawler.settings.getint("RETRY_TIMES"))

    async def process_request(self, request: Request) -> None:
        if tries := request.meta.get("retry_times"):
            await asyncio.sleep(min(_FIRST_RETRY_DELAY * 2 ** (tries - 1), _LONGEST_RETRY_DELAY))
        name = origin(request.url)
        if name not in self._hosts:
            self._hosts[name] = _Host(self._paces.of(name))
        host = self._hosts[name]
        host.pace.crawl_delay = request.meta.get(meta.CRAWL_DELAY, host.pace.crawl_delay)
        async with host.lock:
            await self._wait_for_turn(name, host)
            host.pace.start(now := monotonic())
            self._in_flight[request] = host, now

    def process_response(self, request: Request, response: Response) -> Response:
        if not (released := self._release(request)):
            return response
        (pace, started), status = released, response.status
        pause = _retry_after(response) if status in _BAD_GATEWAY + THROTTLED_STATUSES else 0
        was_throttled = request.meta.get(meta.WAS_THROTTLED, False)
        if status in THROTTLED_STATUSES or pause > 0:
            pace.throttled(started, monotonic(), status == _TOO_MANY_REQUESTS, was_throttled, pause)
            request.meta[meta.WAS_THROTTLED] = True
            if self._retries and pace.extra_tries:
                request.meta.setdefault("max_retry_times", self._retries + pace.extra_tries)
        elif status in _BAD_GATEWAY:
            pace.back_off()
        else:
            latency = request.meta.get("download_latency", 0)
            pace.answered(latency, started, was_throttled and status < 400)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if (released := self._release(request)) and isinstance(exception, DownloadTimeoutError):
            released[0].timed_out(is_first_try=not request.meta.get("retry_times"))

    async def _wait_for_turn(self, name: str, host: _Host) -> None:
        while True:
            if host.pace.skips_next():
                raise _given_up(name, host.pace)
            wait = host.pace.wait(monotonic())
            if wait > self._paces.longest_wait:
                message = (
                    f"{name} asks for a pause of {wait:.0f}s (Retry-After or Crawl-delay). "
                    "Try again later, or raise the LONGEST_WAIT setting."
                )
                raise Refusal(new_problem(ErrorCode.HTTP_ERROR, message), is_transient=True)
            if wait > 0:
                await asyncio.sleep(wait)
            elif host.pace.is_full:
                host.freed.clear()
                await host.freed.wait()
            else:
                return

    def _release(self, request: Request) -> tuple[Pace, float] | None:
        """Free the request's slot. Return its host's pace and its start time, if it was sent."""
        if request not in self._in_flight:
            return None
        host, started = self._in_flight.pop(request)
        host.pace.finish()
        host.freed.set()
        return host.pace, started


def _given_up(name: str, pace: Pace) -> Refusal:
    outcome = "so this was not requested. Try again later."
    if pace.is_stalled:
        message = f"{name} has stopped answering in time, {outcome}"
        return Refusal(new_problem(ErrorCode.TIMEOUT, message), is_transient=True)
    problem = new_problem(ErrorCode.HTTP_ERROR, f"{name} refuses every request, {outcome}")
    # This status makes a harvest try the URL again later, in case the host recovers.
    return Refusal(problem, True, Response(name, status=_TOO_MANY_REQUESTS))


def _retry_after(response: Response) -> float:
    header = (response.headers.get("Retry-After") or b"").decode("ascii", "ignore").strip()
    if header.replace(".", "", 1).isdigit():
        return float(header)
    date = parse_date(header)
    return date.timestamp() - time() if date else 0
