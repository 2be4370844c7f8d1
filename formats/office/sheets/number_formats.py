"""Write a cell's value as text, with its number format where that adds meaning.

Percent, currency, units and leading zeros do. A format that only rounds or groups digits is
ignored, so that no digits are lost.
"""

import operator
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

NumberFormat = Callable[[float], str]

# The formats that files use without defining them. The others are plain numbers, days or text.
BUILT_IN = {
    5: "$#,##0;($#,##0)",
    6: "$#,##0;($#,##0)",
    7: "$#,##0.00;($#,##0.00)",
    8: "$#,##0.00;($#,##0.00)",
    9: "0%",
    10: "0.00%",
    **dict.fromkeys((18, 19, 20, 21, 45, 47), "h:mm:ss"),
    42: '$#,##0;$(#,##0);$"-"',
    44: '$#,##0.00;$(#,##0.00);$"-"',
}
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"?|\\(?P<escaped>.)|(?P<padding>[_*].)|\[\$(?P<currency>[^\]-]*)[^\]]*\]'
    r"|\[(?P<comparison>[<>=]{1,2})(?P<bound>-?\d+\.?\d*)\]|(?P<date>\[(?:h+|m+|s+)\])"
    r"|(?P<colour>\[[^\]]*\])|(?P<code>General|E[+-]|[0#?.,%/@;])|(?P<letter>[ymdhs])|(?P<literal>.)",
    re.I | re.S,
)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISONS |= {"=": operator.eq, "<>": operator.ne}
_PLACEHOLDERS = ("0", "#", "?", "general")
# Excel's own limit.
_LONGEST_CODE = 255
# 1.005 is stored as a little less. Spreadsheets round it up, as they do every half.
_NUDGE = 1 + 2**-51
_SMALLEST = 1e-300


class _Token(NamedTuple):
    text: str
    is_code: bool = False


class _FormatSection(NamedTuple):
    write: NumberFormat
    is_meaningful: bool
    # What it writes around the digits, without spaces.
    marks: str
    shows_sign: bool
    applies: Callable[[float], bool] | None


@lru_cache(maxsize=1024)
def number_format(code: str) -> NumberFormat | None:
    """Return a function that applies the format, or None if the format adds no meaning."""
    sections = _sections(code[:_LONGEST_CODE])
    if not any(section.is_meaningful for section in sections):
        return None
    if any(section.applies for section in sections):
        return lambda value: _conditional(sections, value)
    positive = sections[0].write
    negative = sections[1] if len(sections) > 1 else sections[0]
    zero = sections[2].write if len(sections) > 2 else positive
    minus = "-" if negative is sections[0] else _minus(negative, sections[0])

    def write(value: float) -> str:
        if value > 0:
            return positive(value)
        return minus + negative.write(-value) if value else zero(0)

    return write


@lru_cache(maxsize=1024)
def is_time(code: str) -> bool:
    """True for a format that shows hours, minutes or seconds, and no day."""
    tokens = _TOKEN.finditer(code[:_LONGEST_CODE])
    letters = set("".join(found["letter"] or found["date"] or "" for found in tokens).lower())
    return letters.isdisjoint("yd") and not letters.isdisjoint("hs")


def cell_value(value: object) -> str:
    if type(value) is str:
        return value
    if type(value) is float:
        # Spreadsheets show 15 digits; the rest is the noise of binary fractions.
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, datetime | time):
        return value.isoformat(timespec="milliseconds" if value.microsecond else "seconds")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    # An error, such as #DIV/0!, carries its text.
    return "" if value is None else str(getattr(value, "value", value))


def _conditional(sections: list[_FormatSection], value: float) -> str:
    def chosen(value: float) -> _FormatSection | None:
        return next((each for each in sections if not each.applies or each.applies(value)), None)

    if (section := chosen(value)) is None:
        return cell_value(value)
    # Only a section that takes no positive number can stand for the sign.
    is_own = section.applies and not section.applies(_SMALLEST)
    minus = _minus(section, (is_own and chosen(-value)) or section)
    return minus * (value < 0) + section.write(abs(value))


def _minus(negative: _FormatSection, positive: _FormatSection) -> str:
    """Return a minus unless the section has its own mark, such as °S. Text has no colour."""
    return "" if negative.shows_sign or negative.marks not in ("", positive.marks) else "-"


