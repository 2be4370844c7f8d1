"""Scrapy's HTTP handler, with the behaviour that it has no setting for.

All our uses of the private parts of that handler are in `__init__`.
"""

import asyncio
import resource
from collections import Counter

from scrapy import Request, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response

from ...corpus.urls import origin
from .. import meta
from .parsing import make_parser_lenient
from .tls import VerifyingPolicy

_NEVER = 10**8
_MOST_CONNECTIONS = 500


class HttpHandler(HTTP11DownloadHandler):
    """Extends `download_timeout` for as long as a body arrives at SLOWEST_DOWNLOAD or more."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        make_parser_lenient()
        # Private: Scrapy has deprecated the setting that chose whom to trust.
        if settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            self._contextFactory = VerifyingPolicy(self._contextFactory.getContext)  # pyright: ignore
        # Private: the pool limits each host's idle connections, but not their sum.
        self._close_idle = self._pool.closeCachedConnections

        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._least_speed = max(1.0, settings.getfloat("SLOWEST_DOWNLOAD", 10_000))
        self._deadlines: dict[Request, tuple[asyncio.Timeout, float]] = {}
        self._connections = _Connections()
        crawler.signals.connect(self._on_bytes, signals.bytes_received)

    async def download_request(self, request: Request) -> Response:
        server, seconds = origin(request.url), request.meta.get("download_timeout") or self._timeout
        if self._connections.are_too_many():
            self._close_idle()
            self._connections.keep_only_busy()
        self._connections.take(server)
        # Scrapy's own timer cannot be extended.
        request.meta["download_timeout"] = _NEVER
        try:
            async with asyncio.timeout(seconds or None) as deadline:
                self._deadlines[request] = deadline, seconds
                return await super().download_request(request)
        except TimeoutError:
            raise DownloadTimeoutError(f"No whole answer in {seconds:g} seconds.") from None
        finally:
            request.meta["download_timeout"] = seconds
            self._deadlines.pop(request, None)
            self._connections.release(server)

    def _on_bytes(self, data: bytes, request: Request) -> None:
        # A page in the browser may listen to an endless stream, so its requests get no more time.
        if request not in self._deadlines or request.meta.get(meta.IS_RESOURCE):
            return
        deadline, seconds = self._deadlines[request]
        if (due := deadline.when()) and not deadline.expired():
            # Never more than one timeout from now, or a fast start would allow a long stall.
            latest = asyncio.get_running_loop().time() + seconds
            deadline.reschedule(min(latest, due + len(data) / self._least_speed))


class _Connections:
    """Estimates the idle connections: each origin keeps as many as were ever busy at once."""

    def __init__(self) -> None:
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        # There is a handler for each scheme, and the run needs files too.
        self._most = min(files // 4, _MOST_CONNECTIONS) if files > 0 else _MOST_CONNECTIONS
        self._busy: Counter[str] = Counter()
        self._open: Counter[str] = Counter()
        self._idle_count = 0

    def are_too_many(self) -> bool:
        return self._idle_count > self._most

    def take(self, server: str) -> None:
        self._busy[server] += 1
        if self._busy[server] > self._open[server]:
            self._open[server] += 1
        else:
            self._idle_count -= 1

    def release(self, server: str) -> None:
        self._busy[server] -= 1
        self._idle_count += 1

    def keep_only_busy(self) -> None:
        self._busy, self._open, self._idle_count = +self._busy, +self._busy, 0
