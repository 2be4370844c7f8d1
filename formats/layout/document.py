"""Turn laid-out pages into blocks, comparing all pages to find the body font and what repeats."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_high

from ..model import Block
from . import tolerances as tol
from .code import with_blocks_apart
from .flow import PageJoiner
from .furniture import set_furniture_apart
from .headings import mark_bookmarked, mark_headings
from .hyphens import hyphenated_words
from .lines import Line
from .page import PageLayout
from .paragraphs import Item, PagePassage, passages_of
from .sheet import Bookmark, Font
from .tables.table import PageTable
from .wording import starts_in_mid_sentence


def blocks_of(pages: list[PageLayout], bookmarks: Sequence[Bookmark] = ()) -> list[Block]:
    lines = [line for page in pages for line in page.lines]
    body = _body_font(lines)
    set_furniture_apart(pages, body.size)
    mark_bookmarked(pages, list(bookmarks))
    spacing = _usual_spacing(pages)
    items = [_items(page, body, spacing) for page in pages]
    items = with_blocks_apart(items)
    mark_headings(items, body)
    flow = PageJoiner(hyphenated_words(lines))
    for number, (page, own) in enumerate(zip(pages, items, strict=True), start=1):
        flow.add_page(f"Page {number}", page, own)
    return flow.finished()


def _body_font(lines: list[Line]) -> Font:
    """Return the font of the running text. It is monospaced only if nearly all the text is."""
    lengths: Counter[Font] = Counter()
    for line in lines:
        lengths[line.font] += len(line.text)
    proportional = Counter({font: n for font, n in lengths.items() if not font.is_monospaced})
    if proportional.total() > tol.PROPORTIONAL_SHARE * lengths.total():
        lengths = proportional
    sizes: Counter[float] = Counter()
    for font, length in lengths.items():
        sizes[font.size] += length
    if not sizes:
        # With only tables, nothing counts as large.
        return Font(math.inf)
    size = max(sizes, key=lambda size: (sizes[size], size))
    return max((font for font in lengths if font.size == size), key=lengths.__getitem__)


def _usual_spacing(pages: list[PageLayout]) -> float:
    """Return the median step to a line that goes on with a sentence, in ems, or 0 if none does."""
    runs = (run for page in pages for run in page.runs if isinstance(run, list))
    steps = [
        (below.bottom - line.bottom) / below.font.size
        for run in runs
        for line, below in pairwise(run)
        if starts_in_mid_sentence(below.text)
    ]
    return median_high(steps or [0])


def _items(page: PageLayout, body: Font, spacing: float) -> list[Item]:
    items: list[Item] = []
    for run in page.runs:
        if isinstance(run, PageTable):
            if body.is_monospaced or not run.as_code:
                items.append(run)
                continue
            run = run.as_code
        for passage in passages_of(run, not body.is_monospaced, spacing):
            last = items[-1] if items else None
            if isinstance(last, PagePassage) and _is_one_block(last, passage):
                last.lines += passage.lines
            else:
                items.append(passage)
    return items


def _is_one_block(upper: PagePassage, lower: PagePassage) -> bool:
    """True for a bookmarked title under its "Chapter 2", and for code around a wide gap."""
    line = lower.lines[0]
    if line.bookmark_level:
        return not line.starts_bookmark and bool(upper.lines[-1].bookmark_level)
    return upper.is_code and lower.is_code and line.bottom > upper.lines[-1].bottom