def _sections(code: str) -> list[_FormatSection]:
    """Parse the format's sections for numbers. Return none if it is a format for dates."""
    parts: list[list[_Token]] = [[]]
    conditions: dict[int, Callable[[float], bool]] = {}
    for found in _TOKEN.finditer(code):
        kind = found.lastgroup or ""
        if kind in ("date", "letter"):
            return []
        if found["code"] == ";":
            parts.append([])
        elif kind == "bound":
            compare, bound = _COMPARISONS.get(found["comparison"], operator.eq), float(found[kind])
            conditions[len(parts) - 1] = lambda value, op=compare, bound=bound: op(value, bound)
        elif kind == "code":
            parts[-1].append(_Token(found[kind].lower(), is_code=True))
        elif kind not in ("padding", "colour"):
            parts[-1].append(_Token(found[kind]))
    numeric = [part for part in parts[:3] if _Token("@", True) not in part]
    return [_section(part, conditions.get(index), index == 2) for index, part in enumerate(numeric)]


def _section(
    tokens: list[_Token], applies: Callable[[float], bool] | None, is_for_zero: bool
) -> _FormatSection:
    slots = [i for i, token in enumerate(tokens) if token.is_code and token.text in _PLACEHOLDERS]
    if not slots:
        words = "".join(token.text for token in tokens).strip()
        is_worded = any(map(str.isalnum, words))
        return _FormatSection(
            lambda value: words or cell_value(value), is_worded, "", is_worded, applies
        )
    start, end = slots[0], slots[-1] + 1
    start -= tokens[start - 1 : start] == [_Token(".", True)]
    scale = 100.0 ** min(tokens.count(_Token("%", True)), 3)
    # Each comma after the digits drops three of them.
    while tokens[end : end + 1] == [_Token(",", True)]:
        scale, tokens = scale / 1000, tokens[:end] + tokens[end + 1 :]
    before = "".join(token.text for token in tokens[:start]).lstrip()
    after = "".join(token.text for token in tokens[end:]).rstrip()
    digits, has_zeros = _digits(tokens[start:end])
    is_meaningful = has_zeros or scale != 1 or bool((before + after).strip(" ()+-−."))

    # Accounts write zero as a dash, with blanks in place of its digits.
    hides_zero = is_for_zero and all(tokens[slot].text in "#?" for slot in slots)

    def write(value: float) -> str:
        if hides_zero and not value and (shown := (before + after).strip()):
            return shown
        value *= scale
        return before + digits(value * _NUDGE if value < 1e9 else value) + after

    shows_sign = bool(re.search(r"[-−(▼↓△▲]|\b[CD]R\b", f"{before} {after}", re.I))
    return _FormatSection(
        write, is_meaningful, "".join((before + after).split()), shows_sign, applies
    )


def _digits(tokens: list[_Token]) -> tuple[NumberFormat, bool]:
    """Return the function that writes the digits, and whether it pads them or has a pattern."""
    codes = "".join(token.text for token in tokens if token.is_code)
    if re.search("general|/|e[+-]", codes):
        return cell_value, False
    whole, _, fraction = codes.partition(".")
    if not all(token.is_code for token in tokens) and not fraction:
        return lambda value: _patterned(tokens, value), True
    least, most = len(fraction.rstrip("#?,")), len(fraction.replace(",", ""))
    width = whole.count("0")
    layout = f"{',' * (',' in whole)}.{most}f"
    if least == most and width <= 1:
        return f"{{:{layout}}}".format, False

    if not most and "," not in whole:
        return f"{{:0{width}.0f}}".format, True

    def write(value: float) -> str:
        integer, _, decimals = format(value, layout).partition(".")
        decimals = decimals.rstrip("0").ljust(least, "0")
        return integer.zfill(width) + (decimals and f".{decimals}")

    return write, width > 1


def _patterned(tokens: list[_Token], value: float) -> str:
    """Fill a pattern with digits from the right: 000-0000 writes 5551234 as 555-1234."""
    digits, written = list(f"{value:.0f}"), list[str]()
    for token in reversed(tokens):
        if not token.is_code:
            written.append(token.text)
        elif token.text in _PLACEHOLDERS:
            written.append(digits.pop() if digits else "0" * (token.text == "0"))
    return "".join([*digits, *reversed(written)])
