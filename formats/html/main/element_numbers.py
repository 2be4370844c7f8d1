"""What can be counted about each element, from the blocks in it."""

from collections.abc import Hashable, Iterable

import numpy as np

from ..outline import Outline
from .arrays import Array
from .measures import MeasuredBlocks


def measure_elements(
    outline: Outline,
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
    # Cards, comments and menu entries are many elements of one kind, and so are paragraphs.
    kinds = _numbered([(label[0], label[-1]) for label in outline.labels])
    siblings = _renumbered(parents * total + kinds)
    cousins = _renumbered((kinds[parents[parents]] * total + kinds[parents]) * total + kinds)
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


def _numbered(keys: Iterable[Hashable]) -> Array:
    """Equal keys get the same number."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, place) for place, key in enumerate(keys)])


def _renumbered(keys: Array) -> Array:
    """As `_numbered`, for large integers."""
    return np.searchsorted(np.sort(keys), keys)
