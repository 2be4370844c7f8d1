"""Read a download in a worker, rendering it first if it is a page that needs that."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.spidermiddlewares.httperror import HttpError

from ...corpus.urls import canonical
from ...formats import ExtractionError
from ...formats.detection import HEAD_SIZE, sniff
from ...formats.errors import ErrorCode
from .. import meta
from ..browser.chromium import has_playwright, no_browser
from ..download.failures import describe
from ..download.payloads import Payload
from ..download.responses import Download, payload_of
from ..extras import install_extra
from ..signin.cookies import Jars
from ..signin.credentials import Access
from ..signin.session import Session
from .pool import Pool

if TYPE_CHECKING:
    from ..browser.renderer import Renderer

Render = Literal["auto", "never", "always"]
Value = TypeVar("Value")

_MOST_SCRIPT_REDIRECTS = 5
_INHERITED = (meta.IS_START, meta.IS_LINK, meta.SESSION)


class Extractor:
    def __init__(
        self,
        crawler: Crawler,
        pool: Pool,
        access: Access,
        render: Render,
        wait_for: str | None,
        session: Session | None = None,
    ) -> None:
        self._session = session or Session(access, Jars())
        self._crawler, self._pool, self._access = crawler, pool, access
        self._render = "always" if wait_for else render
        self._wait_for = wait_for

    async def read(self, job: Callable[..., Value], download: Download, *arguments: Any) -> Value:
        """Call `job(payload, *arguments)` in a worker. Raises ExtractionError."""
        while True:
            try:
                return await self._read(job, download, *arguments)
            except ExtractionError as error:
                asked = download.request if error.code == ErrorCode.LOGIN_REQUIRED else None
                if not (repeated := asked and self._session.repeat(asked)):
                    raise
            repeated.meta.pop(meta.VALIDATORS, None)
            response = await self._download(repeated)
            download.payload, download.request = payload_of(response), response.request
            download.is_replaced = True

    async def _read(self, job: Callable[..., Value], download: Download, *arguments: Any) -> Value:
        try:
            for _ in range(_MOST_SCRIPT_REDIRECTS + 1):
                shell = None
                if not self._is_always_rendered(download.payload):
                    try:
                        return await self._pool.run(job, self._for_worker(download), *arguments)
                    except ExtractionError as error:
                        if error.code != ErrorCode.NEEDS_BROWSER:
                            raise
                        shell = error
                try:
                    await self._render_or_follow(download)
                except ExtractionError as error:
                    error.type = "html"
                    if shell:
                        error.links, error.hints = shell.links, shell.hints
                    raise
            raise ExtractionError(
                ErrorCode.HTTP_ERROR, "Its scripts redirect in a loop. Correct the site."
            )
        finally:
            download.payload.discard()

    def _is_always_rendered(self, payload: Payload) -> bool:
        return self._render == "always" and not payload.source.is_rendered and _is_page(payload)

    def _for_worker(self, download: Download) -> Payload:
        source = download.payload.source
        selector = self._access.selector_for(source.url)
        source = replace(
            source,
            can_be_rendered=self._render == "auto" and not source.is_rendered,
            refuses_sign_in=download.refuses_sign_in,
            logged_in=selector if selector and _is_page(download.payload) else "",
        )
        return replace(download.payload, source=source)

    async def _render_or_follow(self, download: Download) -> None:
        download.is_replaced = True
        if not has_playwright():
            raise no_browser(f"For the browser extra, {install_extra('browser')}")
        from ...formats.html.shell import browser_document

        page = download.payload.open()
        download.payload.discard()
        content_type, body = await self._pool.run(browser_document, page)
        rendering = await self._renderer.render(page.url, content_type, body, self._wait_for)
        self._crawler.stats.inc_value("browser/rendered")
        url = canonical(rendering.url) or rendering.url
        if rendering.markup is not None:
            changes = {"media_type": "text/html", "charset": "utf-8", "is_rendered": True}
            download.payload = Payload(replace(page, data=rendering.markup, url=url, **changes))
            return
        asked = download.request.meta if download.request else {}
        inherited = {key: asked[key] for key in _INHERITED if key in asked}
        request = Request(url, NO_CALLBACK, meta=inherited | {"redirect_urls": [page.url]})
        download.payload = payload_of(await self._download(request))

    async def _download(self, request: Request) -> Response:
        try:
            response = await self._crawler.engine.download_async(request)
            if not 200 <= response.status < 300:
                raise HttpError(response)
        except Exception as error:
            problem = describe(error, request)
            raise ExtractionError(ErrorCode(problem["code"]), problem["message"]) from error
        return response

    @cached_property
    def _renderer(self) -> "Renderer":
        from ..browser.renderer import Renderer

        return Renderer(self._crawler, self._access, self._session)


def _is_page(payload: Payload) -> bool:
    return sniff(payload.head(HEAD_SIZE), payload.source.media_type) == "page"
