"""What a web page tells a crawler about itself and its links."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Hints:
    # URLs to which every link has `rel=nofollow`.
    nofollow: set[str] = field(default_factory=set)
    # URLs to which every link has `data-method` or a confirmation, and so is a button.
    buttons: set[str] = field(default_factory=set)
    # What the links to each URL say.
    labels: dict[str, set[str]] = field(default_factory=dict)
