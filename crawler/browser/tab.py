"""A tab of the browser: what its scripts find there, what it may request, and when it is idle."""

import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

from playwright.async_api import Error, Page, Request
from scrapy import http

from ...corpus.urls import origin
from .loads import Loads, Profile

Downloader = Callable[[http.Request], Awaitable[http.Response]]

QUIET_SECONDS = 0.25
POLL_SECONDS = 0.05
# Seconds to wait for an idle page that does not yet show what is expected.
PATIENCE = 5
DATA = ("xhr", "fetch")
CONTENT_BEARING = ("script", *DATA)
# Seconds after which an open request counts as a long poll, and is no longer waited for.
_LONG_POLL = 10
# A page that asks for the same thing this often without growing is polling.
_MOST_REPEATS = 3


def script(name: str) -> str:
    return Path(__file__).with_name(name).read_text()


_WATCH = script("watch.js")


class Traffic:
    """Follows the requests that may still bring a page its content."""

    def __init__(self, page: Page, kinds: tuple[str, ...]) -> None:
        self._kinds = kinds
        # When each was made.
        self.pending: dict[Request, float] = {}
        self.repeats: Counter[str] = Counter()
        self._busy_at = monotonic()
        page.on("request", self._on_request)
        page.on("response", lambda response: self._on_finished(response.request))
        page.on("requestfinished", self._on_finished)
        page.on("requestfailed", self._on_finished)

    @property
    def is_waiting(self) -> bool:
        return any(monotonic() - since < _LONG_POLL for since in self.pending.values())

    @property
    def idle_seconds(self) -> float:
        return monotonic() - self._busy_at

    def note_busy(self) -> None:
        self._busy_at = monotonic()

    def _on_request(self, request: Request) -> None:
        address = request.url.partition("?")[0]
        self.repeats[address] += 1
        if request.resource_type in self._kinds and self.repeats[address] <= _MOST_REPEATS:
            self.pending[request] = monotonic()
            self.note_busy()

    def _on_finished(self, request: Request) -> None:
        if self.pending.pop(request, None):
            self.note_busy()


class Tab:
    """The `Renderer` opens `url` in it and calls `run`. The `Relay` asks it about each request."""

    # If False, it gets only the documents that `document_at` has.
    may_navigate = False
    wait_for: str | None = None

    def __init__(self, url: str, profile: Profile, loads: Loads | None = None) -> None:
        """The `Relay` notes the tab's requests in `loads`."""
        self.url, self._profile, self.loads = url, profile, loads
        # True once `run` has its result, which no later failure of the browser spoils.
        self.is_done = False

    def document_at(self, url: str) -> http.Response | None:
        return None

    def allows(self, request: http.Request, kind: str) -> bool:
        """True if the request may be sent. `kind` is Chromium's, such as Script or Fetch."""
        return True

    def allows_socket(self, url: str) -> bool:
        return True

    async def send(self, request: http.Request, kind: str, download: Downloader) -> http.Response:
        return await download(request)

    async def prepare(self, page: Page) -> None:
        kinds = ("document", *CONTENT_BEARING) if self.may_navigate else CONTENT_BEARING
        self.traffic = Traffic(page, kinds)
        await page.add_init_script(_WATCH)
        for cookie in self._profile.cookies:
            # Chromium refuses some cookies that the downloader keeps, and still sends.
            with suppress(Error):
                await page.context.add_cookies([cookie])
        storage = self._profile.storage
        stores = {"localStorage": storage.local, "sessionStorage": storage.session}
        for store, items in stores.items():
            if pairs := list(items.items()):
                await page.add_init_script(
                    f"if (location.origin === {json.dumps(origin(self.url))}) "
                    f"for (const item of {json.dumps(pairs)}) {store}.setItem(...item)"
                )

    async def run(self, page: Page) -> None:
        raise NotImplementedError

    async def within(self, seconds: float, work: Awaitable[None]) -> None:
        """Await the work, which has that long for each of its steps. Raises TimeoutError."""
        self._seconds = seconds
        async with asyncio.timeout(seconds) as self._deadline:
            await work

    @property
    def seconds_left(self) -> float:
        return (self._deadline.when() or 0) - asyncio.get_running_loop().time()

    def begin_step(self) -> None:
        """Give the page its full time again, since it has something new to do."""
        self._deadline.reschedule(asyncio.get_running_loop().time() + self._seconds)
        self.traffic.repeats.clear()
        self.traffic.note_busy()

    async def look(self, page: Page, call: str = "look()") -> dict[str, Any] | None:
        """Return what that function of our scripts sees, or None between two documents."""
        # Check this before reading the page, so that what a last response brings is seen.
        is_waiting = self.traffic.is_waiting
        try:
            snapshot = await page.evaluate(f"__sitesheaf.{call}")
        except Error as error:
            if "navigat" not in error.message:
                raise
            snapshot = None
        if snapshot is None or is_waiting or snapshot["has_timers"]:
            self.traffic.note_busy()
        return snapshot
