"""Have a worker read a download, rendering it first if it is a page that needs a browser."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.spidermiddlewares.httperror import HttpError

from ...corpus.extras import install_extra
from ...corpus.urls import canonical
from ...formats.errors import ErrorCode, ExtractionError, HasMore
from ...formats.loading import with_data
from ...formats.source import Source
from .. import meta
from ..browser.chromium import NoBrowser, has_playwright
from ..browser.lists import ListOpener, Shortfall
from ..browser.loads import Loads
from ..components import shared
from ..download.failures import SignedOut, describe
from ..download.responses import Download
from ..signin.cookies import Jar
from ..signin.credentials import Credentials, Login
from ..signin.own_secrets import Secrets
from ..signin.session import Session, problem_of
from ..signin.witnesses import Access
from .jobs import is_for_member
from .pool import Pool

if TYPE_CHECKING:
    from ..browser.renderer import Renderer
    from ..browser.visit import Rendering

Render = Literal["auto", "never", "always"]
Value = TypeVar("Value")

_MOST_SCRIPT_REDIRECTS = 5
_INHERITED_META = (
    meta.IS_START,
    meta.IS_LINK,
    meta.PLATFORM,
    meta.IS_CHECK,
    meta.IS_REPEATED,
    meta.SESSION,
)
# A check's URL was allowed before, but its redirects are held to the rules for links.
_CHECK_META = (meta.IS_CHECK, meta.IS_LINK, "verbatim_url", "dont_cache", "dont_obey_robotstxt")


class Extractor:
    def __init__(
        self,
        crawler: Crawler,
        pool: Pool,
        render: Render,
        wait_for: str | None,
        expand: str = "never",
    ) -> None:
        self._crawler, self._pool = crawler, pool
        self._session, self._credentials = shared(crawler, Session), shared(crawler, Credentials)
        self._secrets = shared(crawler, Secrets)
        self._render = "always" if wait_for else render
        self._wait_for, self._lists = wait_for, ListOpener(crawler, expand, pool.run)
        self._session.visit = self._visit

    async def read(self, job: Callable[..., Value], download: Download, *arguments: Any) -> Value:
        """Call `job(source, *arguments, redactor)` in a worker. Raises ExtractionError.

        If the page asks to sign in and a newer session may help, it is fetched again.
        """
        while True:
            try:
                return await self._read(job, download, *arguments)
            except ExtractionError as error:
                error.message = self._secrets.redactor.text(error.message)
                if error.code != ErrorCode.LOGIN_REQUIRED or download.request is None:
                    raise
                decision = await self._session.on_refused(download.request)
                if not isinstance(decision, Request):
                    if problem := problem_of(decision):
                        error.message = problem["message"]
                    raise
            decision.meta.pop(meta.CACHED, None)
            response = await self._download(decision)
            download.set_response(response)
            download.request = response.request

    async def sign_in(self, login: Login, jar: object) -> str | None:
        """Sign in with the browser, or else return how to get one. Raises Refusal."""
        try:
            await self._renderer.sign_in(login, jar)
        except NoBrowser as error:
            return error.advice
        return None

    async def _visit(self, url: str, with_session: bool) -> Access | None:
        """Request a page that has worked again, and return how much it shows now."""
        request_meta: dict[str, Any] = dict.fromkeys(_CHECK_META, True)
        if not with_session:
            # Where there is a session, the headers stay: they may open the site to a guest too.
            has_session = self._credentials.has_session
            request_meta |= {"cookiejar": Jar()} if has_session else {meta.IS_GUEST: True}
        try:
            response = await self._crawler.engine.download_async(
                Request(url, NO_CALLBACK, meta=request_meta)
            )
        except Exception as error:
            return Access.REFUSED if isinstance(error, SignedOut) else None
        if response.status in (403, 404):
            return Access.REFUSED
        # Whatever a member is redirected to is not the page that worked.
        if response.status >= 300 or (with_session and "redirect_urls" in response.meta):
            return None
        download = Download.of(response, refuses_sign_in=True)
        return await self._access(download, with_session) if download.is_page() else Access.OPEN

    async def _access(self, page: Download, with_session: bool) -> Access | None:
        from ...formats.html.sign_in import offers_sign_out

        selector = self._credentials.logged_in_selector(page.source.url)
        try:
            # Scripts may add what `logged_in` matches. The browser always has the session.
            if selector and with_session:
                is_member = await self._read(is_for_member, page)
            else:
                source = replace(page.source, logged_in=selector)
                is_member = await self._pool.run(offers_sign_out, source)
        except ExtractionError as error:
            return Access.REFUSED if error.code == ErrorCode.LOGIN_REQUIRED else None
        return Access.MEMBER if is_member else Access.OPEN

    async def _read(self, job: Callable[..., Value], download: Download, *arguments: Any) -> Value:
        for _ in range(_MOST_SCRIPT_REDIRECTS + 1):
            unrendered = None
            if not self._must_render(download):
                # Rendering may have set further cookies.
                source, redactor = self._for_worker(download), self._secrets.redactor
                try:
                    return await self._pool.run(job, source, *arguments, redactor)
                except ExtractionError as error:
                    if error.code != ErrorCode.NEEDS_BROWSER:
                        raise
                    unrendered = error
            try:
                if isinstance(unrendered, HasMore):
                    await self._expand_plain(download)
                else:
                    await self._render_or_follow(download)
            except ExtractionError as error:
                error.type = "html"
                if unrendered:
                    error.links, error.hints = unrendered.links, unrendered.hints
                raise
        message = "Its scripts redirect in a loop. Correct the site."
        raise ExtractionError(ErrorCode.HTTP_ERROR, message)

    def _must_render(self, download: Download) -> bool:
        is_wanted = self._render == "always" and not _is_guest(download)
        return is_wanted and not download.source.is_rendered and download.is_page()

    def _for_worker(self, download: Download) -> Source:
        source = replace(download.source, expand=self._lists.to_look_for(download))
        if _is_guest(download):
            return replace(source, can_be_rendered=self._render != "never")
        selector = self._credentials.logged_in_selector(source.url)
        return replace(
            source,
            can_be_rendered=self._render == "auto" and not source.is_rendered,
            logged_in=selector if selector and download.is_page() else "",
        )

    async def _expand_plain(self, download: Download) -> None:
        """Open a plain page's list in the browser. If that fails, the page stays as it is."""
        download.has_more = True
        if self._render == "never":
            # This is no fault, so a text that an earlier run expanded does not stay.
            self._lists.note(download, Shortfall("render=never forbids the browser to open it."))
            return
        try:
            rendering = await self._rendering(download)
        except ExtractionError as error:
            self._lists.note(download, Shortfall.of_error(error))
            return
        if rendering.markup is not None and await self._is_worth_more(download, rendering):
            download.set_rendered(download.source.url, rendering.markup)

    async def _is_worth_more(self, plain: Download, rendering: "Rendering") -> bool:
        """True if the list has grown. Whatever else scripts do to a plain page is unwanted."""
        from ...formats.html.more import growth

        change = await self._pool.run(growth, with_data(plain.source), rendering.markup)
        if rendering.has_grown:
            is_longer = change.has_more_items or change.has_more_text or self._lists.is_named
        else:
            # A short list may have grown as it loaded. After a failure, its new row is an error.
            is_longer = change.has_more_items and not rendering.shortfall
        if is_longer and change.has_lost_text:
            self._lists.note(plain, Shortfall("Its scripts take away much of the page's text."))
        return is_longer and not change.has_lost_text

    async def _rendering(self, download: Download) -> "Rendering":
        if _is_guest(download):
            message = (
                "It was requested without credentials, and needs a browser, whose scripts would "
                "have them. If it is safe to open signed in, name it in `urls`."
            )
            raise ExtractionError(ErrorCode.NEEDS_BROWSER, message)
        is_first_response = not download.is_replaced
        download.is_replaced |= not download.has_more
        renderer, expansion = self._renderer, self._lists.expansion(download)
        from ...formats.html.shell import browser_document

        page = with_data(download.source)
        content_type, body = await self._pool.run(browser_document, page)
        loads = Loads(self._crawler, page.url, body)
        try:
            rendering = await renderer.render(
                page.url, content_type, body, self._wait_for, expansion, loads
            )
        finally:
            download.inputs = loads.inputs if is_first_response else None
        self._crawler.stats.inc_value("browser/rendered")
        if rendering.shortfall:
            self._lists.note(download, rendering.shortfall)
        return rendering

    async def _render_or_follow(self, download: Download) -> None:
        """Replace the download with its rendered markup, or with what its scripts redirect to."""
        page, rendering = download.source, await self._rendering(download)
        url = canonical(rendering.url) or rendering.url
        if rendering.markup is not None:
            if self._credentials.is_sent_to_form(page.url, url):
                raise ExtractionError(ErrorCode.LOGIN_REQUIRED, SignedOut().problem["message"])
            download.set_rendered(url, rendering.markup)
            return
        first_meta = download.request.meta if download.request else {}
        inherited = {key: first_meta[key] for key in _INHERITED_META if key in first_meta}
        request = Request(url, NO_CALLBACK, meta=inherited | {"redirect_urls": [page.url]})
        download.set_response(await self._download(request))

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
        if self._render == "never":
            raise NoBrowser("Leave out render=never")
        if not has_playwright():
            raise NoBrowser(f"For the browser extra, {install_extra('browser')}")
        from ..browser.renderer import Renderer

        return Renderer(self._crawler)


def _is_guest(download: Download) -> bool:
    return bool(download.request and download.request.meta.get(meta.IS_GUEST))
