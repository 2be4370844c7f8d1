from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.crawler.cli.cron import CronTrigger

THURSDAY = datetime(2024, 2, 1, 0, 1, tzinfo=UTC)


def next_times(expression, zone=UTC):
    trigger, now, times = CronTrigger(expression, zone), THURSDAY, []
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
        ("0 2 * * mon/2", [2, 5, 7]),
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
        CronTrigger(expression, UTC)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0 0 1 jan-dec/3 *", ["2024-04-01 00:00", "2024-07-01 00:00", "2024-10-01 00:00"]),
        ("*/60 * * * *", ["2024-02-01 01:00", "2024-02-01 02:00", "2024-02-01 03:00"]),
        ("@annually", ["2025-01-01 00:00", "2026-01-01 00:00", "2027-01-01 00:00"]),
        ("05 0 29 2 *", ["2024-02-29 00:05", "2028-02-29 00:05", "2032-02-29 00:05"]),
    ],
)
def test_steps_and_names(expression, expected):
    assert [f"{time:%Y-%m-%d %H:%M}" for time in next_times(expression)] == expected


def runs(expression, zone, start, count):
    trigger, times = CronTrigger(expression, ZoneInfo(zone)), [None]
    for _ in range(count):
        times.append(trigger.get_next_fire_time(times[-1], times[-1] or start))
    return times[1:]


@pytest.mark.parametrize(
    ("expression", "start", "expected"),
    [
        ("30 2 * * *", (10, 30, 12), ["31 02:30 +0200", "01 02:30 +0100", "02 02:30 +0100"]),
        ("30 2 * * *", (3, 27, 12), ["28 03:00 +0200", "29 02:30 +0200", "30 02:30 +0200"]),
        ("30 2 * * *", (10, 31, 1), ["01 02:30 +0100", "02 02:30 +0100", "03 02:30 +0100"]),
        ("30 * * * *", (10, 31, 0), ["31 02:30 +0200", "31 02:30 +0100", "31 03:30 +0100"]),
    ],
)
def test_clock_changes_are_met_as_cron_meets_them(expression, start, expected):
    times = runs(expression, "Europe/Berlin", datetime(2027, *start, tzinfo=UTC), 3)
    assert [f"{time:%d %H:%M %z}" for time in times] == expected


@given(
    st.sampled_from(["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Africa/Cairo"]),
    st.integers(0, 4),
    st.sampled_from([0, 15, 30]),
)
def test_a_daily_job_runs_once_on_every_day_of_a_year(zone, hour, minute):
    days = [time.date() for time in runs(f"{minute} {hour} * * *", zone, THURSDAY, 366)]
    assert days == [days[0] + timedelta(count) for count in range(366)]
