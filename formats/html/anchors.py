"""Find the id by which a URL can link to a heading."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from turbohtml import Element, Node, Text

_TARGET = "[id], a[name]"
_SECTION = re.compile(r"sect|chapter|appendix|preface|refentry|glossary|\bpart\b|\btopic\b", re.I)
# DocBook has four elements between a section and its heading.
_MAX_WRAPPERS = 6
_MAX_EMPTY_SIBLINGS = 40


def heading_anchor(heading: Element) -> str | None:
    return heading.attr("id") or next(filter(None, map(_name, _targets(heading))), None)


def _name(element: Element) -> str | None:
    return element.attr("id") or (element.attr("name") if element.tag == "a" else None)


def _targets(heading: Element) -> Iterator[Element]:
    """Yield the elements whose id would lead to the heading, best first."""
    inside = heading.select(_TARGET)
    # MediaWiki's headline comes after an empty span with an older spelling of its id.
    yield from (element for element in inside if 2 * len(element.text) > len(heading.text.strip()))
    opened = list(_opened(heading))
    sections = [element for element in opened if element.attr("id") and _is_section(element)]
    yield from (section for section in sections[:1] if _links_to(heading, section))
    yield from (element for element in inside if not element.closest("sup, svg"))
    yield from sections
    # A wrapper that holds nothing else: MediaWiki's and GitHub's.
    for inner, wrapper in pairwise([heading, *opened[:2]]):
        if wrapper.tag == "body" or _is_followed(inner):
            break
        yield wrapper
        yield from wrapper.select("a[id], a[name]")
    for start in (heading, *opened[:1]):
        yield from _empty_before(start)


def _opened(heading: Element) -> Iterator[Element]:
    """Yield the elements whose text starts with the heading, innermost first."""
    inner = heading
    for outer in islice(heading.ancestors, _MAX_WRAPPERS):
        if not isinstance(outer, Element):
            return
        for count, before in enumerate(inner.previous_siblings):
            if count > _MAX_EMPTY_SIBLINGS or _has_text(before):
                return
        yield outer
        inner = outer


def _is_followed(element: Element) -> bool:
    following = enumerate(element.next_siblings)
    return any(count > _MAX_EMPTY_SIBLINGS or _has_text(node) for count, node in following)


def _has_text(node: Node) -> bool:
    if type(node) is Text:
        return not node.data.isspace()
    return type(node) is Element and any(node.stripped_strings)


def _is_section(element: Element) -> bool:
    return element.tag == "section" or bool(_SECTION.search(element.attr("class") or ""))


def _links_to(heading: Element, section: Element) -> bool:
    return any(link.attr("href") == f"#{section.attr('id')}" for link in heading.select("a[href]"))


def _empty_before(element: Element) -> Iterator[Element]:
    for node in islice(element.previous_siblings, 6):
        if _has_text(node):
            return
        if isinstance(node, Element) and node.tag in ("a", "span", "div", "p"):
            yield node
            yield from node.select("a[id], a[name]")
