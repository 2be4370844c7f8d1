"""Describe a page for the network. Nothing here depends on the page's address."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from ...model import Block
from ..head import Head
from ..outline import Label, Outline
from ..structured import types_of
from .block_numbers import Array, measure_blocks, text_of
from .element_numbers import measure_elements

_WORDS_PER_BAG = 8
_PADDING = (0,) * _WORDS_PER_BAG
_OPENING_LENGTH = 48
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
_TELLING_TAGS = ("og:title", "article:published_time", "fb:app_id", "description")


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
    # For each block: the heading above it, its element, and how many elements have begun and ended.
    headings: Array
    holders: Array
    opened: Array
    closed: Array
    depths: Array
    # For each element: its parent and its range of blocks; and the elements in the order they end.
    parents: Array
    starts: Array
    ends: Array
    by_end: Array


class Describer:
    def __init__(self, number_of: Callable[[str], int | None]) -> None:
        """`number_of` gives a word's place in the vocabulary, counted from 1."""
        self._number_of = number_of
        # The pages of a site share most of their class names.
        self._cached_label_bag = lru_cache(20_000)(self._label_bag)

    def describe(self, blocks: Sequence[Block], outline: Outline, head: Head) -> Features:
        texts = list(map(text_of, blocks))
        openings = [text[:_OPENING_LENGTH].lower().split() for text in texts]
        labels = {
            label: row for row, label in enumerate(dict.fromkeys(outline.labels + outline.openers))
        }
        bags = [
            *map(self._cached_label_bag, labels),
            *map(self._bag, [*openings, _page_words(head)]),
        ]
        starts, ends, parents = map(np.array, (outline.starts, outline.ends, outline.parents))
        by_end, places = np.argsort(ends, kind="stable"), np.arange(len(blocks))
        opened = np.searchsorted(starts, places, "right")
        closed = np.searchsorted(ends[by_end], places, "right")
        measured = measure_blocks(blocks, texts, openings, outline, head)
        return Features(
            lengths=measured.lengths,
            block_numbers=measured.numbers,
            element_numbers=measure_elements(outline, starts, ends, parents, measured),
            bags=np.fromiter(chain.from_iterable(bags), np.intp).reshape(-1, _WORDS_PER_BAG),
            text_bags=places + len(labels),
            opener_bags=np.fromiter(map(labels.get, outline.openers), np.intp),
            element_bags=np.fromiter(map(labels.get, outline.labels), np.intp),
            page_bag=np.array([len(bags) - 1]),
            headings=np.maximum.accumulate(places * measured.is_heading),
            holders=np.array(outline.holders),
            opened=opened,
            closed=closed,
            depths=(opened - closed).astype(np.float32)[:, None],
            parents=parents,
            starts=starts,
            ends=ends,
            by_end=by_end,
        )

    def _label_bag(self, label: Label) -> tuple[int, ...]:
        tag, *names = label
        words = _NAME_WORD.findall(" ".join(filter(None, names))[:200])
        return self._bag([f"<{tag}>", *dict.fromkeys(f".{word.lower()}" for word in words)])

    def _bag(self, words: Iterable[str]) -> tuple[int, ...]:
        return (*filter(None, map(self._number_of, words)), *_PADDING)[:_WORDS_PER_BAG]


def _page_words(head: Head) -> list[str]:
    """Hints at what kind of page it is."""
    words = [f"og={head.first('og:type').lower()}"]
    words += [f"has={name}" for name in _TELLING_TAGS if name in head.tags]
    return words + sorted({f"ld={name}" for thing in head.things for name in types_of(thing)})
