"""Choose the blocks to keep from the network's belief in each."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from ...model import Block
from ..head import Head
from ..outline import Outline
from .features import Array, Describer
from .network import block_logits


class Model:
    def __init__(self, stored: dict[str, Array]) -> None:
        words = stored.pop("vocabulary").tobytes().decode().split("\n")
        self._describer = Describer({word: place for place, word in enumerate(words, 1)}.get)
        self._weights = {name: values.astype(np.float32) for name, values in stored.items()}

    def main_blocks(self, blocks: Sequence[Block], outline: Outline, head: Head) -> list[Block]:
        if len(blocks) < 2:
            return list(blocks)
        page = self._describer.describe(blocks, outline, head)
        beliefs = 0.5 + 0.5 * np.tanh(block_logits(page, self._weights, np) / 2)
        kept = choose(beliefs, page.lengths, outline)
        return [block for block, is_kept in zip(blocks, kept.tolist(), strict=True) if is_kept]


@cache
def shipped_model() -> Model:
    with (files(__package__) / "weights.npz").open("rb") as file, np.load(file) as stored:
        return Model(dict(stored))


def choose(beliefs: Array, lengths: Array, outline: Outline) -> Array:
    """The most believed blocks, as many as give the best F1 to be expected; never none."""
    order = np.argsort(-beliefs, kind="stable")
    found = np.cumsum((beliefs * lengths)[order])
    expected_f1 = 2 * found / (np.cumsum(lengths[order]) + found[-1] + 1e-6)
    return beliefs >= min(beliefs[order[np.argmax(expected_f1)]], 0.5)
