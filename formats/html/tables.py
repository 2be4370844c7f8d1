"""Tell tables of data from tables that lay out a page, and place their cells in a grid."""

from turbohtml import Element

from ..errors import ExtractionError

# The limits of the HTML standard.
_MAX_SPAN = {"colspan": 1000, "rowspan": 65534}
MAX_CELLS = 5_000_000


def is_data_table(table: Element) -> bool:
    if table.attr("role") in ("presentation", "none") or table.select_one("table"):
        return False
    # A row cannot hold code of several lines to the character.
    if any("\n" in code.text.strip() for code in table.select("pre")):
        return False
    if table.select_one("th"):
        return table.select_one("tr + tr, td") is not None
    return bool(table.select_one("td + td")) and not table.select_one("h1, h2, h3, pre, form")


def cell_grid(table: Element) -> list[list[Element | None]]:
    """The rows, with None wherever a merged cell covers a place or none is given."""
    grid: list[list[Element | None]] = []
    size = 0
    for section in table.select("thead") + table.select("tbody") + table.select("tfoot"):
        covered_until: dict[int, int] = {}
        for number, row in enumerate(section.select("tr")):
            cells: list[Element | None] = []
            for cell in row.select("td, th"):
                while covered_until.get(len(cells), 0) > number:
                    cells.append(None)
                columns, rows = _span(cell, "colspan"), _span(cell, "rowspan")
                if rows > 1:
                    covered = range(len(cells), len(cells) + columns)
                    covered_until.update(dict.fromkeys(covered, number + rows))
                cells += [cell, *[None] * (columns - 1)]
                if size + len(cells) > MAX_CELLS:
                    raise ExtractionError("too_large", f"A table has over {MAX_CELLS:,} cells.")
            size += len(cells)
            grid.append(cells)
    # A last cell is often told to span far more columns than there are.
    width = max((i + 1 for cells in grid for i, cell in enumerate(cells) if cell), default=0)
    return [cells[:width] for cells in grid]


def _span(cell: Element, name: str) -> int:
    stated = (cell.attr(name) or "").strip()
    if not (stated.isascii() and stated.isdigit()):
        return 1
    count = min(int(stated[:6]), _MAX_SPAN[name])
    return count or (_MAX_SPAN[name] if name == "rowspan" else 1)
