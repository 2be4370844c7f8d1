"""The session that `login` opens: sign in once, and again when it has expired."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from time import monotonic

from scrapy import Request

from .. import meta
from ..items import Problem
from ..policy.access import Access
from ..policy.reasons import Skip
from ..policy.views import judge_link
from .cookies import Jar, Jars
from .failures import Refusal

# A session that ends sooner than this after a renewal would not be cured by another.
_SECONDS_BETWEEN_RENEWALS = 300


class Session:
    """Each sign-in has a number, and a cookie jar of that number.

    So the answers to requests that were under way when a session ended cannot overwrite the next
    one's cookies.
    """

    def __init__(
        self,
        access: Access,
        jars: Jars,
        sign_in: Callable[[int], Awaitable[None]] | None = None,
    ) -> None:
        self._access, self._jars, self._sign_in = access, jars, sign_in
        self._number = 0
        self._attempt: asyncio.Task[Problem | None] | None = None
        self._renewed_at = -math.inf
        # Until a page has been served, being asked to sign in may mean a wrong password.
        self.has_worked = False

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

    def is_for_sign_in_page(self, request: Request) -> bool:
        """Whether it follows a link to a page that may ask even a signed-in reader to sign in."""
        url = first_url(request)
        is_tool = self._access.is_sign_in_page(url) or judge_link(url) is Skip.TOOL
        return is_tool and bool(request.meta.get(meta.IS_LINK))

    def repeat(self, request: Request) -> Request | None:
        """For a request that was asked to sign in: the same in a newer session, if one is due."""
        url = first_url(request)
        if meta.SESSION not in request.meta or not self._access.is_signed_in(url):
            return None
        if self.is_for_sign_in_page(request):
            return None
        if request.meta[meta.SESSION] == self._number:
            is_due = monotonic() > self._renewed_at + _SECONDS_BETWEEN_RENEWALS
            if not (is_due and self.has_worked):
                return None
            self._renewed_at = monotonic()
            self._start()
        is_hop = url != request.url
        terms = {key: value for key, value in request.meta.items() if key not in _OF_ONE_TRY}
        return request.replace(
            url=url,
            headers={"Referer": request.headers.getlist("Referer")} if is_hop else request.headers,
            meta=terms | {"dont_cache": True},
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
        self._access.signed_in_domains.update(cookie.domain.lstrip(".") for cookie in self.jar)
        return None


_OF_ONE_TRY = frozenset(
    {meta.SESSION, meta.SPOOLED, *meta.PER_HOP}
    | {"redirect_urls", "redirect_times", "redirect_ttl", "redirect_reasons"}
)


def first_url(request: Request) -> str:
    """The address that was asked for, before any redirect."""
    return request.meta.get("redirect_urls", [request.url])[0]
