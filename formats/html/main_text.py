"""The blocks of a page's main content."""

from turbohtml import Element

from ..model import Block, Heading
from .blocks import html_blocks
from .head import Head
from .outline import Outline
from .platforms import ADMIN_BAR, SIGNED_IN_CLASSES, SIGNED_IN_TOOLS, Platform
from .regions import outermost


def main_blocks(regions: list[Element], head: Head) -> list[Block]:
    """It removes furniture from the tree."""
    if head.platform and (blocks := _platform_article(regions, head, head.platform)):
        return blocks
    # NumPy takes a tenth of a second to import, which the other kinds of `keep` are spared.
    from .main.choice import shipped_model

    return shipped_model().main_blocks(*outlined_blocks(regions, head), head)


def outlined_blocks(regions: list[Element], head: Head) -> tuple[list[Block], Outline]:
    """What the model chooses from."""
    for tool in outermost(head.select(ADMIN_BAR) + head.select(SIGNED_IN_TOOLS)):
        tool.extract()
    for region in regions:
        for name in SIGNED_IN_CLASSES:
            if region.has_class(name):
                region.remove_class(name)
    outline = Outline()
    return html_blocks(regions, head.page, outline), outline


def _platform_article(regions: list[Element], head: Head, platform: Platform) -> list[Block]:
    """Empty if the article is: some sites lay out a front page around an unused one."""
    articles = outermost([found for root in regions for found in root.select(platform.article)])
    for article in articles:
        article.remove(platform.furniture)
    blocks = html_blocks(articles, head.page)
    if not platform.is_wiki and all(type(block) is Heading for block in blocks):
        return []
    title = head.page.tree.select_one(platform.title) if platform.title else None
    if title is None or title.closest(platform.article):
        return blocks
    title.remove(platform.furniture)
    return html_blocks([title], head.page) + blocks
