"""Find the URLs in a file: a list with one a line, or a table with a column of them.

A URL may itself hold a comma or a semicolon, so a line is split only where the file shows that it
is a table. `https://a.example/p1,First page` is split, and `https://a.example/@52.1,4.3` is not.
"""

import csv
import logging
import re
from collections import Counter
from io import StringIO
from statistics import mode
from typing import NamedTuple

logger = logging.getLogger(__name__)

BARE_HOST = re.compile(r"(?:localhost|[\w-]+(?:\.[\w-]+)+\.?|\[[\w:]+\])(?::\d+)?(?:[/?#]|$)")

# Where several fit equally well, the one least likely to be part of a URL wins.
_SEPARATORS = "\t;|,"
_WITH_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.I)
# A price or a date looks like a host, but is neither a name nor an IP address.
_NUMBER = re.compile(r"[\d_-]+(?:\.\d+){1,2}\.?")
_URL_TITLE = re.compile(r"(?:(?:page|start|web).?)?(?:ur[li]|link|href|loc|address|site)s?", re.I)
_QUOTED_CELL = re.compile(r"""[,;\s]*(["'])(.*?)\1(?:[,;\s]|$)""")
# A URL rarely goes on after a bare host, a folder or a page's ending.
_WHOLE_URL = re.compile(r"(?:\w+://)?[^/?#]+(?:/|/[^?#]*(?:/|\.(?:html?|pdf|php|aspx?)))?", re.I)
# It does go on in a parameter, or in the rest of a file's name.
_REST_OF_URL = re.compile(r"[\w.-]+=\S*|[^:]*\.(?:html?|pdf|docx?|xlsx?|pptx?|jpe?g|png)", re.I)


class _Split(NamedTuple):
    separator: str
    # Empty if no row above the first URL names the columns.
    header: list[str]
    # From the first that holds a URL.
    rows: list[list[str]]


def url_cells(text: str) -> list[str]:
    """Return what stands for a URL in each row. Raises ValueError if the text holds no URL."""
    splits = [_split(text, separator) for separator in _SEPARATORS if separator in text]
    if tables := list(filter(_is_table, splits)):
        return _url_column(max(tables, key=_fit))
    for split in splits:
        if len(split.rows) > 1 and all(len(row) > 1 for row in split.rows):
            message = "Each URL of urls holds %r, and is read whole. Give a table a header row."
            logger.warning(message, split.separator)
    lines = [line for line in map(_first_cell, text.splitlines()) if line and line[0] != "#"]
    start = next((i for i, line in enumerate(lines) if "//" in line or BARE_HOST.match(line)), None)
    if start is None:
        raise ValueError("it holds no URL; write one a line")
    return lines[start:]


def _split(text: str, separator: str) -> _Split:
    def parse(lines: str, strict: bool) -> list[list[str]]:
        file = StringIO(lines, newline="")
        return list(csv.reader(file, delimiter=separator, skipinitialspace=True, strict=strict))

    try:
        try:
            parsed = parse(text, strict=True)
        except csv.Error:
            # A stray quote would swallow the rows after it, so each line stands for itself.
            parsed = [row for line in text.splitlines() for row in parse(line, strict=False)]
    except csv.Error as error:
        raise ValueError(f"it is not a list or a table of URLs: {error}") from None
    rows = [list(map(_unquoted, row)) for row in parsed]
    rows = [row for row in rows if any(row) and not _is_comment(row)]
    # Where a URL has its scheme, a file's name in a title above the table is not taken for one.
    is_url = _WITH_SCHEME.match if "://" in text else _is_url
    start = next((i for i, row in enumerate(rows) if any(map(is_url, row))), len(rows))
    while start and any(map(_is_url, rows[start - 1])) and len(rows[start - 1]) > 1:
        start -= 1
    above, rows = rows[:start], rows[start:]
    width = _usual_width(rows)
    headers = (
        row
        for row in reversed(above)
        if len(row) > 1 and (len(row) == width or any(map(_URL_TITLE.fullmatch, row)))
    )
    return _Split(separator, next(headers, []), rows)


def _is_table(table: _Split) -> bool:
    with_urls = [row for row in table.rows if any(map(_is_url, row))]
    split = [row for row in with_urls if len(row) > 1]
    if not split or (len(split) < len(with_urls) / 2 and not table.header):
        return False
    if table.header or table.separator == "\t":
        return True
    return any(map(_shows_columns, split)) or all(
        _WHOLE_URL.fullmatch(row[0]) and not _REST_OF_URL.fullmatch(row[-1]) for row in split
    )


def _shows_columns(row: list[str]) -> bool:
    """True if the cells are unlikely to be the pieces of one URL."""
    if not _is_url(row[0]):
        return True
    if _REST_OF_URL.fullmatch(row[-1]):
        return False
    has_second_url = "?" not in row[0] and any(map(_WITH_SCHEME.match, row[1:]))
    return has_second_url or any(len(cell.split()) > 1 for cell in row[1:])


def _fit(table: _Split) -> tuple[bool, int]:
    """Rank a way to split the file: by its header, then by the URLs that it leaves clean."""
    clean = (
        any(_is_url(cell) and not re.search(r'[\s"]', cell) for cell in row) for row in table.rows
    )
    return any(map(_URL_TITLE.fullmatch, table.header)), sum(clean) + bool(table.header)


def _url_column(table: _Split) -> list[str]:
    width = len(table.header) or _usual_width(table.rows)
    regular = [row for row in table.rows if len(row) == width and any(map(_is_url, row))]
    cells = [
        (index, cell)
        for row in regular or table.rows
        for index, cell in enumerate(row)
        if _is_url(cell)
    ]
    counts = Counter(index for index, _ in cells)
    with_scheme = Counter(index for index, cell in cells if _WITH_SCHEME.match(cell))
    titled = {index for index, title in enumerate(table.header) if _URL_TITLE.fullmatch(title)}
    ranks = {i: (i in titled, bool(with_scheme[i]), counts[i]) for i in sorted(counts)}
    column = max(ranks, key=ranks.__getitem__)
    if list(ranks.values()).count(ranks[column]) > 1:
        message = "Several columns hold URLs, and column %d is read. Title the one you mean url."
        logger.warning(message, column + 1)
    found = []
    for row in table.rows:
        cell = row[column] if column < len(row) else ""
        # An unquoted separator or a missing cell has moved the URL.
        if len(row) != width and not _is_url(cell):
            cell = next(filter(_WITH_SCHEME.match, row), cell)
        if cell and row != table.header:
            found.append(cell)
    return found


def _usual_width(rows: list[list[str]]) -> int:
    return mode(map(len, rows)) if rows else 0


def _is_url(cell: str) -> bool:
    return bool(_WITH_SCHEME.match(cell) or (BARE_HOST.match(cell) and not _NUMBER.fullmatch(cell)))


def _is_comment(row: list[str]) -> bool:
    """True for `# note` and `#https://…`, but not for a column of numbers such as `#` or `#12`."""
    return row[0].startswith("#") and not (len(row) > 1 and re.fullmatch(r"#\d*", row[0]))


def _unquoted(cell: str) -> str:
    cell = cell.strip(" \t\r\n\xa0\x1a")
    return cell[1:-1].strip() if len(cell) > 1 and cell[0] == cell[-1] == "'" else cell


def _first_cell(line: str) -> str:
    if quoted := _QUOTED_CELL.match(line):
        return quoted[2].strip()
    return line.strip(" \t\xa0,;\x1a").partition("\t")[0].strip()
