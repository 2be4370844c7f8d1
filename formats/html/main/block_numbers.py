"""What can be counted about each block."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from ...dates import is_date_line
from ...model import BOLD, IMAGE, ITALIC, Block, Code, Heading, Table, plain
from ..about.title import heading_text, title_key
from ..head import Head
from ..outline import Outline
from .arrays import Array
from .scripts import character_shares, opening_words, words_of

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
_QUOTED_LENGTH = 40
_LONGEST_SUMMARY = 250


@dataclass
class MeasuredBlocks:
    """A row of `numbers` for each block, and the columns that others need."""

    numbers: Array
    openings: list[list[str]]
    # In letters, whatever the script.
    lengths: Array
    # The shares of each that are links, and links to places on this page.
    linked: Array
    linked_within: Array
    levels: Array
    is_sentence: Array
    is_lead_in: Array
    is_code: Array
    is_table: Array
    is_date: Array
    is_title: Array
    is_repeat: Array
    pictures: Array
    fields: Array
    # The block that most looks like the page's title.
    headline: int


def text_of(block: Block) -> str:
    if type(block) is Table:
        return "\n".join(["\t".join(map(plain, row)) for row in block.rows])
    return plain(getattr(block, "text", "")).strip()


def measure_blocks(blocks: Sequence[Block], outline: Outline, head: Head) -> MeasuredBlocks:
    count = len(blocks)

    def column(values: Any) -> Array:
        return np.fromiter(values, np.float32, count)

    def likeness(stated: str) -> Array:
        shared = map(set(words_of(stated)).intersection, openings)
        return column(map(len, shared)) / word_counts if stated else word_counts * 0

    own_places = outline.own_places
    texts, counted = zip(*[_text_and_counts(block, own_places) for block in blocks], strict=True)
    marked = np.fromiter(chain.from_iterable(counted), np.float32).reshape(count, -1).T
    ending, levels, is_code, is_date, rows, nesting, link_count, scale, characters = marked[:9]
    linked, linked_within, bold, italic = np.minimum(marked[9:] / (characters + 1e-3), 1)
    shares, stretch = character_shares(texts)
    lengths = (characters * scale * stretch).astype(np.float32)
    openings = list(map(opening_words, texts))
    word_counts, place = column(map(len, openings)) + 1, np.arange(count, dtype=np.float32)
    repeats, pictures = column(map(Counter(texts).get, texts)), column(outline.pictures)
    first_places = dict(zip(reversed(texts), reversed(range(count)), strict=True))
    is_repeat = column(map(first_places.get, texts)) < place
    fields, like_title = np.minimum(column(outline.fields), 2), likeness(head.title)
    is_heading, is_sentence = levels > 0, ending == _SENTENCE
    is_title = _is_title(texts, like_title, levels, head)
    headline = int(
        np.argmax((levels == 1) + (like_title + is_title) * (1 + is_heading) - linked / 2)
    )
    before, total, from_headline = np.cumsum(lengths) - lengths, lengths.sum() + 1, place - headline
    counts = lengths, link_count, repeats - 1, rows, nesting, pictures, abs(from_headline)
    stated_body = " ".join(map(head.stated, ("articleBody", "text", "description")))
    columns = [
        *(linked, linked_within, bold, italic, fields, is_repeat, lengths == 0, is_date, is_title),
        *(is_sentence, ending == _CUT_SHORT, ending == _LEAD_IN),
        *(is_heading, levels == 1, levels / 4, is_code),
        *np.log1p([*counts, abs(before - before[headline]) / 100]) / 2,
        np.minimum(lengths, 400) / 200,
        like_title,
        likeness(head.first("description", "og:description")),
        _is_quoted(texts, stated_body) if len(stated_body) > _LONGEST_SUMMARY else place * 0,
        *(place / count, before / total, from_headline == 0, np.sign(from_headline)),
        np.full(count, np.log(count) / 2 - 2),
        np.full(count, np.log(total) / 2 - 4),
        *shares,
    ]
    return MeasuredBlocks(
        numbers=np.array(columns, np.float32).T,
        openings=openings,
        lengths=lengths,
        linked=linked,
        linked_within=linked_within,
        levels=levels,
        is_sentence=is_sentence,
        is_lead_in=ending == _LEAD_IN,
        is_code=is_code > 0,
        is_table=rows > 0,
        is_date=is_date > 0,
        is_title=is_title,
        is_repeat=is_repeat,
        pictures=pictures,
        fields=fields,
        headline=headline,
    )


def _text_and_counts(block: Any, own_places: str) -> tuple[str, tuple[float, ...]]:
    """The text of a long table is that of its first rows, and its counts are scaled up."""
    kind, rows, level, scale = type(block), 0, 0, 1
    if kind is Table:
        rows, sample = len(block.rows), block.rows[:_SAMPLED_ROWS]
        spans = [span for row in sample for cell in row for span in cell]
        text, scale = text_of(Table(sample)), max(1, rows / _SAMPLED_ROWS)
    elif kind is Code:
        spans, text = (), block.text.strip()
    else:
        spans = block.text
        text, level = plain(spans).strip(), block.level if kind is Heading else 0
    link_count = linked = linked_within = bold = italic = 0
    for piece, style, url in spans:
        if url and not style & IMAGE:
            link_count += 1
            linked += len(piece)
            if url.startswith(own_places):
                linked_within += len(piece)
        if style:
            if style & BOLD:
                bold += len(piece)
            if style & ITALIC:
                italic += len(piece)
    is_line = len(text) <= _LONGEST_DATE_LINE and not (level or rows or kind is Code)
    if is_date := is_line and is_date_line(text):
        linked, linked_within, bold, italic = _most_of(text, linked, linked_within, bold, italic)
        text = _ANY_DATE
    ending = _CUT_SHORT if text.endswith(("...", "…]")) else _ENDINGS.get(text[-1:], 0)
    form = ending, level, kind is Code, is_date, rows, len(block.nesting), link_count, scale
    return text, (*form, len(text), linked, linked_within, bold, italic)


def _most_of(line: str, *lengths: int) -> list[int]:
    """Each length of part of a date line, as all or none of `_ANY_DATE`."""
    return [len(_ANY_DATE) if 2 * length > len(line) else 0 for length in lengths]


def _is_title(texts: Sequence[str], like_title: Array, levels: Array, head: Head) -> Array:
    # Some manuals title their pages `Site: Page`.
    titles = [head.own_title, head.own_title.partition(": ")[2]]
    if head.heading and head.heading.tag == "h1":
        titles.append(heading_text(head.heading))
    keys = set(map(title_key, titles))
    is_title = np.zeros(len(texts), bool)
    for place in np.flatnonzero((like_title > 0.3) | (levels == 1) | (levels == 2)).tolist():
        if len(texts[place]) <= _LONGEST_TITLE and (key := title_key(texts[place])):
            is_title[place] = key in keys
    return is_title


def _is_quoted(texts: Sequence[str], stated_body: str) -> Array:
    """1 where the text in the page's JSON-LD has the block, -1 where it lacks it; 0 if short."""
    step = _QUOTED_LENGTH // 2
    pieces = {stated_body[start : start + step] for start in range(0, len(stated_body), step)}
    return [
        (-1 if pieces.isdisjoint([text[i : i + step] for i in range(step + 1)]) else 1)
        * (len(text) >= _QUOTED_LENGTH)
        for text in texts
    ]
