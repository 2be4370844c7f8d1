"""Scrapy's cookie middleware, on our jars. Importing it takes a tenth of a second."""

from collections.abc import Iterable
from http.cookiejar import Cookie
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http.cookies import CookieJar


class ScrapyCookies(CookiesMiddleware):
    jars: Any

    def __init__(self, crawler: Crawler, jars: Any, debug: bool) -> None:
        super().__init__(debug)
        self.crawler, self.jars = crawler, jars

    # Private in Scrapy, where it downloads the public suffix list. Our jar uses a bundled copy.
    def _process_cookies(
        self, cookies: Iterable[Cookie], *, jar: CookieJar, request: Request
    ) -> None:
        for cookie in cookies:
            jar.set_cookie_if_ok(cookie, request)
