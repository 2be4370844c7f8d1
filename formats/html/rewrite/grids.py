"""Tables that are made of other elements, with ARIA roles or CSS."""

from turbohtml import Element

from .classes import parent_of

_TABLES = (
    ':is([role=table], [role=grid], [role=treegrid], div[style*="display:table"],'
    ' div[style*="display: table"]):not(table)'
)
_ROWS = '[role=row], [style*="table-row"]:not([style*="-group"])'
_CELLS = (
    '[role=cell], [role=gridcell], [role=columnheader], [role=rowheader], [style*="table-cell"]'
)


def build_tables(root: Element) -> None:
    for grid in root.select("[role=table], [role=grid], [role=treegrid], div[style*=table]"):
        # Rows and cells often say "display: table-…", which holds "display: table" too.
        if grid.matches(_TABLES) and not grid.matches(f"{_ROWS}, {_CELLS}, [style*=-group]"):
            _build(grid)


def _build(grid: Element) -> None:
    rows = _nearest(grid, _ROWS)
    cells = [_nearest(row, _CELLS) for row in rows]
    if not any(cells):
        return
    body = Element("tbody")
    rows[0].insert_before(Element("table", children=[]))
    table = rows[0].previous_sibling
    assert isinstance(table, Element)
    for row, own in zip(rows, cells, strict=True):
        if own:
            row.extract()
            _fill(row, own)
            body.append(row)
    table.append(body)


def _nearest(root: Element, selector: str) -> list[Element]:
    """Those that lie in no other below the root, and so belong to no table inside this one."""
    outer = root.closest(selector)
    return [
        element
        for element in root.select(selector)
        if (parent := parent_of(element)) and parent.closest(selector) == outer
    ]


def _fill(row: Element, cells: list[Element]) -> None:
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
