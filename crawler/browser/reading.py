"""Read a download in a worker, rendering it first if it is a page that needs that."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK
from scrapy.spidermiddlewares.httperror import HttpError

from ...formats import ExtractionError
from ...formats.detection import HEAD_SIZE, sniff
from ...formats.errors import NEEDS_BROWSER
from ..failures import describe
from ..policy.urls import canonical
from ..responses import payload_of
from ..run import Run
from ..workers.jobs import Payload
from .chromium import INSTALL_EXTRA, has_playwright, no_browser

if TYPE_CHECKING:
    from .renderer import Renderer

Render = Literal["auto", "never", "always"]
Value = TypeVar("Value")

_MOST_SCRIPT_REDIRECTS = 5


@dataclass
class Download:
    """Its payload becomes the rendered page, or what a script redirects to."""

    payload: Payload
    # The meta that a script's redirect inherits.
    meta: dict[str, Any]
    has_met_browser: bool = False


class Reader:
    def __init__(self, crawler: Crawler, render: Render, wait_for: str | None) -> None:
        self._crawler = crawler
        self._run = Run.of(crawler)
        self._render = "always" if wait_for else render
        self._wait_for = wait_for

    async def read(self, job: Callable[..., Value], download: Download, *arguments: Any) -> Value:
        try:
            for _ in range(_MOST_SCRIPT_REDIRECTS + 1):
                source, links = download.payload.source, ()
                if source.is_rendered or self._render != "always" or not _is_page(download.payload):
                    can_be = self._render == "auto" and not source.is_rendered
                    payload = replace(
                        download.payload, source=replace(source, can_be_rendered=can_be)
                    )
                    try:
                        return await self._run.workers.run(job, payload, *arguments)
                    except ExtractionError as error:
                        if error.code != NEEDS_BROWSER:
                            raise
                        links = error.links
                try:
                    await self._render_or_follow(download)
                except ExtractionError as error:
                    error.type, error.links = "html", links
                    raise
            raise ExtractionError("http_error", "Its scripts redirect in a loop. Correct the site.")
        finally:
            download.payload.discard()

    async def _render_or_follow(self, download: Download) -> None:
        download.has_met_browser = True
        if not has_playwright():
            raise no_browser(f"Run `{INSTALL_EXTRA}`")
        page = download.payload.open()
        download.payload.discard()
        rendering = await self._renderer.render(page, self._wait_for)
        self._crawler.stats.inc_value("browser/rendered")
        url = canonical(rendering.url) or rendering.url
        if rendering.markup is not None:
            changes = {"media_type": "text/html", "charset": "utf-8", "is_rendered": True}
            download.payload = Payload(replace(page, data=rendering.markup, url=url, **changes))
            return
        request = Request(url, NO_CALLBACK, meta=download.meta | {"redirect_urls": [page.url]})
        try:
            response = await self._crawler.engine.download_async(request)
            if not 200 <= response.status < 300:
                raise HttpError(response)
        except Exception as error:
            raise ExtractionError(**describe(error, request)) from error
        download.payload = payload_of(response)

    @cached_property
    def _renderer(self) -> "Renderer":
        from .renderer import Renderer

        return Renderer(self._crawler)


def _is_page(payload: Payload) -> bool:
    return sniff(payload.head(HEAD_SIZE), payload.source.media_type) == "page"
