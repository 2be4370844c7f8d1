from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from sitesheaf.crawler.scheduling.cron import cron_trigger

THURSDAY = datetime(2024, 2, 1, 0, 1, tzinfo=UTC)


def next_times(expression, zone=UTC):
    trigger, now, times = cron_trigger(expression, zone), THURSDAY, []
    for _ in range(3):
        times.append(trigger.get_next_fire_time(None, now))
        now = times[-1] + timedelta(seconds=1)
    return times


@pytest.mark.parametrize(
    ("expression", "days"),
    [
        ("0 2 * * 0", [4, 11, 18]),
        ("0 2 * * 7", [4, 11, 18]),
        ("@weekly", [4, 11, 18]),
        ("0 2 * * 1-5", [1, 2, 5]),
        ("0 2 * * SAT-SUN", [3, 4, 10]),
        ("0 2 * * */3", [3, 4, 7]),
        ("0 2 2 * mon", [2, 5, 12]),
    ],
)
def test_days_are_read_as_cron_reads_them(expression, days):
    assert [time.day for time in next_times(expression)] == days


def test_the_time_is_that_of_the_zone():
    assert next_times("30 2 * * *", ZoneInfo("Asia/Tokyo"))[0] == THURSDAY.replace(
        hour=17, minute=30
    )


@pytest.mark.parametrize("expression", ["0 2 * *", "61 2 * * *", "0 2 * * 8", "0 2 * * fri-tue"])
def test_a_bad_expression_is_refused(expression):
    with pytest.raises(ValueError, match=r"\w"):
        cron_trigger(expression, UTC)
