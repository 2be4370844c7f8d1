"""Blocks as plain text."""

import re
from collections.abc import Sequence

from ..model import Block, Code, Inline, PartStart, Table, Verbatim, plain

_CELL_BREAKS = re.compile("[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def render_block(block: Block) -> str:
    if isinstance(block, Table):
        return "\n".join(filter(None, map(_row, block.rows)))
    if isinstance(block, Code | Verbatim):
        return block.text
    return "" if isinstance(block, PartStart) else plain(block.text).strip()


def _row(cells: Sequence[Inline]) -> str:
    """Cells between tabs, with the tabs and line ends inside them made spaces. Empty if all are."""
    texts = [cell if type(cell) is str else plain(cell) for cell in cells]
    whole = "".join(texts)
    if not whole or whole.isspace():
        return ""
    if _CELL_BREAKS.search(whole):
        texts = [_CELL_BREAKS.sub(" ", text) for text in texts]
    return "\t".join(texts)
