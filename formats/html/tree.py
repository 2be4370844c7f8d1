"""Find elements in a parsed page: landmarks, class names and neighbours."""

import re
from collections.abc import Iterable

from turbohtml import Element

_PLAIN_NAME = re.compile(r"[A-Za-z][\w-]*", re.A)


class Classes:
    def __init__(self, root: Element, names: frozenset[str]) -> None:
        """`names` holds every class name that is used under the root."""
        self._root, self.names = root, names
        self._lines = "\n" + "\n".join(self.names) + "\n"

    def select(self, names: Iterable[str]) -> list[Element]:
        """The elements that have any of these names, in document order."""
        present = self.names.intersection(names)
        if not present:
            return []
        # A selector is tried name by name, so it is the quicker way only for a few.
        if len(present) > 4 or not all(map(_PLAIN_NAME.fullmatch, present)):
            return [
                element
                for element in self._root.select("[class]")
                if not present.isdisjoint(class_names(element))
            ]
        return self._root.select(", ".join(f".{name}" for name in present))

    def matching(self, pattern: re.Pattern[str], *hints: str) -> list[Element]:
        """Those with a name that the pattern matches whole. Every such name holds a hint."""
        lines, names = self._lines, set[str]()
        for hint in hints:
            end = 0
            while (found := lines.find(hint, end)) >= 0:
                end = lines.index("\n", found)
                names.add(lines[lines.rindex("\n", 0, found) + 1 : end])
        return self.select(filter(pattern.fullmatch, names))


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
    members = set(elements)
    return [element for element in dict.fromkeys(elements) if members.isdisjoint(element.ancestors)]


def squeezed(element: Element) -> str:
    return "".join(element.text.split())
