"""Put the latest run's verdict into words: how it went, and what there is to do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ...formats.errors import ErrorCode
from ..records import CHANGED, NEW, REMOVED, STALE
from ..store.runs import PastRun
from .entries import (
    BROKEN,
    EMPTY,
    FAILING,
    HELD,
    UNVISITED,
    WARNED,
    ReportEntry,
    age,
    counted,
    shown_time,
)

Tone = Literal["good", "warning", "bad"]

_MOST_ALARMS = 10


class Point(NamedTuple):
    text: str
    # The list that holds the records it is about.
    list: str = ""
    is_warning: bool = False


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


def no_run_yet() -> ReportVerdict:
    reason = "The first run was interrupted, or is still going. Let it finish, or run it again."
    return ReportVerdict("warning", "No records yet", reason)


def verdict(facts: RunFacts) -> ReportVerdict:
    found = _down(facts) or _held_back(facts)
    # If the run raised just one alarm, show that, so that the report and the summary agree.
    if found and len(alarms := facts.run.summary.get("alarms", ())) == 1:
        found.reason = alarms[0]
    found = found or _troubled(facts) or _cut_short(facts) or _healthy(facts)
    points = (*_run_points(facts), *_stale_points(facts), *_list_points(facts))
    found.points = [point for point in points if point.text != found.reason]
    return found


def _down(facts: RunFacts) -> ReportVerdict | None:
    tried = [entry for entry in facts.entries if entry.is_visited and entry.status != REMOVED]
    failed = [entry for entry in tried if entry.code and not entry.is_held]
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


def _held_back(facts: RunFacts) -> ReportVerdict | None:
    if not (held := facts.lists[HELD]):
        return None
    changes = counted(len(held), "change")
    return ReportVerdict(
        "bad", "Held back", f"{changes} looked wrong, so the earlier text was kept."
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


def _troubled(facts: RunFacts) -> ReportVerdict | None:
    if alarms := facts.run.summary.get("alarms"):
        return ReportVerdict("bad", "Needs attention", alarms[0])
    if starts := [entry for entry in facts.entries if entry.is_start and entry.code]:
        reason = f"{counted(len(starts), 'named input')} failed, such as {starts[0].source}."
        return ReportVerdict("bad", "Needs attention", f"{reason} {starts[0].message}")
    return None


def _healthy(facts: RunFacts) -> ReportVerdict:
    if not any(entry.has_content for entry in facts.entries):
        return ReportVerdict("warning", "No text", "The run found nothing to read.")
    lists = facts.lists
    counts = [f"{len(lists[name]):,} {name}" for name in (NEW, CHANGED, REMOVED) if lists[name]]
    news = f"{', '.join(counts)}." if counts else "Nothing changed."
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
    alarms = run.summary.get("alarms", [])
    yield from map(Point, alarms[:_MOST_ALARMS])
    if len(alarms) > _MOST_ALARMS:
        yield Point(f"There are {len(alarms) - _MOST_ALARMS:,} more such errors.")
    yield from map(Point, run.summary.get("notes", []))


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
            yield Point(f"{counted(len(members), noun)} {remark}", name)
