"""What the judge is told, and what it decides."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..store.observations import Hold, Severity

# When a loss of each severity is accepted, as the summary and the report say it.
OUTLOOKS: dict[int, str] = {
    Severity.MINOR: "If a run at least 20 hours later sees the same, it is accepted.",
    Severity.MAJOR: "If it lasts three days, it is accepted.",
    Severity.TOTAL: "It is never accepted by itself.",
}


@dataclass(frozen=True)
class JudgeOptions:
    now: float
    stale_after: float
    accepts_changes: bool = False
    has_state: bool = True
    # True if an earlier run has left anything to compare with.
    has_corpus: bool = True
    # Set when `include` matches nothing, which is most likely a typing mistake.
    removes_nothing: bool = False
    # The run's session has ended, so a page that asks to sign in has not been withdrawn.
    is_signed_out: bool = False


class HeldBack(NamedTuple):
    """The losses of one site that a run has held back."""

    site: str
    severity: Severity
    cause: str
    # How many records would get another text, and how many would be removed.
    replacements: int
    removals: int
    example: str
    # What the pages say now, before any pipeline has seen it.
    quote: str

    @property
    def message(self) -> str:
        count = self.replacements + self.removals
        return (
            f"Held back {count:,} change{'s' if count > 1 else ''} to {self.site}, because "
            f"{self.cause}. See {self.example}. The earlier text was kept. "
            f"{OUTLOOKS[self.severity]} "
            "If the change is meant, run once with --accept-changes (accept_changes=true)."
        )


@dataclass
class Verdict:
    held_back: list[HeldBack] = field(default_factory=list)
    # By source, the message for each record that is held back; None if its own error says it.
    held: dict[str, str | None] = field(default_factory=dict)
    # By source, what the next run must know of each loss that has been held back.
    holds: dict[str, Hold] = field(default_factory=dict)
    # Sources to treat as unvisited, such as new pages that only show an error.
    ignored: set[str] = field(default_factory=set)
    # Records to remove although the site has not said that they are gone: those that were
    # withdrawn, that have failed for `stale_after`, or that are an unlinked notice.
    expired: set[str] = field(default_factory=set)
    unhealthy_sites: set[str] = field(default_factory=set)
    # Each fails the run, and says what was seen.
    alarms: list[str] = field(default_factory=list)
    # A feed of this run's records alone would lack most of a site.
    is_mostly_failed: bool = False
    # Outages account for over half of all that the run visited. The report shows this.
    is_mostly_down: bool = False
