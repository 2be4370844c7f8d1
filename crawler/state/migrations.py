"""Bring a state of any earlier format up to the current one."""

import json
import sqlite3
from collections.abc import Callable
from time import time

from ..fingerprints import digest
from ..items import Record
from ..policy.reasons import Skip
from . import schema
from .changes import CHANGED, NEW, REMOVED
from .observations import Observation, Observations
from .records import Delivered, Records
from .texts import Texts


def migrate(database: sqlite3.Connection, found: int) -> None:
    """One transaction does it all, so a kill leaves the old format whole. Format 0 is empty."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        while found < schema.FORMAT:
            found = _STEPS[found](database)
        database.execute(f"PRAGMA user_version = {schema.FORMAT}")


def _create_tables(database: sqlite3.Connection) -> int:
    for statement in schema.STATEMENTS:
        database.execute(statement)
    return schema.FORMAT


def _from_format_1(database: sqlite3.Connection) -> int:
    """Format 1 changed its records as it went, so a killed run's changes are simply still due."""
    database.execute("DROP TABLE queue")
    for table in ("runs", "records", "texts"):
        database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    _create_tables(database)
    # With no plan, an unfinished run is not resumed: its queue lacks what is now known of links.
    database.execute(
        "INSERT INTO runs SELECT id, spider, '', started, coalesce(finished, started), finished,"
        " counts, NULL FROM old_runs"
    )
    # It forgot a removal once that was delivered.
    database.execute(
        "UPDATE horizon SET run = max(0, (SELECT coalesce(max(id), 0) - 1 FROM old_runs))"
    )
    rows = database.cursor()
    rows.row_factory = sqlite3.Row  # pyright: ignore[reportAttributeAccessIssue]
    for row in rows.execute("SELECT * FROM old_records JOIN old_texts USING (source)"):
        if row["is_listed"]:
            _copy_record(database, row)
    for table in ("runs", "records", "texts"):
        database.execute(f"DROP TABLE old_{table}")
    return schema.FORMAT


def _copy_record(database: sqlite3.Connection, row: sqlite3.Row) -> None:
    texts, records = Texts(database), Records(database)
    record = Record(**json.loads(row["item"]) | {"content": row["content"]})
    text_id = texts.add(record, row["links"])
    if row["failure"]:
        failure = json.loads(row["failure"])
        record.success, record.error, record.status = False, failure["error"], failure["status"]
    said = digest(record.content, record.properties) if row["digest"] else ""
    # It has no version, so the next run reads it again, and finds its sections.
    Observations(database, "accepted").put(
        Observation(
            record.source,
            row["depth"],
            row["parent"],
            row["seen_at"],
            url=record.url,
            type=record.type,
            text_id=text_id,
            digest=said,
            error=record.error,
            status=record.status,
            left_out=Skip.REMOVED if row["change"] == REMOVED else None,
            destination=record.url if record.url != record.source else None,
            sha256=record.sha256,
            failing_since=time() if record.error and said else None,
        )
    )
    earlier_id = None
    if row["earlier_content"] is not None:
        earlier_id = texts.add(Record(**vars(record) | {"content": row["earlier_content"]}))
    is_recent = row["change"] in (NEW, CHANGED, REMOVED) or row["pending"]
    record.change, record.run = row["change"], row["run"] if is_recent else row["first_run"]
    records.put(Delivered.of(record, text_id, earlier_id, said, row["pending"], row["first_run"]))
    if record.change == REMOVED:
        records.add_removal(record)


# By the format that each starts from. Each returns the format that it has reached.
_STEPS: dict[int, Callable[[sqlite3.Connection], int]] = {0: _create_tables, 1: _from_format_1}
