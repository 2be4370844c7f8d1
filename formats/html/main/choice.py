"""Choose the blocks to keep from the network's belief in each."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ...model import Block
from ..head import Head
from ..outline import Outline
from .article import Article, tidied, under_issue_title, under_title
from .features import Describer
from .landmarks import evident_text, landmark_logits
from .measures import Array, MeasuredBlocks
from .network import Network, Operations
from .threads import Thread

WEIGHTS = Path(__file__).with_name("weights.npz")

# Above 1, it corrects the network for being too sure.
_TEMPERATURE = 1.3
# While more than this share of the text is in doubt, another network is asked.
_MAX_DOUBT = 0.08
# In letters.
_A_FEW_LINES = 200


class MainTextModel:
    def __init__(self, stored: dict[str, Array]) -> None:
        weights = dict(stored)
        self._describer = Describer.of(weights.pop("vocabulary").tobytes().decode().split("\n"))
        members = (
            {name: values[member].astype(np.float32) for name, values in weights.items()}
            for member in range(len(weights["words"]))
        )
        self._members = [Network(member, Operations()) for member in members]

    def main_blocks(
        self, blocks: Sequence[Block], outline: Outline, head: Head, needs_title: bool
    ) -> list[Block]:
        if len(blocks) < 2:
            return list(blocks)
        measured = MeasuredBlocks(blocks, outline, head)
        is_plain = "og:title" not in head.tags
        if (evident := evident_text(outline, measured, is_plain)) is not None:
            believed, beliefs = evident, evident.astype(float)
        else:
            beliefs = self._beliefs(measured, outline, head)
            believed = most_believed(beliefs, measured.lengths)
        article = Article(believed, beliefs, measured, outline, is_plain)
        blocks, kept = list(blocks), tidied(blocks, article)
        may_be_thread = evident is None or head.issue
        if may_be_thread and Thread(blocks, article, kept).complete(head.issue):
            return under_issue_title(blocks, kept, head.own_title)
        return under_title(blocks, article, kept, needs_title)

    def _beliefs(self, measured: MeasuredBlocks, outline: Outline, head: Head) -> Array:
        settled, lengths = landmark_logits(outline, measured), measured.lengths
        if settled.all() and settled.max() > 0:
            return (settled > 0).astype(float)
        page = self._describer.describe(measured, outline, head)
        total = beliefs = np.zeros(len(lengths))
        for asked, network in enumerate(self._members, 1):
            _, answer = network.logits(page)
            total = total + Operations().logistic((answer[:, 0] + settled) / _TEMPERATURE)
            beliefs = total / asked
            doubt = (np.minimum(beliefs, 1 - beliefs) * lengths).sum()
            if doubt < _MAX_DOUBT * (beliefs * lengths).sum():
                break
        return beliefs


@cache
def shipped_model() -> MainTextModel:
    with np.load(WEIGHTS) as stored:
        return MainTextModel(dict(stored))


def most_believed(beliefs: Array, lengths: Array) -> Array:
    """Mark the blocks with at least half of the highest belief, so always at least one."""
    least = beliefs.max() / 2
    # Lower the bar if little text passes it, or one sure line would beat a long, doubtful table.
    if lengths[beliefs >= least].sum() < _A_FEW_LINES:
        order = np.argsort(-beliefs, kind="stable")
        expected = np.cumsum((beliefs * lengths)[order])
        least = min(least, beliefs[order[np.searchsorted(expected, expected[-1] / 4)]])
    return beliefs >= least
