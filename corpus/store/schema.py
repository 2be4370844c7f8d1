"""The tables of a state, and the migrations that bring earlier formats up to them."""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import replace
from time import time

from ..records import CHANGED, NEW, REMOVED, STALE, UNCHANGED, Record
from ..similarity import record_digest
from ..skips import Skip
from .delivered import DeliveredRecord, DeliveredRecords
from .history import History
from .observations import Destination, Observation, Observations
from .runs import Runs
from .texts import Texts

FORMAT = 3

# `Observation` explains the columns, and `observations._to_row` maps its fields to them.
_OBSERVATION = """(
    source TEXT PRIMARY KEY,
    depth INTEGER NOT NULL,
    parent TEXT,
    seen_at REAL NOT NULL,
    url TEXT,
    type TEXT,
    media_type TEXT,
    text_id INTEGER,
    digest TEXT NOT NULL,
    error TEXT,
    status INTEGER,
    absence INTEGER NOT NULL,
    left_out TEXT,
    destination TEXT,
    url_key TEXT NOT NULL,
    family TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    words TEXT NOT NULL,
    figures TEXT NOT NULL,
    page_flags INTEGER NOT NULL,
    canonical TEXT,
    version TEXT NOT NULL,
    sha256 TEXT,
    etag TEXT NOT NULL,
    last_modified TEXT NOT NULL,
    is_sent INTEGER NOT NULL,
    failing_since REAL,
    held_since REAL,
    platform TEXT NOT NULL DEFAULT '',
    as_guest INTEGER NOT NULL DEFAULT 0,
    hold TEXT,
    root TEXT,
    lastmod REAL,
    rendered_at REAL
)"""

_STAGED_BY_TEXT = "CREATE INDEX staged_by_text ON staged (fingerprint, url_key)"
_QUEUE = (
    # Every URL or path that the latest run has come across. `queue.Entry` explains the columns.
    """CREATE TABLE queue (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    kind INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    parent TEXT,
    lane TEXT NOT NULL,
    level INTEGER NOT NULL,
    marks INTEGER NOT NULL,
    empty_run REAL NOT NULL,
    pattern TEXT NOT NULL,
    subject TEXT NOT NULL,
    label TEXT NOT NULL,
    evidence TEXT NOT NULL,
    -- A `queue.Status`, or the name of the `Skip` for which it gives no record.
    status TEXT NOT NULL,
    -- Another link to it may still change its fate.
    is_open INTEGER NOT NULL,
    UNIQUE (source, kind)
)""",
    "CREATE INDEX queue_by_status ON queue (status, lane, level, depth, id)",
    "CREATE INDEX queue_done ON queue (pattern) WHERE status = 'done'",
    # How the current run's pages link to the URLs that had to be decided. See `leads.Lead`.
    """CREATE TABLE leads (
    source TEXT NOT NULL,
    template TEXT NOT NULL,
    folder TEXT NOT NULL,
    subject TEXT NOT NULL,
    label TEXT NOT NULL,
    wording TEXT NOT NULL,
    flags INTEGER NOT NULL,
    clues INTEGER NOT NULL,
    PRIMARY KEY (source, template, wording, flags, clues)
) WITHOUT ROWID""",
    "CREATE INDEX leads_by_template ON leads (template)",
    "CREATE INDEX leads_by_folder ON leads (folder)",
    "CREATE INDEX leads_by_wording ON leads (folder, wording)",
    # The URLs that the current run's sitemaps list. `sitemap` is the id of its row in `queue`.
    """CREATE TABLE listings (
    source TEXT NOT NULL, sitemap INTEGER NOT NULL, lastmod REAL, PRIMARY KEY (source, sitemap)
) WITHOUT ROWID""",
)

_HISTORY = (
    # Each record as it stood until a run replaced it. `change` is NULL if there was none.
    """CREATE TABLE versions (
    source TEXT NOT NULL,
    until_run INTEGER NOT NULL,
    change TEXT,
    run INTEGER,
    first_run INTEGER,
    digest TEXT,
    outcome TEXT,
    text BLOB,
    PRIMARY KEY (source, until_run)
)""",
    "CREATE INDEX versions_by_run ON versions (until_run)",
    # See `History.first_run` and `History.erased_run`.
    "ALTER TABLE horizon ADD history_run INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE horizon ADD erased_run INTEGER NOT NULL DEFAULT 0",
)

