"""The closing summary."""

from collections import Counter
from collections.abc import Iterator
from time import monotonic

from ...formats.text.characters import one_line
from ..policy.reasons import NOT_CONTENT, Skip
from ..state.changes import CHANGES
from .outcome import OK, Outcome

_MOST_HOSTS = 20
_MOST_FAILURES = 10
_MOST_DOUBTFUL = 50


def summary(spider: str, outcome: Outcome) -> str:
    total, succeeded = outcome.counts.total(), outcome.succeeded
    seconds = monotonic() - outcome.started
    lines = [f"{spider}: {succeeded:,} ok, {total - succeeded:,} failed, in {seconds:.1f}s"]
    lines += filter(None, [outcome.stop])
    lines += [*_counts(outcome), *_changes(outcome), *_failures(outcome), *_skipped(outcome)]
    lines += [*outcome.notes, *outcome.feeds]
    lines += [f"Error: {error}" for error in (*outcome.alarms[:_MOST_HOSTS], *outcome.faults)]
    if len(outcome.alarms) > _MOST_HOSTS:
        lines.append(f"  and {len(outcome.alarms) - _MOST_HOSTS:,} more errors of this kind")
    # Harvested text must not be able to steer the terminal.
    return "\n".join(line[: len(line) - len(line.lstrip(" "))] + _inert(line) for line in lines)


def _inert(line: str) -> str:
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
    examples = (outcome.named_failures + outcome.other_failures)[:_MOST_FAILURES]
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
            yield f"  {count:,} {reason.value}. If one is a page, name it in urls:"
            yield from (f"    {example[:200]}" for example in examples[:_MOST_DOUBTFUL])
        else:
            yield f"  {count:,} {reason.value}, such as {examples[0][:200]}"
    if NOT_CONTENT.intersection(outcome.skipped):
        yield "  To take other views, tools and archives too, pass follow=all."
    if outcome.outside_documents:
        yield "Outside hosts that hold linked documents (add them to allowed_domains to read them):"
        yield f"  {_hosts(outcome.outside_documents, _MOST_HOSTS)}"


def _hosts(counts: Counter[str], most: int) -> str:
    listed = ", ".join(f"{host} ({count:,})" for host, count in counts.most_common(most))
    return listed + (f" and {len(counts) - most:,} more" if len(counts) > most else "")
