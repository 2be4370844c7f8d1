"""Find the elements that describe a page's own article, not its site or other pages."""

import re
from collections.abc import Iterator
from itertools import filterfalse, islice

from turbohtml import Element

from ..head import Head
from ..tree import CONTENT, FOOTER, HEADER

_ELSEWHERE = """nav, aside, [class*=related i], [class*=sidebar i], #comments, .comments,
    .wp-block-comments, .comment-list, #wpadminbar"""
# The edges of a page. They often show today's date, and the name of whoever is signed in.
_EDGES = f"""{HEADER}, {FOOTER}, #header, #footer, .header, .footer,
    #masthead, .masthead, .site-header, .site-footer, #topbar, .topbar, .top-bar"""
_ARTICLES = f"{CONTENT}, .hentry, .post"
_LINE_TAGS = frozenset("p div span li dd time small em i strong address h3 h4 h5 h6".split())
_YEAR_OR_BYLINE = re.compile(r"(?:19|20)\d\d|[Bb]y|Author")
_PARAGRAPH_LENGTH = 600
_MAX_ELEMENTS = 60
_LONGEST_LINE = 90


def own_elements(head: Head, selector: str) -> Iterator[Element]:
    found = head.page.classes.select(selector)[:_MAX_ELEMENTS]
    return filterfalse(lambda element: _is_elsewhere(element, head), found)


def near_heading(head: Head) -> list[Element]:
    """Return the short lines around the main heading, which may hold an unmarked byline."""
    heading = head.heading
    found: list[Element] = []
    for nodes, reach in ((heading.following, 200), (heading.preceding, 40)) if heading else ():
        for node in islice(nodes, reach):
            if type(node) is Element and node.tag in _LINE_TAGS:
                length = len(text := node.text.strip())
                if length > _PARAGRAPH_LENGTH and node.tag == "p":
                    break
                if node.tag == "time" or (length < _LONGEST_LINE and _YEAR_OR_BYLINE.search(text)):
                    found.append(node)
    return [line for line in found if not line.closest("pre, code") and not _is_on_edge(line, head)]


def is_in_masthead(element: Element, head: Head) -> bool:
    """True if it is above the main heading, and only the page's wrapper holds them both."""
    if head.heading is None or element.closest(_ARTICLES):
        return False
    path = [head.heading, *head.heading.ancestors]
    branch, around = element, set(path)
    while isinstance(box := branch.parent, Element) and box not in around:
        branch = box
    if not isinstance(box, Element) or box == head.heading or branch in around:
        return False
    is_above = path[path.index(box) - 1] in branch.next_siblings
    return is_above and (box.tag == "body" or box.select_one("nav, main, article") is not None)


def _is_elsewhere(element: Element, head: Head) -> bool:
    """True if it is in a menu, a sidebar, the comments, or the page's header or footer."""
    box = element.closest(_ELSEWHERE)
    # Layout wrappers are named after the sidebar too, but they hold the heading.
    if box and box.tag != "body" and not box.select_one("h1, main"):
        return True
    return _is_on_edge(element, head)


def _is_on_edge(element: Element, head: Head) -> bool:
    edge = element.closest(_EDGES)
    if edge is None or edge.tag == "body" or edge.closest(_ARTICLES):
        return False
    return head.heading is None or edge not in head.heading.ancestors
