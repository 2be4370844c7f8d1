"""Render downloaded pages with scrapy-playwright, a few at a time, each in a context of its own."""

import asyncio
import logging
import re
from contextlib import suppress
from itertools import count

from playwright.async_api import Browser, Error
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod
from scrapy_playwright.provider import PlaywrightBrowserProvider

from ...corpus.urls import origin
from ...formats import ExtractionError
from ...formats.errors import ErrorCode
from ..components import shared
from ..download.hosts import HostPolicy
from ..download.size import SizeLimits
from ..signin.credentials import Credentials
from ..signin.session import Session
from .chromium import find_chromium, launch_options, no_browser, no_chromium
from .network import Relay, WebsocketProxy
from .visit import Rendering, Visit

# It logs each failure with a traceback, and we report failures as records.
logging.getLogger("scrapy-playwright").setLevel(logging.ERROR)
_CLOSING_SECONDS = 10


class _Provider(PlaywrightBrowserProvider):
    relay: Relay

    async def launch_browser(self) -> Browser:
        try:
            browser = await super().launch_browser()
        except Error as error:
            # The message also quotes the command line, which may hold --no-sandbox.
            fatal = re.search(r":FATAL:[^\]]*\] (.{1,200})", error.message)
            cause = fatal[1] if fatal else "it ended"
            if "sandboxing failed" in error.message:
                cause = "its sandbox is unavailable"
            raise no_browser(f"Chromium did not start ({cause}). Fix that") from error
        await self.relay.attach(browser)
        return browser


class _Handler(ScrapyPlaywrightDownloadHandler):
    """scrapy-playwright's handler, started by the first page that needs it."""

    async def start(self, relay: Relay, setting: str | None, proxy_port: int) -> None:
        self.browser_provider = provider = _Provider(self.config)
        provider.relay = relay
        await provider.start()
        assert provider.browser_type
        if not (executable := find_chromium(setting, provider.browser_type.executable_path)):
            raise no_chromium(setting)
        self.config.launch_options = launch_options(executable, proxy_port)
        self.config.navigation_timeout_ms = 0

    async def ensure_browser(self) -> None:
        # Private in scrapy-playwright, which would launch it within the first page's deadline.
        await self._maybe_launch_browser()

    async def download(self, request: Request) -> None:
        await self.download_request(request)  # pyright: ignore[reportCallIssue, reportGeneralTypeIssues]

    async def close_context(self, name: str) -> None:
        if wrapper := self.context_wrappers.get(name):
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(wrapper.context.close(), _CLOSING_SECONDS)


class Renderer:
    def __init__(self, crawler: Crawler) -> None:
        self._settings, self._session = crawler.settings, shared(crawler, Session)
        self._local_storage = shared(crawler, Credentials).saved_session.local_storage
        self._max_size = shared(crawler, SizeLimits).page
        self._proxy = WebsocketProxy(shared(crawler, HostPolicy), self._max_size)
        self._relay, self._handler = Relay(crawler), _Handler(crawler)
        self._turns = asyncio.Semaphore(self._settings.getint("BROWSER_PAGES"))
        self._numbers = count()
        self._started = asyncio.create_task(self._start())
        crawler.signals.connect(self._close, signals.spider_closed)

    async def render(
        self, url: str, content_type: str, body: bytes, wait_for: str | None
    ) -> Rendering:
        await self._started
        address, seconds = url.partition("#")[0], self._settings.getfloat("DOWNLOAD_TIMEOUT")
        document = Response(address, headers={"Content-Type": content_type}, body=body)
        visit = Visit(url, wait_for, self._max_size, self._relay.problems, self._proxy.expect)
        async with self._turns:
            visit.cookies = self._session.jar.for_browser(url)
            visit.local_storage = self._local_storage.get(origin(url), {})
            context = f"page-{next(self._numbers)}"
            self._relay.documents.setdefault(address, []).append(document)
            try:
                return await self._visit(self._request(url, context, visit), visit, seconds)
            finally:
                await self._handler.close_context(context)
                self._relay.documents[address].remove(document)
                if not self._relay.documents[address]:
                    del self._relay.documents[address]

    async def _visit(self, request: Request, visit: Visit, seconds: float) -> Rendering:
        try:
            # Start Chromium first, so that its start does not count against the page's timeout.
            await self._handler.ensure_browser()
            await asyncio.wait_for(self._handler.download(request), seconds)
        except TimeoutError:
            advice = "Check wait_for, or raise" if visit.wait_for else "Raise"
            message = f"The page did not settle in {seconds:g}s. {advice} `timeout`."
            visit.rendering = visit.rendering or ExtractionError(ErrorCode.TIMEOUT, message)
        except Error as error:
            message = f"The browser failed on it ({error.message.splitlines()[0][:100]})."
            visit.rendering = visit.rendering or ExtractionError(
                ErrorCode.EXTRACTOR_CRASHED, message
            )
        if isinstance(visit.rendering, Rendering):
            return visit.rendering
        raise visit.rendering or ExtractionError(
            ErrorCode.EXTRACTOR_CRASHED, "The browser gave no page."
        )

    def _request(self, url: str, context: str, visit: Visit) -> Request:
        meta = {
            "verbatim_url": True,
            "playwright": True,
            "playwright_context": context,
            "playwright_context_kwargs": {
                "user_agent": self._settings["USER_AGENT"],
                "viewport": {"width": 1280, "height": 2000},
                "service_workers": "block",
                "accept_downloads": False,
            },
            "playwright_page_init_callback": visit.prepare,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "playwright_page_methods": [PageMethod(visit.take_markup)],
        }
        return Request(url, meta=meta)

    async def _start(self) -> None:
        port = await self._proxy.open()
        await self._handler.start(self._relay, self._settings["BROWSER_EXECUTABLE"], port)

    async def _close(self) -> None:
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self._handler.close(), _CLOSING_SECONDS)
        self._proxy.close()
