"""Say in words how the latest run went, and what there is to do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from ...formats.errors import ErrorCode
from ..store.delivered import CHANGED, NEW, REMOVED, STALE
from ..store.runs import PastRun
from .entries import BROKEN, EMPTY, FAILING, HELD, UNVISITED, WARNED, Entry

Tone = Literal["good", "warning", "bad"]

# Fewer failures than this are single pages' troubles, even on a small site.
_LEAST_OUTAGES = 3
_MOST_ALARMS = 10

_UNITS = {"day": 86_400, "hour": 3_600, "minute": 60}


class Point(NamedTuple):
    text: str
    # The list that holds the records it is about.
    list: str = ""
    is_warning: bool = False


@dataclass
class Verdict:
    tone: Tone
    headline: str
    reason: str
    points: list[Point] = field(default_factory=list)


@dataclass(frozen=True)
class Findings:
    """`run` is the one that the records are from, and `latest` may be a later one."""

    run: PastRun
    latest: PastRun
    entries: Sequence[Entry]
    lists: Mapping[str, Sequence[Entry]]
    now: float


def no_run_yet() -> Verdict:
    reason = "The first run was interrupted, or is still going. Let it finish, or run it again."
    return Verdict("warning", "No records yet", reason)


def verdict(findings: Findings) -> Verdict:
    found = _down(findings) or _held_back(findings)
    # A single alarm says the same, in the words of the run's own summary.
    if found and len(alarms := findings.run.summary.get("alarms", ())) == 1:
        found.reason = alarms[0]
    found = found or _troubled(findings) or _cut_short(findings) or _healthy(findings)
    points = (*_run_points(findings), *_stale_points(findings), *_list_points(findings))
    found.points = [point for point in points if point.text != found.reason]
    return found


def shown_time(moment: str | float) -> str:
    """From ISO 8601 or Unix seconds."""
    if isinstance(moment, str):
        return f"{moment[:10]} {moment[11:16]} UTC"
    try:
        return shown_time(datetime.fromtimestamp(moment, UTC).isoformat())
    except (ValueError, OverflowError):
        return str(moment)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def age(seconds: float) -> str:
    whole = (
        counted(int(seconds // size), unit) for unit, size in _UNITS.items() if seconds >= size
    )
    return next(whole, "less than a minute")


def _down(findings: Findings) -> Verdict | None:
    tried = [entry for entry in findings.entries if entry.is_visited and entry.status != REMOVED]
    failed = [entry for entry in tried if entry.code and not entry.is_held]
    outages = [entry for entry in failed if entry.is_outage]
    is_mostly_out = len(outages) >= _LEAST_OUTAGES and len(outages) > len(tried) / 2
    if not failed or not (is_mostly_out or len(failed) == len(tried)):
        return None
    causes = outages or failed
    cause = next((entry for entry in causes if entry.is_start), causes[0])
    if cause.code == ErrorCode.LOGIN_REQUIRED:
        headline = "Locked out"
    elif outages and findings.run.spider != "files":
        headline = "Down" if len(failed) == len(tried) else "Mostly down"
    else:
        headline = "Failed"
    share = f"{len(failed):,} of {counted(len(tried), 'record')} could not be read."
    return Verdict("bad", headline, f"{share} {cause.message}")


def _held_back(findings: Findings) -> Verdict | None:
    if not (held := findings.lists[HELD]):
        return None
    changes = counted(len(held), "change")
    return Verdict("bad", "Held back", f"{changes} looked wrong, so the earlier text was kept.")


def _cut_short(findings: Findings) -> Verdict | None:
    if stop := findings.run.summary.get("stop"):
        return Verdict("warning", "Cut short", stop)
    # Format 1 stored records while it was still gathering.
    if not findings.run.counts and not findings.run.finished:
        return Verdict("warning", "Cut short", "The run did not finish, so records may be missing.")
    return None


def _troubled(findings: Findings) -> Verdict | None:
    if alarms := findings.run.summary.get("alarms"):
        return Verdict("bad", "Needs attention", alarms[0])
    if starts := [entry for entry in findings.entries if entry.is_start and entry.code]:
        reason = f"{counted(len(starts), 'named input')} failed, such as {starts[0].source}."
        return Verdict("bad", "Needs attention", f"{reason} {starts[0].message}")
    return None


def _healthy(findings: Findings) -> Verdict:
    if not any(entry.has_text for entry in findings.entries):
        return Verdict("warning", "No text", "The run found nothing to read.")
    lists = findings.lists
    counts = [f"{len(lists[name]):,} {name}" for name in (NEW, CHANGED, REMOVED) if lists[name]]
    news = f"{', '.join(counts)}." if counts else "Nothing changed."
    subject = "The files were" if findings.run.spider == "files" else "The site was"
    return Verdict("good", "Healthy", f"{subject} read. {news}")


def _run_points(findings: Findings) -> Iterator[Point]:
    run, latest = findings.run, findings.latest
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


def _stale_points(findings: Findings) -> Iterator[Point]:
    stale = [entry for entry in findings.entries if entry.status == STALE]
    if times := [entry.seen_at for entry in stale if entry.seen_at]:
        kept = "1 record keeps its" if len(stale) == 1 else f"{len(stale):,} records keep their"
        oldest = f"{age(findings.now - min(times))} old, from {shown_time(min(times))}"
        which = "It is" if len(stale) == 1 else "The oldest is"
        yield Point(f"{kept} last good text. {which} {oldest}.")


def _list_points(findings: Findings) -> Iterator[Point]:
    for name, noun, remark in (
        (HELD, "change", "held back"),
        (UNVISITED, "record", "not looked at"),
        (FAILING, "record", "could not be read"),
        (BROKEN, "broken link", "to fix"),
        (EMPTY, "record", "without any text"),
        (WARNED, "record", "with warnings"),
    ):
        if members := findings.lists[name]:
            yield Point(f"{counted(len(members), noun)} {remark}", name)
