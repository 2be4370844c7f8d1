"""Press a list's "more" control and scroll, until the page stops growing."""

import asyncio
from typing import Any

from playwright.async_api import Page

from ...corpus.records import Problem
from ...corpus.urls import origin
from ...formats.errors import ErrorCode, ExtractionError
from .lists import Expansion, Shortfall
from .reading import ReadOnly
from .tab import POLL_SECONDS, QUIET_SECONDS, Tab, script

_SCRIPTS = script("rows.js") + script("expand.js")
# Lower than the window that pages are rendered in, so that the end of a short list is out of sight.
_WINDOW: Any = {"width": 1280, "height": 800}
# Seconds to wait for a list that is expected to grow, though nothing seems under way.
_GROWTH_SECONDS = 1
# Scrolling through rows that a page already has counts for this part of a step.
_SCREEN = 1 / 20
_POLLS_AWAITED = 2
_SECTIONS_AT_ONCE = 25
# Of the size limit. The last step must still fit.
_FULL = 0.8

Snapshot = dict[str, Any]


class Expander:
    def __init__(
        self,
        tab: Tab,
        page: Page,
        expansion: Expansion,
        guard: ReadOnly,
        failures: list[tuple[str, Problem]],
        max_size: int,
    ) -> None:
        """`failures` gets each URL whose request fails, as it happens."""
        self._tab, self._page, self._expansion = tab, page, expansion
        self._guard, self._failures, self._max_size = guard, failures, max_size
        self.shortfall: Shortfall | None = None
        self._has_grown = False
        # False once the page has grown since its controls were looked for.
        self._knows_controls = False

    async def expand(self) -> bytes | None:
        """Return the grown page's markup, or None if the page is to be taken as it first was."""
        self._guard.is_on = True
        first_refusal = self._refusal_of_first_page()
        self._tab.begin_step()
        await self._page.evaluate(_SCRIPTS)
        self._seen = await self._look()
        self._most_text = self._seen["length"]
        await self._page.set_viewport_size(_WINDOW)
        steps, limit = 0.0, self._expansion.limit
        while (cost := await self._step()) is not None:
            if self._seen["has_left"]:
                self._has_grown, self.shortfall = False, None
                return None
            steps += cost
            if steps >= limit:
                self.shortfall = Shortfall(
                    f"It was still growing after {limit:,} presses or scrolls. "
                    f"For more, pass -s EXPAND_LIMIT={10 * limit}."
                )
                break
            if self._has_grown and self._seen["size"] > _FULL * self._max_size:
                self.shortfall = self._too_large()
                break
        if not self._has_grown:
            self.shortfall = self.shortfall or first_refusal
            return None
        markup = (await self._call("rows.markup", self._max_size)).encode()
        if len(markup) > self._max_size:
            self._has_grown, self.shortfall = False, self._too_large()
            return None
        return markup

    def _refusal_of_first_page(self) -> Shortfall | None:
        """Return the shortfall of a plain page that was refused its list as it loaded."""
        for request, is_paged in self._guard.refused:
            if (
                is_paged
                and request.method == "POST"
                and origin(request.url) == origin(self._tab.url)
            ):
                reason = _unsafe(request.method, is_pressed=False).reason
                return Shortfall(f"{reason} If it only reads, pass render=always.")
        return None

    def _too_large(self) -> Shortfall:
        return Shortfall(f"It grows beyond {self._max_size:,} bytes. Raise max_response_size.")

    async def _step(self) -> float | None:
        """Press or scroll once. Return the part of a step that this was, or None at the end."""
        self._tab.begin_step()
        self._reads_before = self._guard.read_count
        self._refused_before, self._failed_before = len(self._guard.refused), len(self._failures)
        self._pending_before, self._rows_before = set(self._tab.traffic.pending), self._seen["rows"]
        if count := await self._call("openSections", _SECTIONS_AT_ONCE):
            self._judge_step(await self._settle(_GROWTH_SECONDS, is_pressed=True), is_pressed=False)
            return count / _SECTIONS_AT_ONCE
        # A press might drop rows that have not been scrolled to.
        if not self._seen["has_unseen_rows"] and await self._press():
            has_grown = await self._settle(_GROWTH_SECONDS, is_pressed=True)
            self._guard.trusts_posts = False
            if not self._judge_step(has_grown, is_pressed=True):
                await self._call("giveUpControl")
            return 1 if has_grown else _SCREEN
        has_moved = await self._call("scrollOn")
        patience = 0 if has_moved else _GROWTH_SECONDS if self._has_grown else POLL_SECONDS
        # The page may notice a scroll only at its next look, as htmx does. Many have a poll for
        # something else, so each stop waits for it only where a list is known to grow.
        if (self._expansion.is_plain and not self._seen["has_unseen_rows"]) or not has_moved:
            poll = (await self._call("pollSeconds")) * _POLLS_AWAITED
            patience = max(patience, poll)
        has_grown = await self._settle(patience, is_pressed=False)
        if self._judge_step(has_grown, is_pressed=False):
            return 1 if self._has_asked or not has_moved else _SCREEN
        is_open = has_moved or not self._seen["is_at_end"]
        return _SCREEN if is_open and not self.shortfall else None

    async def _press(self) -> bool:
        selector = self._expansion.selector
        self._guard.trusts_posts = bool(selector)
        is_pressed = await self._call("pressNext", selector)
        if not (is_pressed or selector or self._knows_controls):
            self._knows_controls = True
            markup = await self._call("numbered", self._max_size)
            await self._call("choose", await self._expansion.choose(markup.encode()))
            is_pressed = await self._call("pressNext", None)
        self._guard.trusts_posts &= is_pressed
        return is_pressed

    async def _settle(self, patience: float, is_pressed: bool) -> bool:
        """Wait until the page has answered a press or a scroll. True if it has more rows."""
        traffic, before = self._tab.traffic, self._seen
        has_grown = self._has_asked = False
        while True:
            self._seen = seen = await self._look()
            # Text alone counts only after a press, since a clock on the page also changes it.
            is_longer = is_pressed and seen["length"] > self._most_text
            if seen["rows"] > before["rows"] or is_longer:
                has_grown, before = True, seen
                self._most_text = max(self._most_text, seen["length"])
            is_open = bool(traffic.pending.keys() - self._pending_before)
            self._has_asked |= bool(traffic.repeats)
            # This is no long poll, but the answer that the list is waiting for.
            if is_open and (is_pressed or self._has_grown) and not has_grown:
                if self._tab.seconds_left < _GROWTH_SECONDS:
                    self.shortfall = Shortfall(
                        "Its answer took too long. Raise `timeout`.", ErrorCode.TIMEOUT
                    )
                    self._tab.begin_step()
                    return False
                traffic.note_busy()
            is_busy = traffic.is_waiting or seen["has_timers"]
            if is_busy or self._has_asked or is_pressed:
                patience = max(patience, QUIET_SECONDS)
            quiet = min(patience, QUIET_SECONDS) if has_grown else patience
            if not is_busy and traffic.idle_seconds >= (
                _GROWTH_SECONDS if seen["is_drawing"] else quiet
            ):
                return has_grown
            await asyncio.sleep(POLL_SECONDS)
            if is_open:
                # A script may wait a moment before it shows the answer.
                await self._call("awaitTimers")

    def _judge_step(self, has_grown: bool, is_pressed: bool) -> bool:
        """Note why a step fell short, if it did. True if it brought more."""
        for url, problem in self._failures[self._failed_before :]:
            code, message = ErrorCode(problem["code"]), problem["message"]
            is_needed = origin(url) == origin(self._tab.url) or (is_pressed and not has_grown)
            # Many lists end with a 404.
            if is_needed and code is not ErrorCode.NOT_FOUND:
                self.shortfall = Shortfall(f"It needs {url.partition('?')[0]}. {message}", code)
                return False
        # A control that got to read may also have tried to write, which is no loss.
        is_starved = is_pressed and self._guard.read_count == self._reads_before
        refused = self._guard.refused[self._refused_before :]
        asked = [request for request, is_paged in refused if is_paged or is_starved]
        # An error message is growth too, but at most one row.
        has_rows = self._seen["rows"] > self._rows_before + 1
        if not has_rows and (asked or (is_starved and self._seen["has_muted"])):
            self.shortfall = _unsafe(asked[0].method if asked else None, is_pressed)
            return False
        self._has_grown |= has_grown
        self._knows_controls &= not has_grown
        return has_grown

    async def _look(self) -> Snapshot:
        if (snapshot := await self._tab.look(self._page, "growth()")) is None:
            raise ExtractionError(ErrorCode.EXTRACTOR_CRASHED, "The page left as it grew.")
        return snapshot

    async def _call(self, function: str, argument: object = None) -> Any:
        return await self._page.evaluate(f"given => __sitesheaf.{function}(given)", argument)


def _unsafe(method: str | None, is_pressed: bool) -> Shortfall:
    way = f"a {method} request" if method else "a websocket"
    advice = (
        "If it only reads, name the control in `expand`." if is_pressed and method == "POST" else ""
    )
    return Shortfall(f"It asks for more with {way}, which could change the site. {advice}".strip())
