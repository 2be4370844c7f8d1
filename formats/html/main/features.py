"""Describe a page's blocks and elements in numbers. Nothing here depends on its address."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ...model import BOLD, IMAGE, ITALIC, Block, Code, Heading, Paragraph, Table, plain
from ..head import Head
from ..outline import Label, Outline
from ..structured import types_of

# NumPy's arrays, or PyTorch's in training.
Array = Any

WORDS_PER_BAG = 8
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
_WORD = re.compile(r"\w+|[©$€£|»›→@%?]")
# Each block's share of these is a feature.
_CHARACTER_KINDS = (b" ", b",", b".!", b"0123456789", bytes(range(65, 91)), b":|/-()", b"\n\t")
_KIND_OF_BYTE = np.full(256, len(_CHARACTER_KINDS), np.uint8)
for _kind, _members in enumerate(_CHARACTER_KINDS):
    _KIND_OF_BYTE[list(_members)] = _kind
_SENTENCE_ENDS = frozenset('.!?。！？؟।"”')
_TELLING_TAGS = ("og:title", "article:published_time", "fb:app_id")
_SAMPLED_LENGTH = 240


@dataclass
class Features:
    lengths: Array
    block_numbers: Array
    element_numbers: Array
    # Rows of word numbers, and which row each block, element and the page itself has.
    bags: Array
    text_bags: Array
    opener_bags: Array
    element_bags: Array
    page_bag: Array
    # The shape of the tree.
    headings: Array
    holders: Array
    parents: Array
    starts: Array
    ends: Array
    depths: Array
    by_end: Array
    opened: Array
    closed: Array


class Describer:
    def __init__(self, number_of: Callable[[str], int | None]) -> None:
        """`number_of` gives a word's place in the vocabulary, counted from 1."""
        self._number_of = number_of
        # The pages of a site share most of their class names.
        self._label_bag = lru_cache(20_000)(self._label_bag)

    def describe(self, blocks: Sequence[Block], outline: Outline, head: Head) -> Features:
        texts = [text_of(block) for block in blocks]
        openings = [_WORD.findall(text[:48].lower()) for text in texts]
        distinct = dict.fromkeys(outline.labels + outline.openers)
        labels = {label: row for row, label in enumerate(distinct)}
        bags = [
            *map(self._label_bag, labels),
            *map(self._bag, openings),
            self._bag(_page_words(head)),
        ]
        starts, ends, parents = map(np.array, (outline.starts, outline.ends, outline.parents))
        by_end, places = np.argsort(ends, kind="stable"), np.arange(len(blocks))
        opened = np.searchsorted(starts, places, "right")
        closed = np.searchsorted(ends[by_end], places, "right")
        lengths, block_numbers = _block_numbers(blocks, texts, openings, outline, head)
        return Features(
            lengths=lengths,
            block_numbers=block_numbers,
            element_numbers=_element_numbers(
                outline, starts, ends, parents, lengths, block_numbers
            ),
            bags=np.array(bags),
            text_bags=places + len(labels),
            opener_bags=np.array([labels[label] for label in outline.openers]),
            element_bags=np.array([labels[label] for label in outline.labels]),
            page_bag=np.array([len(bags) - 1]),
            headings=np.maximum.accumulate(places * (block_numbers[:, 17] > 0)),
            holders=np.array(outline.holders),
            parents=parents,
            starts=starts,
            ends=ends,
            depths=(opened - closed).astype(np.float32)[:, None],
            by_end=by_end,
            opened=opened,
            closed=closed,
        )

    def _label_bag(self, label: Label) -> list[int]:
        names = dict.fromkeys(f".{word.lower()}" for word in _NAME_WORD.findall(label[1]))
        return self._bag([f"<{label[0]}>", *names])

    def _bag(self, words: Sequence[str]) -> list[int]:
        return [*filter(None, map(self._number_of, words)), *[0] * WORDS_PER_BAG][:WORDS_PER_BAG]  # pyright: ignore[reportReturnType]


def text_of(block: Block) -> str:
    if isinstance(block, Table):
        return "\n".join(["\t".join(map(plain, row)) for row in block.rows])
    return plain(getattr(block, "text", "")).strip()


def _page_words(head: Head) -> list[str]:
    """Hints at what kind of page it is."""
    words = [f"og={head.first('og:type').lower()}"]
    words += [f"has={name}" for name in _TELLING_TAGS if name in head.tags]
    return words + sorted({f"ld={name}" for thing in head.things for name in types_of(thing)})


