"""What can be counted about each element, from the blocks in it."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from ..outline import Outline
from .block_numbers import Array, MeasuredBlocks


def measure_elements(
    outline: Outline, starts: Array, ends: Array, parents: Array, blocks: MeasuredBlocks
) -> Array:
    summed = np.array([blocks.lengths, blocks.is_heading, *blocks.summable], np.float64)
    running = np.zeros((len(summed), len(blocks.lengths) + 1))
    np.cumsum(summed, 1, out=running[:, 1:])
    inside = np.maximum(running[:, ends] - running[:, starts], 0)
    size, headings, linked, sentences, pictures, fields, repeats, headline = inside
    size, count = size + 1, ends - starts
    unlinked = np.maximum(size - linked, 1)
    prose = np.bincount(outline.holders, blocks.summable[1], len(parents))
    prose = prose + np.bincount(parents, prose, len(parents))
    # Cards, comments and menu entries are many elements of one kind.
    kinds = [(label[0], label[-1]) for label in outline.labels]
    alike, alike_siblings = (
        _frequencies(kinds),
        _frequencies([*zip(outline.parents, kinds, strict=True)]),
    )
    children = np.bincount(parents, minlength=len(parents))
    columns = [
        *np.log([size / 90, size / count / 20, alike]) / 3,
        *np.log([count, headings + 1, children + 1, alike_siblings]) / 2,
        *(size / size[0], size / size[parents], np.sqrt(unlinked / unlinked[0])),
        *(
            sentences / (sentences[0] + 1),
            prose / (prose.max() + 1),
            linked / size,
            sentences / size,
        ),
        *(pictures / count, np.minimum(fields, 2), repeats / count, headline),
        *(starts == starts[parents], ends == ends[parents]),
    ]
    return np.array(columns, np.float32).T


def _frequencies(keys: Sequence[Hashable]) -> Array:
    return np.fromiter(map(Counter(keys).get, keys), np.float64, len(keys))
