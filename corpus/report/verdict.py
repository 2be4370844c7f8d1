"""Put the latest run's verdict into words: how it went, and what there is to do."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ...formats.errors import ErrorCode
from ..judge.verdict import OUTLOOKS, HeldBack
from ..records import CHANGED, NEW, REMOVED, STALE
from ..store.observations import Severity
from ..store.runs import PastRun
from .entries import BROKEN, EMPTY, FAILED, FAILING, HELD, UNVISITED, WARNED, ReportEntry
from .wording import age, counted, quoted, shown_time

Tone = Literal["good", "warning", "bad"]

_MOST_ALARMS = 10
# Outages are worth a warning from this share of the records, and from this number.
_NOTABLE_SHARE = 0.1
_LEAST_NOTABLE = 3


class Point(NamedTuple):
    text: str
    # The list that holds the records it is about.
    list: str = ""
    is_warning: bool = False
    # What a page says, to be shown after the text.
    quote: str = ""


@dataclass
class ReportVerdict:
    tone: Tone
    headline: str
    reason: str
    points: list[Point] = field(default_factory=list)


@dataclass(frozen=True)
class RunFacts:
    """What the verdict is about. The records are from `run`; `latest` may be a later one."""

    run: PastRun
    latest: PastRun
    entries: Sequence[ReportEntry]
    lists: Mapping[str, Sequence[ReportEntry]]
    now: float

    @property
    def held_back(self) -> list[HeldBack]:
        """The losses that were held back, the most severe first."""
        held = [HeldBack(**each) for each in self.run.summary.get("held_back", ())]
        return sorted(held, key=lambda each: -each.severity)

    @property
    def has_failed(self) -> bool:
        """True if the run ended with exit status 1, or would have without `on_error=continue`."""
        return bool(self.run.summary.get("alarms") or self.run.summary.get("named_failures"))


def no_run_yet() -> ReportVerdict:
    reason = "The first run was interrupted, or is still going. Let it finish, or run it again."
    return ReportVerdict("warning", "No records yet", reason)


def unreadable(problem: str, is_missing: bool) -> ReportVerdict:
    return ReportVerdict("bad", "Missing" if is_missing else "Cannot be read", quoted(problem))


def verdict(facts: RunFacts) -> ReportVerdict:
    if facts.has_failed:
        found = _down(facts) or _held_back(facts, Severity.MAJOR) or _troubled(facts)
    else:
        found = _cut_short(facts) or _partly_down(facts) or _held_back(facts, Severity.TURNOVER)
    found = found or _healthy(facts)
    points = (*_advice(facts), *_run_points(facts), *_stale_points(facts), *_list_points(facts))
    found.points = [p._replace(text=quoted(p.text)) for p in points if p.text != found.reason]
    found.reason = quoted(found.reason)
    return found


def _down(facts: RunFacts) -> ReportVerdict | None:
    tried = [entry for entry in facts.entries if entry.is_visited and entry.status != REMOVED]
    failed = [entry for entry in tried if entry.code not in ("", ErrorCode.SUSPECT_CHANGE)]
    outages = [entry for entry in failed if entry.is_outage]
    if not failed or not (facts.run.summary.get("is_mostly_down") or len(failed) == len(tried)):
        return None
    causes = outages or failed
    cause = next((entry for entry in causes if entry.is_start), causes[0])
    if cause.code == ErrorCode.LOGIN_REQUIRED:
        headline = "Locked out"
    elif outages and facts.run.spider != "files":
        headline = "Down" if len(failed) == len(tried) else "Mostly down"
    else:
        headline = "Failed"
    share = f"{len(failed):,} of {counted(len(tried), 'record')} could not be read."
    return ReportVerdict("bad", headline, f"{share} {cause.message}")


def _partly_down(facts: RunFacts) -> ReportVerdict | None:
    outages = [entry for entry in facts.lists[FAILING] if entry.is_outage]
    tried = sum(entry.is_visited and entry.status != REMOVED for entry in facts.entries)
    if len(outages) < max(_LEAST_NOTABLE, _NOTABLE_SHARE * tried):
        return None
    ((cause, _),) = Counter(entry.message for entry in outages).most_common(1)
    share = f"{len(facts.lists[FAILING]):,} of {counted(tried, 'record')} could not be read."
    return ReportVerdict("warning", "Partly read", f"{share} {cause}")


def _held_back(facts: RunFacts, least: Severity) -> ReportVerdict | None:
    # The summary of an earlier release has no `held_back`, and each of its holds failed the run.
    worst = max((held.severity for held in facts.held_back), default=Severity.MAJOR)
    if not facts.lists[HELD] or worst < least:
        return None
    changes = counted(len(facts.lists[HELD]), "change")
    reason = f"{changes} looked wrong, so the earlier text was kept."
    return ReportVerdict("bad" if facts.has_failed else "warning", "Held back", reason)


def _advice(facts: RunFacts) -> Iterator[Point]:
    """Say what was seen, that waiting is safe, and what accepting would cost."""
    if not (held_back := facts.held_back):
        return
    for held in held_back[:_MOST_ALARMS]:
        introduction = " One of the pages says:" if held.quote else ""
        yield Point(f"What was seen: {held.cause}.{introduction}", quote=held.quote)
    outlook = OUTLOOKS[max(held_back[0].severity, Severity.MINOR)]
    # The same run may have accepted other removals.
    subject = "Nothing that was held back" if facts.run.counts.get(REMOVED) else "Nothing"
    yield Point(
        f"{subject} was deleted. If this is maintenance or a fault, do nothing here: the next run "
        f"that finds the pages whole goes on as before. {outlook}",
        is_warning=True,
    )
    replaced = sum(held.replacements for held in held_back)
    removed = sum(held.removals for held in held_back)
    costs = [f"replace the text of {counted(replaced, 'record')}"] if replaced else []
    costs += [f"remove {counted(removed, 'record')}"] if removed else []
    yield Point(
        "Only if the site is meant to be like this, run the harvest once with --accept-changes. "
        f"That would {' and '.join(costs)}."
    )


def _cut_short(facts: RunFacts) -> ReportVerdict | None:
    if stop := facts.run.summary.get("stop"):
        return ReportVerdict("warning", "Cut short", stop)
    # Format 1 stored records while it was still gathering.
    if not facts.run.counts and not facts.run.finished:
        return ReportVerdict(
            "warning", "Cut short", "The run did not finish, so records may be missing."
        )
    return None


def _troubled(facts: RunFacts) -> ReportVerdict:
    if alarms := _messages(facts, "alarms"):
        return ReportVerdict("bad", "Needs attention", alarms[0])
    if starts := [entry for entry in facts.entries if entry.is_start and entry.code]:
        reason = f"{counted(len(starts), 'named input')} failed, such as {starts[0].source}."
        return ReportVerdict("bad", "Needs attention", f"{reason} {starts[0].message}")
    return ReportVerdict("bad", "Needs attention", "A named input failed.")


def _healthy(facts: RunFacts) -> ReportVerdict:
    if not any(entry.has_content for entry in facts.entries):
        return ReportVerdict("warning", "No text", "The run found nothing to read.")
    totals = Counter(entry.status for entry in facts.entries)
    counts = [f"{totals[name]:,} {name}" for name in (NEW, CHANGED, REMOVED) if totals[name]]
    news = f"In this run: {', '.join(counts)}." if counts else "Nothing changed in this run."
    subject = "The files were" if facts.run.spider == "files" else "The site was"
    return ReportVerdict("good", "Healthy", f"{subject} read. {news}")


def _run_points(facts: RunFacts) -> Iterator[Point]:
    run, latest = facts.run, facts.latest
    if latest.id != run.id:
        started = shown_time(latest.started)
        yield Point(
            f"A later run, begun {started}, was interrupted or is still going.", is_warning=True
        )
    elif run.counts and not run.finished:
        yield Point("The run stored its records, but has not written its feeds.", is_warning=True)
    if stop := run.summary.get("stop"):
        yield Point(stop)
    alarms = _messages(facts, "alarms")
    yield from map(Point, alarms[:_MOST_ALARMS])
    if len(alarms) > _MOST_ALARMS:
        yield Point(f"There are {len(alarms) - _MOST_ALARMS:,} more such errors.")
    yield from map(Point, _messages(facts, "notes"))


def _messages(facts: RunFacts, kind: Literal["alarms", "notes"]) -> list[str]:
    """Return the summary's messages of that kind, but for those that `_advice` puts better."""
    advised = {held.message for held in facts.held_back}
    return [message for message in facts.run.summary.get(kind, ()) if message not in advised]


