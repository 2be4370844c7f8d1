"""Where a page's blocks lie among its elements, noted during the walk that finds them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from turbohtml import Element

# An element's tag, then the names that its author gave it, with its class last.
Label = tuple[str | None, ...]
NO_LABEL: Label = ("",)
_ANCHORED_TAGS = frozenset("h1 h2 h3 h4 h5 h6 dt a span".split())
_NO_OPENERS = frozenset({"svg", "path", "br", "source", "picture"})
_NAMING = ("data-", "itemprop", "itemtype", "aria-label", "aria-roledescription", "aria-hidden")
# Attributes whose value names the element, like `data-testid`. Of others, the key is used.
_HOLDS_NAME = re.compile("test|component|module|section|widget|block|type|name|hook|qa|cy|role")
_LONGEST_NAME, _LONGEST_NAMES = 40, 120


@dataclass(slots=True)
class Outline:
    """The block-level elements that hold blocks, in document order, as columns."""

    labels: list[Label] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    # The range of blocks inside each.
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    # For each block: the element it lies in, the inline element it opens with, and how many
    # pictures and form fields there are between it and the block before.
    holders: list[int] = field(default_factory=list)
    openers: list[Label] = field(default_factory=list)
    pictures: list[int] = field(default_factory=list)
    fields: list[int] = field(default_factory=list)
    # How the URLs of anchors on this page begin.
    anchor_prefix: str = ""
    # The open elements that hold no block yet, with their tags. Many never do, and are not listed.
    _empty: list[tuple[Element, str]] = field(default_factory=list)
    _opener: tuple[Element, str] | None = None
    _picture_count: int = 0
    _field_count: int = 0
    _current: int = 0

    def ancestors(self, block: int) -> Iterator[int]:
        """Yield the elements around a block, innermost first, without element 0, the page."""
        element = self.holders[block]
        while element:
            yield element
            element = self.parents[element]

    def enter(self, element: Element, tag: str) -> None:
        self._empty.append((element, tag))

    def leave(self) -> None:
        if self._empty:
            self._empty.pop()
        else:
            self.ends[self._current] = len(self.holders)
            self._current = self.parents[self._current]

    def note_opener(self, element: Element, tag: str) -> None:
        if tag == "img":
            self._picture_count += 1
        elif tag == "input":
            self._field_count += 1
        elif tag not in _NO_OPENERS:
            self._opener = element, tag

    def add_block(self) -> None:
        for element, tag in self._empty:
            self.parents.append(self._current)
            self._current = len(self.labels)
            self.labels.append(_label(element, tag))
            self.starts.append(len(self.holders))
            self.ends.append(0)
        self._empty.clear()
        self.holders.append(self._current)
        self.openers.append(_label(*self._opener) if self._opener else NO_LABEL)
        self.pictures.append(self._picture_count)
        self.fields.append(self._field_count)
        self._opener, self._picture_count, self._field_count = None, 0, 0


def _label(element: Element, tag: str) -> Label:
    classes, attributes = element.attr("class"), element.attrs
    # Most elements have a class at most.
    if len(attributes) == (classes is not None):
        return tag, None, None, None, classes
    # These ids are made from the text, as `related-objects` is, and say nothing of a role.
    is_anchor = tag in _ANCHORED_TAGS or (classes or tag) == "section"
    identifier = None if is_anchor else element.attr("id")
    naming = _naming_attributes(*attributes)
    names = " ".join([key or _name_in(element, name) for name, key in naming]) if naming else ""
    return tag, element.attr("role"), names[:_LONGEST_NAMES] or None, identifier, classes


@lru_cache(5000)
def _naming_attributes(*attributes: str) -> list[tuple[str, str]]:
    """Return those that name an element, each with the name if that is in its key.

    Such names survive builds that scramble classes.
    """
    return [
        (name, name[5:] if name.startswith("data-") and not _HOLDS_NAME.search(name) else "")
        for name in attributes
        if name.startswith(_NAMING)
    ]


def _name_in(element: Element, attribute: str) -> str:
    value = element.attr(attribute) or ""
    if attribute == "aria-hidden":
        return "ariahidden" if value == "true" else ""
    return value[:_LONGEST_NAME] if attribute.startswith("data-") else value.rpartition("/")[2]
