"""The blocks of a page's main content."""

from turbohtml import Element

from ..model import Block
from .blocks import html_blocks
from .head import Head
from .outline import Outline


def main_blocks(regions: list[Element], head: Head) -> list[Block]:
    # NumPy takes a tenth of a second to import, which the other kinds of `keep` are spared.
    from .main.choice import shipped_model

    outline = Outline()
    blocks = html_blocks(regions, head.page, outline)
    return shipped_model().main_blocks(blocks, outline, head)
