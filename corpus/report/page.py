"""Build the report: collect each state's data, put the worst first, and fill in the template."""

import gzip
import json
import math
import os
import secrets
import sqlite3
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from time import time
from typing import Any, NamedTuple
from urllib.parse import unquote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..moments import Moment
from ..records import CHANGED, NEW, REMOVED, STALE, UNCHANGED
from ..skips import Skip
from ..snapshots import Snapshot, Snapshots, is_missing
from ..states import State
from ..store.history import History
from ..store.runs import PastRun, Runs
from .charts import HEIGHT, WIDTH, Chart, chart
from .details import details, fair_share, version
from .entries import ALL, BROKEN, EMPTY, FAILED, FAILING, HELD, ReportEntry, read_entries, referrers
from .verdict import ReportVerdict, RunFacts, no_run_yet, unreadable, verdict
from .wording import counted, shown_day, shown_time

_CHARTED_RUNS = 90
_USUAL_PERIOD = timedelta(days=7)
_WORST_FIRST = ("bad", "warning", "good")

# Small enough to unpack at a click, and large enough to compress well.
_BLOCK_SIZE = 300_000
# Below this, compressing would save little, and the file could no longer be searched with grep.
_LEAST_COMPRESSED = 200_000


class Period(NamedTuple):
    """The runs whose changes the report shows."""

    since: int
    # "since" and a time.
    words: str
    # More was asked for than the history holds.
    is_cut: bool


@dataclass
class StateReport:
    """All that the report shows of one state. One that cannot be read has only a verdict."""

    name: str
    verdict: ReportVerdict
    subject: str = ""
    run: PastRun | None = None
    period: Period | None = None
    change_count: int = 0
    night_count: int = 0
    # The records that are held back, failing or broken links.
    trouble_count: int = 0
    totals: tuple[Counter[str], Counter[str]] = field(
        default_factory=lambda: (Counter(), Counter())
    )
    by_type: list[tuple[str, int]] = field(default_factory=list)
    history: list[PastRun] = field(default_factory=list)
    charts: dict[str, Chart] = field(default_factory=dict)
    # For the page's script.
    index: dict[str, object] = field(default_factory=dict)
    blocks: list[Markup] = field(default_factory=list)

    def rank(self) -> tuple[bool, int, int]:
        """Return a key that sorts the worst first."""
        return self.period is not None, _WORST_FIRST.index(self.verdict.tone), -self.trouble_count


def report_page(
    snapshots: Snapshots, title: str, max_text: int, since: Moment | None = None
) -> str:
    """Return the report's HTML, with about `max_text` characters of text, and as many of versions.

    It shows the changes after `since`, by default those of the last seven days. An only state has
    its site's name in place of `title`.
    """
    periods: dict[Snapshot, Period] = {}
    current, earlier = list[int](), list[int]()
    for each in snapshots.readable:
        with snapshots.reading(each.state):
            periods[each] = _period(Runs(each.database), History(each.database), since)
            current += _text_lengths(each.database)
            earlier += _earlier_lengths(History(each.database), periods[each].since)
    most_text, most_earlier = fair_share(current, max_text), fair_share(earlier, max_text)
    reports = []
    for each in snapshots.readable:
        with snapshots.reading(each.state):
            reports.append(_state_report(each, periods[each], most_text, most_earlier))
    reports += [_unreadable_report(*problem) for problem in snapshots.problems.items()]
    reports.sort(key=StateReport.rank)
    return _template().render(
        subject=title if snapshots.is_several else reports[0].subject,
        states=reports,
        excerpt_length=None if most_text == math.inf else most_text,
        size=(WIDTH, HEIGHT),
        index=_packed(_json({"states": [{"name": each.name} | each.index for each in reports]})),
        nonce=secrets.token_hex(16),
    )


def _unreadable_report(state: State, problem: str) -> StateReport:
    return StateReport(state.name, unreadable(problem, is_missing(state)))


def _state_report(
    snapshot: Snapshot, period: Period, most_text: float, most_earlier: float
) -> StateReport:
    database = snapshot.database
    runs, history = Runs(database), History(database)
    run, latest = runs.latest_judged(), runs.latest()
    blocks, entries, rows = DetailBlocks(), list[ReportEntry](), list[list[object]]()
    changed, change_count = set(history.sources(period.since)), 0
    for entry, record in read_entries(database, run, period.since) if run else ():
        shown = details(entry, record, most_text)
        shown["versions"], events, title = [], [], entry.title
        for change in history.changes(entry.key, period.since) if entry.key in changed else ():
            shown["versions"].append(version(change, most_earlier))
            events.append((change.run, change.kind))
            # A removed page that is still linked is a broken link by now, with no title.
            title = title or (change.before.properties.get("title", "") if change.before else "")
        change_count += len(events)
        block = blocks.add(len(entries), shown)
        # A member's source is no address, so its link leads to its container.
        link = record.url if record.container else None
        rows.append(
            [entry.source, link, str(title), entry.type, entry.status, entry.message, events, block]
        )
        entries.append(entry)

    linked_from = referrers(database, entries, run.summary.get("sitemaps", {}) if run else {})
    lists: defaultdict[str, list[ReportEntry]] = defaultdict(list)
    for number, (entry, row) in enumerate(zip(entries, rows, strict=True)):
        names = [ALL, *entry.lists(is_linked=number in linked_from)] if entry.is_current else []
        for name in names:
            lists[name].append(entry)
        row.append(names)

    past = [each for each in runs.history() if each.counts]
    times = {each.id: each.judged or each.started for each in past if each.id > period.since}
    nights = {number: (shown_day(moment), moment) for number, moment in times.items()}
    index = {"rows": rows, "linkedFrom": linked_from, "skipped": _skipped(run)}
    charted, current = past[-_CHARTED_RUNS:], lists[ALL]
    return StateReport(
        snapshot.state.name,
        verdict(RunFacts(run, latest, current, lists, time())) if run and latest else no_run_yet(),
        subject=_subject(run, current),
        run=run,
        period=period,
        change_count=change_count,
        night_count=len(nights),
        trouble_count=sum(len(lists[name]) for name in (HELD, FAILING, BROKEN)),
        totals=_totals(lists),
        by_type=_by_type(current),
        history=charted,
        charts={
            "Records, run by run": chart(charted, (UNCHANGED, CHANGED, NEW, STALE)),
            "Edits and trouble": chart(charted, (CHANGED, REMOVED, STALE, FAILED)),
        },
        index=index | {"nights": nights, "period": period.words},
        blocks=blocks.finish(),
    )