def _block_numbers(
    blocks: Sequence[Block],
    texts: list[str],
    openings: list[list[str]],
    outline: Outline,
    head: Head,
) -> tuple[Array, Array]:
    """Each block's length, and its features, of which the first five are summed for elements."""
    stated = head.title, head.first("description", "og:description")
    title, description = (set(_WORD.findall(text.lower())) for text in stated)
    repeats = Counter(texts)
    counted = np.array(
        [
            (
                *_styled_lengths(block),
                # A character of Chinese says about as much as three letters.
                len(text.encode()) if text[:1] > "\u2e7f" else len(text),
                len(words),
                len(title.intersection(words)),
                len(description.intersection(words)),
                repeats[text],
                text[-1:] in _SENTENCE_ENDS,
                text.endswith(("...", "…", "…]")),
                text.endswith(":"),
                block.level if type(block) is Heading else 0,
                type(block) is Code,
                len(block.rows) if type(block) is Table else 0,
                len(block.nesting),
            )
            for block, text, words in zip(blocks, texts, openings, strict=True)
        ],
        np.float32,
    ).T
    linked, link_count, anchored, bold, italic, lengths, words, in_title, in_summary = counted[:9]
    repeated, ends_sentence, trails_off, introduces, level, is_code, rows, nesting = counted[9:]
    size, place = lengths + 1e-3, np.arange(len(blocks), dtype=np.float32)
    title_likeness = in_title / (words + 1)
    headline = np.argmax((level == 1) + title_likeness * (1 + (level > 0)))
    before = np.cumsum(lengths) - lengths
    columns = [
        np.minimum(linked / size, 1),
        ends_sentence,
        np.minimum(pictures := np.array(outline.pictures), 2),
        np.minimum(outline.fields, 2),
        repeated > 1,
        np.log1p(lengths) / 3 - 1,
        np.minimum(lengths, 400) / 200,
        lengths == 0,
        np.log1p(link_count),
        np.minimum(anchored / size, 1),
        np.minimum(bold / size, 1),
        np.minimum(italic / size, 1),
        title_likeness,
        in_summary / (words + 1),
        np.log(repeated) / 2,
        trails_off,
        introduces,
        level > 0,
        level == 1,
        level / 4,
        is_code,
        np.log1p(rows),
        np.log1p(nesting),
        np.log1p(pictures) / 2,
        place / len(blocks),
        before / size.sum(),
        place == headline,
        np.sign(place - headline),
        np.log1p(abs(place - headline)) / 3,
        np.log1p(abs(before - before[headline])) / 6,
        np.full(len(blocks), np.log(len(blocks)) / 2 - 2),
        np.full(len(blocks), np.log1p(size.sum()) / 2 - 4),
        *_character_shares(texts),
    ]
    return lengths, np.array(columns, np.float32).T


def _styled_lengths(block: Block) -> tuple[int, int, int, int, int]:
    """Of links, with their number; of links to an anchor; of bold text; of italic text."""
    if isinstance(block, Table):
        spans = [span for row in block.rows[:20] for cell in row if cell for span in cell]
    else:
        spans = block.text if isinstance(block, Paragraph | Heading) else ()
    linked = count = anchored = bold = italic = 0
    for text, style, url in () if isinstance(spans, str) else spans:
        if url and not style & IMAGE:
            linked += len(text)
            count += 1
            anchored += len(text) * ("#" in url)
        if style:
            bold += len(text) * (style & BOLD == BOLD)
            italic += len(text) * (style & ITALIC == ITALIC)
    return linked, count, anchored, bold, italic


def _character_shares(texts: list[str]) -> Array:
    samples = [text[:_SAMPLED_LENGTH] for text in texts]
    sizes, kinds = np.array(list(map(len, samples))), len(_CHARACTER_KINDS) + 1
    found = _KIND_OF_BYTE[np.frombuffer("".join(samples).encode("ascii", "replace"), np.uint8)]
    slots = np.repeat(np.arange(len(texts)) * kinds, sizes) + found
    counts = np.bincount(slots, minlength=len(texts) * kinds).reshape(-1, kinds)
    return 2 * np.sqrt(counts[:, :-1].T / (sizes + 1))


def _element_numbers(
    outline: Outline, starts: Array, ends: Array, parents: Array, lengths: Array, numbers: Array
) -> Array:
    linked, sentences = numbers[:, 0] * lengths, numbers[:, 1] * lengths
    summed = np.array(
        [lengths, linked, sentences, *numbers[:, 2:5].T, numbers[:, 26], numbers[:, 17]], np.float64
    )
    running = np.zeros((len(summed), len(lengths) + 1))
    np.cumsum(summed, 1, out=running[:, 1:])
    size, linked, sentences, pictures, fields, repeats, headline, headings = (
        running[:, ends] - running[:, starts]
    )
    size, count, unlinked = size + 1, ends - starts, size - linked + 1
    # Cards, comments and menu entries are many elements of one kind.
    kinds = [(tag, names.rpartition(" ")[2]) for tag, names in outline.labels]
    siblings = list(zip(outline.parents, kinds, strict=True))
    alike, alike_siblings = Counter(kinds), Counter(siblings)
    children = np.bincount(parents, minlength=len(parents))
    prose = np.bincount(outline.holders, numbers[:, 1] * lengths, len(parents))
    own_prose = prose + np.bincount(parents, prose, len(parents))
    columns = [
        np.log(size) / 3 - 1.5,
        size / size[0],
        size / size[parents],
        np.sqrt(np.maximum(unlinked / unlinked[0], 0)),
        sentences / (sentences[0] + 1),
        own_prose / (own_prose.max() + 1),
        linked / size,
        sentences / size,
        np.log(count) / 2,
        np.log(size / count) / 3 - 1,
        pictures / count,
        np.minimum(fields, 2),
        repeats / count,
        headline,
        np.log1p(np.maximum(headings, 0)) / 2,
        np.log1p(children) / 2,
        np.log([alike[kind] for kind in kinds]) / 3,
        np.log([alike_siblings[kind] for kind in siblings]) / 2,
        starts == starts[parents],
        ends == ends[parents],
    ]
    return np.array(columns, np.float32).T
