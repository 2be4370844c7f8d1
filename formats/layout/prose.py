"""Recognise running text by its shape, so that columns of it are not taken for a table."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from . import tolerances as tol
from .geometry import Box, bounds
from .lines import Line
from .phrases import Phrase
from .wording import is_marker, is_number, starts_in_mid_sentence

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
    for index, stack in enumerate(stacks):
        neighbours = [
            stacks[at] for at in (index - 1, index + 1) if 0 <= at < len(stacks) and not kinds[at]
        ]
        if kinds[index] and (
            len(stack) > _TALLEST_CELL or not any(_is_beside(other, stack) for other in neighbours)
        ):
            # Its last line may be a table's first cell.
            is_in_row = index + 1 < len(stacks) and stacks[index + 1][0].is_level_with(stack[-1])
            found.update(stack[:-1] if is_in_row else stack)
    return found


def page_columns(phrases: list[Phrase], prose: set[Phrase]) -> list[list[Phrase]]:
    """Split the phrases where the drawing jumps from a column's foot to the top of the next."""
    flows = [phrases[:1]]
    for index, (last, phrase) in enumerate(pairwise(phrases), start=1):
        rise = (last.top - phrase.top) / phrase.size
        if rise > 4 and phrase.left > last.left:
            is_beside_prose = any(
                (line.overlaps_across(last) and line.right < phrase.left)
                or (line.overlaps_across(phrase) and line.left > last.right)
                for line in prose
                if phrase.top - 2 * phrase.size < line.top < last.bottom + 2 * phrase.size
            )
            is_index = rise > 30 and not any(
                is_number(p.text) for p in phrases[index + 1 : index + 5]
            )
            if is_beside_prose or is_index:
                flows.append([])
        flows[-1].append(phrase)
    return flows


def _stacks(phrases: list[Phrase]) -> list[list[Phrase]]:
    stacks: list[list[Phrase]] = []
    for phrase, following in zip(phrases, [*phrases[1:], None], strict=False):
        if following and following.is_level_with(phrase) and is_marker(phrase.text):
            continue
        last = stacks[-1][-1] if stacks and stacks[-1][-1].overlaps_across(phrase) else None
        if last and -tol.LINE_OVERLAP < (phrase.top - last.bottom) / last.size < 1.1:
            stacks[-1].append(phrase)
        else:
            stacks.append([phrase])
    return stacks


def _is_beside(other: list[Phrase], stack: list[Phrase]) -> bool:
    box = Box(*bounds(stack))
    return any(
        box.top - 2 < phrase.middle_y < box.bottom and not phrase.overlaps_across(box)
        for phrase in (other[0], other[-1])
    )
