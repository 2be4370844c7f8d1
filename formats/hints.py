"""What a web page tells a crawler about itself and its links."""

from dataclasses import dataclass, field
from enum import IntFlag


class LinkMark(IntFlag):
    """What the markup around a link says about it."""

    NOFOLLOW = 1
    # It has `data-method` or asks for confirmation, so a script turns a click into a change.
    ACTS = 2
    # Its label is a bare command, such as "Sign out".
    COMMAND = 4


@dataclass(slots=True)
class Hints:
    # By URL; links with no mark are left out.
    marks: dict[str, LinkMark] = field(default_factory=dict)
