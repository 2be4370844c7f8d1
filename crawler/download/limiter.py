"""Find the rate that a host's limiter allows, from what it serves and refuses."""

import math
from collections import deque
from dataclasses import dataclass

_FIRST_PAUSE = 0.125
_SHORTEST_PAUSE = 0.05
_LONGEST_PAUSE = 16
# Seconds of refusals that are waited out. Many limiters count by the minute.
_PATIENCE = 80
_LEAST_PAUSES = 3
# A 503 may as well be an outage. Until it has proved to be a limiter's, it is waited out for this
# long at a time and in all, unless the host has served enough pages to have used up a quota.
_PATIENCE_WITH_OUTAGE = 6
_ALL_PATIENCE_WITH_OUTAGE = 40
_LEAST_QUOTA = 25
# Once this many URLs are refused, the cause is the host, and not a few broken pages.
_MANY_URLS = 5
# If this many retries are refused and none is served, the cause is the pages after all.
_MANY_REPEATS = 10
# Requests are spaced a little wider than measured, and one measurement may widen that only so much.
_MARGIN = 1.05
_LONGEST_FIRST_INTERVAL = 1
_MOST_WIDENING = 4
_LONGEST_INTERVAL = 30
# A host that fails at random would be asked ever more slowly, to no purpose. So the interval stays
# near the shortest that it has kept up over several rounds.
_SEVERAL_ROUNDS = 5
_NEAR = 1.5
# After the nth page served in a row, the rate rises by n times this share.
_ACCELERATION = 0.001
_NEGLIGIBLE_INTERVAL = 0.002


@dataclass
class _Round:
    """Some served requests, and the refusals that ended them."""

    start: float | None = None
    seconds: float = 0
    served: int = 0
    pauses: int = 0
    first_refusal: float = -math.inf


class Limiter:
    """Pauses after a refusal, ever longer, until a request is served again.

    The requests served from one such recovery to the next, over that time, are the allowed rate.
    That holds for a token bucket as for a quota by the second or the minute.
    """

    def __init__(self) -> None:
        # Seconds between requests, and the time before which none may start.
        self.interval = 0.0
        self.resume_at = -math.inf
        # It has answered "too many requests" for longer than we are willing to wait.
        self.is_closed = False
        self._round = _Round()
        self._rounds: deque[_Round] | None = None
        self._shortest_interval = math.inf
        self._last_refusal = -math.inf
        self._served = self._refused_urls = self._repeats = 0
        # Explicit: it answered 429 or sent Retry-After. Doubted: retries never helped.
        self._is_explicit = self._is_doubted = False
        # A request that it refused was served later, so the fault was not the page's.
        self._is_proven = False
        self._unproven_waiting = 0.0

    @property
    def is_known(self) -> bool:
        """True if the host is known to have a rate limiter."""
        return self._refused_urls >= _MANY_URLS and self._is_believed

    def served(self, started: float, was_throttled: bool) -> None:
        self._is_proven |= was_throttled
        self._is_doubted = self._repeats >= _MANY_REPEATS and not self._is_proven
        self.is_closed = False
        if self._round.pauses and started > self._last_refusal:
            self._end_round(started)
        if self._round.start is None:
            self._round.start = started
        self._round.served += 1
        self._served += 1
        self.interval /= 1 + _ACCELERATION * self._round.served
        if self.interval < _NEGLIGIBLE_INTERVAL or self._is_doubted:
            self.interval = 0

    def throttled(
        self,
        started: float,
        now: float,
        is_explicit: bool,
        was_throttled: bool,
        stated_pause: float,
    ) -> None:
        current = self._round
        self._refused_urls += not was_throttled
        self._repeats += was_throttled
        self.resume_at = max(self.resume_at, now + stated_pause)
        # This request was sent before the last refusal came, so it says nothing new.
        if started < self._last_refusal:
            return
        if not current.pauses:
            current.first_refusal = now
        current.pauses += 1
        self._last_refusal, self._is_explicit = now, is_explicit or stated_pause > 0
        if self._refusing_for > _PATIENCE and current.pauses >= _LEAST_PAUSES:
            self.is_closed = self._is_explicit
        elif stated_pause <= 0:
            self.resume_at = max(self.resume_at, now + self._pause())

    @property
    def _is_believed(self) -> bool:
        return self._is_proven or (self._is_explicit and not self._is_doubted)

    @property
    def _refusing_for(self) -> float:
        return self._last_refusal - self._round.first_refusal

    def _pause(self) -> float:
        first = max(_SHORTEST_PAUSE, self.interval) if self.interval else _FIRST_PAUSE
        # A few pages that are refused on every try are no reason for long pauses.
        doublings = min(self._round.pauses - 1, 10 if self._refused_urls >= _MANY_URLS else 2)
        pause = min(first * 2**doublings, _LONGEST_PAUSE)
        if self._is_believed:
            return pause
        if self._served >= _LEAST_QUOTA:
            left = _PATIENCE - self._unproven_waiting
        else:
            left = min(
                _PATIENCE_WITH_OUTAGE - self._refusing_for,
                _ALL_PATIENCE_WITH_OUTAGE - self._unproven_waiting,
            )
        pause = max(0, min(pause, left))
        self._unproven_waiting += pause
        return pause

    def _end_round(self, now: float) -> None:
        ended, is_outage = self._round, self._refusing_for > _PATIENCE
        self._round = _Round()
        if ended.start is None or is_outage:
            return
        ended.seconds = now - ended.start
        self._remember(ended)
        longest = _LONGEST_FIRST_INTERVAL
        if self._is_proven:
            longest = min(max(longest, self.interval * _MOST_WIDENING), _LONGEST_INTERVAL)
        if self._is_believed:
            measured = ended.seconds / ended.served
            self.interval = min(measured * _MARGIN, longest, self._shortest_interval * _NEAR)

    def _remember(self, ended: _Round) -> None:
        if self._rounds is None:
            # Skip the first round, which may have used a burst that is allowed only once.
            self._rounds = deque(maxlen=_SEVERAL_ROUNDS)
            return
        self._rounds.append(ended)
        if len(self._rounds) == _SEVERAL_ROUNDS:
            served = sum(each.served for each in self._rounds)
            kept_up = sum(each.seconds for each in self._rounds) / served
            # When as much is refused as served, the limit has become stricter.
            is_stricter = sum(each.pauses for each in self._rounds) >= served
            if is_stricter or kept_up < self._shortest_interval:
                self._shortest_interval = kept_up
