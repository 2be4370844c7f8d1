"""Turn the blocks that the network believes in into a whole article.

Holes are filled first: missing text costs a reader more than a stray line, and goes unnoticed. Then
navigation and time stamps are removed, and the title is put first.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, takewhile

import numpy as np

from ...model import Block, Heading, Paragraph
from ..about.dates import is_time_stamp
from ..head import title_key
from ..outline import Outline
from .boxes import boxes_of_prose
from .lexicon import FOOTNOTES, FURNITURE, INSERTS, PICTURES, label_words, roles_of
from .measures import Array, MeasuredBlocks, text_of

_SHORTEST_PROSE = 60
# A belief below this comes from the page's own landmarks.
_SETTLED = 1e-7
# In a manual, the believed text is this share of all between its ends, and of a plain page.
_MANUAL_SHARE = 0.6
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
# How many blocks an issue's number, state and subject may take.
_ISSUE_HEAD = 6
# A title with more than this share of the text above it is the title of only a part.
_MOST_ABOVE_TITLE = 0.3
# Outside a manual, a repeated block is dropped if its belief is below this.
_BELIEVED_REPEAT = 0.8


@dataclass
class Article:
    """The blocks of a page's main text. `believed` marks the network's choice, never empty."""

    believed: Array
    beliefs: Array
    blocks: MeasuredBlocks
    outline: Outline
    # True if the page lacks the tags that news, shops and blogs add for social networks.
    is_plain: bool

    def whole(self) -> Array:
        """Mark the believed blocks, and those that fill the holes between them."""
        kept = self.believed.copy()
        if self._dropped(0, len(kept)):
            kept[self._holes_in_manual() if self.is_manual else self._holes_in_text()] = True
            is_open = self.beliefs > _SETTLED
            kept[boxes_of_prose(kept, is_open, self.title, self.blocks, self.outline)] = True
            kept[self._closing_figures(kept)] = True
        return kept

    @cached_property
    def is_running_text(self) -> Array:
        """Which blocks are prose, code or tables."""
        blocks = self.blocks
        is_prose = blocks.is_sentence & (blocks.lengths >= _SHORTEST_PROSE) & (blocks.levels == 0)
        return ((is_prose | blocks.is_table) & (blocks.linked < 0.5)) | blocks.is_code

    @cached_property
    def title(self) -> int | None:
        """The index of the title: preferably a heading, and the nearest above the text."""
        blocks, last = self.blocks, self._believed_indices[-1]
        opening = next(iter(self._running_indices), last)

        def rank(index: int) -> tuple[bool, bool, bool, bool, int]:
            level, is_above = blocks.levels[index], index <= opening
            nearness = index if is_above else -index
            return is_above, level > 0, level == 1, self.believed[index], nearness

        found = np.flatnonzero(blocks.is_title[: last + 1]).tolist()
        best = max(filter(self._can_be_title, found), key=rank, default=None)
        return best if best is not None and (best <= opening or self.believed[best]) else None

    @cached_property
    def is_manual(self) -> bool:
        """True if the text reads as a manual, with no teasers or dated posts in between."""
        blocks, size = self.blocks, self._believed_lengths[0]
        span = slice(self._believed_indices[0], self._believed_indices[-1] + 1)
        if size < _MANUAL_SHARE * blocks.lengths[span].sum():
            return False
        if (blocks.is_date[span] & ~self.believed[span]).sum() > 1:
            return False
        is_most_of_page = size >= _MANUAL_SHARE * blocks.lengths.sum()
        return bool((self.is_plain and is_most_of_page) or (self.believed & blocks.is_code).any())

    def _can_be_title(self, index: int) -> bool:
        """False for a menu entry, a logo or a breadcrumb that only repeats the title."""
        is_link = self.blocks.linked[index] > 0.5
        if self.believed[index]:
            return True
        if self.blocks.levels[index]:
            return not (is_link and self._is_within(index, FURNITURE))
        is_open = self.beliefs[index] > _SETTLED and not self.blocks.is_table[index]
        return is_open and not is_link and not self._is_within(index, FURNITURE)

    def _holes_in_manual(self) -> list[int]:
        first, last = self._believed_indices[0], self._believed_indices[-1]
        start = self._opening_heading(first) if self.title is None else self._start(first)
        box = self._box_around(last)
        end = self.outline.ends[box] if box else last
        holes = self._dropped(start, last)
        inner = [index for index in holes if not self._is_within(index, FURNITURE)]
        ending = [
            index
            for index in self._dropped(last, end)
            if self.beliefs[index] > _POSSIBLE_ENDING or self.is_running_text[index]
        ]
        # Some of the footnotes may be believed, and the others belong with them.
        after = self._dropped(end, len(self.believed))
        ending += [index for index in after if self._is_within(index, FOOTNOTES, any_ancestor=True)]
        return inner + [index for index in ending if not self._is_within(index, INSERTS)]

    def _box_around(self, index: int) -> int:
        """Return the smallest element that holds this block and most of the text, or 0."""
        (starts, ends), lengths = self._element_ranges, self._believed_lengths
        is_around = (starts <= index) & (index < ends) & (2 * lengths >= lengths[0])
        return int(np.flatnonzero(is_around)[-1])

    def _opening_heading(self, first: int) -> int:
        """Return where the text begins, if no heading matches the page's title."""
        box = self._box_around(first)
        above = range(self.outline.starts[box], first) if box else ()
        headings = [index for index in above if self.blocks.levels[index]]
        return first if not headings or self._is_within(headings[-1], INSERTS) else headings[-1]

    def _holes_in_text(self) -> list[int]:
        """Return the dropped prose, lists, code, tables and headings within the running text."""
        blocks, outline, running = self.blocks, self.outline, self._running_indices
        if not len(running):
            return []
        found: set[int] = set()
        for index in reversed(self._dropped(self._start(running[0]), running[-1])):
            is_item = outline.labels[outline.holders[index]][0] in ("li", "dt", "dd")
            # A list of links may be the author's own, or teasers, so the network decides.
            may_be_own = is_item and self.beliefs[index] > _POSSIBLE_LIST
            if blocks.linked[index] >= 0.5 and not may_be_own:
                continue
            leads_in = blocks.levels[index] or blocks.is_lead_in[index] or blocks.is_code[index + 1]
            belongs = (
                self.is_running_text[index]
                or (index > running[0] and (blocks.is_sentence[index] or is_item))
                or (leads_in and (self.believed[index + 1] or index + 1 in found))
            )
            is_figure = blocks.is_code[index] or blocks.is_table[index]
            inserts = INSERTS if is_figure else INSERTS | PICTURES
            if belongs and index != self.title and not self._is_within(index, inserts):
                found.add(index)
        return list(found)

    def _closing_figures(self, kept: Array) -> list[int]:
        """Return the dropped tables, code and lists right after the text, with their headings.

        They must stand in the element that holds the last paragraph.
        """
        blocks, outline = self.blocks, self.outline
        prose = np.flatnonzero(kept & self.is_running_text & ~blocks.is_table & ~blocks.is_code)
        if not len(prose) or not (body := outline.parents[outline.holders[prose[-1]]]):
            return []
        start = end = int(prose[-1]) + 1
        for index in range(start, outline.ends[body]):
            if kept[index]:
                continue
            if self.beliefs[index] <= _SETTLED or self._is_within(index, INSERTS):
                break
            if self._is_figure(index, body):
                end = index + 1
            elif not (blocks.levels[index] or blocks.is_lead_in[index]):
                break
        return list(range(start, end))

    def _is_figure(self, index: int, body: int) -> bool:
        """True for a table, code, or a list without a class. A theme's lists have one."""
        blocks, outline = self.blocks, self.outline
        if blocks.linked[index] >= 0.5:
            return False
        if blocks.is_code[index] or blocks.is_table[index]:
            return True
        around = takewhile(lambda element: element != body, outline.ancestors(index))
        return blocks.depths[index] > 0 and not any(outline.labels[each][-1] for each in around)

    def _start(self, first: int) -> int:
        return first if self.title is None else min(first, self.title)

    def _dropped(self, start: int, end: int) -> list[int]:
        is_open = ~self.believed[start:end] & (self.beliefs[start:end] > _SETTLED)
        return (np.flatnonzero(is_open) + start).tolist()

    def _is_within(self, index: int, roles: frozenset[str], any_ancestor: bool = False) -> bool:
        """True if an element around the block has one of the roles.

        Without `any_ancestor`, the search stops at the first element that holds believed text.
        """
        for element in self.outline.ancestors(index):
            if self._believed_lengths[element] and not any_ancestor:
                break
            if not roles.isdisjoint(roles_of(self.outline.labels[element])):
                return True
        return False

    @cached_property
    def _believed_indices(self) -> Array:
        return np.flatnonzero(self.believed)

    @cached_property
    def _running_indices(self) -> Array:
        return np.flatnonzero(self.believed & self.is_running_text)

    @cached_property
    def _element_ranges(self) -> Array:
        return np.array([self.outline.starts, self.outline.ends])

    @cached_property
    def _believed_lengths(self) -> Array:
        """The length of the believed text in each element."""
        starts, ends = self._element_ranges
        running = np.concatenate([[0], np.cumsum(self.blocks.lengths * self.believed, dtype=float)])
        return running[ends] - running[starts]


