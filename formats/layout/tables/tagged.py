"""Read the tables that a tagged PDF names."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby

from ..geometry import Box, bounds
from ..phrases import Phrase, phrase_of
from .columns import Column, columns_of, place_of
from .table import Cells


def tagged_tables(phrases: list[Phrase]) -> Iterator[tuple[list[Phrase], Cells, list[Column]]]:
    """Tables that only lay a page out, and so hold its headings, are left alone."""
    by_table: dict[int, list[Phrase]] = defaultdict(list)
    for phrase in phrases:
        if (tag := phrase.words[-1].tag) and tag.row and tag.cell:
            by_table[tag.table].append(phrase)
    for members in by_table.values():
        tags = [word.tag for phrase in members for word in phrase.words if word.tag]
        if not any(tag.heading_level for tag in tags):
            cells, columns = _cells(members)
            if all(map(_is_one_cell, chain(*cells))):
                yield members, cells, columns


def _cells(phrases: list[Phrase]) -> tuple[Cells, list[Column]]:
    """Columns are told by place, since a cell may span several, and empty ones are not tagged."""
    by_row: dict[int, dict[int, list[Phrase]]] = defaultdict(lambda: defaultdict(list))
    for phrase in phrases:
        own = phrase.words[-1].tag
        for tag, words in groupby(phrase.words, lambda word, own=own: word.tag or own):
            if tag:
                by_row[tag.row][tag.cell].append(phrase_of(list(words), phrase.order))
    rows = [
        sorted(((_whole(cell), cell) for cell in row.values()), key=lambda pair: pair[0].left)
        for row in by_row.values()
    ]
    rows.sort(key=lambda row: min(whole.bottom for whole, _ in row))
    columns = columns_of([[whole for whole, _ in row] for row in rows])
    cells: Cells = [[[] for _ in columns] for _ in rows]
    for placed, row in zip(cells, rows, strict=True):
        for index, (whole, cell) in enumerate(row):
            placed[index if len(row) == len(columns) else place_of(columns, whole)] += cell
    return cells, columns


def _is_one_cell(phrases: list[Phrase]) -> bool:
    """Two cells fall in one column where the rows do not share their columns."""
    return len({word.tag.cell for phrase in phrases for word in phrase.words if word.tag}) < 2


def _whole(cell: list[Phrase]) -> Phrase:
    box, first = Box(*bounds(cell)), cell[0]
    return Phrase(
        box.left, box.right, box.top, box.bottom, first.words, "", first.size, first.order
    )
