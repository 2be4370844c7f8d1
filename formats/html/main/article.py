"""Turn the blocks that the network believes in into a whole article.

Holes are filled first: missing text costs a reader more than a stray line, and goes unnoticed. Then
navigation and time stamps are removed, and the title is put first.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from ...model import Block, Heading, Paragraph
from ..about.dates import is_time_stamp
from ..outline import Outline
from .lexicon import FOOTNOTES, FURNITURE, INSERTS, PICTURES, label_words, roles_of
from .measures import Array, MeasuredBlocks, text_of

_SHORTEST_PROSE = 60
# A belief below this comes from the page's own landmarks.
_SETTLED = 1e-7
# In a manual, the believed text is this share of all between its ends, and of a plain page.
_MOST = 0.6
_POSSIBLE_ENDING = 0.02
_POSSIBLE_LIST = 0.1

_TOOL = re.compile(
    r"\W*(?:(?:edit|improve)(?: this \w+)?(?: on \w+)?|(?:view|show) (?:page )?source|permalink"
    r"|(?:back to )?top|(?:diese seite )?bearbeiten|nach oben|modifier|editar|编辑|返回顶部)\W*",
    re.I,
)
_CONTENTS_LABEL = re.compile(
    r"contents|(?:on|in) this (?:page|article|post)|jump to|inhalt|sommaire|matières|índice"
    r"|contenido|содержание|目录|目次",
    re.I,
)
_LABEL_OR_STOP = re.compile(r"\D[:：]|[.。]$")
_EDGES = frozenset({"<header>", "<footer>", "#foot", ".masthead", ".header"})
_FEWEST_ENTRIES = 3
_LONGEST_LABEL = 30
_SHORTEST_TABLE = 100
# A title with more than this share of the text above it is the title of only a part.
_MOST_ABOVE_TITLE = 0.3
# Pages repeat their text for other screen sizes and in quotes. A manual repeats itself on purpose.
_BELIEVED_REPEAT = 0.8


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
        # Some of the footnotes may be believed, and the others belong with them.
        after = self._dropped(end, len(self.believed))
        ending += [place for place in after if self._is_within(place, FOOTNOTES, any_ancestor=True)]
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

    def _is_within(self, place: int, roles: frozenset[str], any_ancestor: bool = False) -> bool:
        """True if an element around the block has one of the roles.

        Without `any_ancestor`, the search stops at the first element that holds believed text.
        """
        for element in self.outline.ancestors(place):
            if self._held[element] and not any_ancestor:
                break
            if not roles.isdisjoint(roles_of(self.outline.labels[element])):
                return True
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


def tidied(blocks: Sequence[Block], article: Article, needs_title: bool) -> list[Block]:
    """Without `needs_title`, a title that the network would drop is kept only over sections."""
    kept = article.whole()
    for unwanted in (_contents_lists, _tools, _time_stamps, _doubtful_repeats):
        places = list(unwanted(blocks, article, kept))
        if places and kept[places].sum() < kept.sum():
            kept[places] = False
    title, measured = article.title, article.blocks
    sizes = measured.lengths * (kept & ~measured.is_date)
    if title is None or sizes[:title].sum() > _MOST_ABOVE_TITLE * sizes.sum():
        return [blocks[place] for place in np.flatnonzero(kept).tolist()]
    has_title = needs_title or kept[title] or (kept & (measured.levels > 0)).any()
    is_small_table = measured.is_table & (measured.lengths < _SHORTEST_TABLE)
    is_statement = measured.is_sentence & (measured.linked < 0.5)
    kept[:title] &= ((article.is_running_text | is_statement) & ~is_small_table)[:title]
    kept[title] = False
    rest = [blocks[place] for place in np.flatnonzero(kept).tolist()]
    return [_as_title(blocks[title]), *rest] if has_title or not rest else rest


def _as_title(block: Block) -> Block:
    """A heading, without the link to the page itself that blogs give it."""
    if not isinstance(block, Heading | Paragraph) or isinstance(block.text, str):
        return block
    text = [span._replace(url="") if len(block.text) == 1 else span for span in block.text]
    return replace(block, text=text, nesting=()) if type(block) is Heading else Heading(text, 1)


def _contents_lists(blocks: Sequence[Block], article: Article, kept: Array) -> Iterator[int]:
    """Lists of links to places on this page, and their labels.

    Where the entries are paragraphs or terms, as Docutils and DocBook set them, the list is part
    of the document as its author laid it out, and stays.
    """
    measured, outline = article.blocks, article.outline
    entries = [
        place
        for place in np.flatnonzero(
            (measured.linked_within > 0.7) & (measured.levels == 0)
        ).tolist()
        if blocks[place].nesting and outline.labels[outline.holders[place]][0] not in ("p", "dt")
    ]
    size = (measured.lengths * kept).sum() if entries else 0
    for _, numbered in groupby(enumerate(entries), lambda pair: pair[1] - pair[0]):
        run = [place for _, place in numbered]
        label = text_of(blocks[run[0] - 1]) if run[0] else ""
        is_labelled = len(label) <= _LONGEST_LABEL and bool(_CONTENTS_LABEL.search(label))
        is_the_text = 2 * (measured.lengths[run] * kept[run]).sum() > size
        if (is_labelled or len(run) >= _FEWEST_ENTRIES) and not is_the_text:
            yield from [run[0] - 1, *run] if is_labelled else run


def _tools(blocks: Sequence[Block], article: Article, kept: Array) -> Iterator[int]:
    """Links such as "Edit this page". In a list, one is the name of another page."""
    measured = article.blocks
    is_link = (
        (measured.linked > 0.6) & (measured.lengths <= _LONGEST_LABEL) & (measured.levels == 0)
    )
    for place in np.flatnonzero(kept & is_link).tolist():
        if not blocks[place].nesting and _TOOL.fullmatch(text_of(blocks[place])):
            yield place


def _time_stamps(blocks: Sequence[Block], article: Article, kept: Array) -> Iterator[int]:
    """Dates around the text, which can differ each night while the text stays the same."""
    dates = np.flatnonzero(kept & article.blocks.is_date).tolist()
    if not dates:
        return
    others = np.flatnonzero(kept & ~article.blocks.is_date & (article.blocks.levels == 0))
    first, last = (others[0], others[-1]) if len(others) else (-1, len(blocks))
    for place in dates:
        line = text_of(blocks[place])
        is_stamp = not first < place < last and is_time_stamp(line)
        is_clock = place > last and article.outline.openers[place][0] == "time"
        opens_page = place < first and not kept[:place].any() and not _LABEL_OR_STOP.search(line)
        if is_stamp or is_clock or opens_page or _is_on_edge(place, article):
            yield place
        elif place > last and place and _is_stamp_label(blocks[place - 1]):
            yield from (place - 1, place)


def _is_stamp_label(block: Block) -> bool:
    """A heading such as "Last update:", with the date under it."""
    text = text_of(block)
    return type(block) is Heading and len(text) <= _LONGEST_LABEL and is_time_stamp(text)


def _is_on_edge(place: int, article: Article) -> bool:
    """Whether it lies in a header or footer. A wrapper of the whole page can be so named too."""
    outline = article.outline
    for element in outline.ancestors(place):
        if not _EDGES.isdisjoint(label_words(outline.labels[element])):
            inside = slice(outline.starts[element], outline.ends[element])
            return not article.is_running_text[inside].any()
    return False


def _doubtful_repeats(blocks: Sequence[Block], article: Article, kept: Array) -> Iterator[int]:
    measured = article.blocks
    is_long = (measured.lengths > _LONGEST_LABEL) & ~measured.is_code
    doubted = kept & is_long & (article.beliefs < _BELIEVED_REPEAT)
    if not doubted.any() or not (doubted & measured.is_repeat).any() or article.is_manual:
        return
    first: dict[str, int] = {}
    for place in np.flatnonzero(kept & is_long).tolist():
        if first.setdefault(text_of(blocks[place]), place) != place and doubted[place]:
            yield place
