"""Tell whether a paragraph or a table runs on in the next column or on the next page."""

from .paragraphs import Passage
from .tables.table import PageTable
from .wording import CAPTION, ends_sentence, is_number, is_right_to_left, starts_in_mid_sentence


def is_rest_of_paragraph(first: Passage, rest: Passage) -> bool:
    last, line = first.lines[-1], rest.lines[0]
    if first.heading_level or rest.heading_level or first.is_code or rest.is_code or rest.marker:
        return False
    if abs(last.font.size - line.font.size) > 0.08 * line.font.size or ends_sentence(last.text):
        return False
    if len(first.text) < 45 or last.is_contents_entry or CAPTION.match(first.text):
        return False
    if line.text[0].islower():
        return True
    room = last.left - first.left if is_right_to_left(last.text) else first.right - last.right
    is_full = len(first.lines) > 1 and room < line.first_word_width + line.font.size
    is_like = last.font == line.font and not CAPTION.match(line.text) and not line.is_contents_entry
    is_flush = line.left - rest.left < 0.5 * line.font.size
    is_text = len(rest.lines) > 1 or ends_sentence(line.text)
    return is_full and is_like and (starts_in_mid_sentence(line.text) or (is_flush and is_text))


def rest_of_table(first: PageTable, header: list[list[str]], rest: PageTable) -> int | None:
    """If `rest` goes on with `first`, how many of its rows only repeat `header`."""
    _add_empty_columns(rest, first)
    if len(first.columns) != len(rest.columns):
        return None
    texts = rest.texts
    repeated = 0
    while repeated < min(len(header), len(texts) - 1) and texts[repeated] == header[repeated]:
        repeated += 1
    if repeated:
        return repeated
    # Left and right pages may have different margins.
    shifts = (0, rest.columns[0].left - first.columns[0].left)
    is_aligned = any(
        all(
            old.left + shift < new.right and new.left < old.right + shift
            for old, new in zip(first.columns, rest.columns, strict=True)
        )
        for shift in shifts
    )
    return 0 if is_aligned and not _has_own_header(rest, first) else None


def _add_empty_columns(rest: PageTable, first: PageTable) -> None:
    """A column that is empty all down a page is not found on that page."""
    places = [
        index
        for new in rest.columns
        for index, old in enumerate(first.columns)
        if abs(old.left - new.left) < 1.5 or abs(old.right - new.right) < 1.5
    ]
    if len(set(places)) == len(places) == len(rest.columns) < len(first.columns):
        filled = [dict(zip(places, row, strict=True)) for row in rest.rows]
        rest.rows = [[row.get(at, []) for at in range(len(first.columns))] for row in filled]
        rest.columns = first.columns


def _has_own_header(table: PageTable, earlier: PageTable) -> bool:
    def is_bold(table: PageTable, row: int) -> bool:
        return all(line.font.is_bold for cell in table.rows[row] for line in cell)

    if is_bold(table, 0) and not is_bold(earlier, -1) and sum(map(bool, table.rows[0])) > 1:
        return True
    texts = table.texts
    numbers = [sum(map(is_number, row)) for row in (texts[0], texts[-1], earlier.texts[-1])]
    return all(texts[0][1:]) and not numbers[0] and min(numbers[1:]) > 0
