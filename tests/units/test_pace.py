from sitesheaf.crawler.policy.pace import Pace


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
    pace.back_off(now=100, pause=30)
    assert (pace.window, pace.wait(110)) == (4, 20)
