"""Gather what the report shows, and fill in its template."""

import math
import os
import secrets
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from time import time
from typing import Any
from urllib.parse import unquote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...policy.reasons import Skip
from ...state.changes import CHANGED, NEW, REMOVED, STALE, UNCHANGED
from ...state.runs import PastRun, Runs
from ...state.texts import Texts
from . import chart
from .details import changes, details, fair_share
from .entries import FAILED, Entry, read_entries
from .links import referrers
from .packing import Blocks, packed
from .verdict import Findings, no_run_yet, verdict
from .wording import counted, shown_time

_CHARTED_RUNS = 90
_STATUSES = (UNCHANGED, CHANGED, NEW, STALE, REMOVED, FAILED)


def report_page(database: sqlite3.Connection, max_text: int) -> str:
    """It holds about `max_text` characters of text at most, and as many of diffs."""
    runs = Runs(database)
    run, latest = runs.latest_judged(), runs.latest()
    most_text, most_diff = _allowances(database, max_text)
    texts, blocks = Texts(database), Blocks()
    entries: list[Entry] = []
    block_numbers: list[int] = []
    for entry, record in read_entries(database, run) if run else ():
        held = details(entry, record, most_text)
        if entry.earlier_text_id:
            held["changes"] = changes(texts.record(entry.earlier_text_id), record, most_diff)
        block_numbers.append(blocks.add(len(entries), held))
        entries.append(entry)

    linked_from = referrers(database, entries)
    lists: defaultdict[str, list[Entry]] = defaultdict(list)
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
            verdict(Findings(run, latest, entries, lists, time()))
            if run and latest
            else no_run_yet()
        ),
        excerpt_length=None if most_text == math.inf else most_text,
        with_text=sum(entry.has_text for entry in entries),
        statuses=_STATUSES,
        totals=Counter(entry.status for entry in entries),
        by_type=_by_type(entries),
        history=history,
        size=(chart.WIDTH, chart.HEIGHT),
        charts={
            "Records, run by run": chart.chart(history, (UNCHANGED, CHANGED, NEW, STALE)),
            "Edits and trouble": chart.chart(history, (CHANGED, REMOVED, STALE, FAILED)),
        },
        index=packed({"rows": rows, "linkedFrom": linked_from, "skipped": _skipped(run)}),
        blocks=blocks.finish(),
        nonce=secrets.token_hex(16),
    )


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
    """The most characters of one record's text, and of its diff."""
    lengths = database.execute(
        "SELECT length(now.content), iif(change = ?, length(earlier.content), NULL) FROM records"
        " JOIN texts AS now ON now.id = text_id"
        " LEFT JOIN texts AS earlier ON earlier.id = earlier_text_id",
        (CHANGED,),
    ).fetchall()
    diffs = (length + earlier for length, earlier in lengths if earlier is not None)
    return fair_share((length for length, _ in lengths), max_text), fair_share(diffs, max_text)


def _subject(run: PastRun | None, entries: Sequence[Entry]) -> str:
    """The site or the folder."""
    if starts := run and run.summary.get("starts"):
        first = starts[0].partition("?")[0] if "://" in starts[0] else starts[0]
        more = " and others" if len(starts) > 1 else ""
    else:
        sources = [entry.source for entry in entries]
        first, more = os.path.commonprefix(sources).rpartition("/")[0], ""  # noqa: RUF071 - URLs too
    name = unquote(first.partition("://")[2]) if "://" in first else first
    return name.rstrip("/") + more if len(name) > len("https:/") or starts else "Corpus"


def _by_type(entries: Sequence[Entry]) -> list[tuple[str, int]]:
    return Counter(entry.type for entry in entries if entry.has_text).most_common()


def _skipped(run: PastRun | None) -> list[list[object]]:
    """Each reason, how often it applied, and the addresses that the state has kept."""
    skipped = run.summary.get("skipped", {}) if run else {}
    return [
        [Skip[name].value if name in Skip.__members__ else name, each["count"], each["examples"]]
        for name, each in sorted(skipped.items(), key=lambda pair: -pair[1]["count"])
    ]
