"""Wait until a page's content has settled in the browser, and then take its markup."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from playwright.async_api import Error, Page, Request, Response, Worker
from scrapy import http

from ...corpus.records import Problem, new_problem
from ...corpus.urls import origin
from ...formats import ExtractionError
from ...formats.errors import ErrorCode
from ...formats.html.shell import is_placeholder
from .expander import Expander
from .lists import Expansion, Shortfall
from .loads import Loads
from .reading import ReadOnly
from .tab import (
    CONTENT_BEARING,
    DATA,
    PATIENCE,
    POLL_SECONDS,
    QUIET_SECONDS,
    Downloader,
    Tab,
    script,
)

_SECTIONS = script("sections.js")
_TRANSIENT = (
    ErrorCode.HTTP_ERROR,
    ErrorCode.CONNECTION_ERROR,
    ErrorCode.TIMEOUT,
    ErrorCode.TLS_ERROR,
)
# A page with this many characters beside its menus is more than an error message.
_ENOUGH = 1000


@dataclass(frozen=True)
class Rendering:
    url: str
    # None if a script sent the browser on to `url`.
    markup: bytes | None
    # Why its list may have more than the markup shows.
    shortfall: Shortfall | None = None
    # Pressing or scrolling has added to it.
    has_grown: bool = False


class Visit(Tab):
    """Renders one page that has been downloaded. No other document is ever opened."""

    def __init__(
        self,
        url: str,
        document: http.Response,
        wait_for: str | None,
        expansion: Expansion | None,
        max_size: int,
        problems: Mapping[str, Problem],
        loads: Loads,
    ) -> None:
        super().__init__(url, loads.profile, loads)
        self._loads = loads
        self._document: http.Response | None = document
        self.wait_for, self._max_size = wait_for, max_size
        self._problems, self._expansion = problems, expansion
        self._guard = ReadOnly(url)
        # A plain page's scripts would not have run at all, but for its list.
        self._guard.is_on = bool(expansion and expansion.is_plain)
        self.rendering: Rendering | ExtractionError | None = None

    def document_at(self, url: str) -> http.Response | None:
        return self._document if self._document and url == self._document.url else None

    def allows(self, request: http.Request, kind: str) -> bool:
        return self._guard.allows(request, kind)

    def allows_socket(self, url: str) -> bool:
        self._loads.has_other_source = True
        return True

    async def send(self, request: http.Request, kind: str, download: Downloader) -> http.Response:
        response = await download(request)
        self._guard.note_answer(request, response)
        return response

    async def prepare(self, page: Page) -> None:
        self._failures: list[tuple[str, Problem]] = []
        # The page's text when a request for data last failed; None if data has come since.
        self._text_at_failure: str | None = None
        self._text = ""
        self._moved_to: str | None = None
        # Its documents and workers. What the scripts of any but the last document read is unknown.
        self._realm_count = 0
        await super().prepare(page)
        if self._expansion:
            await page.add_init_script(_SECTIONS)
        if self._guard.is_on:
            await page.add_init_script("__sitesheaf.isReadOnly = true")
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfailed", self._on_failed)
        page.on("worker", self._on_worker)

    async def run(self, page: Page) -> None:
        try:
            self.rendering = await self._settle(page)
            if self._expansion and self.rendering.markup:
                await self._expand(page, self.rendering, self._expansion)
        except ExtractionError as error:
            self.rendering = error
        self.is_done = True
        is_known = self._realm_count == 1
        self._loads.finish(await page.evaluate("__sitesheaf.readUrls()") if is_known else None)

    async def _settle(self, page: Page) -> Rendering:
        longest, traffic = -1, self.traffic
        while not self._moved_to:
            await asyncio.sleep(POLL_SECONDS)
            if not (snapshot := await self.look(page)):
                continue
            if snapshot["length"] > self._max_size:
                raise self._too_large()
            is_blank, self._text = is_placeholder(snapshot["opening"]), snapshot["own_opening"]
            if snapshot["length"] > longest or (is_blank and traffic.pending):
                traffic.note_busy()
            if snapshot["length"] > longest or (is_blank and longest):
                longest = 0 if is_blank else snapshot["length"]
                traffic.repeats.clear()
            may_still_appear = is_blank and not (self._failures or self.wait_for)
            if traffic.idle_seconds > (PATIENCE if may_still_appear else QUIET_SECONDS):
                self._raise_if_incomplete(snapshot, is_blank)
                if not self.wait_for or await page.locator(f"css={self.wait_for}").count():
                    return await self._rendering(page)
        return Rendering(self._moved_to, None)

    async def _expand(self, page: Page, first: Rendering, expansion: Expansion) -> None:
        # This stands if the page hangs or crashes on the way.
        self.rendering = replace(first, shortfall=Shortfall.of_crash())
        # A control that leaves the page must get nothing, not even the same page again.
        self._document = None
        self._failures.clear()
        expander = Expander(self, page, expansion, self._guard, self._failures, self._max_size)
        try:
            markup = await expander.expand()
        except ExtractionError as error:
            self.rendering = replace(self.rendering, shortfall=Shortfall.of_error(error))
            return
        self.rendering = Rendering(
            first.url, markup or first.markup, expander.shortfall, has_grown=markup is not None
        )

    def _raise_if_incomplete(self, snapshot: dict[str, object], is_blank: bool) -> None:
        """Raise if the page lacks a script or data that it needs, or shows nothing."""
        for url, problem in self._failures:
            is_own = origin(url) == origin(self.url) and problem["code"] != ErrorCode.NOT_FOUND
            is_missed = problem["code"] in _TRANSIENT and self._shows_failure()
            if (
                is_blank
                or is_own
                or is_missed
                or problem["code"] in (ErrorCode.TOO_LARGE, ErrorCode.LOGIN_REQUIRED)
            ):
                message = f"The page needs {url.partition('?')[0]}. {problem['message']}"
                # The page exists, so a missing script must not make it count as not found.
                code = ErrorCode(problem["code"])
                raise ExtractionError(
                    ErrorCode.HTTP_ERROR if code is ErrorCode.NOT_FOUND else code, message
                )
        if snapshot["says_not_found"]:
            raise ExtractionError(
                ErrorCode.NOT_FOUND, "The page says that it was not found. Correct the link."
            )
        if is_blank and not (self.wait_for or snapshot["has_media"]):
            message = "The page showed nothing after its scripts ran. If it is slow, pass wait_for."
            raise ExtractionError(ErrorCode.TIMEOUT, message)

    def _shows_failure(self) -> bool:
        """True if the page's text reacted to a failed request. A failed beacon changes nothing."""
        if self._text_at_failure is None or len(self._text) >= _ENOUGH:
            return False
        return self._text != self._text_at_failure or is_placeholder(self._text)

    def _add_failure(self, request: Request, problem: Problem) -> None:
        self._failures.append((request.url, problem))
        if problem["code"] in _TRANSIENT and request.resource_type in DATA:
            self._text_at_failure = self._text

    async def _rendering(self, page: Page) -> Rendering:
        markup = (
            await page.evaluate("limit => __sitesheaf.markup(limit)", self._max_size)
        ).encode()
        if len(markup) > self._max_size:
            raise self._too_large()
        return Rendering(page.url if origin(page.url) == origin(self.url) else self.url, markup)

    def _too_large(self) -> ExtractionError:
        message = f"Rendered, it is larger than {self._max_size:,} bytes. Raise max_response_size."
        return ExtractionError(ErrorCode.TOO_LARGE, message)

    def _on_worker(self, _worker: Worker) -> None:
        self._realm_count += 1

    def _on_request(self, request: Request) -> None:
        if request.is_navigation_request():
            with suppress(Error):
                is_elsewhere = request.url.partition("#")[0] != self.url.partition("#")[0]
                is_main = request.frame.parent_frame is None
                self._realm_count += is_main and not is_elsewhere
                if is_elsewhere and is_main and request.method == "GET":
                    self._moved_to = request.url

    def _on_response(self, response: Response) -> None:
        if response.status >= 400 and response.request.resource_type in CONTENT_BEARING:
            # Pages ask for things that may not be there, such as an optional sidebar.
            code = (
                ErrorCode.HTTP_ERROR
                if response.status >= 500 or response.status == 429
                else ErrorCode.NOT_FOUND
            )
            message = f"The server answered {response.status}. Try again later."
            self._add_failure(response.request, new_problem(code, message))
        elif self._brings_content(response):
            self._text_at_failure = None

    def _brings_content(self, response: Response) -> bool:
        """True for a script or data. False for analytics beacons, which post to another origin."""
        request = response.request
        is_beacon = request.method != "GET" and origin(response.url) != origin(self.url)
        return response.status == 200 and request.resource_type in CONTENT_BEARING and not is_beacon

    def _on_failed(self, request: Request) -> None:
        if request.resource_type in CONTENT_BEARING and (
            problem := self._problems.get(request.url)
        ):
            self._add_failure(request, problem)
