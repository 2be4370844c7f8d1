"""Recognise running text by its shape, so that columns of it are not taken for a table."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from . import tolerances as tol
from .lines import Line
from .phrases import Phrase
from .wording import is_marker, is_number, starts_in_mid_sentence

_INDEX_ENTRY = re.compile(r", \d+$")
_SHORTEST_PROSE = 22
# A taller stack of lines is a column of the page, whatever stands beside it.
_TALLEST_CELL = 10


def is_prose(lines: Sequence[Phrase | Line]) -> bool:
    """True if the lines are long, alike in width, and often start in mid-sentence."""
    if len(lines) < 3 or median(len(line.text) for line in lines) < _SHORTEST_PROSE:
        return False
    widths = [line.width for line in lines]
    continuing = sum(starts_in_mid_sentence(line.text) for line in lines)
    return median(widths) > 0.75 * max(widths) and continuing > 0.25 * len(lines)


def running_text(phrases: list[Phrase]) -> set[Phrase]:
    """Return the phrases that form columns of prose, except cells that are beside a short text."""
    stacks = _stacks(phrases)
    kinds = [is_prose(stack) for stack in stacks]
    found: set[Phrase] = set()
    short = [p for stack, kind in zip(stacks, kinds, strict=True) if not kind for p in stack]
    short.sort(key=lambda phrase: phrase.bottom)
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
        rise = (last.top - phrase.top) / phrase.size
        if rise > 4 and phrase.left > last.left:
            is_beside_prose = any(
                (line.overlaps_across(last) and line.right < phrase.left)
                or (line.overlaps_across(phrase) and line.left > last.right)
                for line in prose
                if phrase.top - 2 * phrase.size < line.top < last.bottom + 2 * phrase.size
            )
            entries = sum(p.has_leader or bool(_INDEX_ENTRY.search(p.text)) for p in flows[-1])
            is_index = rise > 30 and entries > len(flows[-1]) / 4
            # Some programs draw a table's wrapped cells last, and those stand among the others.
            level = [p for p in flows[-1] if phrase.top - 1 < p.top <= last.top]
            is_among = sum(p.right > phrase.right for p in level) > len(level) / 10
            if (is_beside_prose or is_index) and not is_among:
                flows.append([])
        flows[-1].append(phrase)
    return flows


def _are_cells(stack: list[Phrase], short: list[Phrase]) -> bool:
    """True if most of its paragraphs share a baseline with a short text, as a table's cells do."""
    starts = [
        0,
        *(
            at
            for at, (upper, line) in enumerate(pairwise(stack), 1)
            if line.text[0].isupper() or line.top - upper.bottom > tol.LINE_GAP * line.size
        ),
    ]
    bottoms = [phrase.bottom for phrase in short]

    def has_neighbour(cell: list[Phrase]) -> bool:
        # A neighbour is level with one of the cell's lines, or with the middle of two.
        levels = [line.bottom for line in cell] + [
            (a.bottom + b.bottom) / 2 for a, b in pairwise(cell)
        ]
        spans = (
            slice(
                bisect_left(bottoms, y - tol.COLUMN_EDGE), bisect_left(bottoms, y + tol.COLUMN_EDGE)
            )
            for y in levels
        )
        return any(not other.overlaps_across(cell[0]) for span in spans for other in short[span])

    if len(stack) <= _TALLEST_CELL and has_neighbour(stack):
        return True
    are_level = [has_neighbour(stack[start:end]) for start, end in pairwise([*starts, len(stack)])]
    return len(stack) <= _TALLEST_CELL * len(starts) and sum(are_level) >= tol.MOSTLY * len(starts)


def _stacks(phrases: list[Phrase]) -> list[list[Phrase]]:
    stacks: list[list[Phrase]] = []
    for phrase, following in zip(phrases, [*phrases[1:], None], strict=False):
        if following and following.is_level_with(phrase) and is_marker(phrase.text):
            continue
        last = stacks[-1][-1] if stacks and stacks[-1][-1].overlaps_across(phrase) else None
        if (
            last
            and not is_number(last.text)
            and -tol.LINE_OVERLAP < (phrase.top - last.bottom) / last.size < 1.1
        ):
            stacks[-1].append(phrase)
        else:
            stacks.append([phrase])
    return stacks