def tidied(blocks: Sequence[Block], article: Article) -> Array:
    """Mark the whole article's blocks, without navigation and time stamps."""
    kept = article.whole()
    for unwanted in (_contents_lists, _tools, _time_stamps, _doubtful_repeats):
        indexes = list(unwanted(blocks, article, kept))
        if indexes and kept[indexes].sum() < kept.sum():
            kept[indexes] = False
    return kept


def under_title(
    blocks: Sequence[Block], article: Article, kept: Array, needs_title: bool
) -> list[Block]:
    """Return the kept blocks, title first.

    Without `needs_title`, a title that the network would drop is kept only above sections.
    """
    title, measured = article.title, article.blocks
    sizes = measured.lengths * (kept & ~measured.is_date)
    if title is None or sizes[:title].sum() > _MOST_ABOVE_TITLE * sizes.sum():
        return [blocks[index] for index in np.flatnonzero(kept).tolist()]
    has_title = needs_title or kept[title] or (kept & (measured.levels > 0)).any()
    is_small_table = measured.is_table & (measured.lengths < _SHORTEST_TABLE)
    is_statement = measured.is_sentence & (measured.linked < 0.5)
    kept[:title] &= ((article.is_running_text | is_statement) & ~is_small_table)[:title]
    kept[title] = False
    rest = [blocks[index] for index in np.flatnonzero(kept).tolist()]
    return [_as_title(blocks[title]), *rest] if has_title or not rest else rest


