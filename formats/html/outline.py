"""Where a page's blocks lie among its elements, noted during the walk that finds them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from turbohtml import Element

# An element's tag, then the names that its author gave it, with its class last.
Label = tuple[str | None, ...]
NO_LABEL: Label = ("",)
_ANCHORED_TAGS = frozenset("h1 h2 h3 h4 h5 h6 dt a span".split())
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
    _opener: Element | None = None
    _picture_count: int = 0
    _field_count: int = 0
    _current: int = 0

    def ancestors(self, block: int) -> Iterator[int]:
        """Yield the elements around a block, innermost first, without element 0, the page."""
        element = self.holders[block]
        while element:
            yield element
            element = self.parents[element]

    def enter(self, element: Element) -> None:
        self.parents.append(self._current)
        self._current = len(self.labels)
        self.labels.append(_label(element))
        self.starts.append(len(self.holders))
        self.ends.append(0)

    def leave(self) -> None:
        left, self._current = self._current, self.parents[self._current]
        self.ends[left] = len(self.holders)
        if self.starts[left] == len(self.holders):
            del self.labels[left], self.parents[left], self.starts[left], self.ends[left]

    def note_opener(self, element: Element, tag: str) -> None:
        if tag == "img":
            self._picture_count += 1
        elif tag == "input":
            self._field_count += 1
        elif tag not in ("svg", "path", "br", "source", "picture"):
            self._opener = element

    def add_block(self) -> None:
        self.holders.append(self._current)
        self.openers.append(NO_LABEL if self._opener is None else _label(self._opener))
        self.pictures.append(self._picture_count)
        self.fields.append(self._field_count)
        self._opener, self._picture_count, self._field_count = None, 0, 0


def _label(element: Element) -> Label:
    tag, attr = element.tag, element.attr
    classes, attributes = attr("class"), element.attrs
    # Most elements have a class at most.
    if len(attributes) == (classes is not None):
        return tag, None, None, None, classes
    # These ids are made from the text, as `related-objects` is, and say nothing of a role.
    is_anchor = tag in _ANCHORED_TAGS or (classes or tag) == "section"
    identifier = attr("id")
    if len(attributes) == (classes is not None) + (identifier is not None):
        return tag, None, None, None if is_anchor else identifier, classes
    others = [_name_in(element, name) for name in attributes if name.startswith(_NAMING)]
    other_names = " ".join(others)[:_LONGEST_NAMES] or None
    return tag, attr("role"), other_names, None if is_anchor else identifier, classes


def _name_in(element: Element, attribute: str) -> str:
    """Return the name that an attribute gives. It survives builds that scramble classes."""
    value = element.attr(attribute) or ""
    if attribute == "aria-hidden":
        return "ariahidden" if value == "true" else ""
    if attribute.startswith("data-"):
        return value[:_LONGEST_NAME] if _HOLDS_NAME.search(attribute) else attribute[5:]
    return value.rpartition("/")[2]
