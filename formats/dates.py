"""Read the dates that documents and servers state."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from email.utils import parsedate_to_datetime

# Year first, so never ambiguous: 2024, 2024-03, 2024/3/9, and PDF's D:20240309120000+01'00'.
_YEAR_FIRST = re.compile(
    r"(?:D:)?(\d{4})(?:[-/.]?(\d\d?)(?:[-/.]?(\d\d?)"
    r"(?:[T ]?(\d\d)(?::?(\d\d)(?::?(\d\d))?)?\S*?\s*(?:([-+]\d\d)[':]?(\d\d)?'?)?)?)?)?Z?"
)
_SPELLED_OUT = ("%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y", "%B %Y")
# Office files write 1601 and libraries write year 1 for "never".
_EARLIEST_YEAR = 1602


def parse_date(stated: object) -> datetime | None:
    """The moment that `stated` names, in UTC unless it gives a zone; None if it names none."""
    date = _parse_text(stated.strip()) if isinstance(stated, str) else stated
    if not isinstance(date, datetime) or date.year < _EARLIEST_YEAR:
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def _parse_text(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    with suppress(ValueError):
        if match := _YEAR_FIRST.fullmatch(text):
            year, month, day, hour, minute, second, _, minutes = (
                int(n or 0) for n in match.groups()
            )
            zone = match[7] or "+00"
            offset = timedelta(hours=int(zone), minutes=-minutes if zone[0] == "-" else minutes)
            return datetime(year, month or 1, day or 1, hour, minute, second, 0, timezone(offset))
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text)
    for spelling in _SPELLED_OUT:
        with suppress(ValueError):
            return datetime.strptime(text, spelling)
    return None
