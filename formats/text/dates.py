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
# A line for each language, in the form that dates use.
_MONTH_NAMES = """
january february march april may june july august september october november december
januar februar märz april mai juni juli august september oktober november dezember
janvier février mars avril mai juin juillet août septembre octobre novembre décembre
enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
januari februari maart april mei juni juli augustus september oktober november december
januari februari mars april maj juni juli augusti september oktober november december
stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia
января февраля марта апреля мая июня июля августа сентября октября ноября декабря
ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık
""".split()
_MONTHS = {"janv": 1, "févr": 2, "mrt": 3, "juil": 7, "sept": 9} | {
    spelling: index % 12 + 1
    for index, name in enumerate(_MONTH_NAMES)
    for spelling in (name, name[:3])
    # It could be juin or juillet.
    if spelling != "jui"
}
_IN_TEXT = re.compile(
    r"(?<![\dA-Za-z_])((?:19|20)\d\d)[-/.年년] ?(\d\d?)[-/.月월] ?(\d\d?)(?!\d)"
    r"|\b([^\W\d]{3,10})\.? (\d\d?)(?:st|nd|rd|th)?,? ((?:19|20)\d\d)\b"
    r"|\b(\d\d?)(?:st|nd|rd|th|er|\.?[º°]|\.)?(?: of| de)?[ -]([^\W\d]{3,12})\.?,?"
    r"(?: de)?[ -]((?:19|20)\d\d)\b"
    r"|(?<![\d.])(\d\d?)[-/.](\d\d?)[-/.]((?:19|20)\d\d)\b"
)
# Without a time of day, this may as well be a version or a part's number.
_SHORT_DATE = re.compile(r"(?<![\d./-])\d\d?([-/.])\d\d?\1\d\d(?=\D{1,5}\d\d?:\d\d)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_TIME = re.compile(
    r"(?<![\d:+-])([01]?\d|2[0-3])[:h]([0-5]\d)(?::([0-5]\d))?(?: ?([ap])\.?m\b)?", re.I
)
_LONGEST_CLOCK_LINE = 30
# Office files write 1601 and libraries write year 1 for "never".
_EARLIEST_YEAR = 1602


def parse_date(stated: object) -> datetime | None:
    """Return the moment that `stated` names, in UTC unless it gives a zone, or None."""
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


def find_date(text: str) -> datetime | None:
    """Return the first whole date in running text. An ambiguous 01/02/2024 does not count."""
    if not _YEAR.search(text):
        return None
    for found in _IN_TEXT.finditer(text):
        first, second, third = filter(None, found.groups())
        if first.isdigit() and len(first) == 4:
            year, month, day = first, second, third
        elif first.isalpha() or (second.isdigit() and int(second) > 12):
            month, day, year = first, second, third
        elif second.isalpha() or int(first) > 12 or first == second or "." in found[0]:
            day, month, year = first, second, third
        else:
            continue
        with suppress(ValueError, KeyError):
            number = int(month) if month.isdigit() else _MONTHS[month.lower()]
            return datetime(int(year), number, int(day), tzinfo=UTC)
    return None


def find_moment(text: str) -> datetime | None:
    """Return what `find_date` does, with the time of day if the text has one."""
    date, time = find_date(text), _TIME.search(text)
    if not (date and time):
        return date
    hour = int(time[1])
    if time[4]:
        hour = hour % 12 + (12 if time[4].lower() == "p" else 0)
    return date.replace(hour=hour, minute=int(time[2]), second=int(time[3] or 0))


def place_of_date(text: str) -> tuple[int, int] | None:
    """Return the start and end of the first date. The order of day and month may be unknown."""
    found = _IN_TEXT.search(text) or _SHORT_DATE.search(text)
    return found and (found.start(), found.end() + text.startswith(("日", "일"), found.end()))


def is_month(word: str) -> bool:
    return word.lower() in _MONTHS


def is_date_line(text: str) -> bool:
    """True if a short line has a date or a time of day, in any order of day and month."""
    if ("20" in text or "19" in text) and _YEAR.search(text):
        return _IN_TEXT.search(text) is not None
    return ":" in text and len(text) < _LONGEST_CLOCK_LINE and _TIME.search(text) is not None
