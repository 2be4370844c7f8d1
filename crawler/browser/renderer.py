"""Render downloaded pages with scrapy-playwright, a few at a time, each in a context of its own."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any

from playwright.async_api import Browser, Error, Page
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

from ...corpus.records import new_problem
from ...formats import ExtractionError
from ...formats.errors import ErrorCode
from ..components import shared
from ..download.failures import Refusal
from ..download.hosts import HostPolicy
from ..download.size import SizeLimits
from ..signin.credentials import Login
from ..signin.session import Session
from .chromium import NoBrowser, find_chromiums, launch_options, no_chromium
from .lists import Expansion
from .loads import Loads
from .network import Relay, WebsocketProxy
from .sign_in import SignIn
from .tab import Tab
from .visit import Rendering, Visit

# It logs each failure with a traceback, and we report failures as records.
logging.getLogger("scrapy-playwright").setLevel(logging.ERROR)
_CLOSING_SECONDS = 10
_CONTEXT = {
    "viewport": {"width": 1280, "height": 2000},
    "service_workers": "block",
    "accept_downloads": False,
}


class _Provider(PlaywrightBrowserProvider):
    """Launches the first browser that starts, and gives its requests to the relay."""

    async def start_with(self, relay: Relay, setting: str | None, proxy_port: int) -> None:
        self._relay, self._setting, self._proxy_port = relay, setting, proxy_port
        await self.start()

    async def launch_browser(self) -> Browser:
        assert self.browser_type
        failure = no_chromium(self._setting)
        # A system may allow the sandbox of its own Chrome, and not that of a downloaded shell.
        for executable in find_chromiums(self._setting, self.browser_type.executable_path):
            self.config.launch_options = launch_options(executable, self._proxy_port)
            try:
                browser = await super().launch_browser()
            except Error as error:
                failure = NoBrowser(f"Chromium did not start ({_cause(error)}). Fix that")
            else:
                await self._relay.attach(browser)
                return browser
        raise failure


def _cause(error: Error) -> str:
    """Return why Chromium did not start, without the command line that the message quotes."""
    if "sandboxing failed" in error.message:
        return "its sandbox is unavailable"
    fatal = re.search(r":FATAL:[^\]]*\] (.{1,200})", error.message)
    return fatal[1] if fatal else "it ended"


class _Handler(ScrapyPlaywrightDownloadHandler):
    """scrapy-playwright's handler, started by the first page that needs it."""

    async def start(self, relay: Relay, setting: str | None, proxy_port: int) -> None:
        self.config.navigation_timeout_ms = 0
        self.browser_provider = provider = _Provider(self.config)
        await provider.start_with(relay, setting, proxy_port)

    async def ensure_browser(self) -> None:
        # Private in scrapy-playwright, which would launch it within the first page's deadline.
        await self._maybe_launch_browser()

    async def use_page(
        self, context: str, options: dict[str, Any], work: Callable[[Page], Awaitable[None]]
    ) -> None:
        """Do the work in a page of a new context, and again if the browser dies meanwhile."""
        meta = {"playwright_context": context, "playwright_context_kwargs": options}
        await self._download_request(Request("about:blank", meta=meta, cb_kwargs={"work": work}))

    async def _download_request_with_retry(self, request: Request, spider: Spider) -> Response:
        # Private in scrapy-playwright, which would route each request, though the relay answers
        # them all, and then serialise a page that we have already taken.
        await request.cb_kwargs["work"](await self._create_page(request, spider))
        return Response(request.url)

    async def close_context(self, name: str) -> None:
        if wrapper := self.context_wrappers.get(name):
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(wrapper.context.close(), _CLOSING_SECONDS)


