"""Turn labelled pages into the network's examples."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from sitesheaf.formats.html.head import Head
from sitesheaf.formats.html.main.features import Describer, Features
from sitesheaf.formats.html.main.lexicon import CONCEPT_OF_WORD
from sitesheaf.formats.html.main.measures import MeasuredBlocks, text_of
from sitesheaf.formats.html.main_text import outlined_blocks
from sitesheaf.formats.html.outline import Outline
from sitesheaf.formats.html.page import parse_page
from sitesheaf.formats.html.regions import keep_regions
from sitesheaf.formats.model import Block
from sitesheaf.formats.source import Options

from .labels import Labels, passage_labels, text_labels, without_cut_ending
from .pages import LabelledPage

_PARAGRAPH_WORDS = 20
_is_name = re.compile(r"[.<]").match
_is_hint = re.compile(r"[#~][a-z]+$|(?:og|ld|has|path)=").match


@dataclass
class Example:
    dataset: str
    fold: int
    kind: str
    features: Features
    labels: Labels


def parsed(labelled: LabelledPage) -> tuple[list[Block], Outline, Head]:
    page = parse_page(labelled.source)
    head = Head(page)
    return *outlined_blocks(keep_regions(page, Options(keep="main")), head), head


def vocabulary(pages: Iterable[LabelledPage]) -> list[str]:
    hosts: defaultdict[str, set[str]] = defaultdict(set)
    for page in pages:
        blocks, outline, head = parsed(page)
        if blocks:
            describer = Describer(
                lambda word, host=page.host: hosts[CONCEPT_OF_WORD.get(word, word)].add(host)
            )
            describer.describe(MeasuredBlocks(blocks, outline, head), outline, head)
    return sorted(word for word, users in hosts.items() if len(users) >= _fewest_hosts(word))


def _fewest_hosts(word: str) -> int:
    """Return how many hosts must use a word. Rarer ones would teach only particular sites."""
    return 20 if _is_hint(word) else 80 if _is_name(word) else 160


def examples(page: LabelledPage, describer: Describer) -> Iterator[Example]:
    """Yield the page's example, if it has labels, and for an article a shortened one too."""
    blocks, outline, head = parsed(page)
    if len(blocks) < 2 or not (page.truth or page.wanted):
        return
    measured, texts = MeasuredBlocks(blocks, outline, head), list(map(text_of, blocks))
    if page.truth:
        # In a manual, a heading or a signature matters as much as a paragraph.
        labels = text_labels(texts, page.truth, 0.3 if page.dataset == "made" else 0.7)
        if page.kind in ("forum", "documentation") and page.dataset != "made":
            labels = without_cut_ending(labels, outline, measured)
    else:
        labels = passage_labels(texts, page.wanted, page.unwanted, outline, measured)
    features = describer.describe(measured, outline, head)
    yield Example(page.dataset, page.fold, page.kind, features, labels)
    if page.kind == "article" and (stays := _opening(labels, random.Random(page.id))) is not None:
        blocks, outline = list(compress(blocks, stays)), _cut_outline(outline, stays)
        features = describer.describe(MeasuredBlocks(blocks, outline, head), outline, head)
        labels = Labels(*(column[stays] for column in vars(labels).values()))
        yield Example("shortened", page.fold, page.kind, features, labels)


def _opening(labels: Labels, dice: random.Random) -> np.ndarray | None:
    """Mark the blocks that stay when the article is cut after its first paragraphs.

    Most labelled articles are long. A short one must not lose to the comments under it.
    """
    assert labels.word_counts is not None
    paragraphs = np.flatnonzero((labels.shares > 0.8) & (labels.word_counts > _PARAGRAPH_WORDS))
    last = dice.randint(0, 4)
    if len(paragraphs) < last + 3:
        return None
    stays = np.ones(len(labels.shares), bool)
    stays[paragraphs[last] + 1 : np.flatnonzero(labels.shares > 0.8)[-1] + 1] = False
    return stays


def _cut_outline(outline: Outline, stays: np.ndarray) -> Outline:
    block_indices = np.concatenate([[0], np.cumsum(stays)])
    starts, ends = block_indices[outline.starts], block_indices[outline.ends]
    is_left = starts < ends
    element_indices = np.cumsum(is_left) - 1
    return Outline(
        labels=list(compress(outline.labels, is_left)),
        parents=element_indices[outline.parents][is_left].tolist(),
        starts=starts[is_left].tolist(),
        ends=ends[is_left].tolist(),
        holders=element_indices[outline.holders][stays].tolist(),
        openers=list(compress(outline.openers, stays)),
        pictures=list(compress(outline.pictures, stays)),
        fields=list(compress(outline.fields, stays)),
        anchor_prefix=outline.anchor_prefix,
    )
