"""What a run's finding means for a record, given what was known of it."""

from dataclasses import dataclass
from typing import Literal

NEW, CHANGED, UNCHANGED, REMOVED, STALE = "new", "changed", "unchanged", "removed", "stale"
CHANGES = (NEW, CHANGED, UNCHANGED, REMOVED, STALE)

Finding = Literal["read", "failed", "gone"]


@dataclass(frozen=True)
class Standing:
    # Of the text and properties that the corpus holds; empty if it holds none.
    digest: str
    change: str
    # A change that no feed has delivered yet.
    pending: str | None


def next_standing(before: Standing | None, finding: Finding, digest: str = "") -> Standing:
    if before is None or (finding == "read" and not before.digest):
        return Standing(digest, NEW, NEW)
    if finding == "read":
        pending = before.pending or (CHANGED if digest != before.digest else None)
        return Standing(digest, pending or UNCHANGED, pending)
    if not before.digest:
        return Standing("", before.pending or UNCHANGED, before.pending)
    if finding == "gone":
        return Standing("", REMOVED, REMOVED)
    return Standing(before.digest, STALE, before.pending)
