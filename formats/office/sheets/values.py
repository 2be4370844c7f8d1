"""A spreadsheet's values as text."""

from datetime import date, datetime, time, timedelta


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
