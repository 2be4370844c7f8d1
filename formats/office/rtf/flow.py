"""Collect one flow of RTF text (the body, a note, a header, a text box) into blocks."""

from dataclasses import dataclass
from itertools import groupby

from ...assembly import Lists, labelled, table_blocks
from ...model import Block, Heading, Paragraph, Span
from ...numbering import bullet_label
from ...text.symbols import from_symbol_font
from .syntax import paired


@dataclass(slots=True)
class Settings:
    """What control words have set. It lasts to the end of their group."""

    style: int = 0
    url: str = ""
    font: str = ""
    is_hidden: bool = False
    is_deleted: bool = False
    is_in_table: bool = False
    heading: int = 0
    level: int = 0


class Flow:
    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._spans: list[Span] = []
        self._lists = Lists()
        self._cell: list[Block] = []
        self._row: list[list[Block]] = []
        # Each row's cells, and the right edge of each cell.
        self._rows: list[tuple[list[list[Block]], list[int]]] = []
        self.edges: list[int] = []
        self.label: str | None = None
        self.floating: list[Block] = []

    def write(self, text: str, settings: Settings) -> None:
        if not (settings.is_hidden or settings.is_deleted):
            text = from_symbol_font(text, settings.font)
            self._spans.append(Span(text, settings.style, settings.url))

    def add(self, spans: list[Span], settings: Settings) -> None:
        """Text that the font and style in force do not apply to."""
        if not (settings.is_hidden or settings.is_deleted):
            self._spans += spans

    def end_paragraph(self, settings: Settings, is_in_cell: bool = False) -> None:
        runs = groupby(self._spans, lambda span: span[1:])
        spans = [Span(paired("".join([span.text for span in run])), *look) for look, run in runs]
        label = (
            self.label
            if self.label and any(map(str.isalnum, self.label))
            else bullet_label(self.label or "")
        )
        if settings.heading and spans:
            block = Heading(labelled(label, spans), settings.heading)
        elif self.label is not None and spans:
            block = self._lists.item(spans, settings.level, "" if label == "o" else label)
        else:
            self._lists.end()
            block = Paragraph(spans)
        if is_in_cell or settings.is_in_table:
            self._cell += [block, *self.floating]
        else:
            self._end_table()
            self._blocks += [block, *self.floating]
        self._spans, self.label, self.floating = [], None, []

    def end_cell(self, settings: Settings) -> None:
        self.end_paragraph(settings, is_in_cell=True)
        self._row.append(self._cell)
        self._cell = []

    def end_row(self) -> None:
        self._rows.append((self._row, self.edges))
        self._row = []

    def finish(self, settings: Settings) -> list[Block]:
        self.end_paragraph(settings)
        self._end_table()
        return self._blocks

    def _end_table(self) -> None:
        if self._row:
            self.end_row()
        # A merged cell is only a wider one, so the edges of all rows give the columns.
        edges = sorted({edge for _, row_edges in self._rows for edge in row_edges})
        is_grid = len(edges) <= 2 * max((len(cells) for cells, _ in self._rows), default=0)
        grid = []
        for cells, row_edges in self._rows:
            row: list[list[Block]] = []
            for index, cell in enumerate(cells):
                row.append(cell)
                if is_grid and index < len(row_edges):
                    row += [[] for _ in range(edges.index(row_edges[index]) + 1 - len(row))]
            grid.append(row)
        self._blocks += (table_blocks(grid) if grid else []) + self._cell
        self._rows, self._cell = [], []
