"""The row of numbers that tells the network about each block."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..head import Head
from .arrays import Array
from .measures import MeasuredBlocks
from .scripts import character_shares

_QUOTED_LENGTH = 40
_LONGEST_SUMMARY = 250


def block_numbers(blocks: MeasuredBlocks, head: Head) -> Array:
    texts, lengths, levels = blocks.texts, blocks.lengths, blocks.levels
    count = len(texts)
    place = np.arange(count, dtype=np.float32)
    copies = np.fromiter(map(Counter(texts).get, texts), np.float32) - 1
    before, total = np.cumsum(lengths) - lengths, lengths.sum() + 1
    from_headline, text_between = place - blocks.headline, abs(before - before[blocks.headline])
    counts = lengths, blocks.link_counts, copies, blocks.rows, blocks.depths, blocks.pictures
    stated_body = " ".join(map(head.stated, ("articleBody", "text", "description")))
    columns = [
        *(blocks.linked, blocks.linked_within, blocks.bold, blocks.italic, blocks.fields),
        *(blocks.is_repeat, lengths == 0, blocks.is_date, blocks.is_title),
        *(blocks.is_sentence, blocks.is_cut_short, blocks.is_lead_in),
        *(levels > 0, levels == 1, levels / 4, blocks.is_code),
        *np.log1p([*counts, abs(from_headline), text_between / 100]) / 2,
        np.minimum(lengths, 400) / 200,
        blocks.like_title,
        blocks.likeness(head.first("description", "og:description")),
        _is_quoted(texts, stated_body) if len(stated_body) > _LONGEST_SUMMARY else place * 0,
        *(place / count, before / total, from_headline == 0, np.sign(from_headline)),
        np.full(count, np.log(count) / 2 - 2),
        np.full(count, np.log(total) / 2 - 4),
        *character_shares(texts),
    ]
    return np.array(columns, np.float32).T


def _is_quoted(texts: Sequence[str], stated_body: str) -> Array:
    """1 where the text in the page's JSON-LD has the block, -1 where it lacks it; 0 if short."""
    step = _QUOTED_LENGTH // 2
    pieces = {stated_body[start : start + step] for start in range(0, len(stated_body), step)}
    return [
        (-1 if pieces.isdisjoint([text[i : i + step] for i in range(step + 1)]) else 1)
        * (len(text) >= _QUOTED_LENGTH)
        for text in texts
    ]
