"""Sign in before the first request, notice when the session has ended, and sign in again."""

import asyncio
import math
import re
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from ...corpus.records import Problem
from ...corpus.skips import Skip
from ...corpus.urls import canonical, host_of, without_signature
from .. import meta
from ..components import find_shared, shared
from ..download.failures import NotFollowed, Refusal, SignedOut
from ..download.responses import header_text, media_type
from ..links.effects import skip_if_it_acts
from ..links.scope import Reach, Scope
from ..links.views import classify_link
from .cookies import Jar, Jars
from .credentials import Credentials, has_return_url, leads_back_to, looks_like_sign_in

# If a session ends sooner than this after a renewal, another renewal would not help.
_SECONDS_BETWEEN_RENEWALS = 300

_META_OF_ONE_TRY = frozenset(
    {meta.SESSION, meta.SPOOLED, *meta.PER_HOP}
    | {"redirect_urls", "redirect_times", "redirect_ttl", "redirect_reasons"}
)

_PASSWORD_FIELD = re.compile(rb"""<input\b[^<>]{0,1000}?\btype\s*=\s*["']?password""", re.I)
_PAGE_TYPES = ("text/html", "application/xhtml+xml")
_OTHER_CHALLENGE = re.compile("basic|digest|negotiate|ntlm", re.I)


class Session:
    """The run's current sign-in. Each has a number, and a cookie jar of that number.

    So responses that were in flight when a session ended cannot overwrite the next one's cookies.
    """

    def __init__(
        self,
        credentials: Credentials,
        jars: Jars,
        sign_in: Callable[[int], Awaitable[None]] | None = None,
    ) -> None:
        self._credentials, self._jars, self._sign_in = credentials, jars, sign_in
        self._number = 0
        self._attempt: asyncio.Task[Problem | None] | None = None
        self._renewed_at = -math.inf
        # Until a page has been served, being asked to sign in may mean a wrong password.
        self.has_worked = False
        self._excused: set[str] = set()

    @property
    def jar(self) -> Jar:
        return self._jars[self._number or None]

    async def admit(self, request: Request) -> None:
        """Wait until signed in, and put the request into the session. Raises Refusal."""
        if self._sign_in is None:
            return
        attempt = self._attempt or self._start()
        while not attempt.done():
            await asyncio.wait([attempt])
            attempt = self._attempt or attempt
        if problem := attempt.result():
            raise Refusal(problem, is_transient=True)
        request.meta["cookiejar"] = request.meta.setdefault(meta.SESSION, self._number)

    def excuse(self, request: Request) -> None:
        """Note that if this request is asked to sign in, the session has not ended."""
        self._excused.add(_source_of(first_url(request)))

    def is_excused(self, source: str) -> bool:
        return _source_of(source) in self._excused

    def is_for_sign_in_page(self, request: Request) -> bool:
        """True if it follows a link to a page that may ask even a signed-in reader to sign in."""
        url = first_url(request)
        is_tool = self._credentials.is_sign_in_page(url) or classify_link(url) is Skip.TOOL
        return is_tool and bool(request.meta.get(meta.IS_LINK))

    def retry_request(self, request: Request) -> Request | None:
        """Return a copy of a request that was asked to sign in, to send in a newer session.

        It renews the session if need be, and returns None if that would not help.
        """
        if request.meta.get(meta.IS_GUEST):
            self.excuse(request)
            return None
        url = first_url(request)
        if meta.SESSION not in request.meta or not self._credentials.is_signed_in(url):
            return None
        if self.is_for_sign_in_page(request):
            return None
        if request.meta[meta.SESSION] == self._number:
            may_renew = monotonic() > self._renewed_at + _SECONDS_BETWEEN_RENEWALS
            if not (may_renew and self.has_worked):
                return None
            self._renewed_at = monotonic()
            self._start()
        is_hop = url != request.url
        request_meta = {
            key: value for key, value in request.meta.items() if key not in _META_OF_ONE_TRY
        }
        return request.replace(
            url=url,
            headers={"Referer": request.headers.getlist("Referer")} if is_hop else request.headers,
            meta=request_meta | {"dont_cache": True},
            dont_filter=True,
        )

    def _start(self) -> asyncio.Task[Problem | None]:
        self._number += 1
        self._attempt = asyncio.create_task(self._try(self._number))
        return self._attempt

    async def _try(self, number: int) -> Problem | None:
        assert self._sign_in
        try:
            await self._sign_in(number)
        except Refusal as refusal:
            return refusal.problem
        self._credentials.signed_in_domains.update(cookie.domain.lstrip(".") for cookie in self.jar)
        return None


