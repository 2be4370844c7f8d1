"""Tell tables from what also stands in columns: lists, contents, formulas, charts and prose."""

import re
from collections import defaultdict
from itertools import pairwise

from .. import tolerances as tol
from ..geometry import Box, bounds
from ..phrases import Phrase
from ..sheet import Drawing
from ..wording import BULLETS, is_marker, is_number, is_page_number, starts_in_mid_sentence
from .columns import are_aligned
from .ruled import shaded_bands
from .table import Cells

_KIND = re.compile(r"\[[A-Za-z ]{4,}\]")


def is_filled_grid(cells: Cells, area: Box, drawing: Drawing) -> bool:
    """True if ruled cells are a table, and not a chart's grid or the frames of a page."""
    rows = [row for row in cells if any(row)]
    if not rows or len(rows[0]) < 2 or not any(sum(map(bool, row)) > 1 for row in rows):
        return False
    lengths = [sum(len(phrase.text) for phrase in cell) for row in rows for cell in row]
    if max(lengths) > tol.LONGEST_CELL * min(len(rows), 3):
        return False
    has_full_header = all(rows[0][1:]) and len(rows) > 1
    filled = sum(map(bool, lengths)) / len(lengths)
    if len(rows) == 1:
        return (
            len(rows[0]) > 2
            and area.height < tol.TALLEST_ROW
            and not _is_chart(area, rows, drawing)
        )
    return (filled > tol.OFTEN or has_full_header) and not _is_chart(area, rows, drawing)


def _is_chart(area: Box, rows: Cells, drawing: Drawing) -> bool:
    phrases = [phrase for row in rows for cell in row for phrase in cell]
    for shape in drawing.shapes:
        is_large = max(shape.width, shape.height) > tol.SMALLEST_CHART_SHAPE * phrases[0].size
        if is_large and area.holds_middle_of(shape) and shape.width < 2 * area.width:
            return True
    lettered = [phrase for phrase in phrases if any(map(str.isalpha, phrase.text))]
    filled = sum(bool(cell) for row in rows for cell in row) / (len(rows) * len(rows[0]))
    if len(lettered) > tol.MOSTLY * len(phrases) or (
        filled > tol.MOSTLY and len(lettered) >= min(len(rows), len(rows[0]))
    ):
        return False
    near = list(filter(area.overlaps, drawing.shades))[: tol.MOST_RULES]
    # Word shades the padding of a cell as strips of their own.
    shades = [shade for shade in near if min(shade.width, shade.height) > 2 * tol.RULE_REACH]
    if _are_bars([(shade.width, shade.height, shade.left) for shade in shades]):
        return True
    # Highlighted words, and the empty cells of shaded rows, are alike in height and not in length.
    worded = [band for band in shaded_bands(shades) if any(map(band.holds_middle_of, lettered))]
    bare = [
        shade
        for shade in shades
        if not any(p.width > shade.width / 2 and shade.holds_middle_of(p) for p in phrases)
        and not any(band.width > shade.width and band.holds_middle_of(shade) for band in worded)
    ]
    return _are_bars([(shade.height, shade.width, shade.top) for shade in bare])


def _are_bars(boxes: list[tuple[float, float, float]]) -> bool:
    """True for a chart's bars, which differ in length. Each box is (thickness, length, offset)."""
    by_thickness: dict[int, set[tuple[int, int]]] = defaultdict(set)
    for thickness, length, position in boxes:
        by_thickness[round(thickness)].add((round(length), round(position)))
    for bars in by_thickness.values():
        lengths, positions = map(set, zip(*bars, strict=True))
        if len(positions) > 2 and len(lengths) >= max(3, len(bars) / 2):
            return True
    return False


def is_unruled_table(cells: Cells, titles: int, drawing: Drawing, has_rules: bool) -> bool:
    """True if the cells, of which so many rows are titles, are a table."""
    rows = [row for row in cells if any(row)]
    full = [row for row in rows if sum(map(bool, row)) > 1]
    if not full or len(rows) < 2:
        return False
    phrases = [phrase for row in rows for cell in row for phrase in cell]
    if _is_contents(full) or _is_list(full) or _is_prose(rows) or _is_program(full):
        return False
    if _is_chart(Box(*bounds(phrases)), rows, drawing):
        return False
    if has_rules:
        return len(full) > 1 or len(rows) > 2
    width = len(rows[0])
    if len(full) < max(2 if width > 2 else 3, len(rows) / 2) or _is_formula(phrases):
        return False
    is_plain = not (phrases[0].words[0].font.is_bold or any(is_number(p.text) for p in phrases))
    if _are_text_boxes(rows) or (is_plain and _are_sentences(full)):
        return False
    is_titled = titles > 0 and width > 2 and all(cells[titles - 1][1:])
    return _keep_to_columns(full, titles if is_titled and (len(full) > 3 or not is_plain) else 0)


