"""Spare the model the entries of menus, which are a third of a page's blocks and never kept."""

from turbohtml import Element

from .rewrite.classes import outermost

_LANDMARKS = "nav, footer, [role=navigation], [role=contentinfo]"
_MASTHEADS = "header, [role=banner]"
_CONTENT = "main, article, [role=main], [role=article]"
_HAS_PROSE = (
    "boolean(.//text()[string-length() > 40][string-length(normalize-space()) > 40]"
    "[not(ancestor::a)])"
)


def shorten_menus(root: Element) -> None:
    """One entry of each list is left, so that the model still sees a menu there."""
    content = root.select_one(_CONTENT)
    # A page with neither may have nothing but its menu.
    sign = content or root.select_one("h1")
    if sign is None or not any(sign.stripped_strings):
        return
    for menu in outermost(root.select(f"{_LANDMARKS}, {_MASTHEADS}" if content else _LANDMARKS)):
        # An unclosed tag can make a menu of the rest of the page.
        if menu.closest(_CONTENT) or menu.select_one(f"h1, pre, {_CONTENT}"):
            continue
        for entries in outermost(menu.select("ul, ol")):
            if not entries.xpath(_HAS_PROSE):
                entries.remove("li + li")
