"""The URLs or paths that a run has to visit: each once, nearest to the start first."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from ..skips import Skip

# In the order of `Entry`'s fields. Format 2 calls the flags `mark`.
_COLUMNS = "source, kind, depth, parent, lane, level, mark, empty_run"


class Kind(IntEnum):
    # A page, a document or a file.
    CONTENT = 0
    SITEMAP = 1


@dataclass(frozen=True)
class Entry:
    source: str
    kind: int = Kind.CONTENT
    depth: int = 0
    parent: str | None = None
    # Each origin has a lane, so that a slow one holds up no other.
    lane: str = ""
    # A lane's entries are taken by level, then by depth; the level counts a URL's extra parameters.
    level: int = 0
    # The `LinkFlag`s that all links to it so far have had.
    flags: int = 0
    # How many pages in a row, on the way here, had no new text; see `Traps`.
    empty_run: float = 0

    @property
    def is_named(self) -> bool:
        """True if the user gave it as an argument. Its failure then fails the run."""
        return self.depth == 0


class Queue:
    """The `queue` table, and the entries that are in flight. Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        # The lanes in which entries may be waiting, in the order of their turns.
        query = "SELECT DISTINCT lane FROM queue WHERE status = 'waiting'"
        self.lanes: dict[str, None] = {lane: None for (lane,) in database.execute(query)}
        self._in_flight: dict[str, dict[tuple[str, int], Entry]] = {}
        self.in_flight_count = 0

    def in_flight(self, lane: str) -> Collection[Entry]:
        return self._in_flight.get(lane, {}).values()

    def count_waiting(self) -> int:
        """Count the unfinished entries, including those in flight."""
        query = "SELECT count(*) FROM queue WHERE status = 'waiting'"
        return self._database.execute(query).fetchone()[0]

    def add(self, entries: Iterable[Entry]) -> None:
        """Queue new entries. One that was skipped for its flags waits again if it loses a flag."""
        self._database.executemany(
            f"INSERT INTO queue ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET mark = mark & excluded.mark, status = 'waiting'"
            " WHERE mark & ~excluded.mark AND status != 'done'",
            map(self._row, entries),
        )

    def unseen(self, sources: Sequence[str]) -> list[str]:
        """Return the sources that are not queued, or only with flags that another link may lack."""
        rows = self._database.execute(
            "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM queue"
            " WHERE source = value AND kind = 0 AND (mark = 0 OR status = 'done'))",
            (json.dumps(sources),),
        )
        return [source for (source,) in rows]

    def has(self, source: str) -> bool:
        query = "SELECT 1 FROM queue WHERE source = ? AND kind = 0"
        return self._database.execute(query, (source,)).fetchone() is not None

    def lower_depth(self, sources: Sequence[str], depth: int) -> None:
        """Record a shorter path to queued sources, as a page that answered late may have."""
        rows = self._database.execute(
            "UPDATE queue SET depth = ?1, status = 'waiting'"
            " WHERE source IN (SELECT value FROM json_each(?2)) AND depth > ?1"
            " AND status IN ('waiting', ?3) RETURNING lane",
            (depth, json.dumps(sources), Skip.TOO_DEEP.name),
        )
        self.lanes.update({lane: None for (lane,) in rows})

    def take_turn(self, lane: str, count: int) -> list[Entry]:
        """Return the lane's next entries that are not in flight, and move the lane to the back."""
        busy = self._in_flight.get(lane, {})
        rows = self._database.execute(
            f"SELECT {_COLUMNS} FROM queue WHERE status = 'waiting' AND lane = ?"
            " ORDER BY level, depth, id LIMIT ?",
            (lane, count + len(busy)),
        )
        entries = [Entry(*row) for row in rows if row[:2] not in busy]
        self.lanes.pop(lane, None)
        if entries:
            self.lanes[lane] = None
        return entries[:count]

    def start(self, entry: Entry) -> None:
        """Count the entry as in flight. It stays waiting in the table, so a crash loses none."""
        self._in_flight.setdefault(entry.lane, {})[entry.source, entry.kind] = entry
        self.in_flight_count += 1

    def finish(self, entry: Entry, skip: Skip | None = None) -> None:
        self._database.execute(
            "UPDATE queue SET status = ? WHERE source = ? AND kind = ?",
            (skip.name if skip else "done", entry.source, entry.kind),
        )
        busy = self._in_flight.get(entry.lane, {})
        if busy.pop((entry.source, entry.kind), None):
            self.in_flight_count -= 1
            if not busy:
                del self._in_flight[entry.lane]

    def put_back(self, source: str) -> None:
        rows = self._database.execute(
            "UPDATE queue SET status = 'waiting' WHERE source = ? AND kind = 0 RETURNING lane",
            (source,),
        )
        self.lanes.update({lane: None for (lane,) in rows})

    def clear(self) -> None:
        self._database.execute("DELETE FROM queue")
        self.lanes.clear()

    def skipped(self) -> Iterator[tuple[str, Skip]]:
        """Yield each page, document or file that gave no record, with the reason."""
        rows = self._database.execute(
            "SELECT source, coalesce(left_out, queue.status) AS reason"
            " FROM queue LEFT JOIN staged USING (source)"
            " WHERE kind = 0 AND reason NOT IN ('waiting', 'done') ORDER BY id"
        )
        return ((source, Skip[reason]) for source, reason in rows)

    def _row(self, entry: Entry) -> tuple[object, ...]:
        self.lanes.setdefault(entry.lane)
        return tuple(vars(entry).values())
