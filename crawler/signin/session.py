"""Sign in before the first request, notice when the session has ended, and sign in again."""

import asyncio
import math
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from ...corpus.records import Problem, new_problem
from ...corpus.skips import Skip
from ...corpus.urls import canonical, host_of, origin
from ...formats.errors import ErrorCode
from .. import meta
from ..components import find_shared, shared
from ..download.failures import NotFollowed, Refusal, SignedOut
from ..download.responses import header_text, media_type
from ..links.commands import may_act_without_label
from ..links.patterns import address_of
from ..links.scope import Reach, Scope
from ..links.views import suspicion_of
from .cookies import Jar, Jars
from .credentials import Credentials, has_return_url, leads_back_to, looks_like_sign_in
from .witnesses import ServedPages, Standing, Visit, Witnesses

# If a session ends sooner than this after a renewal, another renewal would not help.
_SECONDS_BETWEEN_RENEWALS = 300

_META_OF_ONE_TRY = frozenset(
    {meta.SESSION, meta.SPOOLED, *meta.PER_HOP}
    | {"redirect_urls", "redirect_times", "redirect_ttl", "redirect_reasons"}
)

_PASSWORD_FIELD = re.compile(rb"""<input\b[^<>]{0,1000}?\btype\s*=\s*["']?password""", re.I)
_PAGE_TYPES = ("text/html", "application/xhtml+xml")
_OTHER_CHALLENGE = re.compile("basic|digest|negotiate|ntlm", re.I)
# A larger document is not worth downloading again to check the session.
_LARGEST_WITNESS = 1_000_000

_NOT_ALLOWED = new_problem(
    ErrorCode.LOGIN_REQUIRED,
    "The account may not read it: the site asks to sign in, though the session works. "
    "Use another account, or `exclude` it.",
)
_PERHAPS_NOT_ALLOWED = new_problem(
    ErrorCode.LOGIN_REQUIRED,
    "The site asks to sign in. Either the account may not read it, or the session has ended: "
    "check `login`, `cookies` or `headers`. `logged_in` helps to tell which.",
)


