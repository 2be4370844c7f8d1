"""Gather what the report shows, and fill in its template."""

import os
import secrets
import sqlite3
from collections import Counter, defaultdict
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...items import Record
from ...state.changes import CHANGED, NEW, REMOVED, STALE, UNCHANGED
from ...state.records import Records
from ...state.runs import Runs
from ...state.texts import Texts
from . import chart
from .diff import passages

FAILED = "failed"
_CHARTED_RUNS = 90
_MOST_DIFFS = 2000
_LONGEST_TITLE = 120


def report_page(database: sqlite3.Connection) -> str:
    records, runs = Records(database), Runs(database).history()
    by_type: defaultdict[str, Counter[str]] = defaultdict(Counter)
    lists: dict[str, list[list[object]]] = {name: [] for name in (CHANGED, NEW, REMOVED, FAILED)}
    first = last = ""
    for record in records.feed():
        first, last = first or record.source, record.source
        group = FAILED if record.error and record.change not in (REMOVED, STALE) else record.change
        by_type[record.type or "unread"][group] += 1
        if group != UNCHANGED:
            rows = lists[FAILED if group == STALE else group]
            rows.append(
                _row(record, database, wants_diff=group == CHANGED and len(rows) < _MOST_DIFFS)
            )
    finished = [run for run in runs if run.finished][-_CHARTED_RUNS:]
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {"number": "{:,}".format, "time": chart.shown_time}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    shared = os.path.commonprefix([first, last]).rpartition("/")[0]  # noqa: RUF071 - URLs too
    return environment.get_template("report.html").render(
        subject=shared if len(shared) > len("https:/") else "Corpus",
        latest=runs[-1] if runs else None,
        runs=finished,
        totals=sum(by_type.values(), Counter[str]()),
        by_type=sorted(by_type.items(), key=lambda pair: -pair[1].total()),
        lists=lists,
        size=(chart.WIDTH, chart.HEIGHT),
        charts={
            "Records with text": chart.chart(finished, (UNCHANGED, CHANGED, NEW, STALE)),
            "Edits and trouble": chart.chart(finished, (CHANGED, REMOVED, STALE, FAILED)),
        },
        nonce=secrets.token_hex(16),
    )


def _row(record: Record, database: sqlite3.Connection, wants_diff: bool) -> list[object]:
    """Source, title, type, a note, the page that links to it, and a diff."""
    row: list[object] = [record.source, record.properties["title"][:_LONGEST_TITLE], record.type]
    if record.error:
        kept = " Its last good text is kept." * (record.change == STALE)
        return [*row, record.error["message"] + kept, record.parent_url]
    if wants_diff:
        delivered = Records(database).get(record.source)
        earlier_id = delivered and delivered.earlier_text_id
        diff = passages(
            Texts(database).record(earlier_id).content if earlier_id else "", record.content
        )
        return [*row, "" if diff else "Only its properties or its spacing changed.", None, diff]
    return row
