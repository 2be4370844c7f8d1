"""Tables: build those made of other elements, tell data from layout, and put cells in a grid."""

import re

from turbohtml import Element

from ..errors import ErrorCode, ExtractionError
from .tree import compact_text, parent_of

# The limits of the HTML standard.
_MAX_SPAN = {"colspan": 1000, "rowspan": 65534}
MAX_CELLS = 5_000_000
_DIGITS = re.compile(r"\s*\+?([0-9]{1,6})")
_LAYOUT_CONTENT = "h1, h2, h3, form, :scope table table table"

_DRAWN_TABLES = (
    ':is([role=table], [role=grid], [role=treegrid], div[style*="display:table"],'
    ' div[style*="display: table"]):not(table)'
)
_DRAWN_ROWS = '[role=row], [style*="table-row"]:not([style*="-group"])'
_DRAWN_CELLS = (
    '[role=cell], [role=gridcell], [role=columnheader], [role=rowheader], [style*="table-cell"]'
)


def is_data_table(table: Element) -> bool:
    if table.attr("role") in ("presentation", "none"):
        return False
    # A row cannot hold code of several lines to the character.
    if any("\n" in code.text.strip() for code in table.select("pre")):
        return False
    if table.select_one("table"):
        return _holds_data_around_tables(table)
    if table.select_one("th"):
        return table.select_one("tr + tr, td") is not None
    return bool(table.select_one("td + td")) and not table.select_one("h1, h2, h3, pre, form")


def cell_grid(table: Element) -> list[list[Element | None]]:
    """Return the rows of cells, with None where a merged cell extends or a cell is missing."""
    grid: list[list[Element | None]] = []
    size = 0
    for section in _sections(table):
        covered_until: dict[int, int] = {}
        for number, row in enumerate(section):
            cells: list[Element | None] = []
            for cell in _children(row, "td", "th"):
                while covered_until.get(len(cells), 0) > number:
                    cells.append(None)
                columns, rows = _span(cell, "colspan"), _span(cell, "rowspan")
                if rows > 1:
                    covered = range(len(cells), len(cells) + columns)
                    covered_until.update(dict.fromkeys(covered, number + rows))
                cells += [cell, *[None] * (columns - 1)]
                if size + len(cells) > MAX_CELLS:
                    raise ExtractionError(
                        ErrorCode.TOO_LARGE, f"A table has over {MAX_CELLS:,} cells."
                    )
            size += len(cells)
            grid.append(cells)
    # A last cell often claims to span far more columns than there are.
    width = max((i + 1 for cells in grid for i, cell in enumerate(cells) if cell), default=0)
    return [cells[:width] for cells in grid]


def build_tables(root: Element) -> None:
    """Turn elements that are tables by their ARIA roles or their CSS into real tables."""
    for grid in root.select("[role=table], [role=grid], [role=treegrid], div[style*=table]"):
        # Rows and cells often say "display: table-…", which holds "display: table" too.
        if grid.matches(_DRAWN_TABLES) and not grid.matches(
            f"{_DRAWN_ROWS}, {_DRAWN_CELLS}, [style*=-group]"
        ):
            _build_table(grid)


def _holds_data_around_tables(table: Element) -> bool:
    """True if a table with nested tables holds data. Layout tables have few, long cells."""
    rows = [_children(row, "td", "th") for section in _sections(table) for row in section]
    cells = [cell for row in rows for cell in row]
    if len(rows) < 2 or len(cells) <= len(rows) or table.select_one(_LAYOUT_CONTENT):
        return False
    longest = max(len(compact_text(cell)) for cell in cells)
    if any(cell.tag == "th" for cell in cells):
        return longest < 2000
    worded = [cell for cell in cells if cell.text.strip() and not cell.select_one("table")]
    return longest < 300 and len(set(map(len, rows))) == 1 and 2 * len(worded) > len(cells)


def _children(element: Element, *tags: str) -> list[Element]:
    return [child for child in element if type(child) is Element and child.tag in tags]


def _sections(table: Element) -> list[list[Element]]:
    sections = [part for tag in ("thead", "tbody", "tfoot") for part in _children(table, tag)]
    return [_children(section, "tr") for section in sections]


def _span(cell: Element, name: str) -> int:
    stated = cell.attr(name)
    # Browsers read the digits and ignore what follows them.
    if not stated or not (digits := _DIGITS.match(stated)):
        return 1
    count = min(int(digits[1]), _MAX_SPAN[name])
    return count or (_MAX_SPAN[name] if name == "rowspan" else 1)


def _build_table(grid: Element) -> None:
    rows = _nearest(grid, _DRAWN_ROWS)
    cells = [_nearest(row, _DRAWN_CELLS) for row in rows]
    if not any(cells):
        return
    body = Element("tbody")
    rows[0].insert_before(Element("table", children=[body]))
    for row, own in zip(rows, cells, strict=True):
        if own:
            row.extract()
            _fill_row(row, own)
            body.append(row)


def _nearest(root: Element, selector: str) -> list[Element]:
    """Return the matches that lie in no other match, which leaves out nested tables."""
    outer = root.closest(selector)
    return [
        element
        for element in root.select(selector)
        if (parent := parent_of(element)) and parent.closest(selector) == outer
    ]


def _fill_row(row: Element, cells: list[Element]) -> None:
    for cell in cells:
        cell.extract()
    row.tag = "tr"
    row.clear()
    for cell in cells:
        cell.tag = "th" if (cell.attr("role") or "").endswith("header") else "td"
        for span in ("colspan", "rowspan"):
            if stated := cell.attr(f"aria-{span}"):
                cell.attrs[span] = stated
        row.append(cell)
