"""The earlier versions of the delivered records, from which any recent run's corpus is rebuilt.

A row holds a record as it stood until a run replaced it. A record's latest stored text is
compressed by itself, and each older one against the next, so an edit costs about what it changed.
"""

import json
import sqlite3
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..errors import RunError
from ..records import CHANGED, NEW, REMOVED, STALE, UNCHANGED, Record
from .delivered import DeliveredRecord, DeliveredRecords
from .texts import record_from

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# In the `text` column. NULL there means the same text as the next version's.
_ERASED = b""
# Without this, a long text would find no match in the far part of the next version.
_FAR_MATCHES: dict[int, int] = {zstd.CompressionParameter.enable_long_distance_matching: 1}


class Version(NamedTuple):
    """A record as it stood before run `until_run`, which is None for the current one."""

    until_run: int | None
    # None if there was no such record, or if it has been erased.
    record: Record | None
    # Empty if it had no text.
    digest: str = ""
    first_run: int = 0


class Change(NamedTuple):
    """A text that was added, edited or removed. Each side is None without text, or if erased."""

    run: int
    kind: str
    before: Record | None
    after: Record | None


class History:
    """The `versions` table. Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._records = database, DeliveredRecords(database)

    @property
    def first_run(self) -> int:
        """The earliest run whose corpus it holds. 0 is before any run."""
        return self._database.execute("SELECT history_run FROM horizon").fetchone()[0]

    @property
    def erased_run(self) -> int:
        """The latest run that has erased a text, which other files may still hold."""
        return self._database.execute("SELECT erased_run FROM horizon").fetchone()[0]

    def add(
        self, source: str, run: int, old: DeliveredRecord | None, new: DeliveredRecord | None
    ) -> None:
        """Keep `old` if `run` has replaced it by another text, or another outcome."""
        if _standing(old) == _standing(new):
            return
        if old is None:
            self._database.execute(
                "INSERT INTO versions (source, until_run) VALUES (?, ?)", (source, run)
            )
            return
        is_same_text = new and old.digest and old.digest == new.digest
        text = None if is_same_text else self._pack(source, old.text_id)
        row = source, run, old.change, old.run, old.first_run, old.digest, old.outcome, text
        self._database.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def erase(self, source: str, run: int) -> None:
        """Erase a record's earlier texts. That it had versions, and when, stays known."""
        update = (
            "UPDATE versions SET text = ?1 WHERE source = ?2 AND digest != '' AND text IS NOT ?1"
        )
        if self._database.execute(update, (_ERASED, source)).rowcount:
            # A removed record's row has the properties of its last text.
            self._database.execute(
                "UPDATE versions SET text = ? WHERE source = ?", (_ERASED, source)
            )
            self._database.execute("UPDATE horizon SET erased_run = ?", (run,))

    def expire(self, through_run: int, run: int) -> None:
        """Forget the versions that were replaced by the end of `through_run`, at most `run`."""
        database, first_run = self._database, min(through_run, run - 1)
        with_text = "SELECT 1 FROM versions WHERE until_run <= ? AND digest != ''"
        if database.execute(with_text, (through_run,)).fetchone():
            database.execute("UPDATE horizon SET erased_run = ?", (run,))
        self._records.blank_removals(through_run)
        database.execute("DELETE FROM versions WHERE until_run <= ?", (first_run,))
        database.execute(
            "UPDATE versions SET text = ? WHERE until_run <= ?", (_ERASED, through_run)
        )
        database.execute("UPDATE horizon SET history_run = max(history_run, ?)", (first_run,))

    def versions(self, source: str, since: int) -> Iterator[Version]:
        """Yield a record's versions, from the current one back to that of run `since`."""
        row, record = self._records.get(source), self._records.record(source)
        yield Version(None, record, row.digest, row.first_run) if row else Version(None, None)
        rows = self._database.execute(
            "SELECT until_run, change, run, first_run, digest, outcome, text FROM versions"
            " WHERE source = ? AND until_run > ? ORDER BY until_run DESC",
            (source, since),
        )
        later = b""
        for until_run, change, run, first_run, digest, outcome, text in rows:
            if change is None or text == _ERASED:
                yield Version(until_run, None, digest or "")
                continue
            if text:
                later = zstd.decompress(text, _dictionary(later))
                record = record_from(*later.decode().split("\n", 1))
            assert record
            success, error, status = json.loads(outcome)
            record = replace(record, success=success, error=error, status=status)
            yield Version(until_run, replace(record, change=change, run=run), digest, first_run)

    def at(self, run: int) -> Iterator[Record]:
        """Yield the records as that run's whole feed held them, but for the erased."""
        query = (
            "SELECT source FROM records UNION SELECT source FROM versions WHERE until_run > ?"
            " ORDER BY 1"
        )
        sources = self._database.execute(query, (run,))
        found = (_as_in_run(list(self.versions(source, run))[-1], run) for (source,) in sources)
        return filter(None, found)

    def count_erased(self, run: int) -> int:
        """Count the records whose text after that run has been erased since."""
        # With `min`, SQLite takes the other columns from the row that has the least value.
        first = (
            "SELECT min(until_run), text, digest FROM versions WHERE until_run > ? GROUP BY source"
        )
        query = f"SELECT count(*) FROM ({first}) WHERE text = ? AND digest != ''"
        return self._database.execute(query, (run, _ERASED)).fetchone()[0]

    def sources(self, since: int) -> Iterator[str]:
        """Yield the sources that have had another version since that run, in order."""
        query = "SELECT DISTINCT source FROM versions WHERE until_run > ? ORDER BY source"
        return (source for (source,) in self._database.execute(query, (since,)))

    def changes(self, source: str, since: int) -> Iterator[Change]:
        """Yield each change to a record's text after run `since`, the latest first."""
        versions = self.versions(source, since)
        after = next(versions)
        for before in versions:
            if change := _change(before, after, before.until_run or 0):
                yield change
            after = before

    def net_change(self, source: str, since: int) -> Change | None:
        """Compare a record's text after run `since` with its current one."""
        versions = list(self.versions(source, since))
        return _change(versions[-1], versions[0], versions[1].until_run or 0)

    def check_reach(self, run: int) -> None:
        """Raise RunError if the corpus after that run is no longer known."""
        if run < (first := self.first_run):
            query = "SELECT judged FROM runs WHERE id = ?"
            (judged,) = self._database.execute(query, (first,)).fetchone() or ("",)
            raise RunError(
                f"The state's history begins with run {first}{judged and f', at {judged}'}. "
                "Name a later time. To keep more from now on, raise the argument history."
            )

    def _pack(self, source: str, text_id: int) -> bytes:
        """Return the text compressed, and compress the record's last stored one against it."""
        query = "SELECT CAST(fields || char(10) || content AS BLOB) FROM texts WHERE id = ?"
        (plain,) = self._database.execute(query, (text_id,)).fetchone()
        last = self._database.execute(
            "SELECT rowid, text FROM versions WHERE source = ? AND length(text)"
            " ORDER BY until_run DESC LIMIT 1",
            (source,),
        ).fetchone()
        if last:
            packed = zstd.compress(zstd.decompress(last[1]), None, _FAR_MATCHES, _dictionary(plain))
            self._database.execute(
                "UPDATE versions SET text = ? WHERE rowid = ?", (packed, last[0])
            )
        return zstd.compress(plain)


def _dictionary(text: bytes) -> tuple[zstd.ZstdDict, int] | None:
    return zstd.ZstdDict(text, is_raw=True).as_prefix if text else None


def _standing(row: DeliveredRecord | None) -> tuple[object, ...] | None:
    return row and (row.digest, row.outcome, row.change if row.change in (STALE, REMOVED) else "")


def _as_in_run(version: Version, run: int) -> Record | None:
    """Return the record with the `change` that it had in that run."""
    record = version.record
    if record is None or record.change in (STALE, REMOVED):
        return record
    if record.run != run:
        return replace(record, change=UNCHANGED)
    return replace(record, change=NEW if version.first_run == run else CHANGED)


def _change(before: Version, after: Version, run: int) -> Change | None:
    if before.digest == after.digest:
        return None
    kind = CHANGED if before.digest and after.digest else NEW if after.digest else REMOVED
    return Change(run, kind, *(each.record if each.digest else None for each in (before, after)))
