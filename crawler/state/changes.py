"""The rules for a record's `change`, given what its readers were told before."""

from dataclasses import dataclass
from enum import Enum, auto

NEW, CHANGED, UNCHANGED, REMOVED, STALE = "new", "changed", "unchanged", "removed", "stale"
CHANGES = (NEW, CHANGED, UNCHANGED, REMOVED, STALE)


class Condition(Enum):
    CURRENT = auto()
    # It failed or was held back, and has its last good text.
    KEPT = auto()
    # It failed, and has no text.
    FAILED = auto()
    GONE = auto()


@dataclass(frozen=True)
class Status:
    # Of the text and properties that the corpus holds; empty if it holds none.
    digest: str
    change: str
    # A change that no feed has delivered yet.
    due: str | None


def next_status(before: Status | None, condition: Condition, digest: str = "") -> Status | None:
    """None if there is nothing to tell: it is gone, and no reader has its text."""
    had_text = bool(before and before.digest)
    if condition is Condition.GONE:
        is_news = had_text or (before and before.due == REMOVED)
        return Status("", REMOVED, REMOVED) if is_news else None
    if condition is Condition.FAILED:
        due = before.due if before else NEW
        return Status("", due or UNCHANGED, due)
    if before is None or not had_text:
        due = NEW
    else:
        due = before.due or (CHANGED if digest != before.digest else None)
    return Status(digest, STALE if condition is Condition.KEPT else due or UNCHANGED, due)
