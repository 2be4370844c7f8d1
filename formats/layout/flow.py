"""String the pages' blocks together. Notes and footers wait while the text above them runs on."""

import re
from collections.abc import Collection
from itertools import pairwise

from ..assembly import spans_of
from ..model import Block, Paragraph, PartStart, Span, Table
from ..text.scripts import join_lines
from .blocks import BlockWriter
from .continuation import is_rest_of_paragraph, rest_of_table
from .page import Page
from .paragraphs import Passage
from .tables.table import PageTable
from .titles import Item
from .wording import BULLETS, CAPTION

_CONTINUED = re.compile(r"(?i:\bcont(?:inued|'d|\.)|\bsuite\b|fortsetzung)")
_TALLEST_HEADER = 4
_MOST_FLOATING = 30
_MOST_COMPARISONS = 10_000


class Flow:
    def __init__(self, compounds: Collection[str]) -> None:
        self._compounds = compounds
        self._writer = BlockWriter(compounds)
        self._blocks: list[Block] = []
        self._waiting: list[Block] = []
        # What the last block was made from, if more of it may follow.
        self._last: Item | None = None
        self._table_header: list[list[str]] = []

    def add_page(self, label: str, page: Page, items: list[Item]) -> None:
        above, body, below = _around_the_text(items)
        body = _with_rest_first(self._last, body)
        headers = [*map(Paragraph, page.headers), *map(self._aside, above)]
        if body and self._continue_on_page(label, body[0]):
            self._waiting += headers
            body = body[1:]
        else:
            self._end_block()
            self._blocks += [PartStart(label), *headers, *page.blocks]
        for item in body:
            self._add(item)
        self._waiting += [*map(Paragraph, page.labels), *map(self._aside, below)]
        self._waiting += map(Paragraph, page.footers)
        if isinstance(self._last, PageTable) and self._last.bottom < 0.5 * page.height:
            self._last = None

    def finished(self) -> list[Block]:
        self._end_block()
        return self._blocks

    def _aside(self, passage: Passage) -> Block:
        return Paragraph(self._writer.text(passage))

    def _end_block(self) -> None:
        self._blocks += self._waiting
        self._waiting, self._last = [], None

    def _add(self, item: Item) -> None:
        if isinstance(item, Passage) and item.starts_run and (first := self._broken_off(item)):
            joiner = self._close(first, item)
            first.text = [*spans_of(first.text), Span(joiner), *spans_of(self._writer.text(item))]
        else:
            self._end_block()
            self._blocks.append(self._writer.block(item))
            if isinstance(item, PageTable):
                self._table_header = item.texts[:_TALLEST_HEADER]
        self._last = item

    def _continue_on_page(self, label: str, item: Item) -> bool:
        if isinstance(item, Passage) and (first := self._broken_off(item)):
            start = PartStart(label, joiner=self._close(first, item))
            self._blocks += [start, Paragraph(self._writer.text(item), first.nesting)]
        elif isinstance(item, PageTable) and isinstance(self._last, PageTable):
            repeated = rest_of_table(self._last, self._table_header, item)
            if repeated is None:
                return False
            rows = self._writer.table(item).rows[repeated:]
            self._blocks += [PartStart(label, joiner="\n"), Table(rows)]
        else:
            return False
        self._last = item
        return True

    def _broken_off(self, rest: Passage) -> Paragraph | None:
        """The last block, if this is the rest of it."""
        if isinstance(self._last, Passage) and is_rest_of_paragraph(self._last, rest):
            block = self._blocks[-1]
            return block if isinstance(block, Paragraph) else None
        return None

    def _close(self, first: Paragraph, rest: Passage) -> str:
        """Drop a hyphen that only broke a word, and give what stands between the halves."""
        *spans, last = spans_of(first.text)
        following = rest.lines[0].text
        ending = join_lines([last.text, following], self._compounds).removesuffix(following)
        first.text = [*spans, last._replace(text=ending.rstrip())]
        return " " if ending.endswith(" ") else ""


def _around_the_text(items: list[Item]) -> tuple[list[Passage], list[Item], list[Passage]]:
    """What stands in the top margin; the text; and the notes and the bottom margin."""
    above: list[Passage] = []
    for item, following in pairwise(items):
        if isinstance(item, Passage) and (_is_marginal(item) or _is_continued(item, following)):
            above.append(item)
        else:
            break
    body = items[len(above) :]
    below: list[Passage] = []
    while len(body) > 1 and isinstance(last := body[-1], Passage):
        if not (_is_marginal(last) or _is_continued(last, body[-2])):
            break
        below.insert(0, last)
        body.pop()
    notes = _footnotes(body)
    return above, [item for item in body if item not in notes], [*notes, *below]


def _footnotes(items: list[Item]) -> dict[Passage, None]:
    """Small print that has text above it in its column, and nothing larger below."""
    passages = [item for item in items if isinstance(item, Passage)]
    size = max((p.font.size for p in passages if len(p.text) > 150 and not p.is_code), default=0)
    small = {
        p for p in passages if p.font.size < 0.93 * size and not (p.is_code or p.heading_level)
    }
    larger = [
        item.box if isinstance(item, Passage) else item for item in items if item not in small
    ]
    notes: dict[Passage, None] = {}
    is_caption = False
    for passage in passages if len(small) * len(larger) < _MOST_COMPARISONS else ():
        is_caption = bool(CAPTION.match(passage.text)) or (is_caption and passage.space_above < 1)
        if passage in small and not is_caption and passage.text[0] not in BULLETS:
            box = passage.box
            column = [other for other in larger if other.overlaps_across(box)]
            if column and all(other.top < box.top for other in column):
                notes[passage] = None
    return notes


def _with_rest_first(last: Item | None, items: list[Item]) -> list[Item]:
    """A table or a figure at the top of a page may stand in the middle of a sentence."""
    for index, item in enumerate(items[:_MOST_FLOATING] if isinstance(last, Passage) else ()):
        if isinstance(last, Passage) and isinstance(item, Passage):
            if item.text[0].islower() and is_rest_of_paragraph(last, item):
                return [item, *items[:index], *items[index + 1 :]]
            is_text = item.font.size > 0.93 * last.font.size and not CAPTION.match(item.text)
            if item.heading_level or item.is_code or (is_text and not item.lines[0].is_in_figure):
                break
    return items


def _is_marginal(passage: Passage) -> bool:
    is_plain = not (passage.heading_level or passage.is_code or passage.marker)
    return passage.lines[0].is_in_margin and is_plain and not passage.text[0].islower()


def _is_continued(passage: Passage, neighbour: Item) -> bool:
    """A table's "Continued on the next page", or "Table 2, continued"."""
    is_short = len(passage.text) < 200 and not passage.heading_level
    return is_short and isinstance(neighbour, PageTable) and bool(_CONTINUED.search(passage.text))
