"""Read separated values, whatever the separator. The values are never interpreted."""

import csv
import re
import sys
from collections import Counter
from io import StringIO

from ..model import Block, Reading
from ..office.sheets.titles import titled_table
from ..source import Options, Source
from ..text.decoding import decoded

# Where several fit equally well, the one least likely to be part of a value wins.
_SEPARATORS = "\t;|,"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\t;,]*(?:\r\n?|\n)', re.I)
_QUOTED_VALUE = re.compile(r'(?<![^\t;|,\r\n ])"(?:[^"]|"")*+"(?![^\t;|,\r\n])')
_SAMPLE_SIZE = 50_000


def read(source: Source, options: Options) -> Reading:
    csv.field_size_limit(sys.maxsize)
    text, warnings = decoded(source.data, source.charset)
    text = text.rstrip("\x1a")
    if stated := _SEPARATOR_LINE.match(text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = _separator(text[:_SAMPLE_SIZE])
    try:
        return Reading(_blocks(_rows(text, separator, strict=True)), warnings=warnings)
    except csv.Error:
        # A stray quote would swallow the rows after it, so each line stands for itself.
        lines = StringIO(text, newline="")
        rows = [row for line in lines for row in _rows_of_line(line, separator)]
        warnings.append("Its quotes do not pair up; each line is a row.")
        return Reading(_blocks(rows), warnings=warnings)


def _blocks(rows: list[list[str]]) -> list[Block]:
    numbers = [number for number, row in enumerate(rows) if any(row)]
    return titled_table([rows[number] for number in numbers], numbers)


def _separator(sample: str) -> str:
    # A separator that occurs only inside quoted values is part of them.
    unquoted = _QUOTED_VALUE.sub("", sample)
    candidates = [separator for separator in _SEPARATORS if separator in unquoted] or [","]
    return max(candidates, key=lambda candidate: _fit(sample, candidate))


def _rows(text: str, separator: str, strict: bool = False) -> list[list[str]]:
    # Typed by hand, every separator is followed by a space, except perhaps before a quote.
    opening = text[:_SAMPLE_SIZE]
    unquoted = opening.count(separator) - opening.count(f'{separator}"')
    is_spaced = separator != "\t" and opening.count(f"{separator} ") > 0.9 * unquoted
    lines = StringIO(text, newline="")
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=is_spaced, strict=strict))


def _rows_of_line(line: str, separator: str) -> list[list[str]]:
    try:
        return _rows(line, separator, strict=True)
    except csv.Error:
        return [line.rstrip("\r\n").split(separator)]


def _fit(sample: str, separator: str) -> tuple[float, bool]:
    """Return the share of rows that split alike, and whether no quotes remain in the values."""
    rows = [row for row in _rows(sample, separator) if any(row)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        # Only a comma makes a table of a list in which few lines hold one.
        return 0.3 * (separator == ","), True
    agreement = (max(widths.values()) + widths.total()) / 2 / len(rows)
    has_stray_quotes = any(cell.count('"') % 2 for row in rows for cell in row)
    return round(agreement, 1), not has_stray_quotes
