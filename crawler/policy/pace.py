"""How hard one host may be pressed: fewer requests at once as it slows, more as it recovers."""

import math

# A host is struggling when it answers this much slower than it has shown that it can.
_SLOWDOWN_FACTOR = 3
_SLOWDOWN_SECONDS = 0.25
_SMOOTHING = 0.2


class Pace:
    def __init__(self, most_in_flight: int) -> None:
        self._most = most_in_flight
        self.window = float(most_in_flight)
        self._in_flight = 0
        self._last_start = -math.inf
        self._resume_at = -math.inf
        self._latency: float | None = None
        self._usual_latency = math.inf

    @property
    def is_full(self) -> bool:
        return self._in_flight >= int(self.window)

    def wait(self, now: float, crawl_delay: float) -> float:
        """Seconds until the next request may start."""
        return max(self._resume_at, self._last_start + crawl_delay) - now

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
