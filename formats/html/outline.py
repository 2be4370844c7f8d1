"""Where a page's blocks lie among its elements, noted during the walk that finds them."""

from dataclasses import dataclass, field

from turbohtml import Element

# An element's tag, and the names that its author gave it.
Label = tuple[str, str]
NO_LABEL: Label = ("", "")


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
    opener: Label = NO_LABEL
    picture_count: int = 0
    field_count: int = 0
    _current: int = 0

    def enter(self, element: Element, tag: str) -> None:
        self.parents.append(self._current)
        self._current = len(self.labels)
        self.labels.append(label_of(element, tag))
        self.starts.append(len(self.holders))
        self.ends.append(0)

    def leave(self) -> None:
        left, self._current = self._current, self.parents[self._current]
        self.ends[left] = len(self.holders)
        if self.starts[left] == len(self.holders):
            del self.labels[left], self.parents[left], self.starts[left], self.ends[left]

    def add_block(self) -> None:
        self.holders.append(self._current)
        self.openers.append(self.opener)
        self.pictures.append(self.picture_count)
        self.fields.append(self.field_count)
        self.opener, self.picture_count, self.field_count = NO_LABEL, 0, 0


def label_of(element: Element, tag: str) -> Label:
    attr = element.attr
    names = attr("role"), attr("itemprop"), attr("id"), attr("class"), attr("data-testid")
    return tag, " ".join(filter(None, names))[:200]