_RENDERINGS = (
    # What each text from a browser was made of. `load_ids` is JSON. See `renderings.Inputs`.
    """CREATE TABLE renderings (
    text_id INTEGER PRIMARY KEY, context TEXT NOT NULL, load_ids TEXT NOT NULL
)""",
    # One row serves all the pages that got the same answer. `renderings.Load` explains the columns.
    """CREATE TABLE loads (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    outcome TEXT NOT NULL,
    etag TEXT NOT NULL,
    last_modified TEXT NOT NULL,
    method TEXT NOT NULL,
    headers TEXT NOT NULL,
    referer TEXT NOT NULL,
    UNIQUE (url, outcome, method, headers)
)""",
)

STATEMENTS = (
    """CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    spider TEXT NOT NULL,
    -- A hash of the arguments. An unfinished run is resumed by one with the same plan.
    plan TEXT NOT NULL,
    started TEXT NOT NULL,
    -- When its records were stored, and when its feeds had been written too.
    judged TEXT,
    finished TEXT,
    -- JSON: the records by `change`, and the run's summary.
    counts TEXT,
    summary TEXT
)""",
    *_QUEUE,
    # What the current run has seen, and what the judge has accepted from earlier runs.
    f"CREATE TABLE staged {_OBSERVATION}",
    f"CREATE TABLE accepted {_OBSERVATION}",
    "CREATE INDEX accepted_by_url ON accepted (url)",
    "CREATE INDEX staged_by_url ON staged (url)",
    _STAGED_BY_TEXT,
    "CREATE INDEX staged_by_family ON staged (family)",
    # What was delivered, after the user's pipelines. `DeliveredRecord` explains the columns.
    """CREATE TABLE records (
    source TEXT PRIMARY KEY,
    text_id INTEGER NOT NULL,
    digest TEXT NOT NULL,
    change TEXT NOT NULL,
    undelivered_change TEXT,
    run INTEGER NOT NULL,
    first_run INTEGER NOT NULL,
    outcome TEXT NOT NULL
)""",
    # Removed records, for `export --since`. `record` is JSON.
    "CREATE TABLE removals (source TEXT PRIMARY KEY, run INTEGER NOT NULL, record TEXT NOT NULL)",
    # One row: the oldest run since which all removals are known.
    "CREATE TABLE horizon (run INTEGER NOT NULL)",
    "INSERT INTO horizon VALUES (0)",
    *_HISTORY,
    *_RENDERINGS,
    # A row never changes, and its id is never used again, so all tables can share it.
    """CREATE TABLE texts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fields TEXT NOT NULL,
    links TEXT NOT NULL,
    content TEXT NOT NULL
)""",
)


def migrate(database: sqlite3.Connection, found: int) -> None:
    """Migrate from format `found`, where 0 is an empty database.

    It is one transaction, so a kill leaves the old format whole.
    """
    with database:
        database.execute("BEGIN IMMEDIATE")
        while found < FORMAT:
            found = _STEPS[found](database)
        database.execute(f"PRAGMA user_version = {FORMAT}")


def _create_tables(database: sqlite3.Connection) -> int:
    for statement in STATEMENTS:
        database.execute(statement)
    return FORMAT


def _from_format_1(database: sqlite3.Connection) -> int:
    """Copy format 1's records. The changes of a killed run stay undelivered."""
    database.execute("DROP TABLE queue")
    for table in ("runs", "records", "texts"):
        database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    _create_tables(database)
    # An empty plan keeps an unfinished run from being resumed, as its queue has no link flags.
    database.execute(
        "INSERT INTO runs SELECT id, spider, '', started, coalesce(finished, started), finished,"
        " counts, NULL FROM old_runs"
    )
    # Format 1 forgot removals once they were delivered, so only the latest run's are known.
    database.execute(
        "UPDATE horizon SET run = max(0, (SELECT coalesce(max(id), 0) - 1 FROM old_runs))"
    )
    rows = database.cursor()
    rows.row_factory = sqlite3.Row  # pyright: ignore[reportAttributeAccessIssue]
    listed = rows.execute("SELECT * FROM old_records JOIN old_texts USING (source) WHERE is_listed")
    _begin_history(database, {row["source"]: _copy_record(database, row) for row in listed})
    for table in ("runs", "records", "texts"):
        database.execute(f"DROP TABLE old_{table}")
    return FORMAT


