"""Cron expressions as cron reads them. APScheduler starts its week on Monday, and ands the days."""

import re
from datetime import tzinfo

from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun"]


def cron_trigger(expression: str, zone: tzinfo | None) -> BaseTrigger:
    """Raises ValueError."""
    fields = _SHORTHANDS.get(expression.strip().lower(), expression).lower().split()
    if len(fields) != 5:
        raise ValueError('it needs five fields (minute hour day month weekday), as in "30 2 * * *"')
    minute, hour, day, month, weekday = fields
    weekdays = ",".join(_DAYS[number] for part in weekday.split(",") for number in _weekdays(part))

    def trigger(day: str, weekdays: str) -> CronTrigger:
        return CronTrigger(None, month, day, None, weekdays, hour, minute, timezone=zone)

    if day.startswith("*") or weekday.startswith("*"):
        return trigger(day, weekdays)
    return OrTrigger([trigger(day, "*"), trigger("*", weekdays)])


def _weekdays(part: str) -> range:
    numbered = re.sub("|".join(_DAYS), lambda day: str(_DAYS.index(day[0])), part)
    match = re.fullmatch(r"([0-7])(?:-([0-7]))?(?:/([1-7]))?", numbered.replace("*", "0-6"))
    if match:
        first, step = int(match[1]), int(match[3] or 1)
        last = int(match[2] or (6 if match[3] else first))
        if days := range(first, (7 if first and not last else last) + 1, step):
            return days
    raise ValueError(f"{part!r} is not a day of the week; write 0-7 or mon-sun")
