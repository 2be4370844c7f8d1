"""Find a page's main content, by its platform's selectors or else with the model."""

from dataclasses import replace

from turbohtml import Element

from ..model import Block, Heading, Inline, Paragraph, Table, plain
from ..source import Format
from .blocks import html_blocks
from .head import Head
from .notices import version_banners
from .outline import Outline
from .platforms import ArticleParts
from .tree import CONTENT, FOOTER, HEADER, NAVIGATION, outermost

# The links of a page without an address are resolved against this, or menus would pass for text.
_NOWHERE = "http://nowhere.invalid/"

# The model must not see that its reader is signed in.
_SIGNED_IN_CLASSES = ("logged-in", "admin-bar", "no-customize-support", "customize-support")

_HAS_PROSE = (
    "boolean(.//text()[string-length() > 40][string-length(normalize-space()) > 40]"
    "[not(ancestor::a)])"
)


def main_blocks(regions: list[Element], head: Head, format: Format = "markdown") -> list[Block]:
    """Return the blocks of the main content. Furniture is removed from the tree.

    Markdown opens with the page's title. Plain text does where the article has sections.
    """
    warning = html_blocks(version_banners(head.page), head.page)
    blocks = _own_blocks(regions, head, format)
    if not warning or _text(max(warning, key=lambda each: len(_text(each)))) in map(_text, blocks):
        return blocks
    after_title = int(bool(blocks) and type(blocks[0]) is Heading)
    return [*blocks[:after_title], *warning, *blocks[after_title:]]


def _text(block: Block) -> str:
    return plain(getattr(block, "text", ""))


def _own_blocks(regions: list[Element], head: Head, format: Format) -> list[Block]:
    if head.article and (blocks := _platform_article(regions, head, head.article)):
        return blocks
    # NumPy takes a tenth of a second to import, which the other kinds of `keep` are spared.
    from .main.choice import shipped_model

    blocks, outline = outlined_blocks(regions, head)
    needs_title = format == "markdown"
    kept = shipped_model().main_blocks(blocks, outline, head, needs_title)
    return kept if head.page.base else list(map(_without_made_up_links, kept))


def outlined_blocks(regions: list[Element], head: Head) -> tuple[list[Block], Outline]:
    """Return the blocks that the model chooses from, and their outline."""
    for platform in head.platforms:
        for tool in outermost(head.select(platform, platform.pages.account_tools)):
            tool.extract()
    for region in regions:
        _shorten_menus(region)
        for name in _SIGNED_IN_CLASSES:
            if region.has_class(name):
                region.remove_class(name)
    page = head.page if head.page.base else replace(head.page, base=_NOWHERE, _resolved={})
    outline = Outline(anchor_prefix=page.absolute("#"))
    return html_blocks(regions, page, outline), outline


def _without_made_up_links(block: Block) -> Block:
    def unlinked(text: Inline) -> Inline:
        if isinstance(text, str):
            return text
        return [span._replace(url="") if span.url.startswith(_NOWHERE) else span for span in text]

    if type(block) is Table:
        return replace(block, rows=[list(map(unlinked, row)) for row in block.rows])
    if isinstance(block, Heading | Paragraph):
        return replace(block, text=unlinked(block.text))
    return block


def _platform_article(regions: list[Element], head: Head, article: ArticleParts) -> list[Block]:
    """Return the article's blocks, or none if it is empty, as on some sites' front pages."""
    bodies = outermost([found for root in regions for found in root.select(article.body)])
    title = head.page.tree.select_one(article.title) if article.title else None
    for part in [*bodies, title]:
        if part is not None and article.furniture:
            part.remove(article.furniture)
    blocks = html_blocks(bodies, head.page)
    if not article.is_wiki and all(type(block) is Heading for block in blocks):
        return []
    if title is None or title.closest(article.body):
        return blocks
    if not title.matches("h1, h2, h3"):
        title.tag = "h1"
    return html_blocks([title], head.page) + blocks


def _shorten_menus(root: Element) -> None:
    """Cut each menu to one entry, which is enough for the model to see a menu there.

    This saves time: menu entries are a third of a page's blocks, and are never kept.
    """
    content = root.select_one(CONTENT)
    # A page with neither may have nothing but its menu.
    marker = content or root.select_one("h1")
    if marker is None or not any(marker.stripped_strings):
        return
    menus = f"{NAVIGATION}, {FOOTER}, {HEADER}" if content else f"{NAVIGATION}, {FOOTER}"
    for menu in outermost(root.select(menus)):
        # An unclosed tag can make a menu of the rest of the page.
        if menu.closest(CONTENT) or menu.select_one(f"h1, pre, {CONTENT}"):
            continue
        for entries in outermost(menu.select("ul, ol")):
            if not entries.xpath(_HAS_PROSE):
                entries.remove("li + li")