def _from_format_2(database: sqlite3.Connection) -> int:
    """Rename some columns, and replace the queue. An interrupted run starts over."""
    for table in ("staged", "accepted"):
        database.execute(f"ALTER TABLE {table} RENAME place TO url_key")
        database.execute(f"ALTER TABLE {table} RENAME signs TO page_flags")
        database.execute(f"ALTER TABLE {table} ADD platform TEXT NOT NULL DEFAULT ''")
        database.execute(f"ALTER TABLE {table} ADD as_guest INTEGER NOT NULL DEFAULT 0")
        database.execute(f"ALTER TABLE {table} ADD hold TEXT")
        database.execute(f"ALTER TABLE {table} ADD root TEXT")
        database.execute(f"ALTER TABLE {table} ADD lastmod REAL")
        database.execute(f"ALTER TABLE {table} ADD rendered_at REAL")
    database.execute("ALTER TABLE records RENAME due TO undelivered_change")
    database.execute("UPDATE runs SET plan = '' WHERE finished IS NULL")
    database.execute("DROP INDEX staged_by_place")
    _renew_digests(database)
    # A text with a token in one of its links is read again, so that the token is redacted.
    database.execute(
        "UPDATE accepted SET version = '' WHERE text_id IN"
        " (SELECT id FROM texts WHERE links LIKE '%=%' OR content LIKE '%](%=%')"
    )
    database.execute("DROP TABLE queue")
    for statement in (_STAGED_BY_TEXT, *_QUEUE, *_HISTORY, *_RENDERINGS):
        database.execute(statement)
    _begin_history(database, dict(database.execute("SELECT source, earlier_text_id FROM records")))
    database.execute("ALTER TABLE records DROP earlier_text_id")
    return 3


def _begin_history(database: sqlite3.Connection, earlier_texts: dict[str, int | None]) -> None:
    """Make history of the latest run's changes, which is all that earlier formats knew."""
    latest = Runs(database).latest_judged()
    run, history, records = (
        latest.id if latest else 0,
        History(database),
        DeliveredRecords(database),
    )
    for source, text_id in earlier_texts.items():
        if (row := records.get(source)) is None or row.change in (UNCHANGED, STALE):
            continue
        earlier = replace(row, text_id=text_id or row.text_id, digest="earlier", change=UNCHANGED)
        earlier = replace(earlier, run=row.first_run, outcome=json.dumps([True, None, None]))
        history.add(source, run, None if row.change == NEW else earlier, row)
        if row.change != NEW and not text_id:
            history.erase(source, run)
    # The search index of an earlier release may hold removed texts.
    database.execute("UPDATE horizon SET history_run = max(0, ?1 - 1), erased_run = ?1", (run,))


def _renew_digests(database: sqlite3.Connection) -> None:
    """Hash the texts again: a picture and a link's anchor no longer count, and `extra` does."""

    def digest(fields: str, content: str) -> str:
        stored = json.loads(fields)
        return record_digest(content, stored["properties"], stored["extra"])

    database.create_function("digest_of", 2, digest)
    for table in ("accepted", "records"):
        database.execute(
            f"UPDATE {table} SET digest = digest_of(fields, content) FROM texts"
            " WHERE texts.id = text_id AND digest != ''"
        )


# The migrations, by the format that each starts from. Each returns the format that it reached.
_STEPS: dict[int, Callable[[sqlite3.Connection], int]] = {
    0: _create_tables,
    1: _from_format_1,
    2: _from_format_2,
}


def _copy_record(database: sqlite3.Connection, row: sqlite3.Row) -> int | None:
    """Store one record of format 1. Return the id of its earlier text, if it has changed."""
    texts, records = Texts(database), DeliveredRecords(database)
    record = Record(**json.loads(row["item"]) | {"content": row["content"]})
    text_id = texts.add(record, row["links"])
    if row["failure"]:
        failure = json.loads(row["failure"])
        record.success, record.error, record.status = False, failure["error"], failure["status"]
    digest = record_digest(record.content, record.properties) if row["digest"] else ""
    url = record.url
    # With no version, it is read again by the next run, which finds its sections.
    Observations(database, "accepted").put(
        Observation(
            record.source,
            row["depth"],
            row["parent"],
            row["seen_at"],
            url=record.url,
            type=record.type,
            text_id=text_id,
            digest=digest,
            error=record.error,
            status=record.status,
            left_out=Skip.REMOVED if row["change"] == REMOVED else None,
            destination=Destination.at(url) if url and url != record.source else None,
            sha256=record.sha256,
            failing_since=time() if record.error and digest else None,
        )
    )
    earlier_id = None
    if row["earlier_content"] is not None:
        earlier_id = texts.add(Record(**vars(record) | {"content": row["earlier_content"]}))
    is_recent = row["change"] in (NEW, CHANGED, REMOVED) or row["pending"]
    record.change, record.run = row["change"], row["run"] if is_recent else row["first_run"]
    records.put(DeliveredRecord.of(record, text_id, digest, row["pending"], row["first_run"]))
    if record.change == REMOVED:
        records.add_removal(record.source, record.run, texts.fields_json(record))
    return earlier_id
