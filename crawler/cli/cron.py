"""Cron expressions as cron reads them. APScheduler's differ on days, steps and clock changes."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from apscheduler.triggers.base import BaseTrigger
from cronsim import CronSim, CronSimError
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
_RANGES = "write a minute 0-59, an hour 0-23, a day that the month has, a month 1-12, a weekday 0-7"
# cronsim refuses a range of weekdays that ends on Sunday, as `sat-sun` does, unless that is 7.
_UP_TO_SUNDAY = re.compile(r"\b((?!sun|0+-)\w+)-(?:sun|0+)\b")
# `mon/2` ends on Saturday. cronsim would go on to 7, and so add Sunday.
_STEP_FROM_DAY = re.compile(r"(?<![^,])(0*[0-6]|[a-z]+)/")


class CronTrigger(BaseTrigger):
    def __init__(self, expression: str, zone: tzinfo | None) -> None:
        """Raises ValueError for a bad expression."""
        fields = _SHORTHANDS.get(expression.strip().lower(), expression).lower().split()
        if len(fields) != 5:
            raise ValueError(
                'it needs five fields (minute hour day month weekday), as in "30 2 * * *"'
            )
        fields[4] = _STEP_FROM_DAY.sub(r"\1-6/", _UP_TO_SUNDAY.sub(r"\1-7", fields[4]))
        self._expression, self._zone = " ".join(fields), zone or get_localzone()
        try:
            CronSim(self._expression, datetime.now(self._zone))
        except CronSimError as error:
            raise ValueError(f"{str(error).lower()} in {expression!r}; {_RANGES}") from None

    def get_next_fire_time(  # pyright: ignore[reportIncompatibleMethodOverride]
        self, previous_fire_time: datetime | None, now: datetime
    ) -> datetime | None:
        after = previous_fire_time or now.astimezone(UTC) - timedelta(microseconds=1)
        times = CronSim(self._expression, after.astimezone(self._zone))
        # In the hour that a clock change repeats, cronsim may start with a time that has passed.
        return next((time for time in times if time.timestamp() > after.timestamp()), None)
