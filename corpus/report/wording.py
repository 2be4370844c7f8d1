"""Put times, counts and failures into the words of a site's owner."""

import re
from datetime import UTC, datetime

from ...formats.errors import ErrorCode
from ..records import REMOVED, Record
from ..store.observations import GONE_STATUSES

_UNITS = {"day": 86_400, "hour": 3_600, "minute": 60}
_FAILURES = {
    ErrorCode.UNSUPPORTED_PROTOCOL: "It is not a web address.",
    ErrorCode.DOMAIN_NOT_ALLOWED: "It leads to another site, which is not harvested.",
    ErrorCode.DOMAIN_BLOCKED: "It leads to a site that is blocked.",
    ErrorCode.PRIVATE_ADDRESS: "It leads into a private network.",
    ErrorCode.ROBOTS_DISALLOWED: "The site's robots.txt forbids reading it, or did not load.",
    ErrorCode.OUTSIDE_ROOT: "It lies outside the folder that may be read.",
    ErrorCode.TOO_LARGE: "It is too large to be read.",
    ErrorCode.INVALID_URL: "Its address is not valid.",
    ErrorCode.CONNECTION_ERROR: "The server could not be reached, or broke off.",
    ErrorCode.TLS_ERROR: "The server's certificate is not trusted.",
    ErrorCode.TIMEOUT: "It took too long.",
    ErrorCode.NOT_FOUND: "It does not exist.",
    ErrorCode.UNREADABLE: "The file or its folder could not be opened.",
    ErrorCode.LOGIN_REQUIRED: "It asks to sign in.",
    ErrorCode.UNSUPPORTED_TYPE: "This kind of file cannot be read.",
    ErrorCode.CORRUPT: "It is damaged or empty.",
    ErrorCode.PASSWORD_REQUIRED: "It is protected by a password.",
    ErrorCode.OCR_REQUIRED: "It is a scan, and reading scans is turned off.",
    ErrorCode.MISSING_DEPENDENCY: "A program that is needed to read it is not installed.",
    ErrorCode.OUT_OF_SCOPE: "It is no longer part of what is harvested.",
    ErrorCode.DUPLICATE: "It now leads to another page, or is a copy of one.",
}


def problem_of(record: Record) -> str:
    """Say what is wrong with a record, without the advice for whoever runs the harvest."""
    if record.error is None:
        return ""
    code, status = record.error["code"], record.status
    if code == ErrorCode.SUSPECT_CHANGE:
        return record.error["message"]
    if code != ErrorCode.HTTP_ERROR:
        return _FAILURES.get(code, "It could not be read.")  # pyright: ignore
    if status in (401, 403, 451):
        return f"The server refuses to show it ({status})."
    if status in GONE_STATUSES:
        return (
            f"It {'no longer exists' if record.change == REMOVED else 'does not exist'} ({status})."
        )
    return f"The server answered with an error ({status})."


def quoted(message: str) -> str:
    """Return a message for the terminal with quotation marks in place of its backticks."""
    return re.sub("`([^`]*)`", r"“\1”", message)


def shown_time(moment: str | float) -> str:
    """Format a time that is given in ISO 8601 or in Unix seconds."""
    if isinstance(moment, str):
        return f"{moment[:10]} {moment[11:16]} UTC"
    try:
        return shown_time(datetime.fromtimestamp(moment, UTC).isoformat())
    except (ValueError, OverflowError):
        return str(moment)


def shown_day(moment: str) -> str:
    return f"{datetime.fromisoformat(moment):%A} {shown_time(moment)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def age(seconds: float) -> str:
    """Return a duration in its largest whole unit, such as "3 days"."""
    whole = (
        counted(int(seconds // size), unit) for unit, size in _UNITS.items() if seconds >= size
    )
    return next(whole, "less than a minute")
