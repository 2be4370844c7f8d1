"""What a web page's markup tells a crawler about the page and its links."""

from dataclasses import dataclass, field
from enum import IntFlag
from functools import cache
from typing import NamedTuple

LONGEST_LABEL = 100


class PageFlag(IntFlag):
    """What the markup says about the page. States store the numbers."""

    NONE = 0
    NOINDEX = 1
    # It has a form of its own, outside its navigation.
    FORM = 2
    # It has a text area with text in it, as an edit form does.
    EDITOR = 4
    # Its platform marks it as another view or a tool, as a list, or as missing.
    VIEW = 8
    LIST = 16
    MISSING = 32
    # It shows the differences between two texts.
    DIFF = 64


class LinkFlag(IntFlag):
    """What the markup says about every link from a page to one URL. States store the numbers."""

    NONE = 0
    NOFOLLOW = 1
    # It has `data-method` or asks for confirmation, so a browser would not simply open it.
    COMMAND = 2
    # It is dressed as a button.
    BUTTON = 4
    # It shows no text. Its label, if it has one, is a tooltip.
    ICON = 8
    # It shows only a picture, whose description is its label.
    PICTURE = 16
    # It is the next or the previous page, or a frame that a browser loads by itself.
    SEQUEL = 32


class Link(NamedTuple):
    # Several links' labels stand between bars.
    label: str = ""
    flags: LinkFlag = LinkFlag.NONE

    def merged(self, other: "Link") -> "Link":
        """Describe two links to one URL as one. The plainer of them says what the URL is."""
        if self == other:
            return self
        flags, plainer = _merged_flags(self.flags, other.flags)
        if plainer is not None:
            return Link((self, other)[plainer].label, flags)
        label = self.label if other.label in self.label else f"{self.label} | {other.label}"
        return Link(label.strip(" |")[:LONGEST_LABEL], flags)


# Arithmetic on flags is slow, and there are few pairs.
@cache
def _merged_flags(*pair: LinkFlag) -> tuple[LinkFlag, int | None]:
    """Return the flags of two links as one, and the index of the plainer link, if one is."""
    first, second = pair
    sequel = (first | second) & LinkFlag.SEQUEL
    # Rails deletes a post at its own address, so one ordinary link shows that it is a page.
    for flag in (LinkFlag.COMMAND, LinkFlag.ICON, LinkFlag.BUTTON, LinkFlag.PICTURE):
        if (first ^ second) & flag:
            plainer = 1 if first & flag else 0
            return pair[plainer] | sequel, plainer
    return first & second | sequel, None


@dataclass(slots=True)
class CrawlHints:
    flags: PageFlag = PageFlag.NONE
    canonical: str = ""
    # The name of the platform whose profile recognises the page.
    platform: str = ""
    # By URL, how the page links to it.
    links: dict[str, Link] = field(default_factory=dict)
