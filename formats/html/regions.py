"""Cut a page down to the regions that the user asked to keep."""

import re

from turbohtml import Element

from ..errors import ExtractionError
from ..source import Keep, Options
from .page import Page

_NEVER_SHOWN = (
    "script, style, template, title, iframe, noembed, noframes, video, audio, canvas, select,"
    "datalist, rt, rp, annotation, annotation-xml, svg desc, svg metadata, dialog:not([open])"
)
# Closed tabs and streamed-in content are hidden in the markup, but readers get to see them.
_HIDDEN = (
    'body :is([hidden], [style*="display:none" i], [style*="display: none" i])'
    ':not([role=tabpanel], [hidden=until-found], [id^="S:"])'
)
_NAVIGATION = "nav, [role=navigation], [role=banner], [role=contentinfo]"
_SECTIONS = "article, aside, main, section, [role=main], [role=article]"
_MAIN = ("main, [role=main]", "article")
_ASIDES = "[role=complementary], [role=search], [role=dialog]"
_FURNITURE_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav(?:bar|igation|header|footer)?|menu|sidebar|breadcrumbs?|footer"
    r"|cookies?|skip-?link)(?:$|[\s_-])",
    re.I,
)


def keep_regions(page: Page, options: Options) -> list[Element]:
    """The elements to read, in order. What is not to be read is removed from the tree."""
    tree = page.tree
    if options.drop_selector:
        tree.remove(options.drop_selector)
    tree.remove(_NEVER_SHOWN)
    if options.content_selector:
        return _selected(page, options.content_selector)
    body = tree.select_one("body")
    if body is None:
        return []
    _remove_unless_all(body, body.select("noscript"))
    _remove_unless_all(body, body.select(_HIDDEN))
    return [_narrow(body, options.keep)]


def page_furniture(root: Element) -> list[Element]:
    """Navigation, and the headers and footers that belong to the page rather than a section."""
    edges = [edge for edge in root.select("header, footer") if not edge.closest(_SECTIONS)]
    return root.select(_NAVIGATION) + edges


def has_text(element: Element) -> bool:
    return next(element.stripped_strings, None) is not None


def outermost(elements: list[Element]) -> list[Element]:
    members = set(elements)
    return [element for element in dict.fromkeys(elements) if members.isdisjoint(element.ancestors)]


def _selected(page: Page, selector: str) -> list[Element]:
    regions = outermost(page.tree.select(selector))
    if not regions:
        message = f"Nothing on the page matches content_selector {selector!r}. Widen or drop it."
        raise ExtractionError("no_match", message)
    for region in regions:
        region.remove(f"noscript, {_HIDDEN}")
    return regions


def _narrow(body: Element, keep: Keep) -> Element:
    if keep == "all":
        return body
    _remove_unless_all(body, page_furniture(body))
    if keep == "body":
        return body
    for selector in _MAIN:
        found = [region for region in outermost(body.select(selector)) if has_text(region)]
        if len(found) == 1 and (selector != "article" or _length(found[0]) > _length(body) / 2):
            return found[0]
    limit = _length(body) / 2
    named = [
        element
        for element in body.select("div, ul, table, section")
        if _FURNITURE_NAME.search(f"{element.attr('class')} {element.attr('id')}")
        and _length(element) < limit
    ]
    _remove_unless_all(body, named + body.select(f"aside, {_ASIDES}"))
    return body


def _remove_unless_all(root: Element, elements: list[Element]) -> None:
    """Remove the elements, unless they hold all of the text there is."""
    elements = outermost(elements)
    removed = sum(map(_length, elements))
    if not removed or removed < _length(root):
        for element in elements:
            element.decompose()


def _length(element: Element) -> int:
    return sum(map(len, element.stripped_strings))
