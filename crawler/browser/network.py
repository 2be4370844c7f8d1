"""Answer each of Chromium's requests through Scrapy's downloader, and so under all of its rules.

The interception is the whole browser's. Playwright's own, page by page, misses redirects and
workers.
"""

import asyncio
import re
from base64 import b64decode, b64encode
from collections import Counter
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Browser, CDPSession, Error
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.datatypes import LocalCache

from ...corpus.records import Problem
from ...corpus.urls import parse_url, request_url
from .. import meta
from ..download.failures import describe
from ..download.policy import resolve
from ..links.actions import signs_out
from ..signin.credentials import Access

_NEVER_LOADED = frozenset(
    "Image Media Font TextTrack Manifest Ping Prefetch EventSource CSPViolationReport".split()
)
_SHARED_BY_PAGES = ("Script", "Stylesheet")
# A failure is held back until the page has drawn the rest, so that its effect can be told apart.
_FAILURE_DELAY = 0.5
_CACHED_BYTES = 50_000_000
_FRAMING = (b"content-encoding", b"content-length", b"transfer-encoding", b"content-disposition")

_CONNECT = re.compile(rb"CONNECT \[?([\w.:-]+?)\]?:(\d+) ")
# A page's word of a websocket may arrive after the connection does.
_PATIENCE = 2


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


class Gate:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._expected: Counter[tuple[str, int]] = Counter()
        self._tunnels: set[asyncio.StreamWriter] = set()

    async def open(self) -> int:
        """The port."""
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        return self._server.sockets[0].getsockname()[1]

    def close(self) -> None:
        self._server.close()
        for tunnel in self._tunnels:
            tunnel.close()

    def expect(self, websocket_url: str) -> None:
        url = urlsplit(websocket_url)
        self._expected[url.hostname or "", url.port or (443 if url.scheme == "wss" else 80)] += 1

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._tunnels.add(writer)
        with closing(writer), suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            asked = _CONNECT.match(await reader.readuntil(b"\r\n\r\n"))
            far = asked and await self._connect(asked[1].decode(), int(asked[2]))
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n" if far else b"HTTP/1.1 403 Forbidden\r\n\r\n")
            if far:
                await asyncio.gather(self._pump(reader, far[1]), self._pump(far[0], writer))
        self._tunnels.discard(writer)

    async def _connect(
        self, host: str, port: int
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter] | None:
        for _ in range(20):
            if not self._expected[host, port]:
                await asyncio.sleep(_PATIENCE / 20)
        if not self._expected[host, port]:
            return None
        self._expected[host, port] -= 1
        hosts, host = self._access.hosts_for_resources(), host.rstrip(".")
        if hosts.check_url(f"http://[{host}]/" if ":" in host else f"http://{host}/"):
            return None
        addresses = await resolve(host)
        for address in () if hosts.check_addresses(host, addresses) else addresses:
            with suppress(OSError):
                return await asyncio.open_connection(address, port)
        return None

    async def _pump(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        allowance = self._access.max_response_size
        with closing(writer), suppress(OSError):
            while (data := await reader.read(65536)) and (allowance := allowance - len(data)) >= 0:
                writer.write(data)
                await writer.drain()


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