def _stale_points(facts: RunFacts) -> Iterator[Point]:
    stale = [entry for entry in facts.entries if entry.status == STALE]
    if times := [entry.seen_at for entry in stale if entry.seen_at]:
        kept = "1 record keeps its" if len(stale) == 1 else f"{len(stale):,} records keep their"
        oldest = f"{age(facts.now - min(times))} old, from {shown_time(min(times))}"
        which = "It is" if len(stale) == 1 else "The oldest is"
        yield Point(f"{kept} last good text. {which} {oldest}.")


def _list_points(facts: RunFacts) -> Iterator[Point]:
    for name, noun, remark in (
        (HELD, "change", "held back"),
        (UNVISITED, "record", "not looked at"),
        (FAILING, "record", "could not be read"),
        (BROKEN, "broken link", "to fix"),
        (EMPTY, "record", "without any text"),
        (WARNED, "record", "with warnings"),
    ):
        if members := facts.lists[name]:
            # The corpus's figures count these by status, so name the parts that add up.
            parts = Counter(entry.status for entry in members if name in (FAILING, BROKEN))
            words = {STALE: "stale", FAILED: "never read", REMOVED: "just removed"}
            listed = ", ".join(f"{parts[key]:,} {words[key]}" for key in words if parts[key])
            whole = f"{counted(len(members), noun)} {remark}"
            yield Point(f"{whole} ({listed})" if len(parts) > 1 else whole, name)
