"""How hard one host may be pressed: fewer requests at once as it slows, more as it recovers."""

import math
from collections import Counter, deque
from collections.abc import Iterable
from typing import Generic, TypeVar

from .limiter import Limiter

# A host is struggling when it answers this much slower than it has shown that it can.
_SLOWDOWN_FACTOR = 3
_SLOWDOWN_SECONDS = 0.25
_SMOOTHING = 0.2
# Seconds for which a request may stand waiting in the downloader.
_SHORT_WAIT = 0.5
# A host is down once this many URLs in a row have timed out.
_MOST_TIMEOUTS = 5
# While it is down, two requests are tried, and then ever fewer: one in 3, 9, 33 and so on.
_FIRST_SAMPLES = 2
_THINNING = 4
_TRIES_FOR_LIMITER = 3

Item = TypeVar("Item")

# With more origins at once, their connections and robots.txt would be dropped between turns.
_MOST_OPEN = 100


class Pace:
    def __init__(self, most_in_flight: int) -> None:
        self._most = most_in_flight
        self.window = float(most_in_flight)
        # The seconds between requests that robots.txt asks for.
        self.crawl_delay = 0.0
        self._limiter = Limiter()
        self._in_flight = 0
        self._last_start = -math.inf
        self._latency: float | None = None
        self._usual_latency = math.inf
        self._timeouts = 0
        self._samples = self._to_skip = 0

    @property
    def extra_tries(self) -> int:
        """A refusal that came of our pace is not the page's failure."""
        return _TRIES_FOR_LIMITER if self._limiter.is_known and not self.is_down else 0

    @property
    def is_stalled(self) -> bool:
        return self._timeouts >= _MOST_TIMEOUTS

    @property
    def is_down(self) -> bool:
        return self.is_stalled or self._limiter.is_closed

    @property
    def is_full(self) -> bool:
        return self._in_flight >= (1 if self.is_down else int(self.window))

    def wait(self, now: float) -> float:
        """Seconds until the next request may start."""
        return max(self._limiter.resume_at, self._last_start + self._spacing) - now

    def room(self, now: float) -> float:
        """How many requests may be under way, without holding up other origins' requests."""
        if self._to_skip and not self._in_flight:
            return math.inf
        wait = self.wait(now)
        if wait > _SHORT_WAIT:
            return 0
        if self.is_down or (wait > 0 and not self._spacing):
            return 2
        if not self._spacing:
            return math.inf
        return max(2, (_SHORT_WAIT + (self._latency or 0)) // self._spacing)

    def skips_next(self) -> bool:
        """Whether the next request is to fail unsent, because the host is down."""
        if self._in_flight or not self._to_skip:
            return False
        self._to_skip -= 1
        return True

    def start(self, now: float) -> None:
        self._in_flight += 1
        self._last_start = now
        if self.is_down:
            self._samples += 1
            if self._samples >= _FIRST_SAMPLES:
                self._to_skip = 2 * _THINNING ** (self._samples - _FIRST_SAMPLES)

    def finish(self) -> None:
        self._in_flight -= 1

    def answered(self, latency: float, started: float = 0, was_refused: bool = False) -> None:
        self._limiter.served(started, was_refused)
        self._timeouts = self._samples = self._to_skip = 0
        previous = latency if self._latency is None else self._latency
        self._latency = previous + _SMOOTHING * (latency - previous)
        # It drifts upwards, or one quick answer would make every real page look slow for good.
        self._usual_latency = min(self._latency, self._usual_latency * 1.05 + 0.001)
        if min(latency, self._latency) > _SLOWDOWN_FACTOR * self._usual_latency + _SLOWDOWN_SECONDS:
            self.window = max(1.0, self.window - 0.5)
        else:
            self.window = min(self._most, self.window + 1 / self.window)

    def refused(
        self,
        started: float,
        now: float,
        is_explicit: bool,
        was_refused: bool = False,
        pause: float = 0,
    ) -> None:
        """A 429, which is explicit, or a 503. `pause` is what Retry-After asks for."""
        self._limiter.refused(started, now, is_explicit, was_refused, pause)
        self._timeouts = 0
        if not self.is_down:
            self._samples = self._to_skip = 0
        self.back_off()

    def timed_out(self, is_first_try: bool) -> None:
        # A few pages that hang on every try say nothing about the others.
        self._timeouts += is_first_try
        self.back_off()

    def back_off(self) -> None:
        self.window = max(1.0, self.window / 2)

    @property
    def _spacing(self) -> float:
        return max(self.crawl_delay, self._limiter.interval)


class Paces:
    """The pace of each origin, which the downloader keeps and the choice of requests heeds."""

    def __init__(self, most_in_flight: int = 8, longest_wait: float = math.inf) -> None:
        self._most_in_flight = most_in_flight
        self.longest_wait = longest_wait
        self._by_origin: dict[str, Pace] = {}

    def of(self, origin: str) -> Pace:
        if origin not in self._by_origin:
            self._by_origin[origin] = Pace(self._most_in_flight)
        return self._by_origin[origin]

    def room(self, origin: str, now: float) -> float:
        """How many of its requests may be under way, without holding up other origins' requests."""
        pace = self._by_origin.get(origin)
        # A wait past the limit fails each request at once.
        if pace is None or pace.wait(now) > self.longest_wait:
            return math.inf
        return pace.room(now)


class Lanes(Generic[Item]):
    def __init__(
        self, by_origin: Iterable[tuple[str, Item]], paces: Paces, most_in_flight: int
    ) -> None:
        self._paces, self._most_in_flight = paces, most_in_flight
        self._items: dict[str, list[Item]] = {}
        for origin, item in by_origin:
            self._items.setdefault(origin, []).append(item)
        for items in self._items.values():
            items.reverse()
        self._unopened, self._open = deque(self._items), deque[str]()
        self._in_flight: Counter[str] = Counter()
        self._total = 0

    def __bool__(self) -> bool:
        return bool(self._items)

    def take(self, now: float) -> tuple[str, Item] | None:
        """The next one whose origin has room. It is in flight until `finish`."""
        if self._total >= self._most_in_flight:
            return None
        while self._unopened and len(self._open) < _MOST_OPEN:
            self._open.append(self._unopened.popleft())
        share = max(1, self._most_in_flight // max(1, len(self._open)))
        for _ in range(len(self._open)):
            origin = self._open[0]
            self._open.rotate(-1)
            if self._in_flight[origin] < min(share, self._paces.room(origin, now)):
                return origin, self._take_from(origin)
        return None

    def finish(self, origin: str) -> None:
        self._in_flight[origin] -= 1
        self._total -= 1

    def _take_from(self, origin: str) -> Item:
        self._in_flight[origin] += 1
        self._total += 1
        item = self._items[origin].pop()
        if not self._items[origin]:
            del self._items[origin]
            self._open.pop()
        return item
