"""Times and counts, as the report writes them."""

from datetime import UTC, datetime

_UNITS = {"day": 86_400, "hour": 3_600, "minute": 60}


def shown_time(moment: str | float) -> str:
    """From ISO 8601 or Unix seconds."""
    if isinstance(moment, str):
        return f"{moment[:10]} {moment[11:16]} UTC"
    try:
        return shown_time(datetime.fromtimestamp(moment, UTC).isoformat())
    except (ValueError, OverflowError):
        return str(moment)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def age(seconds: float) -> str:
    whole = (
        counted(int(seconds // size), unit) for unit, size in _UNITS.items() if seconds >= size
    )
    return next(whole, "less than a minute")
