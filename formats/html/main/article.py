"""Make a whole article of the blocks that the network believes in.

A hole in a text costs a reader more than a stray line does, and gives no sign of itself.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..outline import Outline
from .arrays import Array
from .measures import MeasuredBlocks
from .roles import FOOTNOTES, FURNITURE, INSERTS, PICTURES, roles_of

_SHORTEST_PROSE = 60
# A belief below this comes from the page's own landmarks.
_SETTLED = 1e-7
# In a manual, the believed text is this share of all between its ends, and of a plain page.
_MOST = 0.6
_POSSIBLE_ENDING = 0.02
_POSSIBLE_LIST = 0.1


@dataclass
class Article:
    """`believed` says which blocks the network would keep; it is never empty."""

    believed: Array
    beliefs: Array
    blocks: MeasuredBlocks
    outline: Outline
    # Whether the page is without the tags that news, shops and blogs add for social networks.
    is_plain: bool

    def whole(self) -> Array:
        """The believed blocks, and those that belong with them."""
        kept = self.believed.copy()
        if self._dropped(0, len(kept)):
            kept[self._holes_in_manual() if self.is_manual else self._holes_in_text()] = True
        return kept

    @cached_property
    def is_running_text(self) -> Array:
        """Prose, code and tables."""
        blocks = self.blocks
        is_prose = blocks.is_sentence & (blocks.lengths >= _SHORTEST_PROSE) & (blocks.levels == 0)
        return ((is_prose | blocks.is_table) & (blocks.linked < 0.5)) | blocks.is_code

    @cached_property
    def title(self) -> int | None:
        """The block that is its title: for choice a heading, and the nearest above the text."""
        blocks, last = self.blocks, self._places[-1]
        opening = next(iter(self._running_places), last)

        def rank(place: int) -> tuple[bool, bool, bool, bool, int]:
            level, is_above = blocks.levels[place], place <= opening
            nearness = place if is_above else -place
            return is_above, level > 0, level == 1, self.believed[place], nearness

        found = np.flatnonzero(blocks.is_title[: last + 1]).tolist()
        best = max(filter(self._can_be_title, found), key=rank, default=None)
        return best if best is not None and (best <= opening or self.believed[best]) else None

    @cached_property
    def is_manual(self) -> bool:
        """A manual has no teasers or dated posts among its sections."""
        blocks, size = self.blocks, self._held[0]
        span = slice(self._places[0], self._places[-1] + 1)
        if size < _MOST * blocks.lengths[span].sum():
            return False
        if (blocks.is_date[span] & ~self.believed[span]).sum() > 1:
            return False
        is_most_of_page = size >= _MOST * blocks.lengths.sum()
        return bool((self.is_plain and is_most_of_page) or (self.believed & blocks.is_code).any())

    def _can_be_title(self, place: int) -> bool:
        """A menu entry, a logo or a breadcrumb can read as the title too."""
        is_link = self.blocks.linked[place] > 0.5
        if self.believed[place]:
            return True
        if self.blocks.levels[place]:
            return not (is_link and self._is_within(place, FURNITURE))
        is_open = self.beliefs[place] > _SETTLED and not self.blocks.is_table[place]
        return is_open and not is_link and not self._is_within(place, FURNITURE)

    def _holes_in_manual(self) -> list[int]:
        first, last = self._places[0], self._places[-1]
        start = self._opening_heading(first) if self.title is None else self._start(first)
        box = self._box_around(last)
        end = self.outline.ends[box] if box else last
        inner = [
            place for place in self._dropped(start, last) if not self._is_within(place, FURNITURE)
        ]
        ending = [
            place
            for place in self._dropped(last, end)
            if self.beliefs[place] > _POSSIBLE_ENDING or self.is_running_text[place]
        ]
        ending += filter(self._is_footnote, self._dropped(end, len(self.believed)))
        return inner + [place for place in ending if not self._is_within(place, INSERTS)]

    def _box_around(self, place: int) -> int:
        """The smallest element that holds this block and most of the text. 0 is the page."""
        starts, ends = self._ranges
        is_around = (starts <= place) & (place < ends) & (2 * self._held >= self._held[0])
        return int(np.flatnonzero(is_around)[-1])

    def _opening_heading(self, first: int) -> int:
        """Where a text begins whose heading does not read as the page's title."""
        box = self._box_around(first)
        above = range(self.outline.starts[box], first) if box else ()
        headings = [place for place in above if self.blocks.levels[place]]
        return first if not headings or self._is_within(headings[-1], INSERTS) else headings[-1]

    def _is_footnote(self, place: int) -> bool:
        """Going by every element around it, since some of the notes may be believed."""
        outline, element = self.outline, self.outline.holders[place]
        while element and FOOTNOTES.isdisjoint(roles_of(outline.labels[element])):
            element = outline.parents[element]
        return bool(element)

    def _holes_in_text(self) -> list[int]:
        """Prose, lists, code and tables up to the end of the running text, and their headings."""
        blocks, outline, running = self.blocks, self.outline, self._running_places
        if not len(running):
            return []
        found: set[int] = set()
        for place in reversed(self._dropped(self._start(running[0]), running[-1])):
            is_item = outline.labels[outline.holders[place]][0] in ("li", "dt", "dd")
            # A list of links may be the author's own, or a teaser that only the network can tell.
            if blocks.linked[place] >= 0.5 and not (
                is_item and self.beliefs[place] > _POSSIBLE_LIST
            ):
                continue
            leads_in = blocks.levels[place] or blocks.is_lead_in[place] or blocks.is_code[place + 1]
            belongs = (
                self.is_running_text[place]
                or (place > running[0] and (blocks.is_sentence[place] or is_item))
                or (leads_in and (self.believed[place + 1] or place + 1 in found))
            )
            is_figure = blocks.is_code[place] or blocks.is_table[place]
            inserts = INSERTS if is_figure else INSERTS | PICTURES
            if belongs and place != self.title and not self._is_within(place, inserts):
                found.add(place)
        return list(found)

    def _start(self, first: int) -> int:
        return first if self.title is None else min(first, self.title)

    def _dropped(self, start: int, end: int) -> list[int]:
        is_open = ~self.believed[start:end] & (self.beliefs[start:end] > _SETTLED)
        return (np.flatnonzero(is_open) + start).tolist()

    def _is_within(self, place: int, words: frozenset[str]) -> bool:
        """Whether an element around the block is so named, short of those that hold kept text."""
        outline, held = self.outline, self._held
        element = outline.holders[place]
        while element and not held[element]:
            if not words.isdisjoint(roles_of(outline.labels[element])):
                return True
            element = outline.parents[element]
        return False

    @cached_property
    def _places(self) -> Array:
        return np.flatnonzero(self.believed)

    @cached_property
    def _running_places(self) -> Array:
        return np.flatnonzero(self.believed & self.is_running_text)

    @cached_property
    def _ranges(self) -> Array:
        return np.array([self.outline.starts, self.outline.ends])

    @cached_property
    def _held(self) -> Array:
        """How much believed text each element holds."""
        starts, ends = self._ranges
        running = np.concatenate([[0], np.cumsum(self.blocks.lengths * self.believed, dtype=float)])
        return running[ends] - running[starts]