def _are_sentences(rows: Cells) -> bool:
    """True for terms with their definitions, or two justified lines whose gaps happen to align."""
    lengths = [[sum(len(phrase.text) for phrase in cell) for cell in row] for row in rows]
    are_long = [max(row) > tol.RUNNING_TEXT_LENGTH for row in lengths]
    return any(are_long) if len(rows) == 2 else len(rows[0]) == 2 and all(are_long)


def _keep_to_columns(rows: Cells, titles: int) -> bool:
    """True if the cells line up. With titles or with many rows, most cells may be empty."""
    width = len(rows[0])
    columns = [[row[at][0] for row in rows[titles:] if row[at]] for at in range(width)]
    in_line = [_is_aligned(column) for column in columns if len(column) > 1]
    if titles:
        return sum(in_line) >= tol.MOSTLY * len(in_line)
    filled = sum(map(len, columns)) / (width * len(rows))
    is_regular = len(rows) > width and sum(in_line) == width
    is_filled = filled > (1 / 2 if len(rows) > 2 else tol.MOSTLY)
    return (is_filled or is_regular) and sum(in_line) >= max(2, tol.MOSTLY * width)


def _is_aligned(column: list[Phrase]) -> bool:
    tolerance = tol.ALIGNMENT * column[0].size
    in_line = sum(are_aligned(upper, lower, tolerance) for upper, lower in pairwise(column))
    return in_line >= (len(column) - 1) / 2


def _is_contents(rows: Cells) -> bool:
    """True for a table of contents: titles, perhaps numbered, with rising page numbers."""
    texts = [[cell[-1].text for cell in row if cell] for row in rows]
    entries = [row for row in texts if is_page_number(row[-1]) and not is_number(row[-2])]
    has_leaders = any(phrase.has_leader for row in rows for cell in row for phrase in cell)
    least = max(2, (tol.OFTEN if has_leaders else tol.MOSTLY) * len(texts))
    if len(entries) < least or (not has_leaders and any(len(row) > 3 for row in entries)):
        return False
    pages = [int(row[-1]) for row in entries if row[-1].isdecimal()]
    is_rising = sum(a <= b for a, b in pairwise(pages)) >= tol.RISING_SHARE * (len(pages) - 1)
    is_titled = sum(len(row[-2]) for row in entries) > tol.SHORTEST_CONTENTS_TITLE * len(entries)
    has_header = texts[0] is not entries[0] and texts[0][-1].casefold() != "page"
    return is_rising and (has_leaders or (is_titled and not has_header))


def _is_list(rows: Cells) -> bool:
    """True if the rows are list items or notes: a marker or a number, and one text."""
    texts = [[cell[0].text for cell in row if cell] for row in rows]
    items = [
        row
        for row in texts
        if len(row) == 2
        and (
            row[0][0] in BULLETS
            or is_marker(row[0])
            or (is_marker(f"{row[0]}.") and row[0].isdecimal())
        )
    ]
    has_header = (
        texts[0] not in items and len(texts) > 3 and len(rows[0]) == 2 and len(texts[0][0]) > 2
    )
    is_numeric = sum(is_number(row[1]) for row in items) > len(items) / 2
    return len(items) > tol.MOSTLY * len(texts) and not is_numeric and not has_header


def _is_formula(phrases: list[Phrase]) -> bool:
    count = sum(
        any(word.font.is_mathematical for word in phrase.words) or "=" in phrase.text
        for phrase in phrases
    )
    return count > len(phrases) / 2


def _is_program(rows: Cells) -> bool:
    """True for code in a proportional font, or definitions with their kinds, such as [Function]."""
    ends = [[cell[-1].text for cell in row if cell][-1] for row in rows]
    count = sum(end[-1] in "{};" or bool(_KIND.fullmatch(end)) for end in ends)
    return count > len(rows) / 2


def _are_text_boxes(rows: Cells) -> bool:
    """True for lists or texts side by side, each drawn from top to bottom before the next."""
    orders = [
        [phrase.order for row in rows for phrase in row[at]] or [0] for at in range(len(rows[0]))
    ]
    starts = [cell[0].text[0] for row in rows for cell in row if cell]
    is_running = sum(start.islower() or start in BULLETS for start in starts) > tol.OFTEN * len(
        starts
    )
    is_numeric = sum(start.isdigit() for start in starts) > tol.OFTEN * len(starts)
    is_wordy = sum(" " in cell[0].text for row in rows for cell in row if cell) > len(starts) / 2
    return (
        is_running
        and is_wordy
        and not is_numeric
        and all(max(a) < min(b) for a, b in pairwise(orders))
    )


def _is_prose(rows: Cells) -> bool:
    """True if the cells are really the page's own columns of text."""
    columns = [[phrase for row in rows for phrase in row[at]] for at in range(len(rows[0]))]
    starts = [cell[0].text for row in rows for cell in row if cell]
    is_wordy = all(
        sum(len(p.text) for p in column) > tol.SHORTEST_PROSE * len(column) for column in columns
    )
    is_broken = sum(map(starts_in_mid_sentence, starts)) > tol.OFTEN * len(starts)
    return is_wordy and (is_broken or len(rows) < 3 or all(text[0] in "•-–" for text in starts))
