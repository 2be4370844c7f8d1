"""How a run went: what the exit status, the feeds and the summary depend on."""

from collections import Counter
from dataclasses import dataclass, field
from time import monotonic

from ..items import Problem
from ..policy.urls import host_of, named_type

OK = "ok"
OUTSIDE_HOSTS = "on outside hosts"
_MOST_EXAMPLES = 10


@dataclass
class Outcome:
    tolerates_failures: bool = False
    started: float = field(default_factory=monotonic)
    # By type, then OK or an error code.
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    named_failure_count: int = 0
    named_failures: list[tuple[str, Problem]] = field(default_factory=list)
    other_failures: list[tuple[str, Problem]] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    skipped_examples: dict[str, str] = field(default_factory=dict)
    outside_links: Counter[str] = field(default_factory=Counter)
    outside_documents: Counter[str] = field(default_factory=Counter)
    # By `change`, if the run has state.
    changes: Counter[str] = field(default_factory=Counter)
    notes: dict[str, None] = field(default_factory=dict)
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
        return int(bool(self.faults or (self.named_failure_count and not self.tolerates_failures)))

    def add_item(self, source: str, kind: str | None, error: Problem | None, named: bool) -> None:
        self.counts[kind or "", error["code"] if error else OK] += 1
        if error:
            self.named_failure_count += named
            examples = self.named_failures if named else self.other_failures
            if len(examples) < _MOST_EXAMPLES:
                examples.append((source, error))

    def add_skipped(self, source: str, reason: str) -> None:
        self.skipped[reason] += 1
        self.skipped_examples.setdefault(reason, source)
        if reason == OUTSIDE_HOSTS:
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