def _period(runs: Runs, history: History, asked: Moment | None) -> Period:
    judged = {run.id: run.judged for run in runs.history() if run.judged}
    first, latest = min(judged, default=0), max(judged, default=0)
    if asked is None:
        since = min(runs.last_before(datetime.now(UTC) - _USUAL_PERIOD), latest - 1)
    else:
        since = runs.last_before(asked) if isinstance(asked, datetime) else runs.number(asked)
    # In the first run every record is new, which would bury the later changes.
    shown = max(since, history.first_run, first if first < latest else 0)
    words = f"since {shown_time(judged[shown])}" if shown in judged else "since the start"
    return Period(shown, words, is_cut=asked is not None and since < history.first_run)


class DetailBlocks:
    """Packs the records' details into blocks, which the page's script unpacks on demand."""

    def __init__(self) -> None:
        self._packed: list[Markup] = []
        self._open: dict[int, str] = {}
        self._open_size = 0

    def add(self, number: int, details: object) -> int:
        """Add a record's details, and return the number of the block that holds them."""
        if self._open_size > _BLOCK_SIZE:
            self._close()
        self._open[number] = _json(details)
        self._open_size += len(self._open[number])
        return len(self._packed)

    def finish(self) -> list[Markup]:
        self._close()
        return self._packed

    def _close(self) -> None:
        members = ",".join(f'"{number}":{details}' for number, details in self._open.items())
        self._packed.append(_packed(f"{{{members}}}"))
        self._open, self._open_size = {}, 0


def _template() -> Any:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, "time": shown_time, "counted": counted}
    return environment.get_template("report.html")


def _text_lengths(database: sqlite3.Connection) -> Iterator[int]:
    query = "SELECT length(content) FROM records JOIN texts ON texts.id = text_id"
    return (length for (length,) in database.execute(query))


def _earlier_lengths(history: History, since: int) -> Iterator[int]:
    changes = (change for key in history.sources(since) for change in history.changes(key, since))
    return (len(change.before.content) for change in changes if change.before)


def _totals(lists: Mapping[str, list[ReportEntry]]) -> tuple[Counter[str], Counter[str]]:
    """Count the records with text, and those without, by the names that the verdict uses."""
    names = {entry.key: name for name in (BROKEN, EMPTY, HELD) for entry in lists[name]}
    with_text, without = Counter[str](), Counter[str]()
    for entry in lists[ALL]:
        name = REMOVED if entry.status == REMOVED else names.get(entry.key, entry.status)
        (with_text if entry.has_content else without)[name] += 1
    return with_text, without


def _subject(run: PastRun | None, entries: Sequence[ReportEntry]) -> str:
    """Return the name of the site or the folder."""
    if starts := run and run.summary.get("starts"):
        first = starts[0].partition("?")[0] if "://" in starts[0] else starts[0]
        more = " and others" if len(starts) > 1 else ""
    else:
        sources = [entry.source for entry in entries]
        first, more = os.path.commonprefix(sources).rpartition("/")[0], ""  # noqa: RUF071 - URLs too
    name = unquote(first.partition("://")[2]) if "://" in first else first
    return name.rstrip("/") + more if len(name) > len("https:/") or starts else "Corpus"


def _by_type(entries: Sequence[ReportEntry]) -> list[tuple[str, int]]:
    return Counter(entry.type for entry in entries if entry.has_content).most_common()


def _skipped(run: PastRun | None) -> list[list[object]]:
    """Return each skip reason, with its count and the examples that the state has kept."""
    skipped = run.summary.get("skipped", {}) if run else {}
    return [
        [Skip[name].value if name in Skip.__members__ else name, each["count"], each["examples"]]
        for name, each in sorted(skipped.items(), key=lambda pair: -pair[1]["count"])
    ]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def _packed(text: str) -> Markup:
    """Escape or compress JSON. The result has no `<`, so it cannot end its script element."""
    if len(text) < _LEAST_COMPRESSED:
        return Markup(text.replace("<", "\\u003c"))
    return Markup(b64encode(gzip.compress(text.encode("utf-8", "replace"), 4, mtime=0)).decode())
