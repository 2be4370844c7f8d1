"""Cron expressions as cron reads them. APScheduler's differ on days, steps and clock changes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from apscheduler.triggers.base import BaseTrigger
from tzlocal import get_localzone

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_PART = re.compile(r"(?:\*|(\w+)(?:-(\w+))?)(?:/(0*[1-9]\d*))?", re.A)
# The longest wait for 29 February to fall on a given weekday.
_MOST_DAYS = 41 * 366
_LONGEST_CLOCK_CHANGE = timedelta(hours=3)


@dataclass(frozen=True)
class _Field:
    label: str
    least: int
    most: int
    names: Sequence[str] = ()

    def read(self, text: str) -> list[int]:
        return sorted({value for part in text.split(",") for value in self._values(part)})

    def _values(self, part: str) -> range:
        if match := _PART.fullmatch(part):
            first, last, step = match.groups()
            start = self._number(first) if first else self.least
            end = self._number(last) if last else start
            if not last and (step or not first):
                end = max(start, 6) if self is _WEEKDAY else self.most
            # Sunday is also 7, as at the end of sat-sun.
            if self is _WEEKDAY and start and not end:
                end = 7
            if self.least <= start <= end <= self.most:
                return range(start, end + 1, int(step or 1))
        names = f" or {self.names[0]}-{self.names[-1]}" if self.names else ""
        raise ValueError(f"{part!r} is not {self.label}; write {self.least}-{self.most}{names}")

    def _number(self, word: str) -> int:
        if word in self.names:
            return self.least + self.names.index(word)
        return int(word) if word.isdigit() else -1


_MINUTE = _Field("a minute", 0, 59)
_HOUR = _Field("an hour", 0, 23)
_DAY = _Field("a day of the month", 1, 31)
_MONTH = _Field("a month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec".split())
_WEEKDAY = _Field("a day of the week", 0, 7, "sun mon tue wed thu fri sat".split())


def cron_trigger(expression: str, zone: tzinfo | None) -> BaseTrigger:
    """Raises ValueError."""
    fields = _SHORTHANDS.get(expression.strip().lower(), expression).lower().split()
    if len(fields) != 5:
        raise ValueError('it needs five fields (minute hour day month weekday), as in "30 2 * * *"')
    return _CronTrigger(fields, zone or get_localzone())


class _CronTrigger(BaseTrigger):
    def __init__(self, fields: list[str], zone: tzinfo) -> None:
        minute, hour, day, month, weekday = fields
        self._minutes, self._hours = _MINUTE.read(minute), _HOUR.read(hour)
        self._days, self._months = _DAY.read(day), _MONTH.read(month)
        self._weekdays = {number % 7 for number in _WEEKDAY.read(weekday)}
        self._takes_either_day = not (day.startswith("*") or weekday.startswith("*"))
        self._has_fixed_time = not (minute.startswith("*") or hour.startswith("*"))
        self._zone = zone

    def get_next_fire_time(  # pyright: ignore[reportIncompatibleMethodOverride]
        self, previous_fire_time: datetime | None, now: datetime
    ) -> datetime | None:
        earliest = now.astimezone(UTC)
        if previous_fire_time:
            earliest = previous_fire_time.astimezone(UTC) + timedelta(seconds=1)
        local = earliest.astimezone(self._zone).replace(tzinfo=None)
        for hour in self._hours_from(local - _LONGEST_CLOCK_CHANGE):
            shown = (hour.replace(minute=minute) for minute in self._minutes)
            if due := [
                each for clock in shown for each in self._moments(clock) if each >= earliest
            ]:
                return min(due).astimezone(self._zone)
        return None

    def _hours_from(self, start: datetime) -> Iterator[datetime]:
        for count in range(_MOST_DAYS):
            if self._is_due_on(day := start.date() + timedelta(count)):
                hours = (datetime.combine(day, time(hour)) for hour in self._hours)
                yield from (hour for hour in hours if hour >= start)

    def _is_due_on(self, day: date) -> bool:
        matches = (day.day in self._days, day.isoweekday() % 7 in self._weekdays)
        return day.month in self._months and (any if self._takes_either_day else all)(matches)

    def _moments(self, clock: datetime) -> list[datetime]:
        """When the zone's clocks show this time: never, once or twice, around a clock change."""
        first, second = (
            clock.replace(tzinfo=self._zone, fold=fold).astimezone(UTC) for fold in (0, 1)
        )
        is_skipped = first > second
        if not self._has_fixed_time:
            return [] if is_skipped else [first, second]
        # A job with a fixed time runs once a day, if need be straight after the change.
        return self._moments(clock + timedelta(minutes=1)) if is_skipped else [first]