class Session:
    """The run's current sign-in. Each has a number, and a cookie jar of that number.

    So responses that were in flight when a session ended cannot overwrite the next one's cookies.
    """

    # The `Extractor` sets this, since it takes a worker to tell what a page shows.
    visit: Visit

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
        # The number of the latest session that was renewed for a page, and still refused it.
        self._renewed_in_vain: int | None = None
        self._excused: set[str] = set()
        # Both by origin. Each session finds its own witnesses.
        self._served: defaultdict[str, ServedPages] = defaultdict(ServedPages)
        self._witnesses: dict[str, Witnesses] = {}

    @property
    def jar(self) -> Jar:
        return self._jars[self._number or None]

    async def ready_jar(self) -> Jar:
        """Return the jar, once no sign-in is under way."""
        while self._attempt and not self._attempt.done():
            await asyncio.wait([self._attempt])
        return self.jar

    async def admit(self, request: Request) -> None:
        """Wait until signed in, and put the request into the session. Raises Refusal."""
        # A request with a jar of its own is to go without the session.
        if self._sign_in is None or isinstance(request.meta.get("cookiejar"), Jar):
            return
        attempt = self._attempt or self._start()
        await self.ready_jar()
        if problem := (self._attempt or attempt).result():
            raise Refusal(problem, is_transient=True)
        request.meta["cookiejar"] = request.meta.setdefault(meta.SESSION, self._number)

    def is_excused(self, source: str) -> bool:
        """True if its being asked to sign in does not mean that the session has ended."""
        return (canonical(source) or source) in self._excused

    def is_for_sign_in_page(self, request: Request) -> bool:
        """True if it follows a link to a page that may ask even a signed-in reader to sign in."""
        url = first_url(request)
        is_tool = (
            self._credentials.is_sign_in_page(url) or suspicion_of(address_of(url)) is Skip.TOOL
        )
        return is_tool and bool(request.meta.get(meta.IS_LINK))

    async def on_served(self, request: Request) -> None:
        """Remember a page that has worked. It may show that earlier refusals were harmless."""
        server = origin(first_url(request))
        self._served[server].add(request.url)
        witnesses = self._witnesses.get(server)
        # A check may be rendering the very page that waits for this resource.
        if not (witnesses and witnesses.doubted) or request.meta.get(meta.IS_RESOURCE):
            return
        if witnesses.can_learn_more and await witnesses.check() is Standing.ALIVE:
            self._excuse(witnesses)

    async def on_refused(self, request: Request) -> Request | Problem | Standing:
        """Decide about a request that was asked to sign in, renewing the session if that may help.

        Return a copy to send in a newer session, or the problem of a page that the account may not
        read, or else what is known about the session.
        """
        url = first_url(request)
        if request.meta.get(meta.IS_GUEST):
            self._excused.add(_source_of(request))
            return Standing.UNKNOWN
        if not self._credentials.is_signed_in(url) or self.is_for_sign_in_page(request):
            return Standing.UNKNOWN
        served = self._served[origin(url)]
        served.discard(request.url)
        witnesses = self._witnesses.setdefault(origin(url), Witnesses(served, self.visit))
        # With `logged_in`, the page is judged instead of its data, and a check may be rendering it.
        is_judged = not (request.meta.get(meta.IS_RESOURCE) and self._credentials.logged_in)
        standing = Standing.UNKNOWN
        if is_judged and not self._is_outdated(request):
            standing = await witnesses.check()
        if self._is_outdated(request) or (standing is not Standing.ALIVE and self._renew()):
            return self._repeat(request)
        if not is_judged:
            return standing
        if request.meta.get(meta.IS_REPEATED):
            self._renewed_in_vain = self._number
        witnesses.doubted.add(_source_of(request))
        is_fresh = standing is Standing.UNPROVEN and self._renewed_in_vain == self._number
        if standing is Standing.ALIVE or is_fresh:
            self._excuse(witnesses)
            return _NOT_ALLOWED
        return standing

    def _excuse(self, witnesses: Witnesses) -> None:
        # A check that overlapped a renewal says nothing about the session before it.
        if witnesses in self._witnesses.values():
            self._excused |= witnesses.doubted
            witnesses.doubted.clear()

    def _is_outdated(self, request: Request) -> bool:
        return request.meta.get(meta.SESSION, self._number) != self._number

    def _renew(self) -> bool:
        """Start to sign in again, unless that is impossible or would not help. True if it did."""
        is_due = monotonic() > self._renewed_at + _SECONDS_BETWEEN_RENEWALS
        if not (self._sign_in and is_due and self.has_worked):
            return False
        self._renewed_at = monotonic()
        self._witnesses.clear()
        self._start()
        return True

    def _repeat(self, request: Request) -> Request:
        url = first_url(request)
        is_hop = url != request.url
        request_meta = {
            key: value for key, value in request.meta.items() if key not in _META_OF_ONE_TRY
        }
        return request.replace(
            url=url,
            headers={"Referer": request.headers.getlist("Referer")} if is_hop else request.headers,
            meta=request_meta | {"dont_cache": True, meta.IS_REPEATED: True},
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


def may_land_on(url: str, credentials: Credentials) -> bool:
    """False if signing in must not go on to the page: it acts, as WordPress's dashboard does."""
    return not may_act_without_label(address_of(url)) or credentials.is_sign_in_page(url)


def problem_of(decision: Problem | Standing) -> Problem | None:
    """Return the error for what `on_refused` has decided, or None if the usual one fits."""
    if isinstance(decision, Standing):
        return _PERHAPS_NOT_ALLOWED if decision is Standing.UNPROVEN else None
    return decision


def _source_of(request: Request) -> str:
    entry, url = request.meta.get(meta.ENTRY), first_url(request)
    return entry.source if entry else canonical(url) or url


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
        elif "redirect_urls" in request.meta and not may_land_on(request.url, self._credentials):
            raise NotFollowed(Skip.ACTS)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not self._is_watched(request):
            return response
        is_refused = self._asks_to_sign_in(request, response)
        if request.meta.get(meta.IS_CHECK):
            if is_refused:
                raise SignedOut(response)
            return response
        if not is_refused:
            await self._note_served(request, response)
            return response
        decision = await self._session.on_refused(request)
        if isinstance(decision, Request):
            return decision
        if isinstance(decision, Standing) and self._may_be_harmless(request, response, decision):
            return response
        raise _refusal(decision, response)

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        is_refused = isinstance(exception, Refusal) and not exception.is_transient
        if not (is_refused and self._is_watched(request) and self._is_sent_to_sign_in(request)):
            return None
        if request.meta.get(meta.IS_CHECK):
            raise SignedOut
        if isinstance(decision := await self._session.on_refused(request), Request):
            return decision
        raise _refusal(decision, None)

    async def _note_served(self, request: Request, response: Response) -> None:
        if response.status >= 300 and response.status != 304:
            return
        kind, cached = media_type(response), request.meta.get(meta.CACHED)
        if response.status == 304:
            may_be_witness = cached is not None and cached.type == "html"
        elif request.meta.get(meta.IS_RESOURCE):
            may_be_witness = request.method == "GET" and "json" in kind
        else:
            is_small = meta.SPOOLED not in request.meta and len(response.body) <= _LARGEST_WITNESS
            may_be_witness = kind in _PAGE_TYPES or is_small
        if (may_be_witness or not self._session.has_worked) and not _has_password_field(response):
            self._session.has_worked = True
            if may_be_witness:
                await self._session.on_served(request)

    def _is_watched(self, request: Request) -> bool:
        if request.meta.get(meta.IS_CHECK):
            return True
        if request.meta.get(meta.IS_GUEST) or request.meta.get(meta.IS_SIGN_IN):
            return False
        if request.meta.get(meta.IS_RESOURCE):
            return self._credentials.has_session and self._credentials.is_signed_in(request.url)
        # robots.txt and sitemaps, known by their own size limit, are often only guesses.
        if meta.MAX_SIZE in request.meta:
            return False
        return self._credentials.is_signed_in(first_url(request))

    def _asks_to_sign_in(self, request: Request, response: Response) -> bool:
        if response.status == 401 or (response.status == 403 and _has_password_field(response)):
            return True
        if request.meta.get(meta.IS_RESOURCE):
            target = canonical(header_text(response.headers, "Location"), request.url) or ""
            return 300 < response.status < 400 and self._credentials.is_sign_in_page(target)
        # Only pages count: a document's URL on another host may look like a sign-in page's.
        if media_type(response) not in _PAGE_TYPES or not self._is_sent_to_sign_in(request):
            return False
        url = request.url
        is_certain = has_return_url(url) and self._credentials.is_sign_in_page(url)
        is_certain |= self._credentials.is_sent_to_form(first_url(request), url)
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

    def _may_be_harmless(self, request: Request, response: Response, standing: Standing) -> bool:
        """True if this demand to sign in need not mean that the session has ended."""
        if request.meta.get(meta.IS_RESOURCE):
            # The page may work without it; `logged_in` will show whether it does.
            return bool(self._credentials.logged_in)
        if standing is Standing.ENDED:
            return False
        # A header that has never opened anything may be no key at all.
        if response.status == 401 and not self._credentials.has_session:
            return True
        # One folder of a site may have a password of its own.
        challenge = header_text(response.headers, "WWW-Authenticate")
        return self._session.has_worked and bool(_OTHER_CHALLENGE.match(challenge))


def _refusal(decision: Problem | Standing, response: Response | None) -> Refusal:
    problem = problem_of(decision)
    return Refusal(problem, response=response) if problem else SignedOut(response)


def _has_password_field(response: Response) -> bool:
    return bool(_PASSWORD_FIELD.search(response.body))
