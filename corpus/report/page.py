"""Build the report: collect its data, lay out its charts, and fill in its template."""

import gzip
import json
import math
import os
import secrets
import sqlite3
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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
from ..store.history import History
from ..store.runs import PastRun, Runs
from .details import details, fair_share, version
from .entries import ALL, BROKEN, EMPTY, FAILED, HELD, ReportEntry, read_entries, referrers
from .verdict import RunFacts, no_run_yet, verdict
from .wording import counted, shown_day, shown_time

_CHARTED_RUNS = 90
_USUAL_PERIOD = timedelta(days=7)

WIDTH, HEIGHT = 260, 84
_WIDEST_BAR = 22

# Small enough to unpack at a click, and large enough to compress well.
_BLOCK_SIZE = 300_000
# Below this, compressing would save little, and the file could no longer be searched with grep.
_LEAST_COMPRESSED = 200_000


def report_page(database: sqlite3.Connection, max_text: int, since: Moment | None = None) -> str:
    """Return the report's HTML, with about `max_text` characters of text, and as many of versions.

    It shows the changes after `since`, by default those of the last seven days.
    """
    runs, history = Runs(database), History(database)
    run, latest = runs.latest_judged(), runs.latest()
    period = _period(runs, history, since)
    most_text, most_earlier = _allowances(database, history, period.since, max_text)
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
    nights = {
        each.id: shown_day(each.judged or each.started) for each in past if each.id > period.since
    }
    index = {"rows": rows, "linkedFrom": linked_from, "skipped": _skipped(run)}
    charted, current = past[-_CHARTED_RUNS:], lists[ALL]
    return _template().render(
        subject=_subject(run, current),
        run=run,
        verdict=(
            verdict(RunFacts(run, latest, current, lists, time()))
            if run and latest
            else no_run_yet()
        ),
        period=period,
        change_count=change_count,
        night_count=len(nights),
        excerpt_length=None if most_text == math.inf else most_text,
        totals=_totals(lists),
        by_type=_by_type(current),
        history=charted,
        size=(WIDTH, HEIGHT),
        charts={
            "Records, run by run": chart(charted, (UNCHANGED, CHANGED, NEW, STALE)),
            "Edits and trouble": chart(charted, (CHANGED, REMOVED, STALE, FAILED)),
        },
        index=packed(index | {"nights": nights, "period": period.words}),
        blocks=blocks.finish(),
        nonce=secrets.token_hex(16),
    )


class Period(NamedTuple):
    """The runs whose changes the report shows."""

    since: int
    # "since" and a time.
    words: str
    # More was asked for than the history holds.
    is_cut: bool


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


@dataclass(frozen=True)
class Bar:
    name: str
    x: float
    y: float
    width: float
    height: float
    label: str


@dataclass(frozen=True)
class Chart:
    names: Sequence[str]
    top: int
    bars: list[Bar]


def chart(runs: Sequence[PastRun], names: Sequence[str]) -> Chart:
    """Lay out stacked bars of these counts, one bar for each run."""
    highest = max((sum(run.counts.get(name, 0) for name in names) for run in runs), default=0)
    step = 2 * 10 ** max(0, len(str(highest)) - 2)
    top = max(math.ceil(highest / step), 1) * step
    slot = WIDTH / max(len(runs), 1)
    width = min(slot * 0.8, _WIDEST_BAR)
    bars = []
    for index, run in enumerate(runs):
        y = HEIGHT
        for name in names:
            if count := run.counts.get(name):
                # One change among a hundred thousand must still show.
                height = max(HEIGHT * count / top, 1.5)
                y -= height
                label = f"{shown_time(run.started)}: {count:,} {name}"
                bars.append(Bar(name, (index + 0.5) * slot - width / 2, y, width, height, label))
    return Chart(names, top, bars)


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
        self._packed.append(_packed_text(f"{{{members}}}"))
        self._open, self._open_size = {}, 0


def packed(value: object) -> Markup:
    return _packed_text(_json(value))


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


def _allowances(
    database: sqlite3.Connection, history: History, since: int, max_text: int
) -> tuple[float, float]:
    """Return the most characters to show of one record's text, and of one earlier version."""
    query = "SELECT length(content) FROM records JOIN texts ON texts.id = text_id"
    changes = (change for key in history.sources(since) for change in history.changes(key, since))
    earlier = (len(change.before.content) for change in changes if change.before)
    current = (length for (length,) in database.execute(query))
    return fair_share(current, max_text), fair_share(earlier, max_text)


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


def _packed_text(text: str) -> Markup:
    """Escape or compress JSON. The result has no `<`, so it cannot end its script element."""
    if len(text) < _LEAST_COMPRESSED:
        return Markup(text.replace("<", "\\u003c"))
    return Markup(b64encode(gzip.compress(text.encode("utf-8", "replace"), 4, mtime=0)).decode())
