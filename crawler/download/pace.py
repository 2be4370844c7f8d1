"""How fast each host may be asked: fewer requests at once as it slows, more as it recovers."""

import math
from collections.abc import Callable, Iterable, Iterator
from time import monotonic

from .limiter import Limiter

# A host is struggling when it answers this much slower than it has shown that it can.
_SLOWDOWN_FACTOR = 3
_SLOWDOWN_SECONDS = 0.25
_SMOOTHING = 0.2
# The seconds for which a request may wait in the downloader.
_SHORT_WAIT = 0.5
# A host is down once this many URLs in a row have timed out.
_MOST_TIMEOUTS = 5
# While it is down, two requests are tried, and then ever fewer: one in 3, 9, 33 and so on.
_FIRST_SAMPLES = 2
_THINNING = 4
_TRIES_FOR_LIMITER = 3


class Pace:
    """One origin's concurrency window, spacing between requests, and whether it is down."""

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
        """Retries beyond the usual, since a rate limiter's refusal is not the page's failure."""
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
        """Return the seconds until the next request may start."""
        return max(self._limiter.resume_at, self._last_start + self._spacing) - now

    def room(self, now: float) -> float:
        """Return how many requests may be in flight without waiting long in the downloader."""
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
        """Use up one skip, and return True if the next request is to fail as the host is down."""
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

    def answered(self, latency: float, started: float = 0, was_throttled: bool = False) -> None:
        self._limiter.served(started, was_throttled)
        self._timeouts = self._samples = self._to_skip = 0
        previous = latency if self._latency is None else self._latency
        self._latency = previous + _SMOOTHING * (latency - previous)
        # Let it drift upwards, or one quick answer would make every real page look slow for good.
        self._usual_latency = min(self._latency, self._usual_latency * 1.05 + 0.001)
        if min(latency, self._latency) > _SLOWDOWN_FACTOR * self._usual_latency + _SLOWDOWN_SECONDS:
            self.window = max(1.0, self.window - 0.5)
        else:
            self.window = min(self._most, self.window + 1 / self.window)

    def throttled(
        self,
        started: float,
        now: float,
        is_explicit: bool,
        was_throttled: bool = False,
        pause: float = 0,
    ) -> None:
        """Note a 429 (`is_explicit`) or a 503. `pause` is what Retry-After asks for."""
        self._limiter.throttled(started, now, is_explicit, was_throttled, pause)
        self._timeouts = 0
        if not self.is_down:
            self._samples = self._to_skip = 0
        self.back_off()

    def timed_out(self, is_first_try: bool) -> None:
        # Retries do not count, or a few pages that always hang would mark the host as down.
        self._timeouts += is_first_try
        self.back_off()

    def back_off(self) -> None:
        self.window = max(1.0, self.window / 2)

    @property
    def _spacing(self) -> float:
        return max(self.crawl_delay, self._limiter.interval)


class Paces:
    """The pace of each origin. The downloader updates it, and the spiders choose requests by it."""

    def __init__(self, most_in_flight: int, longest_wait: float) -> None:
        self._most_in_flight = most_in_flight
        self.longest_wait = longest_wait
        self._by_origin: dict[str, Pace] = {}

    def of(self, origin: str) -> Pace:
        if origin not in self._by_origin:
            self._by_origin[origin] = Pace(self._most_in_flight)
        return self._by_origin[origin]

    def lanes_with_room(
        self, lanes: Iterable[str], in_flight: Callable[[str], int], most_per_lane: int
    ) -> Iterator[tuple[str, int]]:
        """Yield each origin that may start requests now, and how many, in the order of `lanes`.

        No origin gets more than `most_per_lane` requests in flight, or more than its pace can send
        soon, so a slow origin holds up no other.
        """
        now = monotonic()
        for origin in lanes:
            pace = self._by_origin.get(origin)
            # If the wait is past the limit, each request fails at once and needs no room.
            is_paced = pace and pace.wait(now) <= self.longest_wait
            most = int(min(most_per_lane, pace.room(now))) if pace and is_paced else most_per_lane
            if (room := most - in_flight(origin)) > 0:
                yield origin, room
