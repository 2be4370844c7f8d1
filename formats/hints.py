"""What a web page's markup tells a crawler about the page and its links."""

from dataclasses import dataclass, field
from enum import IntFlag


class PageFlag(IntFlag):
    """What the markup says about the page. States store the numbers."""

    NONE = 0
    NOINDEX = 1
    # It has a form of its own, outside its navigation.
    FORM = 2
    # It has a text area with text in it, as an edit form does.
    EDITOR = 4
    # Its platform marks it as a tool, as a list of posts, or as missing.
    TOOL = 8
    ARCHIVE = 16
    MISSING = 32


@dataclass(slots=True)
class CrawlHints:
    flags: PageFlag = PageFlag.NONE
    canonical: str = ""
    # URLs to which every link has `rel=nofollow`.
    nofollow: set[str] = field(default_factory=set)
    # URLs to which every link has `data-method` or a confirmation, and so is a button.
    buttons: set[str] = field(default_factory=set)
    # By URL, the texts of the links to it.
    labels: dict[str, set[str]] = field(default_factory=dict)
