"""Find where a table may lie between horizontal rules of the same length."""

from collections.abc import Iterator
from itertools import pairwise

from ..geometry import Box, bounds, level_rows
from ..phrases import Phrase
from ..sheet import Rule
from ..wording import is_caption_or_note, is_marker
from .columns import Column, Row, columns_of, touched

_SHORTEST_RULE = 50
_MOST_RULES = 600


def ruled_stacks(rules: list[Rule]) -> list[list[Rule]]:
    """Groups of rules with the same two ends, widest first."""
    stacks: list[list[Rule]] = []
    long = [rule for rule in rules if rule.end - rule.start > _SHORTEST_RULE]
    for rule in long if len(long) < _MOST_RULES else ():
        for stack in stacks:
            if abs(stack[0].start - rule.start) < 6 and abs(stack[0].end - rule.end) < 6:
                # A double rule counts once.
                if rule.at - stack[-1].at > 3:
                    stack.append(rule)
                break
        else:
            stacks.append([rule])
    stacks = [stack for stack in stacks if len(stack) > 1]
    return sorted(stacks, key=lambda stack: stack[0].start - stack[0].end)


def between_rules(
    stack: list[Rule], phrases: list[Phrase], prose: set[Phrase]
) -> Iterator[list[Phrase]]:
    """The phrases of each stretch of bands that hold rows and no running text."""
    span = Box(stack[0].start, stack[0].end, stack[0].at, stack[-1].at)
    near = [phrase for phrase in phrases if phrase.overlaps_across(span)]
    stretch: list[list[Row]] = []
    for upper, lower in pairwise(stack):
        rows = level_rows(phrase for phrase in near if upper.at < phrase.middle_y < lower.at)
        band = Box(span.left, span.right, upper.at, lower.at)
        if _is_tabular(rows, band, prose):
            stretch.append(rows)
        else:
            yield from _with_outer_rows(stretch, near, span, prose)
            stretch = []
    yield from _with_outer_rows(stretch, near, span, prose)


def _is_tabular(rows: list[Row], band: Box, prose: set[Phrase]) -> bool:
    if not rows:
        return band.height < 30
    phrases = [phrase for row in rows for phrase in row]
    if any(p.left < band.left - 8 or p.right > band.right + 2 * p.size for p in phrases):
        return False
    if any(len(row) < 3 and is_caption_or_note(row[0].text) for row in rows):
        return False
    edges = [band.top, *(edge for row in rows for edge in (row[0].top, row[0].bottom)), band.bottom]
    spaces = [end - start for start, end in zip(edges[::2], edges[1::2], strict=True)]
    if max(spaces) > 4 * rows[0][0].size:
        return False
    wide = [row for row in rows if len(row) == 1 and _is_full_line(row[0], band)]
    running = [phrase for phrase in phrases if phrase in prose]
    is_in_columns = any(len(row) > 1 for row in rows)
    return (
        len(wide) <= len(rows) // 12
        and (len(running) < 12 or len(running) < len(phrases) / 2)
        and (is_in_columns or len(rows) < 3 or all(p.width < band.width / 2 for p in phrases))
    )


def _is_full_line(phrase: Phrase, band: Box) -> bool:
    return phrase.width > 0.7 * band.width and phrase.left < band.left + 0.1 * band.width


def _with_outer_rows(
    bands: list[list[Row]], phrases: list[Phrase], span: Box, prose: set[Phrase]
) -> Iterator[list[Phrase]]:
    """Rules may stand only between the rows, with the first and the last row outside them."""
    bands = [band for band in bands if band]
    while bands and all(len(row) == 1 and row[0].left < span.left + 20 for row in bands[0]):
        del bands[0]
    while len(bands) > 2 and all(len(row) == 1 for row in bands[-1]):
        del bands[-1]
    rows = [row for band in bands for row in band]
    if not any(len(row) > 1 for row in rows):
        return
    inside = [phrase for row in rows for phrase in row]
    box, columns = Box(*bounds(inside)), columns_of(rows)
    others = [phrase for phrase in phrases if not box.top <= phrase.middle_y <= box.bottom]
    above = level_rows(phrase for phrase in others if phrase.middle_y < box.top)[::-1]
    below = level_rows(phrase for phrase in others if phrase.middle_y > box.bottom)
    inside += _outer_rows(above, rows[0], columns, span, prose)
    inside += _outer_rows(below, rows[-1], columns, span, prose)
    yield inside


def _outer_rows(
    rows: list[Row], last: Row, columns: list[Column], span: Box, prose: set[Phrase]
) -> list[Phrase]:
    """Outward from `last`, those that keep to the columns, with their wrapped lines."""
    taken: list[Phrase] = []
    pending: list[Phrase] = []
    for row in rows:
        size, is_below = last[0].size, row[0].top > last[0].top
        gap = max(row[0].top - last[0].bottom, last[0].top - row[0].bottom) / row[0].size
        is_within = span.left - 2 < row[0].left and row[-1].right < span.right + 2
        if gap > 1.9 or not is_within or not _fits(row, columns) or prose.issuperset(row):
            break
        is_whole = len(row) > max(1, len(columns) / 2) and not is_marker(row[0].text)
        if not is_whole and (gap > 0.5 or row[0].size < 0.95 * size):
            break
        pending += row
        if is_whole or (taken and is_below):
            taken, pending = taken + pending, []
        last = row
    return taken


def _fits(row: Row, columns: list[Column]) -> bool:
    """One of several cells may stand in a gap, as a centred title does over its numbers."""
    places = [touched(columns, phrase) for phrase in row]
    if any(len(place) > 1 for place in places) or is_caption_or_note(row[0].text):
        return False
    least = len(row) - 1 if len(row) > 2 else len(row)
    return len({place.start for place in places if place}) >= least
