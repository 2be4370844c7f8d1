"""Chromium's only ways to the network: Scrapy's downloader, and a proxy for websockets."""

import asyncio
import re
from base64 import b64decode, b64encode
from collections import Counter
from contextlib import closing, suppress
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Browser, CDPSession, Error
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.datatypes import LocalCache

from ...corpus.records import Problem
from ..components import shared
from ..download.failures import describe
from ..download.hosts import HostPolicy
from ..download.policy import resolve
from ..signin.credentials import Credentials
from .loads import STATIC, resource_request, would_sign_out
from .tab import POLL_SECONDS, Tab

_NEVER_LOADED = frozenset(
    "Image Media Font TextTrack Manifest Ping Prefetch EventSource CSPViolationReport".split()
)
# A failure is delayed until the page has drawn the rest, so that its own effect can be seen.
_FAILURE_DELAY = 0.5
_CACHED_BYTES = 50_000_000
_FRAMING = (b"content-encoding", b"content-length", b"transfer-encoding", b"content-disposition")

_CONNECT = re.compile(rb"CONNECT \[?([\w.:-]+?)\]?:(\d+) ")
# Seconds to wait for a page to announce a websocket, which it may do after connecting.
_ANNOUNCEMENT_SECONDS = 2


class Relay:
    """Answers each of Chromium's requests through Scrapy's downloader, and so under its policy.

    It intercepts for the whole browser. Playwright's own interception, page by page, misses
    redirects and workers.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._credentials = shared(crawler, Credentials)
        # The open tabs, by the id of their main frame.
        self.tabs: dict[str, Tab] = {}
        self.problems: LocalCache[str, Problem] = LocalCache(1000)
        self._cache: dict[str, Response] = {}

    async def attach(self, browser: Browser) -> None:
        session = await browser.new_browser_cdp_session()
        session.on("Fetch.requestPaused", lambda paused: self._answer(session, paused))
        await session.send("Fetch.enable")

    async def _answer(self, session: CDPSession, paused: dict[str, Any]) -> None:
        tab = self.tabs.get(paused["frameId"])
        response = await self._response(paused["request"], paused["resourceType"], tab)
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

    async def _response(
        self, request_data: dict[str, Any], kind: str, tab: Tab | None
    ) -> Response | None:
        url, method = request_data["url"], request_data["method"]
        headers = {name.title(): value for name, value in request_data["headers"].items()}
        if kind == "Document" and not (tab and tab.may_navigate):
            return tab.document_at(url) if tab else None
        is_icon = headers.get("Accept", "").startswith("image/")
        if kind in _NEVER_LOADED or is_icon or not self.tabs:
            return None
        if would_sign_out(url, self._credentials):
            return None
        body = b"".join(
            b64decode(part.get("bytes", "")) for part in request_data.get("postDataEntries", ())
        )
        request = resource_request(self._crawler, url, method, headers, body)
        # A shared worker or a blank frame names no tab, so it may belong to any of them.
        tabs = [tab] if tab else list(self.tabs.values())
        if not all(each.allows(request, kind) for each in tabs):
            return None
        exchanges = [
            (each.loads, each.loads.note_request(url, method, headers, kind, each is tab))
            for each in tabs
            if each.loads
        ]
        answer = await self._download(request, kind, tab)
        for loads, exchange in exchanges:
            loads.note_answer(exchange, answer)
        if isinstance(answer, Response):
            return answer
        self.problems[url] = answer
        return None

    async def _download(self, request: Request, kind: str, tab: Tab | None) -> Response | Problem:
        """Download it, unless it is a script or a style sheet that an earlier page has loaded."""
        # A script may differ for a guest, as the run is while it signs in.
        is_shared = kind in STATIC and not (tab and tab.may_navigate)
        if is_shared and request.url in self._cache:
            return self._cache[request.url]
        download = self._crawler.engine.download_async
        try:
            response = await (tab.send(request, kind, download) if tab else download(request))
        except Exception as error:
            return describe(error, request)
        if is_shared and response.status == 200:
            self._cache[request.url] = response
            while sum(len(kept.body) for kept in self._cache.values()) > _CACHED_BYTES:
                del self._cache[next(iter(self._cache))]
        return response


class WebsocketProxy:
    """A proxy that lets nothing through but the websockets that pages announce.

    The `Relay` answers all other requests before they get here. So whatever else arrives is
    Chromium calling home, or something that slipped past.
    """

    def __init__(self, hosts: HostPolicy, max_size: int) -> None:
        self._hosts, self._max_size = hosts, max_size
        self._expected: Counter[tuple[str, int]] = Counter()
        self._tunnels: set[asyncio.StreamWriter] = set()

    async def open(self) -> int:
        """Start the proxy and return its port."""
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
            target = _CONNECT.match(await reader.readuntil(b"\r\n\r\n"))
            upstream = target and await self._connect(target[1].decode(), int(target[2]))
            writer.write(
                b"HTTP/1.1 200 OK\r\n\r\n" if upstream else b"HTTP/1.1 403 Forbidden\r\n\r\n"
            )
            if upstream:
                await asyncio.gather(
                    self._pump(reader, upstream[1]), self._pump(upstream[0], writer)
                )
        self._tunnels.discard(writer)

    async def _connect(
        self, host: str, port: int
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter] | None:
        deadline = monotonic() + _ANNOUNCEMENT_SECONDS
        while not self._expected[host, port]:
            if monotonic() > deadline:
                return None
            await asyncio.sleep(POLL_SECONDS)
        self._expected[host, port] -= 1
        hosts, host = self._hosts.for_resources(), host.rstrip(".")
        if hosts.check_url(f"http://[{host}]/" if ":" in host else f"http://{host}/"):
            return None
        addresses = await resolve(host)
        for address in () if hosts.check_addresses(host, addresses) else addresses:
            with suppress(OSError):
                return await asyncio.open_connection(address, port)
        return None

    async def _pump(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        allowance = self._max_size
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
