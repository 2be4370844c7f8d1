"""Describe a page for the network. Nothing here depends on which site the page is from."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from ..head import Head
from ..outline import Label, Outline
from ..structured import types_of
from .arrays import Array
from .block_numbers import block_numbers
from .element_numbers import measure_elements
from .lexicon import CONCEPT_OF_WORD, name_concepts
from .measures import MeasuredBlocks

_WORDS_PER_BAG = 8
_PADDING = (0,) * _WORDS_PER_BAG
_LONGEST_NAMES = 200
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
# A post's classes name its subjects, as in `tag-social-media`, which says nothing of its role.
_SUBJECT_NAME = re.compile(r"(?:tag|category|admonition|has|no|with|is)-")
_TELLING_TAGS = ("og:title", "article:published_time", "fb:app_id", "description")
_USUAL_TYPES = {"None", "WebSite", "WebPage", "Organization", "ImageObject", "BreadcrumbList"}
_ADDRESS = re.compile(r"(?:https?://[^/]+)?(/[^?#]*|).*")
_PATH_KINDS = {
    "root": re.compile(r"^(?:/[a-z]{2}(?:-[a-z]{2})?)?/?$"),
    "product": re.compile(r"/(?:products?|produkt|p|dp|itm|item|app)/"),
    "collection": re.compile(r"/(?:collections?|categor\w+|kategorie|c|shop|tags?)\b"),
    "forum": re.compile(r"forum|thread|topic|question|discussion|/t/|/comments/"),
    "manual": re.compile(r"/(?:docs?|documentation|wiki|manual|reference|api|guides?)/"),
    "service": re.compile(r"servic|solution|leistung"),
    "post": re.compile(r"/(?:blogs?|news|articles?|posts?|20\d\d)\W.|(?:-\w+){4}"),
}


@dataclass
class Features:
    block_numbers: Array
    element_numbers: Array
    # Rows of word numbers, and which row each block and element has. The last is the page's own.
    bags: Array
    text_bags: Array
    opener_bags: Array
    element_bags: Array
    # For each block: the one before it, the one after it and the heading above it, in one row.
    neighbours: Array
    # For each block: its element, and how many elements have begun and ended.
    holders: Array
    opened: Array
    closed: Array
    depth_scale: Array
    # For each element: its parent and its range of blocks; and the elements in the order they end.
    parents: Array
    starts: Array
    ends: Array
    by_end: Array
    lengths: Array
    # A block's weight in the averages, and the sum of those in each element.
    block_mass: Array
    element_mass: Array


class Describer:
    def __init__(self, number_of: Callable[[str], int | None]) -> None:
        """`number_of` gives a word's place in the vocabulary, counted from 1."""
        self._number_of = number_of
        # The pages of a site share most of their class names.
        self._cached_label_bag = lru_cache(20_000)(self._label_bag)

    @classmethod
    def of(cls, vocabulary: list[str]) -> "Describer":
        numbers = {word: place for place, word in enumerate(vocabulary, 1)}
        meanings = {word: numbers.get(concept, 0) for word, concept in CONCEPT_OF_WORD.items()}
        return cls((numbers | meanings).get)

    def describe(self, measured: MeasuredBlocks, outline: Outline, head: Head) -> Features:
        labels = {
            label: row for row, label in enumerate(dict.fromkeys(outline.labels + outline.openers))
        }
        bags = [
            *map(self._cached_label_bag, labels),
            *map(self._bag, [*measured.openings, _page_words(head)]),
        ]
        starts, ends, parents = np.array([outline.starts, outline.ends, outline.parents])
        holders, count = np.array(outline.holders), len(outline.holders)
        by_end, places = np.argsort(ends, kind="stable"), np.arange(count)
        opened = np.searchsorted(starts, places, "right")
        closed = np.searchsorted(ends[by_end], places, "right")
        headings = np.maximum.accumulate(places * (measured.levels > 0))
        neighbours = np.array(
            [np.maximum(places - 1, 0), np.minimum(places + 1, count - 1), headings]
        )
        mass = np.sqrt(measured.lengths + 1)
        running_mass = np.concatenate([[0], np.cumsum(mass, dtype=np.float64)])
        return Features(
            block_numbers=block_numbers(measured, head),
            element_numbers=measure_elements(outline, holders, starts, ends, parents, measured),
            bags=np.fromiter(chain.from_iterable(bags), np.intp).reshape(-1, _WORDS_PER_BAG),
            text_bags=places + len(labels),
            opener_bags=np.fromiter(map(labels.get, outline.openers), np.intp),
            element_bags=np.fromiter(map(labels.get, outline.labels), np.intp),
            neighbours=neighbours.T.ravel(),
            holders=holders,
            opened=opened,
            closed=closed,
            depth_scale=(opened - closed).astype(np.float32)[:, None] ** -0.5,
            parents=parents,
            starts=starts,
            ends=ends,
            by_end=by_end,
            lengths=measured.lengths[:, None],
            block_mass=mass[:, None],
            element_mass=(running_mass[ends] - running_mass[starts]).astype(np.float32)[:, None],
        )

    def _label_bag(self, label: Label) -> tuple[int, ...]:
        return self._bag(label_words(label))

    def _bag(self, words: Iterable[str]) -> tuple[int, ...]:
        return (*filter(None, map(self._number_of, words)), *_PADDING)[:_WORDS_PER_BAG]


def label_words(label: Label) -> list[str]:
    """Its tag, then what its names mean, then their words."""
    tag, *names = label
    concepts, words = [], []
    written = " ".join(filter(None, names))[:_LONGEST_NAMES].split()
    for its_concepts, its_words in map(_name_words, written):
        concepts += its_concepts
        words += its_words
    return [f"<{tag}>", *dict.fromkeys(concepts + words)]


@lru_cache(20_000)
def _name_words(name: str) -> tuple[list[str], list[str]]:
    words = [word.lower() for word in _NAME_WORD.findall(name)]
    concepts = [] if _SUBJECT_NAME.match(name) else name_concepts(words)
    return concepts, [f".{word}" for word in words]


def _page_words(head: Head) -> list[str]:
    """Hints at what kind of page it is, the most telling first."""
    words = [f"og={head.first('og:type').lower()}"]
    # The address that the page states for itself, which is the same wherever it is served.
    if address := _ADDRESS.fullmatch(head.canonical or head.first("og:url")):
        path = address[1].lower()
        words += [f"path={name}" for name, part in _PATH_KINDS.items() if part.search(path)]
    types = {name for thing in head.things for name in types_of(thing)} - _USUAL_TYPES
    words += sorted(f"ld={name}" for name in types)
    return words + [f"has={name}" for name in _TELLING_TAGS if name in head.tags]
