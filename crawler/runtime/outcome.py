"""How a run went: what the exit status, the feeds and the summary depend on."""

from collections import Counter
from dataclasses import dataclass, field
from time import monotonic

from ..items import Problem
from ..policy.reasons import Skip
from ..policy.urls import host_of, named_type

OK = "ok"
_MOST_EXAMPLES = 10
# For each reason, so that the report can say why a page is missing.
_MOST_SKIPPED_NAMED = 1000


@dataclass
class Outcome:
    tolerates_failures: bool = False
    started: float = field(default_factory=monotonic)
    # By type, then OK or an error code.
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    named_failure_count: int = 0
    named_failures: list[tuple[str, Problem]] = field(default_factory=list)
    other_failures: list[tuple[str, Problem]] = field(default_factory=list)
    skipped: Counter[Skip] = field(default_factory=Counter)
    skipped_examples: dict[Skip, list[str]] = field(default_factory=dict)
    outside_links: Counter[str] = field(default_factory=Counter)
    outside_documents: Counter[str] = field(default_factory=Counter)
    # By `change`, if the run has state.
    changes: Counter[str] = field(default_factory=Counter)
    notes: dict[str, None] = field(default_factory=dict)
    # Why the run stopped before it had looked at everything.
    stop: str | None = None
    # What was held back or went wrong with a site. The run's records stand, but it has failed.
    alarms: list[str] = field(default_factory=list)
    # Why a feed that exists is better than this run's.
    reason_to_keep_feeds: str | None = None
    # Whether a feed without any success is a proper result.
    may_be_empty: bool = False
    # Arguments that `export` and `report` go by, such as the start URLs. Never a secret.
    remembered: dict[str, object] = field(default_factory=dict)
    feeds: list[str] = field(default_factory=list)
    # Each of these means that the run did not do its job.
    faults: list[str] = field(default_factory=list)
    signal: int | None = None

    @property
    def succeeded(self) -> int:
        return sum(count for (_, code), count in self.counts.items() if code == OK)

    @property
    def exit_status(self) -> int:
        if self.signal:
            return 128 + self.signal
        has_failures = self.named_failure_count or self.alarms
        return 1 if self.faults or (has_failures and not self.tolerates_failures) else 0

    @property
    def is_spoiled(self) -> bool:
        """Whether the run cannot finish its job, so that nothing of it may be published."""
        return bool(self.faults or self.signal)

    def for_history(self) -> dict[str, object]:
        """What the state keeps of it, for the report."""
        skipped = {
            reason.name: {"count": count, "examples": self.skipped_examples[reason]}
            for reason, count in self.skipped.items()
        }
        return {
            **self.remembered,
            "stop": self.stop,
            "alarms": self.alarms,
            "notes": list(self.notes),
            "skipped": skipped,
            "named_failures": self.named_failure_count,
        }

    def add_item(self, source: str, kind: str | None, error: Problem | None, named: bool) -> None:
        self.counts[kind or "", error["code"] if error else OK] += 1
        if error:
            self.named_failure_count += named
            examples = self.named_failures if named else self.other_failures
            if len(examples) < _MOST_EXAMPLES:
                examples.append((source, error))

    def add_skipped(self, source: str, reason: Skip) -> None:
        self.skipped[reason] += 1
        examples = self.skipped_examples.setdefault(reason, [])
        if len(examples) < _MOST_SKIPPED_NAMED:
            examples.append(source)
        if reason is Skip.OUTSIDE_HOST:
            self.add_outside(source)

    def add_outside(self, url: str, is_document: bool = False) -> None:
        self.outside_links[host_of(url)] += 1
        if is_document or named_type(url) not in (None, "html"):
            self.outside_documents[host_of(url)] += 1

    def add_note(self, note: str) -> None:
        if len(self.notes) < 5 * _MOST_EXAMPLES:
            self.notes[note] = None

    def add_fault(self, fault: str) -> None:
        if fault not in self.faults and len(self.faults) < _MOST_EXAMPLES:
            self.faults.append(fault)
