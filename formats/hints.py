"""What a web page tells a crawler about itself and its links."""

from dataclasses import dataclass, field
from enum import IntFlag


class Sign(IntFlag):
    NONE = 0
    NOINDEX = 1
    # A form that belongs to the page itself, not to its navigation.
    FORM = 2
    # A text area that is filled in, as with a page's source.
    EDITOR = 4
    # Its platform marks it as one of its tools, as a list of posts, or as missing.
    TOOL = 8
    ARCHIVE = 16
    MISSING = 32


@dataclass(slots=True)
class Hints:
    signs: Sign = Sign.NONE
    canonical: str = ""
    # URLs to which every link has `rel=nofollow`.
    nofollow: set[str] = field(default_factory=set)
    # URLs to which every link has `data-method` or a confirmation, and so is a button.
    buttons: set[str] = field(default_factory=set)
    # What the links to each URL say.
    labels: dict[str, set[str]] = field(default_factory=dict)
