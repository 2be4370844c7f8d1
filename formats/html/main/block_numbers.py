"""What can be counted about each block."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from ...model import BOLD, IMAGE, ITALIC, Block, Code, Heading, Table, plain
from ..head import Head
from ..outline import Outline

# NumPy's arrays, or PyTorch's in training.
Array = Any
# The column that holds the share of a block that is links.
LINKED = 0

# Each block's share of these is a feature.
_CHARACTER_KINDS = (
    b" ",
    b",",
    b".!",
    b"0123456789",
    bytes(range(65, 91)),
    b":|/-()",
    b"\n\t",
    b"$%",
)
_KIND_OF_BYTE = np.full(256, len(_CHARACTER_KINDS), np.uint8)
for _kind, _members in enumerate(_CHARACTER_KINDS):
    _KIND_OF_BYTE[list(_members)] = _kind
_ENDINGS = dict.fromkeys('.!?。！？؟।"”', 1) | {"…": 2, ":": 3}
_SAMPLED_LENGTH = 160
_SAMPLED_ROWS = 20


@dataclass
class MeasuredBlocks:
    numbers: Array
    lengths: Array
    is_heading: Array
    # Linked length, length in sentences, pictures, form fields, repeats, and being the headline.
    summable: list[Array]


def text_of(block: Block) -> str:
    if type(block) is Table:
        return "\n".join(["\t".join(map(plain, row)) for row in block.rows])
    return plain(getattr(block, "text", "")).strip()


def measure_blocks(
    blocks: Sequence[Block],
    texts: list[str],
    openings: list[list[str]],
    outline: Outline,
    head: Head,
) -> MeasuredBlocks:
    count = len(blocks)

    def column(values: Any) -> Array:
        return np.fromiter(values, np.float32, count)

    def likeness(stated: str) -> Array:
        shared = map(set(stated.lower().split()).intersection, openings)
        return column(map(len, shared)) / word_counts if stated else word_counts * 0

    marked = np.fromiter(chain.from_iterable(map(_markup_counts, blocks, texts)), np.float32)
    lengths, ending, level, is_code, rows, nesting, link_count, *styled = marked.reshape(
        count, -1
    ).T
    linked, anchored, bold, italic = np.minimum(styled / (lengths + 1e-3), 1)
    word_counts, place = column(map(len, openings)) + 1, np.arange(count, dtype=np.float32)
    repeats, pictures = column(map(Counter(texts).get, texts)), column(outline.pictures)
    first_places = dict(zip(reversed(texts), reversed(range(count)), strict=True))
    is_repeat = column(map(first_places.get, texts)) < place
    fields, like_title = np.minimum(column(outline.fields), 2), likeness(head.title)
    is_heading, is_sentence = level > 0, ending == 1
    headline = np.argmax((level == 1) + like_title * (1 + is_heading))
    before, total, from_headline = np.cumsum(lengths) - lengths, lengths.sum() + 1, place - headline
    counts = lengths, link_count, repeats - 1, rows, nesting, pictures, abs(from_headline)
    columns = [
        *(linked, anchored, bold, italic, fields, is_repeat, lengths == 0),
        *(is_sentence, ending == 2, ending == 3, is_heading, level == 1, level / 4, is_code),
        *np.log1p([*counts, abs(before - before[headline]) / 100]) / 2,
        np.minimum(lengths, 400) / 200,
        like_title,
        likeness(head.first("description", "og:description")),
        *(place / count, before / total, from_headline == 0, np.sign(from_headline)),
        np.full(count, np.log(count) / 2 - 2),
        np.full(count, np.log(total) / 2 - 4),
        *_character_shares(texts),
    ]
    summable = [linked * lengths, is_sentence * lengths, np.minimum(pictures, 2), fields]
    summable += [is_repeat, from_headline == 0]
    return MeasuredBlocks(np.array(columns, np.float32).T, lengths, is_heading, summable)


def _markup_counts(block: Any, text: str) -> tuple[int, ...]:
    kind, rows = type(block), 0
    if kind is Table:
        rows = len(block.rows)
        spans = [span for row in block.rows[:_SAMPLED_ROWS] for cell in row for span in cell]
    else:
        spans = () if kind is Code else block.text
    link_count = linked = anchored = bold = italic = 0
    for piece, style, url in spans:
        if url and not style & IMAGE:
            link_count += 1
            linked += len(piece)
            if "#" in url:
                anchored += len(piece)
        if style & BOLD:
            bold += len(piece)
        if style & ITALIC:
            italic += len(piece)
    # A character of Chinese says about as much as three letters.
    length = len(text.encode()) if text[:1] > "\u2e7f" else len(text)
    ending = 2 if text.endswith(("...", "…]")) else _ENDINGS.get(text[-1:], 0)
    level = block.level if kind is Heading else 0
    styled = linked, anchored, bold, italic
    return length, ending, level, kind is Code, rows, len(block.nesting), link_count, *styled


def _character_shares(texts: list[str]) -> Array:
    samples = [text[:_SAMPLED_LENGTH] for text in texts]
    sizes, kinds = np.fromiter(map(len, samples), np.intp), len(_CHARACTER_KINDS) + 1
    found = _KIND_OF_BYTE[np.frombuffer("".join(samples).encode("ascii", "replace"), np.uint8)]
    slots = np.repeat(np.arange(len(texts)) * kinds, sizes) + found
    counts = np.bincount(slots, minlength=len(texts) * kinds).reshape(-1, kinds)
    return 2 * np.sqrt(counts[:, :-1].T / (sizes + 1))