def under_issue_title(blocks: Sequence[Block], kept: Array, stated: str) -> list[Block]:
    """Return all the kept blocks under the stated title, without the headings that repeat it."""
    key, rest = title_key(stated), [blocks[index] for index in np.flatnonzero(kept).tolist()]
    top, rest = rest[:_ISSUE_HEAD], rest[_ISSUE_HEAD:]
    top = [each for each in top if type(each) is not Heading or title_key(text_of(each)) not in key]
    return [Heading(stated, 1), *top, *rest]


def _as_title(block: Block) -> Block:
    """Return the block as a heading, without the link to the page itself that blogs give it."""
    if not isinstance(block, Heading | Paragraph) or isinstance(block.text, str):
        return block
    text = [span._replace(url="") if len(block.text) == 1 else span for span in block.text]
    return replace(block, text=text, nesting=()) if type(block) is Heading else Heading(text, 1)


def _contents_lists(blocks: Sequence[Block], article: Article, kept: Array) -> Iterator[int]:
    """Yield tables of contents: lists of links to anchors on this page, and their labels.

    Where the entries are paragraphs or <dt>s, as Docutils and DocBook set them, the list is part
    of the document as its author laid it out, and stays.
    """
    measured, outline = article.blocks, article.outline
    is_anchor_link = (measured.linked_within > 0.7) & (measured.levels == 0)
    entries = [
        index
        for index in np.flatnonzero(is_anchor_link).tolist()
        if blocks[index].nesting and outline.labels[outline.holders[index]][0] not in ("p", "dt")
    ]
    size = (measured.lengths * kept).sum() if entries else 0
    for _, numbered in groupby(enumerate(entries), lambda pair: pair[1] - pair[0]):
        run = [index for _, index in numbered]
        label = text_of(blocks[run[0] - 1]) if run[0] else ""
        is_labelled = len(label) <= _LONGEST_LABEL and bool(_CONTENTS_LABEL.search(label))
        is_the_text = 2 * (measured.lengths[run] * kept[run]).sum() > size
        if (is_labelled or len(run) >= _FEWEST_ENTRIES) and not is_the_text:
            yield from [run[0] - 1, *run] if is_labelled else run


def _tools(blocks: Sequence[Block], article: Article, kept: Array) -> Iterator[int]:
    """Yield links such as "Edit this page", except in lists, where they name other pages."""
    measured = article.blocks
    is_short_link = (measured.linked > 0.6) & (measured.lengths <= _LONGEST_LABEL)
    for index in np.flatnonzero(kept & is_short_link & (measured.levels == 0)).tolist():
        if not blocks[index].nesting and _TOOL.fullmatch(text_of(blocks[index])):
            yield index


def _time_stamps(blocks: Sequence[Block], article: Article, kept: Array) -> Iterator[int]:
    """Yield the dates around the text, which can change each night while the text does not."""
    dates = np.flatnonzero(kept & article.blocks.is_date).tolist()
    if not dates:
        return
    others = np.flatnonzero(kept & ~article.blocks.is_date & (article.blocks.levels == 0))
    first, last = (others[0], others[-1]) if len(others) else (-1, len(blocks))
    for index in dates:
        line = text_of(blocks[index])
        is_stamp = not first < index < last and is_time_stamp(line)
        is_clock = index > last and article.outline.openers[index][0] == "time"
        opens_page = index < first and not kept[:index].any() and not _LABEL_OR_STOP.search(line)
        if is_stamp or is_clock or opens_page or _is_on_edge(index, article):
            yield index
        elif index > last and index and _is_stamp_label(blocks[index - 1]):
            yield from (index - 1, index)


def _is_stamp_label(block: Block) -> bool:
    """True for a heading such as "Last update:", which has its date under it."""
    text = text_of(block)
    return type(block) is Heading and len(text) <= _LONGEST_LABEL and is_time_stamp(text)


def _is_on_edge(index: int, article: Article) -> bool:
    """True if the block is in a header or footer, and not just in a page wrapper so named."""
    outline = article.outline
    for element in outline.ancestors(index):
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
    for index in np.flatnonzero(kept & is_long).tolist():
        if first.setdefault(text_of(blocks[index]), index) != index and doubted[index]:
            yield index
