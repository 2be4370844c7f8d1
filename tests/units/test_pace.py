import heapq
import math
import random
from collections import deque
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.crawler.download.pace import Pace, Paces
from sitesheaf.spiders.actions import Lanes


def test_it_slows_when_the_server_does_and_recovers():
    pace = Pace(8)
    for latency in [0.05] * 20 + [2.0] * 15:
        pace.answered(latency)
    assert pace.window < 3
    for _ in range(60):
        pace.answered(0.05)
    assert pace.window == 8


def test_a_server_that_is_always_slow_keeps_its_window():
    pace = Pace(8)
    for _ in range(50):
        pace.answered(2.0)
    assert pace.window == 8


def test_an_overloaded_server_gets_half_the_requests_and_its_pause():
    pace = Pace(8)
    pace.throttled(started=99, now=100, is_explicit=True, pause=30)
    assert (pace.window, pace.wait(110)) == (4, 20)


def simulate(answer, count=302):
    """Fetch pages with two retries, on a made-up clock. `answer(page, now)` is a status or None."""
    pace, now, busy = Pace(8), 0.0, []
    waiting, served, sent = deque((page, 0) for page in range(count)), set(), 0
    while waiting or busy:
        if waiting and pace.skips_next():
            waiting.popleft()
            continue
        start = now + max(0, pace.wait(now)) if waiting and not pace.is_full else math.inf
        if not busy or start < busy[0][0]:
            now, (page, tries), sent = start, waiting.popleft(), sent + 1
            pace.start(now)
            status = answer(page, now)
            heapq.heappush(busy, (now + (0.02 if status else 30), page, tries, now, status))
            continue
        now, page, tries, started, status = heapq.heappop(busy)
        pace.finish()
        if status == 200:
            pace.answered(0.02, started, was_throttled=tries > 0)
            served.add(page)
            continue
        if status:
            pace.throttled(started, now, status == 429, was_throttled=tries > 0)
        else:
            pace.timed_out(is_first_try=not tries)
        if tries < 2 + pace.extra_tries:
            waiting.insert(16, (page, tries + 1))
    return served, sent, now


def bucket(rate, burst, status):
    tokens, last = burst, 0

    def answer(page, now):
        nonlocal tokens, last
        tokens, last = min(burst, tokens + (now - last) * rate), now
        if tokens < 1:
            return status
        tokens -= 1
        return 200

    return answer


def quota(rate, seconds, status, counts_refused=False):
    """No more than its share in any `seconds`."""
    times = []

    def answer(page, now):
        is_allowed = sum(now - each < seconds for each in times) < rate * seconds
        if is_allowed or counts_refused:
            times.append(now)
        return 200 if is_allowed else status

    return answer


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("rate", [1, 5, 20])
@pytest.mark.parametrize(
    "limiter",
    [
        partial(bucket, burst=1),
        partial(bucket, burst=20),
        partial(quota, seconds=1),
        partial(quota, seconds=1, counts_refused=True),
        partial(quota, seconds=5),
    ],
)
def test_a_limiters_rate_is_found(limiter, rate, status):
    served, sent, seconds = simulate(limiter(rate=rate, status=status))
    assert len(served) == 302
    assert sent - len(served) < sent / 5
    assert seconds < 2 * 302 / rate


@pytest.mark.parametrize("status", [429, 503])
def test_a_quota_by_the_minute_is_waited_for(status):
    served, sent, seconds = simulate(quota(1, 60, status))
    assert len(served) == 302
    assert sent < 377
    assert seconds < 600


@pytest.mark.parametrize(("status", "most_sent"), [(None, 20), (429, 30), (503, 3000)])
def test_a_host_that_is_down_costs_minutes_at_most(status, most_sent):
    _, sent, seconds = simulate(lambda page, now: 200 if page < 10 else status, 1000)
    assert sent - 10 <= most_sent
    assert seconds < 300


@given(st.sets(st.integers(0, 301), max_size=4), st.sampled_from([None, 429, 503]))
def test_a_few_broken_pages_cost_no_other(broken, status):
    served, _, seconds = simulate(lambda page, now: status if page in broken else 200)
    assert served == set(range(302)) - broken
    assert seconds < (400 if status is None else 30)


def test_a_host_that_stalls_for_a_minute_loses_nothing():
    assert len(simulate(lambda page, now: None if 0.1 < now < 55 else 200)[0]) == 302


@given(st.lists(st.sampled_from("abcde"), max_size=60))
def test_lanes_give_every_url_once_while_one_origin_never_answers(origins):
    urls = [("slow", -number) for number in range(1, 40)]
    urls += [(origin, number) for number, origin in enumerate(origins)]
    lanes, taken = Lanes(urls, Paces(8, 300), 24), []
    while found := lanes.take():
        if found[0] != "slow":
            taken.append(found[1])
            lanes.finish(found[0])
    assert sorted(taken) == list(range(len(origins)))


@pytest.mark.parametrize(("share", "most_seconds"), [(0.01, 10), (0.05, 60), (0.2, 600)])
def test_random_failures_do_not_slow_a_harvest_to_a_halt(share, most_seconds):
    chance = random.Random(1)
    served, _, seconds = simulate(lambda *_: 503 if chance.random() < share else 200, 1000)
    assert len(served) == 1000
    assert seconds < most_seconds


def test_a_limit_that_becomes_stricter_is_found_again():
    lax, strict = bucket(10, 1, 429), bucket(1, 1, 429)
    served, sent, _ = simulate(lambda page, now: (lax if now < 15 else strict)(page, now))
    assert len(served) == 302
    assert sent < 377