def first_url(request: Request) -> str:
    """Return the URL that was requested, before any redirect."""
    return request.meta.get("redirect_urls", [request.url])[0]


def _source_of(url: str) -> str:
    return without_signature(canonical(url) or url)


class SessionMiddleware:
    """Holds requests until signed in, and watches responses for the end of the session.

    It comes before the policy's middlewares, so it also sees a redirect that they refuse. A sign-in
    page that is served with status 200 is left for the page's reader to find.
    """

    def __init__(self, credentials: Credentials, session: Session, scope: Scope | None) -> None:
        self._credentials, self._session, self._scope = credentials, session, scope

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (credentials := shared(crawler, Credentials)).has_secrets:
            raise NotConfigured
        return cls(credentials, shared(crawler, Session), find_shared(crawler, Scope))

    async def process_request(self, request: Request) -> None:
        if request.meta.get(meta.IS_GUEST):
            # The HTTP cache would mix up what a guest and a member are shown.
            request.meta["dont_cache"] = True
        elif not request.meta.get(meta.IS_SIGN_IN):
            await self._session.admit(request)
        elif "redirect_urls" in request.meta:
            self._check_landing(request.url)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if not self._is_watched(request):
            return response
        if not self._asks_to_sign_in(request, response):
            is_served = response.status < 300 or response.status == 304
            if is_served and not self._session.has_worked:
                self._session.has_worked = not _has_password_field(response)
            return response
        if retry := self._session.retry_request(request):
            return retry
        if self._may_be_harmless(request, response):
            return response
        raise SignedOut(response)

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        is_refused = isinstance(exception, Refusal) and not exception.is_transient
        if not (is_refused and self._is_watched(request) and self._is_sent_to_sign_in(request)):
            return None
        if retry := self._session.retry_request(request):
            return retry
        raise SignedOut

    def _check_landing(self, url: str) -> None:
        """Refuse a redirect from the form to a page that acts, as WordPress's dashboard does."""
        reason = skip_if_it_acts(url, self._credentials.is_signed_in, is_redirect=True)
        if reason and not self._credentials.is_sign_in_page(url):
            raise NotFollowed(reason)

    def _is_watched(self, request: Request) -> bool:
        if request.meta.get(meta.IS_GUEST):
            return False
        if request.meta.get(meta.IS_RESOURCE):
            return self._credentials.has_session and self._credentials.is_signed_in(request.url)
        # robots.txt and sitemaps, known by their own size limit, are often only guesses.
        if request.meta.get(meta.IS_SIGN_IN) or meta.MAX_SIZE in request.meta:
            return False
        return self._credentials.is_signed_in(first_url(request))

    def _asks_to_sign_in(self, request: Request, response: Response) -> bool:
        if response.status == 401:
            return self._credentials.has_session
        if response.status == 403 and _has_password_field(response):
            return True
        if request.meta.get(meta.IS_RESOURCE):
            target = canonical(header_text(response.headers, "Location"), request.url) or ""
            return 300 < response.status < 400 and self._credentials.is_sign_in_page(target)
        # Only pages count: a document's URL on another host may look like a sign-in page's.
        if media_type(response) not in _PAGE_TYPES or not self._is_sent_to_sign_in(request):
            return False
        url = request.url
        is_certain = has_return_url(url) and self._credentials.is_sign_in_page(url)
        return is_certain or self._is_elsewhere(request) or _has_password_field(response)

    def _is_sent_to_sign_in(self, request: Request) -> bool:
        """True if the request was redirected to a URL that looks like a sign-in page's."""
        requested, url = first_url(request), request.url
        if requested == url:
            return False
        is_new = has_return_url(url) or not looks_like_sign_in(requested)
        return leads_back_to(url, requested) or (is_new and self._credentials.is_sign_in_page(url))

    def _is_elsewhere(self, request: Request) -> bool:
        """True if a redirect has left the host, or the harvest's scope."""
        scope = self._scope if request.meta.get(meta.IS_LINK) else None
        if scope and scope.reach(request.url) is not Reach.RECORD:
            return True
        return host_of(request.url) != host_of(first_url(request))

    def _may_be_harmless(self, request: Request, response: Response) -> bool:
        """True if this demand to sign in need not mean that the session has ended."""
        if request.meta.get(meta.IS_RESOURCE):
            # The page may work without it; `logged_in` will show whether it does.
            return bool(self._credentials.logged_in)
        # One folder of a site may have a password of its own.
        challenge = header_text(response.headers, "WWW-Authenticate")
        return self._session.has_worked and bool(_OTHER_CHALLENGE.match(challenge))


def _has_password_field(response: Response) -> bool:
    return bool(_PASSWORD_FIELD.search(response.body))
