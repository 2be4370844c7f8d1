"""How a run went, its exit status, and the summary that is printed at its end."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from time import monotonic

from ...corpus.judge.verdict import HeldBack
from ...corpus.records import CHANGES, Problem
from ...corpus.skips import GUESSED, NOT_CONTENT, Skip
from ...corpus.urls import host_of, named_type
from ...formats.text.characters import one_line

OK = "ok"
_MOST_EXAMPLES = 10
# The most URLs kept for each skip reason, so that the report can say why a page is missing.
_MOST_SKIPPED_NAMED = 1000

_MOST_HOSTS = 20
_MOST_ALARMS = 20
_MOST_DOUBTFUL = 50
_MOST_PATTERNS = 5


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
    # Of the URLs that our own rules left out.
    skipped_patterns: Counter[tuple[str, Skip]] = field(default_factory=Counter)
    outside_links: Counter[str] = field(default_factory=Counter)
    outside_documents: Counter[str] = field(default_factory=Counter)
    # By `change`, if the run has state.
    changes: Counter[str] = field(default_factory=Counter)
    notes: dict[str, None] = field(default_factory=dict)
    # Why the run stopped before it had looked at everything.
    stop: str | None = None
    # What was held back or went wrong with a site. The run's records stand, but it has failed.
    alarms: list[str] = field(default_factory=list)
    held_back: list[HeldBack] = field(default_factory=list)
    # See `Verdict.is_mostly_down`.
    is_mostly_down: bool = False
    # Why an existing feed must not be replaced by this run's.
    reason_to_keep_feeds: str | None = None
    # True if a feed without any successful item is a proper result.
    may_be_empty: bool = False
    # Arguments that `export` and `report` go by, such as the start URLs. Never a secret.
    remembered: dict[str, object] = field(default_factory=dict)
    # What was written, as lines for the summary.
    feeds: list[str] = field(default_factory=list)
    # The errors that aborted the run.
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
    def is_aborted(self) -> bool:
        """True if the run cannot finish, so that nothing of it may be published."""
        return bool(self.faults or self.signal)

    def for_history(self) -> dict[str, object]:
        """Return what the state keeps as the run's summary, for `export` and `report`."""
        skipped = {
            reason.name: {"count": count, "examples": self.skipped_examples[reason]}
            for reason, count in self.skipped.items()
        }
        return {
            **self.remembered,
            "stop": self.stop,
            "alarms": self.alarms,
            "held_back": [held._asdict() for held in self.held_back],
            "is_mostly_down": self.is_mostly_down,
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

    def add_skipped(self, source: str, reason: Skip, pattern: str) -> None:
        self.skipped[reason] += 1
        if reason in GUESSED:
            self.skipped_patterns[pattern, reason] += 1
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


def summary(spider: str, outcome: Outcome) -> str:
    total, succeeded = outcome.counts.total(), outcome.succeeded
    seconds = monotonic() - outcome.started
    lines = [f"{spider}: {succeeded:,} ok, {total - succeeded:,} failed, in {seconds:.1f}s"]
    lines += filter(None, [outcome.stop])
    lines += [*_counts(outcome), *_changes(outcome), *_failures(outcome), *_skipped(outcome)]
    lines += [*outcome.notes, *outcome.feeds]
    lines += [f"Error: {error}" for error in (*outcome.alarms[:_MOST_ALARMS], *outcome.faults)]
    if len(outcome.alarms) > _MOST_ALARMS:
        lines.append(f"  and {len(outcome.alarms) - _MOST_ALARMS:,} more errors of this kind")
    # Harvested text must not be able to steer the terminal.
    return "\n".join(line[: len(line) - len(line.lstrip(" "))] + _printable(line) for line in lines)


def _printable(line: str) -> str:
    return "".join(character for character in one_line(line) if character.isprintable())


def _counts(outcome: Outcome) -> Iterator[str]:
    by_type: dict[str, list[str]] = {}
    for (kind, code), count in sorted(
        outcome.counts.most_common(), key=lambda row: row[0][1] != OK
    ):
        by_type.setdefault(kind, []).append(f"{count:,} {code}")
    # The actions do not note types.
    if any(by_type):
        yield from (f"  {kind or 'unread'}: {', '.join(parts)}" for kind, parts in by_type.items())


def _changes(outcome: Outcome) -> Iterator[str]:
    if counts := [f"{outcome.changes[name]:,} {name}" for name in CHANGES if outcome.changes[name]]:
        yield f"Corpus: {', '.join(counts)}"


def _failures(outcome: Outcome) -> Iterator[str]:
    examples = (outcome.named_failures + outcome.other_failures)[:_MOST_EXAMPLES]
    if examples:
        yield "Failed:"
    for source, problem in examples:
        yield f"  {source[:200]} [{problem['code']}] {problem['message']}"
    if (more := outcome.counts.total() - outcome.succeeded - len(examples)) > 0:
        yield f"  and {more:,} more; the feed has them all"


def _skipped(outcome: Outcome) -> Iterator[str]:
    if outcome.skipped:
        yield "Skipped:"
    for reason, count in outcome.skipped.most_common():
        examples = outcome.skipped_examples[reason]
        if reason is Skip.OUTSIDE_HOST:
            yield f"  {count:,} {reason.value}: {_hosts(outcome.outside_links, 5)}"
        elif reason is Skip.MIGHT_ACT:
            yield f"  {count:,} {reason.value}. If one is a page, pass it to take:"
            yield from (f"    {example[:200]}" for example in examples[:_MOST_DOUBTFUL])
        else:
            yield f"  {count:,} {reason.value}, such as {examples[0][:200]}"
    if outcome.skipped_patterns:
        yield "The largest patterns that were left out:"
        for (pattern, reason), count in outcome.skipped_patterns.most_common(_MOST_PATTERNS):
            yield f"  {count:,} {pattern[:200]} ({reason.name.lower().replace('_', ' ')})"
        command = "`sitesheaf explain`" if outcome.changes else "With a state, `sitesheaf explain`"
        yield f"  {command} lists them all. To have one, pass its glob to take."
    if NOT_CONTENT.intersection(outcome.skipped):
        yield "  To take other views, tools and archives too, pass follow=all."
    if outcome.outside_documents:
        yield "Outside hosts that hold linked documents (add them to allowed_domains to read them):"
        yield f"  {_hosts(outcome.outside_documents, _MOST_HOSTS)}"


def _hosts(counts: Counter[str], most: int) -> str:
    listed = ", ".join(f"{host} ({count:,})" for host, count in counts.most_common(most))
    return listed + (f" and {len(counts) - most:,} more" if len(counts) > most else "")
