"""Take out of an article what only helps to get around it, and put its title first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...model import Block, Heading, Paragraph
from ..about.dating import is_time_stamp
from .arrays import Array
from .article import Article
from .features import label_words
from .measures import text_of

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
    outline, element = article.outline, article.outline.holders[place]
    while element:
        if not _EDGES.isdisjoint(label_words(outline.labels[element])):
            return not article.is_running_text[
                outline.starts[element] : outline.ends[element]
            ].any()
        element = outline.parents[element]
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
