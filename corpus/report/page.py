"""Build the report: collect its data, lay out its charts, and fill in its template."""

import gzip
import json
import math
import os
import secrets
import sqlite3
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from time import time
from typing import Any
from urllib.parse import unquote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..records import CHANGED, NEW, REMOVED, STALE, UNCHANGED
from ..skips import Skip
from ..store.runs import PastRun, Runs
from ..store.texts import Texts
from .details import changes, details, fair_share
from .entries import FAILED, ReportEntry, counted, read_entries, referrers, shown_time
from .verdict import RunFacts, no_run_yet, verdict

_CHARTED_RUNS = 90
_STATUSES = (UNCHANGED, CHANGED, NEW, STALE, REMOVED, FAILED)

WIDTH, HEIGHT = 260, 84
_WIDEST_BAR = 22

# Small enough to unpack at a click, and large enough to compress well.
_BLOCK_SIZE = 300_000
# Below this, compressing would save little, and the file could no longer be searched with grep.
_LEAST_COMPRESSED = 200_000


def report_page(database: sqlite3.Connection, max_text: int) -> str:
    """Return the report's HTML, with about `max_text` characters of text, and as many of diffs."""
    runs = Runs(database)
    run, latest = runs.latest_judged(), runs.latest()
    most_text, most_diff = _allowances(database, max_text)
    texts, blocks = Texts(database), DetailBlocks()
    entries: list[ReportEntry] = []
    block_numbers: list[int] = []
    for entry, record in read_entries(database, run) if run else ():
        shown = details(entry, record, most_text)
        if entry.earlier_text_id:
            shown["changes"] = changes(texts.record(entry.earlier_text_id), record, most_diff)
        block_numbers.append(blocks.add(len(entries), shown))
        entries.append(entry)

    linked_from = referrers(database, entries)
    lists: defaultdict[str, list[ReportEntry]] = defaultdict(list)
    rows = []
    for number, (entry, block) in enumerate(zip(entries, block_numbers, strict=True)):
        names = entry.lists(is_linked=number in linked_from)
        for name in names:
            lists[name].append(entry)
        rows.append(
            [entry.source, entry.title, entry.type, entry.status, entry.message, names, block]
        )

    history = [each for each in runs.history() if each.counts][-_CHARTED_RUNS:]
    return _template().render(
        subject=_subject(run, entries),
        run=run,
        verdict=(
            verdict(RunFacts(run, latest, entries, lists, time()))
            if run and latest
            else no_run_yet()
        ),
        excerpt_length=None if most_text == math.inf else most_text,
        with_text=sum(entry.has_content for entry in entries),
        statuses=_STATUSES,
        totals=Counter(entry.status for entry in entries),
        by_type=_by_type(entries),
        history=history,
        size=(WIDTH, HEIGHT),
        charts={
            "Records, run by run": chart(history, (UNCHANGED, CHANGED, NEW, STALE)),
            "Edits and trouble": chart(history, (CHANGED, REMOVED, STALE, FAILED)),
        },
        index=packed({"rows": rows, "linkedFrom": linked_from, "skipped": _skipped(run)}),
        blocks=blocks.finish(),
        nonce=secrets.token_hex(16),
    )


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


def _allowances(database: sqlite3.Connection, max_text: int) -> tuple[float, float]:
    """Return the most characters to show of one record's text, and of its diff."""
    lengths = database.execute(
        "SELECT length(now.content), iif(change = ?, length(earlier.content), NULL) FROM records"
        " JOIN texts AS now ON now.id = text_id"
        " LEFT JOIN texts AS earlier ON earlier.id = earlier_text_id",
        (CHANGED,),
    ).fetchall()
    diffs = (length + earlier for length, earlier in lengths if earlier is not None)
    return fair_share((length for length, _ in lengths), max_text), fair_share(diffs, max_text)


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
