"""Label each block of a page from what is known of its true text."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sitesheaf.formats.html.main.measures import MeasuredBlocks
from sitesheaf.formats.html.outline import Label, Outline

_LONGEST_LABEL = 8
# Each ideograph counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_PARAGRAPH_LENGTH = 80
# How far a label counts that was inferred from the passages around it.
_INFERRED = 0.15


@dataclass
class Labels:
    # For each block: the share of it that is content, and how much that counts in the loss.
    shares: np.ndarray
    importance: np.ndarray
    # Its number of words; None if only some blocks are labelled, so that there is no F1.
    word_counts: np.ndarray | None


def text_labels(texts: list[str], truth: str, length_power: float) -> Labels:
    """Label as content each word that lies in a run of three that the truth has too.

    Where the page has that run more often than the truth, the credit goes first to the blocks in
    the surest surroundings. A block counts by its number of words to `length_power`.
    """
    words = [_WORD.findall(text.lower()) for text in texts]
    counts = np.array(list(map(len, words)))
    stream, true = [word for block in words for word in block], _WORD.findall(truth.lower())
    runs, true_runs = _runs(stream), Counter(_runs(true))
    page_runs = Counter(runs)
    credit = np.array([min(1, true_runs[run] / page_runs[run]) for run in runs])
    surroundings = np.convolve(credit, np.ones(201), "full")[100 : 100 + len(runs)]
    covered = np.zeros(len(stream) + 2)
    for index in np.argsort(-surroundings, kind="stable").tolist():
        if true_runs[runs[index]] > 0:
            true_runs[runs[index]] -= 1
            covered[index : index + 3] = 1
    sums = np.concatenate([[0], np.cumsum(covered)])[np.concatenate([[0], np.cumsum(counts)])]
    shares = np.diff(sums) / np.maximum(counts, 1)
    lines = {tuple(_WORD.findall(line)) for line in truth.lower().splitlines()}
    once = Counter(map(tuple, words))
    is_line = [once[block] == 1 and block in lines for block in map(tuple, words)]
    shares = np.where(is_line, 1, shares)
    # Of several copies of a text, it is the first that a reader needs.
    copies = defaultdict(list)
    for index, block in enumerate(words):
        if len(block) > _LONGEST_LABEL:
            copies[tuple(block)].append(index)
    for indexes in copies.values():
        shares[indexes] = np.sort(shares[indexes])[::-1]
    return Labels(shares, counts**length_power, counts)


def without_cut_ending(labels: Labels, outline: Outline, measured: MeasuredBlocks) -> Labels:
    """Unlabel what follows the true text and is set just like it.

    The true text of a long thread or manual often stops early, and the network must not learn to.
    """
    assert labels.word_counts is not None
    true = np.flatnonzero((labels.shares > 0.5) & (labels.word_counts > _LONGEST_LABEL))
    if not len(true):
        return labels
    settings = [_setting(outline, holder) for holder in outline.holders]
    amounts = Counter[tuple[Label, ...]]()
    for setting, amount in zip(settings, labels.word_counts * labels.shares, strict=True):
        amounts[setting] += amount
    least = amounts.total() / 4
    is_cut = np.array([amounts[setting] >= least for setting in settings])
    is_cut &= (labels.shares < 0.5) & ~measured.is_repeat
    is_cut[: true[-1]] = False
    return Labels(labels.shares, labels.importance * ~is_cut, labels.word_counts * ~is_cut)


def _setting(outline: Outline, element: int) -> tuple[Label, ...]:
    """Return the tags and classes of an element and of the two around it."""
    parent = outline.parents[element]
    labels = (outline.labels[each] for each in (element, parent, outline.parents[parent]))
    return tuple((label[0], label[-1]) for label in labels)


def passage_labels(
    texts: list[str],
    wanted: Sequence[str],
    unwanted: Sequence[str],
    outline: Outline,
    measured: MeasuredBlocks,
) -> Labels:
    """Label the blocks with the wanted and unwanted passages, and those around them."""
    texts = [" ".join(text.split()) for text in texts]

    def holding(passage: str) -> list[int]:
        passage = " ".join(passage.split())
        return [index for index, text in enumerate(texts) if passage in text]

    shares, importance = np.zeros(len(texts)), np.zeros(len(texts))
    bad = [holding(passage) for passage in unwanted]
    good = sorted({found[0] for found in map(holding, wanted) if len(found) == 1})
    if not good:
        return Labels(shares, importance, None)
    size = np.minimum(measured.lengths / _PARAGRAPH_LENGTH, 2) ** 0.7
    first = min(good[0], measured.headline)
    for index in (index for found in bad for index in found):
        # The largest element around it that lies wholly before or after the text.
        element, box = outline.holders[index], slice(0, 0)
        while outline.ends[element] <= first or outline.starts[element] > good[-1]:
            box = slice(outline.starts[element], outline.ends[element])
            element = outline.parents[element]
        importance[box] = _INFERRED * size[box] / max(1, _INFERRED * size[box].sum())
    holders = np.array(outline.holders)
    parents = np.array(outline.parents)[holders]
    is_alike = np.isin(parents, parents[good]) & (measured.linked < 0.3)
    is_alike[: good[0]] = is_alike[good[-1] :] = False
    shares[is_alike] = 1
    importance[is_alike] = _INFERRED * size[is_alike] / max(1, _INFERRED * size[is_alike].sum() / 2)
    for found in filter(None, bad):
        shares[found], importance[found] = 0, np.maximum(1 / len(found), importance[found])
    shares[good], importance[good] = 1, 1
    return Labels(shares, importance, None)


def _runs(words: list[str]) -> list[tuple[str, str, str]]:
    padded = [*words, "", ""]
    return list(zip(padded, padded[1:], padded[2:], strict=False)) or [("", "", "")]
