"""How hard one host may be pressed: fewer requests at once as it slows, more as it recovers."""

import math

# A host is struggling when it answers this much slower than it has shown that it can.
_SLOWDOWN_FACTOR = 3
_SLOWDOWN_SECONDS = 0.25
_SMOOTHING = 0.2
# Seconds for which a request may stand waiting in the downloader.
_SHORT_WAIT = 0.5


class Pace:
    def __init__(self, most_in_flight: int) -> None:
        self._most = most_in_flight
        self.window = float(most_in_flight)
        # The seconds between requests that robots.txt asks for.
        self.crawl_delay = 0.0
        self._in_flight = 0
        self._last_start = -math.inf
        self._resume_at = -math.inf
        self._latency: float | None = None
        self._usual_latency = math.inf

    @property
    def is_full(self) -> bool:
        return self._in_flight >= int(self.window)

    def wait(self, now: float) -> float:
        """Seconds until the next request may start."""
        return max(self._resume_at, self._last_start + self.crawl_delay) - now

    def start(self, now: float) -> None:
        self._in_flight += 1
        self._last_start = now

    def finish(self) -> None:
        self._in_flight -= 1

    def answered(self, latency: float) -> None:
        previous = latency if self._latency is None else self._latency
        self._latency = previous + _SMOOTHING * (latency - previous)
        # It drifts upwards, or one quick answer would make every real page look slow for good.
        self._usual_latency = min(self._latency, self._usual_latency * 1.05 + 0.001)
        if min(latency, self._latency) > _SLOWDOWN_FACTOR * self._usual_latency + _SLOWDOWN_SECONDS:
            self.window = max(1.0, self.window - 0.5)
        else:
            self.window = min(self._most, self.window + 1 / self.window)

    def back_off(self, now: float, pause: float) -> None:
        self.window = max(1.0, self.window / 2)
        self._resume_at = max(self._resume_at, now + pause)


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
        if pace is None or (wait := pace.wait(now)) > self.longest_wait:
            return math.inf
        if wait > _SHORT_WAIT:
            return 0
        return 2 if pace.crawl_delay or wait > 0 else math.inf
