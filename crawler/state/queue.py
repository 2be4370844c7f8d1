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
        self.waiting = 0

    def add(self, entries: Iterable[Entry]) -> None:
        rows = ((e.source, e.is_sitemap, e.depth, e.parent, e.barren_chain) for e in entries)
        self.waiting += self._database.executemany(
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

    def take(self, deepest: float = math.inf) -> Entry | None:
        row = self._database.execute(
            "SELECT source, is_sitemap, depth, parent, barren_chain FROM queue"
            " WHERE status = 'waiting' AND depth <= ? ORDER BY depth, id LIMIT 1",
            (deepest,),
        ).fetchone()
        if row is None:
            return None
        entry = Entry(row[0], bool(row[1]), *row[2:])
        self._set_status(entry, "taken")
        self.waiting -= 1
        self.in_flight.add(entry)
        return entry

    def finish(self, entry: Entry, status: str = DONE) -> None:
        self._set_status(entry, status)
        self.in_flight.discard(entry)

    def without_record(self) -> Iterator[tuple[str, str]]:
        """Each page or document that was passed over, and why."""
        return self._database.execute(
            "SELECT source, status FROM queue"
            " WHERE status NOT IN ('waiting', 'taken', 'done') AND NOT is_sitemap ORDER BY id"
        )

    def _set_status(self, entry: Entry, status: str) -> None:
        self._database.execute(
            "UPDATE queue SET status = ? WHERE source = ? AND is_sitemap = ?",
            (status, entry.source, entry.is_sitemap),
        )
