"""Recognise running text by its shape, so that columns of it are not taken for a table."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter
from statistics import median

from . import tolerances as tol
from .lines import Line
from .phrases import Phrase
from .wording import is_marker, is_number, starts_in_mid_sentence

_BOTTOM = attrgetter("bottom")
_INDEX_ENTRY = re.compile(r", \d+$")


def is_prose(lines: Sequence[Phrase | Line]) -> bool:
    """True if the lines are long, alike in width, and often start in mid-sentence."""
    if len(lines) < 3 or median(len(line.text) for line in lines) < tol.SHORTEST_PROSE:
        return False
    widths = [line.width for line in lines]
    continuing = sum(starts_in_mid_sentence(line.text) for line in lines)
    return median(widths) > tol.MOSTLY * max(widths) and continuing > tol.OFTEN * len(lines)


def running_text(phrases: list[Phrase]) -> set[Phrase]:
    """Return the phrases that form columns of prose, except cells that are beside a short text."""
    stacks = _stacks(phrases)
    kinds = [is_prose(stack) for stack in stacks]
    found: set[Phrase] = set()
    short = [p for stack, kind in zip(stacks, kinds, strict=True) if not kind for p in stack]
    short.sort(key=_BOTTOM)
    for index, stack in enumerate(stacks):
        if kinds[index] and not _are_cells(stack, short):
            # Its last line may be a table's first cell.
            is_in_row = index + 1 < len(stacks) and stacks[index + 1][0].is_level_with(stack[-1])
            found.update(stack[:-1] if is_in_row else stack)
    return found


def page_columns(phrases: list[Phrase], prose: set[Phrase]) -> list[list[Phrase]]:
    """Split the phrases where the drawing jumps from a column's foot to the top of the next."""
    flows = [phrases[:1]]
    for last, phrase in pairwise(phrases):
        is_jump = last.top - phrase.top > tol.LEAST_COLUMN_HEIGHT * phrase.size
        if is_jump and phrase.left > last.left and _starts_column(phrase, flows[-1], prose):
            flows.append([])
        flows[-1].append(phrase)
    return flows


def _starts_column(phrase: Phrase, flow: list[Phrase], prose: set[Phrase]) -> bool:
    """True if running text stands on either side of the jump, or the flow is an index."""
    last = flow[-1]
    # Some programs draw a table's wrapped cells last, and those stand among the others.
    level = [other for other in flow if phrase.top < other.bottom and other.top <= last.top]
    if sum(other.right > phrase.right for other in level) > tol.FULL_LINE_SHARE * len(level):
        return False
    entries = sum(
        (one.has_leader and one.is_level_with(following)) or bool(_INDEX_ENTRY.search(one.text))
        for one, following in pairwise(flow)
    )
    if entries > tol.OFTEN * len(flow) and len(level) > tol.TALLEST_CELL:
        return True
    beside = (line for line in prose if phrase.top < line.bottom and line.top < last.bottom)
    return any(
        (line.overlaps_across(last) and line.right < phrase.left)
        or (line.overlaps_across(phrase) and line.left > last.right)
        for line in beside
    )


def _are_cells(stack: list[Phrase], short: list[Phrase]) -> bool:
    """True if it, or most of its paragraphs, stand beside a short text, as a table's cells do."""
    if len(stack) <= tol.TALLEST_CELL:
        return _has_neighbour(stack, short)
    cells = [stack[:1]]
    for upper, line in pairwise(stack):
        if line.text[0].isupper() or line.top - upper.bottom > tol.LINE_GAP * line.size:
            cells.append([])
        cells[-1].append(line)
    beside = sum(len(cell) <= tol.TALLEST_CELL and _has_neighbour(cell, short) for cell in cells)
    return beside >= tol.MOSTLY * len(cells)


def _has_neighbour(cell: list[Phrase], short: list[Phrase]) -> bool:
    """True if one of the short texts is level with one of its lines, or with the middle of two."""
    bottoms = [line.bottom for line in cell]
    for y in (*bottoms, *((upper + lower) / 2 for upper, lower in pairwise(bottoms))):
        start, stop = (
            bisect_left(short, y + side * tol.COLUMN_EDGE, key=_BOTTOM) for side in (-1, 1)
        )
        if not all(map(cell[0].overlaps_across, short[start:stop])):
            return True
    return False


def _stacks(phrases: list[Phrase]) -> list[list[Phrase]]:
    stacks: list[list[Phrase]] = []
    for phrase, following in zip(phrases, [*phrases[1:], None], strict=False):
        if following and following.is_level_with(phrase) and is_marker(phrase.text):
            continue
        last = stacks[-1][-1] if stacks and stacks[-1][-1].overlaps_across(phrase) else None
        if (
            last
            and not is_number(last.text)
            and -tol.LINE_OVERLAP < (phrase.top - last.bottom) / last.size < tol.WIDEST_PROSE_GAP
        ):
            stacks[-1].append(phrase)
        else:
            stacks.append([phrase])
    return stacks
