"""Answer each of Chromium's requests through Scrapy's downloader, and so under all of its rules.

The interception is the whole browser's. Playwright's own, page by page, misses redirects and
workers.
"""

import asyncio
from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, CDPSession, Error
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.datatypes import LocalCache

from .. import meta
from ..http.failures import describe
from ..items import Problem
from ..policy.access import Access
from ..policy.actions import signs_out
from ..policy.urls import parse_url, request_url

_NEVER_LOADED = frozenset(
    "Image Media Font TextTrack Manifest Ping Prefetch EventSource CSPViolationReport".split()
)
_SHARED_BY_PAGES = ("Script", "Stylesheet")
# A failure is held back until the page has drawn the rest, so that its effect can be told apart.
_FAILURE_DELAY = 0.5
_CACHED_BYTES = 50_000_000
_FRAMING = (b"content-encoding", b"content-length", b"transfer-encoding", b"content-disposition")


class Relay:
    def __init__(self, crawler: Crawler, access: Access) -> None:
        self._crawler = crawler
        self._access = access
        # The pages being rendered, already downloaded. No other document is ever opened.
        self.documents: dict[str, list[Response]] = {}
        self.problems: LocalCache[str, Problem] = LocalCache(1000)
        self._cache: dict[str, Response] = {}

    async def attach(self, browser: Browser) -> None:
        session = await browser.new_browser_cdp_session()
        session.on("Fetch.requestPaused", lambda paused: self._answer(session, paused))
        await session.send("Fetch.enable")

    async def _answer(self, session: CDPSession, paused: dict[str, Any]) -> None:
        response = await self._response(paused["request"], paused["resourceType"])
        has_failed = (
            response.status >= 429 if response else paused["request"]["url"] in self.problems
        )
        if has_failed:
            await asyncio.sleep(_FAILURE_DELAY)
        answer = {"requestId": paused["requestId"]}
        # The page may have closed in the meantime.
        with suppress(Error):
            if response:
                await session.send("Fetch.fulfillRequest", answer | _fulfilment(response))
            else:
                await session.send("Fetch.failRequest", answer | {"errorReason": "Aborted"})

    async def _response(self, asked: dict[str, Any], kind: str) -> Response | None:
        url = asked["url"]
        if kind == "Document":
            return next(iter(self.documents.get(url, ())), None)
        is_icon = asked["headers"].get("Accept", "").startswith("image/")
        if kind in _NEVER_LOADED or is_icon or not self.documents:
            return None
        # A page's script may end an idle session.
        if signs_out(url) and self._access.is_signed_in(url):
            return None
        if url in self._cache:
            return self._cache[url]
        request = self._request(asked)
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            self.problems[url] = describe(error, request)
            return None
        if kind in _SHARED_BY_PAGES and response.status == 200:
            self._cache[url] = response
            while sum(len(kept.body) for kept in self._cache.values()) > _CACHED_BYTES:
                del self._cache[next(iter(self._cache))]
        return response

    def _request(self, asked: dict[str, Any]) -> Request:
        headers = {name.title(): value for name, value in asked["headers"].items()}
        terms = {
            meta.IS_RESOURCE: True,
            "verbatim_url": True,
            meta.MAX_SIZE: self._access.max_response_size,
            "dont_obey_robotstxt": True,
            "dont_retry": asked["method"] != "GET",
            meta.SCRIPT_COOKIES: headers.pop("Cookie", ""),
        }
        body = b"".join(
            b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ())
        )
        url = request_url(parse_url(asked["url"]))
        return Request(url, NO_CALLBACK, asked["method"], headers, body, meta=terms)


def _fulfilment(response: Response) -> dict[str, Any]:
    return {
        "responseCode": response.status,
        "responsePhrase": "-",
        "responseHeaders": [
            {"name": name.decode("latin-1"), "value": value.decode("latin-1")}
            for name, values in response.headers.items()
            for value in values
            if name.lower() not in _FRAMING
        ],
        "body": b64encode(response.body).decode(),
    }
