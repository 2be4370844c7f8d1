"""Read a point in a state's past as people give it: a run's number, a time or an age."""

import re
from datetime import UTC, date, datetime, time, timedelta

from .quantities import parse_duration

# A run's number, or a time with its zone.
Moment = int | datetime
HELP = "a run's number, an ISO date or time, or an age such as 7d"


def parse_moment(
    given: object, name: str, time_of_day: time = time.min, *, is_several: bool = False
) -> Moment:
    """Return the run or the time. One without a zone is local. Raises ValueError.

    A date alone stands for `time_of_day` on it. With `is_several`, it is for several states.
    """
    text = str(given).strip()
    if is_several and text.isdecimal():
        raise ValueError(
            f"{name} takes no run number for several states, since each counts its own runs; "
            "give an ISO date or time, or an age such as 7d"
        )
    try:
        if text.isdecimal():
            return int(text)
        if isinstance(given, timedelta):
            return datetime.now(UTC) - given
        if not re.match(r"\d{4}-|\d{8}T", text, re.I):
            return datetime.now(UTC) - timedelta(seconds=parse_duration(text))
        if len(text) == len("2030-01-31"):
            return datetime.combine(date.fromisoformat(text), time_of_day).astimezone(UTC)
        return datetime.fromisoformat(re.sub(" *UTC$", "Z", text.upper())).astimezone(UTC)
    except (ValueError, OverflowError):
        example = "2030-01-31 or 2030-01-31T06:00Z"
        raise ValueError(f"{name} takes {HELP}, not {text!r}; write a time as {example}") from None
