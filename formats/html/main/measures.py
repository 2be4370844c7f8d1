"""What can be counted about each block."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from ...model import BOLD, IMAGE, ITALIC, Block, Code, Heading, Table, plain
from ...text.dates import is_date_line
from ..about.title import heading_text, longest_word, title_key
from ..head import Head
from ..outline import Outline
from .arrays import Array
from .scripts import letters_per_character, opening_words, words_of

_SENTENCE, _CUT_SHORT, _LEAD_IN = 1, 2, 3
_ENDINGS = {
    **dict.fromkeys('.!?。！？؟।۔"”“»」', _SENTENCE),
    **{"…": _CUT_SHORT, ":": _LEAD_IN, "：": _LEAD_IN},
}
_SAMPLED_ROWS = 20
_LONGEST_DATE_LINE = 80
_LONGEST_TITLE = 250
# Every date line is measured as this one, so that today's date cannot sway the choice.
_ANY_DATE = "1 January 2000"


class MeasuredBlocks:
    """Arrays with a value for each block. Those that only some pages need are made on demand."""

    def __init__(self, blocks: Sequence[Block], outline: Outline, head: Head) -> None:
        places, self._head = outline.own_places, head
        texts, counted = zip(*[_text_and_counts(block, places) for block in blocks], strict=True)
        self.texts: Sequence[str] = texts
        columns = np.fromiter(chain.from_iterable(counted), np.float32).reshape(len(blocks), -1).T
        ending, self.levels, is_code, is_date, self.rows, self.depths = columns[:6]
        self.link_counts, scale, characters = columns[6:9]
        # In letters, whatever the script.
        self.lengths: Array = characters * scale
        # Shares of the text. `linked_within` is that of links to places on this page.
        shares = np.minimum(columns[9:] / (characters + 1e-3), 1)
        self.linked, self.linked_within, self.bold, self.italic = shares
        self.is_sentence, self.is_lead_in = ending == _SENTENCE, ending == _LEAD_IN
        self.is_cut_short = ending == _CUT_SHORT
        self.is_code, self.is_table, self.is_date = is_code > 0, self.rows > 0, is_date > 0
        self.is_title = _is_title(texts, characters, head)
        self.pictures: Array = np.array(outline.pictures, np.float32)
        self.fields: Array = np.minimum(outline.fields, 2)

    @cached_property
    def openings(self) -> list[list[str]]:
        return list(map(opening_words, self.texts))

    @cached_property
    def is_repeat(self) -> Array:
        first_places: dict[str, int] = {}
        places = range(len(self.texts))
        return np.fromiter(map(first_places.setdefault, self.texts, places), np.intp) < places

    @cached_property
    def like_title(self) -> Array:
        return self.likeness(self._head.title)

    @cached_property
    def headline(self) -> int:
        """The block that most looks like the page's title."""
        named = (self.like_title + self.is_title) * (1 + (self.levels > 0))
        return int(np.argmax((self.levels == 1) + named - self.linked / 2))

    def likeness(self, stated: str) -> Array:
        """The share of each block's opening words that the text has too."""
        if not stated:
            return np.zeros(len(self.texts))
        shared = map(set(words_of(stated)).intersection, self.openings)
        return np.fromiter(map(len, shared), np.float32) / self._word_counts

    @cached_property
    def _word_counts(self) -> Array:
        return np.fromiter(map(len, self.openings), np.float32) + 1


def text_of(block: Block) -> str:
    if type(block) is Table:
        return "\n".join(["\t".join(map(plain, row)) for row in block.rows])
    return plain(getattr(block, "text", "")).strip()


def _text_and_counts(block: Any, own_places: str) -> tuple[str, tuple[float, ...]]:
    """The text of a long table is that of its first rows, and its counts are scaled up."""
    kind, rows, level, scale = type(block), 0, 0, 1
    if kind is Table:
        rows, sample = len(block.rows), block.rows[:_SAMPLED_ROWS]
        spans = [span for row in sample for cell in row for span in cell]
        scale = max(1, rows / _SAMPLED_ROWS)
    elif kind is Code:
        spans = ()
    else:
        spans, level = block.text, block.level if kind is Heading else 0
    link_count = linked = linked_within = bold = italic = styles = 0
    pieces: list[str] = []
    for piece, style, url in spans:
        pieces.append(piece)
        if url and not style & IMAGE:
            link_count += 1
            linked += len(piece)
            if url.startswith(own_places):
                linked_within += len(piece)
        if style:
            styles |= style
            if style & BOLD:
                bold += len(piece)
            if style & ITALIC:
                italic += len(piece)
    if rows:
        text = text_of(Table(block.rows[:_SAMPLED_ROWS]))
    else:
        # From IMAGE on, a style changes the text.
        text = "".join(pieces).strip() if spans and styles < IMAGE else text_of(block)
    is_line = len(text) <= _LONGEST_DATE_LINE and not (level or rows or kind is Code)
    if is_date := is_line and is_date_line(text):
        linked, linked_within, bold, italic = _most_of(text, linked, linked_within, bold, italic)
        text = _ANY_DATE
    if not text.isascii():
        scale *= letters_per_character(text)
    ending = _CUT_SHORT if text.endswith(("...", "…]")) else _ENDINGS.get(text[-1:], 0)
    form = ending, level, kind is Code, is_date, rows, len(block.nesting), link_count, scale
    return text, (*form, len(text), linked, linked_within, bold, italic)


def _most_of(line: str, *lengths: int) -> list[int]:
    """Each length of part of a date line, as all or none of `_ANY_DATE`."""
    return [len(_ANY_DATE) if 2 * length > len(line) else 0 for length in lengths]


def _is_title(texts: Sequence[str], characters: Array, head: Head) -> Array:
    # Some manuals title their pages `Site: Page`.
    titles = [head.own_title, head.own_title.partition(": ")[2]]
    if head.heading and head.heading.tag == "h1":
        titles.append(heading_text(head.heading))
    is_title = np.zeros(len(texts), bool)
    for key, title in {title_key(title): title for title in titles}.items():
        if not key:
            continue
        word = longest_word(title)
        fits = (characters >= len(key)) & (characters <= min(2 * len(title) + 10, _LONGEST_TITLE))
        for place in np.flatnonzero(fits).tolist():
            if word in texts[place].lower() and title_key(texts[place]) == key:
                is_title[place] = True
    return is_title
