"""The work of a run: each URL or path once, nearest first."""

import json
import math
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

DONE = "done"
DUPLICATE = "duplicates"


@dataclass(frozen=True)
class Entry:
    source: str
    is_sitemap: bool = False
    depth: int = 0
    parent: str | None = None
    # How many pages in a row, on the way here, had nothing new to say.
    barren_chain: int = 0

    @property
    def is_named(self) -> bool:
        """Whether the user wrote it, so that its failure fails the run."""
        return self.depth == 0


class Queue:
    """Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.in_flight: set[Entry] = set()
        self._unfinished = 0

    @property
    def waiting(self) -> int:
        return self._unfinished - len(self.in_flight)

    def add(self, entries: Iterable[Entry]) -> None:
        rows = ((e.source, e.is_sitemap, e.depth, e.parent, e.barren_chain) for e in entries)
        self._unfinished += self._database.executemany(
            "INSERT OR IGNORE INTO queue (source, is_sitemap, depth, parent, barren_chain)"
            " VALUES (?, ?, ?, ?, ?)",
            rows,
        ).rowcount

    def unseen(self, sources: Sequence[str]) -> list[str]:
        rows = self._database.execute(
            "SELECT value FROM json_each(?) WHERE NOT EXISTS"
            " (SELECT 1 FROM queue WHERE source = value AND NOT is_sitemap)",
            (json.dumps(sources),),
        )
        return [source for (source,) in rows]

    def bring_nearer(self, sources: Sequence[str], depth: int) -> None:
        """A page that answered late may hold a shorter way to what is already waiting."""
        self._database.execute(
            "UPDATE queue SET depth = ?1 WHERE source IN (SELECT value FROM json_each(?2))"
            " AND depth > ?1 AND status = 'waiting'",
            (depth, json.dumps(sources)),
        )

    def take(self, count: int, deepest: float = math.inf) -> list[Entry]:
        """They stay waiting in the store until they are finished, so a crash loses none."""
        busy = {(entry.source, entry.is_sitemap) for entry in self.in_flight}
        rows = self._database.execute(
            "SELECT source, is_sitemap, depth, parent, barren_chain FROM queue"
            " WHERE status = 'waiting' AND depth <= ? ORDER BY depth, id LIMIT ?",
            (deepest, count + len(busy)),
        )
        entries = [Entry(row[0], bool(row[1]), *row[2:]) for row in rows if row[:2] not in busy]
        self.in_flight.update(entries[:count])
        return entries[:count]

    def finish(self, entry: Entry, status: str = DONE) -> None:
        self._unfinished -= self._database.execute(
            "UPDATE queue SET status = ?"
            " WHERE source = ? AND is_sitemap = ? AND status = 'waiting'",
            (status, entry.source, entry.is_sitemap),
        ).rowcount
        self.in_flight.discard(entry)

    def mark_duplicate(self, source: str) -> None:
        update = "UPDATE queue SET status = ? WHERE source = ? AND NOT is_sitemap"
        self._database.execute(update, (DUPLICATE, source))

    def clear(self) -> None:
        self._database.execute("DELETE FROM queue")

    def resume(self) -> None:
        """Go on from where an interrupted run stopped, and try its passing failures again."""
        self._database.execute(
            "UPDATE queue SET status = 'waiting' WHERE NOT is_sitemap AND source IN (SELECT source"
            " FROM records WHERE failure IS NOT NULL AND (depth = 0 OR change = 'stale'))"
        )
        query = "SELECT count(*) FROM queue WHERE status = 'waiting'"
        (self._unfinished,) = self._database.execute(query).fetchone()

    def without_record(self) -> Iterator[tuple[str, str]]:
        """Each page or document that was passed over, and why."""
        return self._database.execute(
            "SELECT source, status FROM queue"
            " WHERE status NOT IN ('waiting', 'done') AND NOT is_sitemap ORDER BY id"
        )
