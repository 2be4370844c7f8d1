"""Choose the blocks to keep from the network's belief in each."""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

from ...model import Block, Code
from ..head import Head
from ..outline import Outline
from .block_numbers import LINKED, Array, text_of
from .features import Describer
from .landmarks import landmark_logits
from .network import block_logits

WEIGHTS = Path(__file__).with_name("weights.npz")

# A text is one piece if it has this share of what lies between its ends, or that of the page.
_UNBROKEN = 0.95
_DOUBT_IN_UNBROKEN = 0.03
_SHORT_GAP = 2
_DOUBT_IN_SHORT_GAP = 0.2
# Above 1, it corrects the network for being too sure.
_TEMPERATURE = 1.2
# While more than this share of the text is in doubt, another network is asked.
_SURE = 0.3
# Pages repeat their text for other screen sizes and in quotes; a manual means it, and is believed.
_BELIEVED_REPEAT = 0.8
_LONGEST_LABEL = 30


class Model:
    def __init__(self, stored: dict[str, Array]) -> None:
        words = stored.pop("vocabulary").tobytes().decode().split("\n")
        self._describer = Describer({word: place for place, word in enumerate(words, 1)}.get)
        self._members = [
            {name: values[member].astype(np.float32) for name, values in stored.items()}
            for member in range(len(stored["words"]))
        ]

    def main_blocks(self, blocks: Sequence[Block], outline: Outline, head: Head) -> list[Block]:
        if len(blocks) < 2:
            return list(blocks)
        page = self._describer.describe(blocks, outline, head)
        settled = landmark_logits(outline, page.lengths, page.block_numbers[:, LINKED])
        opinions: list[Array] = []
        beliefs: Array = None
        for weights in self._members:
            opinions.append(
                0.5
                + 0.5 * np.tanh((block_logits(page, weights, np) + settled) / (2 * _TEMPERATURE))
            )
            beliefs = sum(opinions) / len(opinions)
            if np.minimum(beliefs, 1 - beliefs) @ page.lengths < _SURE * (beliefs @ page.lengths):
                break
        kept = choose(beliefs, page.lengths)
        kept[_doubtful_repeats(blocks, np.flatnonzero(kept), beliefs, page.lengths)] = False
        return list(compress(blocks, kept.tolist()))


@cache
def shipped_model() -> Model:
    with np.load(WEIGHTS) as stored:
        return Model(dict(stored))


def choose(beliefs: Array, lengths: Array) -> Array:
    """The most believed blocks, as many as give the best F1 to be expected; never none."""
    order = np.argsort(-beliefs, kind="stable")
    found = np.cumsum((beliefs * lengths)[order])
    expected_f1 = 2 * found / (np.cumsum(lengths[order]) + found[-1] + 1e-6)
    kept = beliefs >= min(beliefs[order[np.argmax(expected_f1)]], 0.5)
    return kept | _in_gaps(kept, beliefs, lengths)


def _doubtful_repeats(
    blocks: Sequence[Block], kept: Array, beliefs: Array, lengths: Array
) -> list[int]:
    doubted = kept[(beliefs[kept] < _BELIEVED_REPEAT) & (lengths[kept] > _LONGEST_LABEL)]
    rivals = kept[np.isin(lengths[kept], lengths[doubted])] if len(doubted) else doubted
    first: dict[str, int] = {}
    later = [i for i in rivals.tolist() if first.setdefault(text_of(blocks[i]), i) != i]
    return [
        place
        for place in later
        if beliefs[place] < _BELIEVED_REPEAT and type(blocks[place]) is not Code
    ]


def _in_gaps(kept: Array, beliefs: Array, lengths: Array) -> Array:
    """A hole in the middle of a text costs a reader more than a stray line does."""
    places = np.arange(len(kept))
    before = np.maximum.accumulate(np.where(kept, places, -1))
    after = np.minimum.accumulate(np.where(kept, places, len(kept))[::-1])[::-1]
    is_between = (before >= 0) & (after < len(kept))
    span = lengths[is_between].sum()
    if lengths[kept].sum() >= _UNBROKEN * span or span >= _UNBROKEN * lengths.sum():
        return is_between & (beliefs > _DOUBT_IN_UNBROKEN)
    return is_between & (after - before <= _SHORT_GAP + 1) & (beliefs > _DOUBT_IN_SHORT_GAP)
