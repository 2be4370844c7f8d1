"""Describe a page for the network. Nothing here depends on which site the page is from."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from ..head import Head, types_of
from ..outline import Label, Outline
from .lexicon import CONCEPT_OF_WORD, label_words
from .measures import Array, MeasuredBlocks, character_shares

_WORDS_PER_BAG = 8
_PADDING = (0,) * _WORDS_PER_BAG
_TYPE_TAGS = ("og:title", "article:published_time", "fb:app_id", "description")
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

_QUOTED_LENGTH = 40
_LONGEST_SUMMARY = 250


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
        """`number_of` returns a word's index in the vocabulary, counted from 1."""
        self._number_of = number_of
        # The pages of a site share most of their class names.
        self._cached_label_bag = lru_cache(20_000)(self._label_bag)

    @classmethod
    def of(cls, vocabulary: list[str]) -> "Describer":
        numbers = {word: index for index, word in enumerate(vocabulary, 1)}
        meanings = {word: numbers.get(concept, 0) for word, concept in CONCEPT_OF_WORD.items()}
        return cls((numbers | meanings).get)

    def describe(self, measured: MeasuredBlocks, outline: Outline, head: Head) -> Features:
        # Each distinct label gets the next row of bags.
        labels: dict[Label, int] = defaultdict(lambda: len(labels))
        element_bags = np.fromiter(map(labels.__getitem__, outline.labels), np.intp)
        # Cards, comments and menu entries are many elements of one kind, and so are paragraphs.
        kinds = _numbered([(label[0], label[-1]) for label in labels])[element_bags]
        opener_bags = np.fromiter(map(labels.__getitem__, outline.openers), np.intp)
        bags = [
            *map(self._cached_label_bag, labels),
            *map(self._bag, [*measured.openings, _page_words(head)]),
        ]
        starts, ends, parents = np.array([outline.starts, outline.ends, outline.parents])
        holders, count = np.array(outline.holders), len(outline.holders)
        by_end, indexes = np.argsort(ends, kind="stable"), np.arange(count)
        opened = np.searchsorted(starts, indexes, "right")
        closed = np.searchsorted(ends[by_end], indexes, "right")
        headings = np.maximum.accumulate(indexes * (measured.levels > 0))
        neighbours = np.array(
            [np.maximum(indexes - 1, 0), np.minimum(indexes + 1, count - 1), headings]
        )
        mass = np.sqrt(measured.lengths + 1)
        running_mass = np.concatenate([[0], np.cumsum(mass, dtype=np.float64)])
        return Features(
            block_numbers=_block_numbers(measured, head),
            element_numbers=_element_numbers(kinds, holders, starts, ends, parents, measured),
            bags=np.fromiter(chain.from_iterable(bags), np.intp).reshape(-1, _WORDS_PER_BAG),
            text_bags=indexes + len(labels),
            opener_bags=opener_bags,
            element_bags=element_bags,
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


def _page_words(head: Head) -> list[str]:
    """Return words that hint at the kind of page, the most useful first."""
    words = [f"og={head.first('og:type').lower()}"]
    # The address that the page states for itself, which is the same wherever it is served.
    if address := _ADDRESS.fullmatch(head.canonical or head.first("og:url")):
        path = address[1].lower()
        words += [f"path={name}" for name, part in _PATH_KINDS.items() if part.search(path)]
    types = {name for thing in head.things for name in types_of(thing)} - _USUAL_TYPES
    words += sorted(f"ld={name}" for name in types)
    return words + [f"has={name}" for name in _TYPE_TAGS if name in head.tags]


def _block_numbers(blocks: MeasuredBlocks, head: Head) -> Array:
    texts, lengths, levels = blocks.texts, blocks.lengths, blocks.levels
    count = len(texts)
    index = np.arange(count, dtype=np.float32)
    copies = np.fromiter(map(Counter(texts).get, texts), np.float32) - 1
    before, total = np.cumsum(lengths) - lengths, lengths.sum() + 1
    from_headline, text_between = index - blocks.headline, abs(before - before[blocks.headline])
    counts = lengths, blocks.link_counts, copies, blocks.rows, blocks.depths, blocks.pictures
    stated_body = " ".join(map(head.json_ld, ("articleBody", "text", "description")))
    columns = [
        *(blocks.linked, blocks.linked_within, blocks.bold, blocks.italic, blocks.fields),
        *(blocks.is_repeat, lengths == 0, blocks.is_date, blocks.is_title),
        *(blocks.is_sentence, blocks.is_cut_short, blocks.is_lead_in),
        *(levels > 0, levels == 1, levels / 4, blocks.is_code),
        *np.log1p([*counts, abs(from_headline), text_between / 100]) / 2,
        np.minimum(lengths, 400) / 200,
        blocks.like_title,
        blocks.likeness(head.first("description", "og:description")),
        _is_quoted(texts, stated_body) if len(stated_body) > _LONGEST_SUMMARY else index * 0,
        *(index / count, before / total, from_headline == 0, np.sign(from_headline)),
        np.full(count, np.log(count) / 2 - 2),
        np.full(count, np.log(total) / 2 - 4),
        *character_shares(texts),
    ]
    return np.array(columns, np.float32).T


def _is_quoted(texts: Sequence[str], stated_body: str) -> Array:
    """Return 1 for each block that the JSON-LD's text has, -1 if it lacks it, and 0 if short."""
    step = _QUOTED_LENGTH // 2
    pieces = {stated_body[start : start + step] for start in range(0, len(stated_body), step)}
    return [
        (-1 if pieces.isdisjoint([text[i : i + step] for i in range(step + 1)]) else 1)
        * (len(text) >= _QUOTED_LENGTH)
        for text in texts
    ]


def _element_numbers(
    kinds: Array,
    holders: Array,
    starts: Array,
    ends: Array,
    parents: Array,
    blocks: MeasuredBlocks,
) -> Array:
    lengths, total = blocks.lengths, len(parents)
    linked_lengths, sentence_lengths = blocks.linked * lengths, blocks.is_sentence * lengths
    summed = [lengths, blocks.levels > 0, linked_lengths, sentence_lengths]
    summed += [np.minimum(blocks.pictures, 2), blocks.fields, blocks.is_repeat, blocks.is_date]
    running = np.zeros((len(summed), len(lengths) + 1))
    np.cumsum(summed, 1, out=running[:, 1:])
    inside = np.maximum(running.take(ends, 1) - running.take(starts, 1), 0)
    size, headings, linked, sentences, pictures, fields, repeats, dates = inside
    size, count = size + 1, ends - starts
    unlinked = np.maximum(size - linked, 1)
    own_prose = np.bincount(
        holders, (lengths - linked_lengths + sentence_lengths) * (lengths > 60), total
    )
    prose = own_prose + np.bincount(parents, own_prose, total)
    # The element whose children have the most prose is usually the article's body.
    body = np.argmax(prose + np.bincount(parents, prose, total) / 3)
    siblings = _ranks(parents * total + kinds)
    cousins = _ranks((kinds[parents[parents]] * total + kinds[parents]) * total + kinds)
    alike, alike_siblings = np.bincount(kinds)[kinds], np.bincount(siblings)[siblings]
    cousin_prose = np.bincount(cousins, own_prose)[cousins]
    children = np.bincount(parents, minlength=total)
    columns = [
        *np.log([size / 90, size / count / 20, alike]) / 3,
        *np.log([count, headings + 1, children + 1, alike_siblings]) / 2,
        *(size / size[0], size / size[parents], np.sqrt(unlinked / unlinked[0])),
        *(sentences / (sentences[0] + 1), prose / (prose.max() + 1)),
        np.sqrt(cousin_prose / (own_prose.sum() + 1)),
        *(linked / size, sentences / size),
        *(pictures / count, np.minimum(fields, 2), repeats / count, np.minimum(dates, 3) / 2),
        (starts <= blocks.headline) & (blocks.headline < ends),
        *(starts >= ends[body], ends <= starts[body]),
        (starts >= starts[body]) & (ends <= ends[body]),
        *(starts == starts[parents], ends == ends[parents]),
    ]
    return np.array(columns, np.float32).T


def _numbered(keys: Sequence[Hashable]) -> Array:
    """Number the keys, so that equal keys get the same number."""
    numbers: dict[Hashable, int] = {}
    return np.fromiter(map(numbers.setdefault, keys, range(len(keys))), np.intp)


def _ranks(keys: Array) -> Array:
    """Replace each integer with its rank, so that equal ones stay equal and all are small."""
    return np.searchsorted(np.sort(keys), keys)