class Renderer:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._settings, self._session = crawler.settings, shared(crawler, Session)
        self._max_size = shared(crawler, SizeLimits).page
        self._proxy = WebsocketProxy(shared(crawler, HostPolicy), self._max_size)
        self._relay, self._handler = Relay(crawler), _Handler(crawler)
        self._turns = asyncio.Semaphore(self._settings.getint("BROWSER_PAGES"))
        self._numbers, self._seconds = count(), self._settings.getfloat("DOWNLOAD_TIMEOUT")
        self._started = asyncio.create_task(self._start())
        crawler.signals.connect(self._close, signals.spider_closed)

    async def render(
        self,
        url: str,
        content_type: str,
        body: bytes,
        wait_for: str | None,
        expansion: Expansion | None,
        loads: Loads,
    ) -> Rendering:
        """Render a document, noting its requests in `loads`. Raises ExtractionError."""
        address = url.partition("#")[0]
        document = Response(address, headers={"Content-Type": content_type}, body=body)
        async with self._turns:
            while True:
                jar = await self._session.ready_jar()
                loads.begin(jar)
                visit = Visit(
                    url, document, wait_for, expansion, self._max_size, self._relay.problems, loads
                )
                failure = await self._open(visit)
                # If the session was renewed meanwhile, the page's scripts had the old one's tokens.
                if jar is self._session.jar or not jar.storage:
                    break
        if isinstance(visit.rendering, Rendering):
            return visit.rendering
        no_page = ExtractionError(ErrorCode.EXTRACTOR_CRASHED, "The browser gave no page.")
        raise visit.rendering or failure or no_page

    async def sign_in(self, login: Login, jar: object) -> None:
        """Sign in once, keeping the session in that jar. Raises NoBrowser or Refusal."""
        tab = SignIn(self._crawler, login, jar)
        # It waits for no turn, since the pages that have them may be waiting for it.
        if failure := await self._open(tab):
            raise Refusal(new_problem(failure.code, failure.message))

    async def _open(self, tab: Tab) -> ExtractionError | None:
        """Run a tab in a context of its own. Return why it did not finish, if it did not."""
        await self._started
        context = f"page-{next(self._numbers)}"
        options = _CONTEXT | {"user_agent": self._settings["USER_AGENT"]}
        try:
            # Start Chromium first, so that its start does not count against the page's timeout.
            await self._handler.ensure_browser()
            work = self._handler.use_page(context, options, partial(self._run, tab))
            await tab.within(self._seconds, work)
        except TimeoutError:
            advice = "Check wait_for, or raise" if tab.wait_for else "Raise"
            message = f"The page did not settle in {self._seconds:g}s. {advice} `timeout`."
            return None if tab.is_done else ExtractionError(ErrorCode.TIMEOUT, message)
        except Error as error:
            # The further lines quote the call, with whatever was typed.
            message = f"The browser failed on it ({error.message.splitlines()[0][:100]})."
            return None if tab.is_done else ExtractionError(ErrorCode.EXTRACTOR_CRASHED, message)
        finally:
            await self._handler.close_context(context)
            for frame in [frame for frame, each in self._relay.tabs.items() if each is tab]:
                del self._relay.tabs[frame]

    async def _run(self, tab: Tab, page: Page) -> None:
        def announce(url: str) -> None:
            if tab.allows_socket(url):
                self._proxy.expect(url)

        # Playwright reports a websocket only once it is connected, too late for the proxy.
        await page.expose_function("__sitesheafSocket", announce)
        await tab.prepare(page)
        session = await page.context.new_cdp_session(page)
        target = await session.send("Target.getTargetInfo")
        # A tab's main frame has the id of its target.
        self._relay.tabs[target["targetInfo"]["targetId"]] = tab
        await page.goto(tab.url, wait_until="commit")
        await tab.run(page)

    async def _start(self) -> None:
        port = await self._proxy.open()
        await self._handler.start(self._relay, self._settings["BROWSER_EXECUTABLE"], port)

    async def _close(self) -> None:
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self._handler.close(), _CLOSING_SECONDS)
        self._proxy.close()
