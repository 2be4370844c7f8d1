"""Keep the site's cookies, beside those in the user's Cookie header.

Scrapy's own middleware drops that header, and downloads the public suffix list from a third party.
"""

from http.cookiejar import DefaultCookiePolicy
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from .. import meta
from ..policy.access import Access
from .base import AccessMiddleware


class CookiesMiddleware(AccessMiddleware):
    def __init__(self, access: Access) -> None:
        super().__init__(access)
        self._jar = CookieJar(DefaultCookiePolicy(strict_domain=True))
        self._is_empty = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return super().from_crawler(crawler)

    def process_request(self, request: Request) -> None:
        by_scripts = request.meta.get(meta.SCRIPT_COOKIES, "")
        if self._is_empty and not by_scripts:
            return
        request.headers.pop("Cookie", None)
        self._jar.add_cookie_header(request)
        given = self.access.headers_for(request.url).get("Cookie", "").encode()
        # The site's value wins, because it may have renewed the user's session.
        cookies = _by_name(given) | _by_name(by_scripts.encode())
        cookies |= _by_name(request.headers.get("Cookie") or b"")
        if cookies:
            request.headers["Cookie"] = b"; ".join(cookies.values())

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers:
            self._jar.extract_cookies(response, request)
            self._is_empty = False
        return response


def _by_name(header: bytes) -> dict[bytes, bytes]:
    pairs = filter(None, (pair.strip() for pair in header.split(b";")))
    return {pair.partition(b"=")[0]: pair for pair in pairs}
