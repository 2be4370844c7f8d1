"""Find elements in a parsed page: landmarks, class names and neighbours."""

import re
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from functools import cache
from re import _parser  # pyright: ignore[reportAttributeAccessIssue]
from typing import Any, NamedTuple, Self

from turbohtml import Document, Element


class Landmark(NamedTuple):
    """A part of a page, marked by a tag or an ARIA role. As a string, it selects either."""

    tag: str
    role: str

    def __str__(self) -> str:
        return f"{self.tag}, [role={self.role}]"


NAVIGATION = Landmark("nav", "navigation")
HEADER = Landmark("header", "banner")
FOOTER = Landmark("footer", "contentinfo")
ASIDE = Landmark("aside", "complementary")
CONTENT = "main, article, [role=main], [role=article]"
# Links in or beside a heading that are no part of its title.
HEADING_TOOLS = (
    ".mw-editsection, .sl-anchor-link, h1 a[class*=_edit],h1 a[class*=edit-]:not([class*='credit'])"
)
# What a heading's link to itself shows.
PERMALINK_MARKS = frozenset({"¶", "#", "§", "🔗", "⚓", "⚓︎", "◆", "\u200b", "\uf0c1"})

_CLASS_NAME = re.compile(r"\.([\w-]+)")
_PART_OF_CLASS = re.compile(r"class\*=([\w-]+)")


class ClassIndex:
    """Selects by class, among the elements that had one when the index was made.

    A search would visit every element, and most pages lack most of the classes sought.
    """

    def __init__(self, root: Document | Element) -> None:
        self._root, self._elements = root, root.select("[class]")
        by_value = defaultdict[str | None, list[int]](list)
        for index, element in enumerate(self._elements):
            by_value[element.attr("class")].append(index)
        # For each class name, the indexes of its elements.
        self._by_name = by_name = defaultdict[str, list[int]](list)
        for value, indexes in by_value.items():
            for name in (value or "").split():
                by_name[name] += indexes
        self.names = by_name.keys()
        self._lines = "\n" + "\n".join(by_name) + "\n"
        # Offsets must agree with `_lines`, and "İ" alone grows longer in lower case.
        self._lowered = self._lines.replace("İ", "I").lower()
        self._lowered_names = set(self._lowered.split())

    def under(self, root: Element) -> Self:
        """Return an index that gives only what lies inside this element."""
        inner = copy(self)
        inner._root = root
        return inner

    def select(self, selectors: str) -> list[Element]:
        """Select by a plain CSS list: no comma within a selector, and no class in `:not`."""
        has_part = self._lowered.__contains__
        possible = [
            selector
            for selector, names, parts in _required_classes(selectors)
            if names <= self._lowered_names and all(map(has_part, parts))
        ]
        return self._root.select(",".join(possible)) if possible else []

    def named(self, names: Iterable[str]) -> list[Element]:
        """Return the elements that have any of these class names, in document order."""
        indexes = {index for name in self.names & names for index in self._by_name[name]}
        if not indexes:
            return []
        found = map(self._elements.__getitem__, sorted(indexes))
        # Some may have been removed since.
        return [element for element in found if self._root in element.ancestors]

    def matching(self, pattern: re.Pattern[str]) -> list[Element]:
        """Return the elements with a class name that the pattern matches whole."""
        lines, lowered, names = self._lines, self._lowered, set[str]()
        # Trying each pattern on every name would add a tenth to the time that a page takes.
        for keyword in _pattern_keywords(pattern.pattern):
            end = 0
            while 0 <= (found := lowered.find(keyword, end + 1)) < len(lines):
                end = lines.index("\n", found)
                names.add(lines[lines.rindex("\n", 0, found) + 1 : end])
        return self.named(filter(pattern.fullmatch, names)) if names else []


def class_names(element: Element) -> list[str]:
    return (element.attr("class") or "").split()


def child_elements(element: Element) -> list[Element]:
    return [child for child in element if isinstance(child, Element)]


def parent_of(element: Element) -> Element | None:
    parent = element.parent
    return parent if isinstance(parent, Element) else None


def next_element(element: Element) -> Element | None:
    return next((node for node in element.next_siblings if isinstance(node, Element)), None)


def previous_element(element: Element) -> Element | None:
    return next((node for node in element.previous_siblings if isinstance(node, Element)), None)


def outermost(elements: list[Element]) -> list[Element]:
    """Return the elements that lie inside none of the others."""
    members = set(elements)
    return [element for element in dict.fromkeys(elements) if members.isdisjoint(element.ancestors)]


def compact_text(element: Element) -> str:
    """Return the element's text with all white space removed."""
    return "".join(element.text.split())


@cache
def _required_classes(selectors: str) -> list[tuple[str, set[str], list[str]]]:
    """Return each selector, with the class names that it requires, and the parts of names."""
    return [
        (each, set(_CLASS_NAME.findall(each.lower())), _PART_OF_CLASS.findall(each.lower()))
        for each in selectors.split(",")
    ]


@cache
def _pattern_keywords(pattern: str) -> set[str]:
    """Return words of which every match contains one: "old" and "was" for `(?:old|was)-?`."""

    def required(sequence: Any) -> set[str]:
        choices, word = [], ""
        for kind, value in [*sequence, (None, None)]:
            if kind is _parser.LITERAL:
                word += chr(value).lower()
                continue
            choices.append({word})
            word = ""
            if kind is _parser.BRANCH:
                choices.append(set().union(*map(required, value[1])))
        # Optional parts are passed over. Longer words are rarer, so fewer names are tried.
        return max(choices, key=lambda words: (min(map(len, words)), -len(words)))

    return required(_parser.parse(pattern))
