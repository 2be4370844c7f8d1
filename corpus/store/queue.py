"""The URLs or paths that a run has come across, and what became of each."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, IntFlag, StrEnum

from ..skips import Evidence, Skip

# In the order of `Entry`'s fields.
_COLUMNS = (
    "source, kind, depth, parent, lane, level, marks, empty_run, pattern, subject, label, evidence"
)
_INSERT = f"INTO queue ({_COLUMNS}, status, is_open) VALUES ({', '.join('?' * 14)})"


class Kind(IntEnum):
    # A page, a document or a file.
    CONTENT = 0
    SITEMAP = 1


class Status(StrEnum):
    # It waits until the pages before it are read, since their links say what it is.
    UNDECIDED = "undecided"
    WAITING = "waiting"
    # It has been read, and waits to be compared with the pages that were read with it.
    READ = "read"
    DONE = "done"
    FAILED = "failed"


class Mark(IntFlag):
    """What was decided about a URL before it was requested. States store the numbers."""

    NONE = 0
    # We made it up, or only `rel=canonical` names it, so it may well not exist.
    GUESS = 1
    # It is requested without credentials.
    AS_GUEST = 2
    # `take` or a profile says that it is a record.
    CERTAIN = 4
    # A profile says that it is a list.
    FOR_LINKS = 8
    # Its text must show that it is a record.
    DOUBTFUL = 16
    # Its links say only how to show it, as "Print" does.
    UNNAMED = 32
    # No record links to it.
    SECOND_HAND = 64
    # Only tools and views link to it.
    AFTER_TOOL = 128
    # It may be a part of the page that links to it, as a comment is.
    PART = 256
    # It is unnamed, and its link has `nofollow`.
    NOFOLLOW = 512
    # It is second-hand, but records of its pattern have been taken.
    LIKE_RECORDS = 1024


@dataclass(frozen=True)
class Entry:
    source: str
    kind: int = Kind.CONTENT
    depth: int = 0
    parent: str | None = None
    # Each origin has a lane, so that a slow one holds up no other.
    lane: str = ""
    # A lane's entries are decided and taken by level, and then by depth.
    level: int = 0
    marks: int = Mark.NONE
    # How many pages in a row, on the way here, had no new text; see `Traps`.
    empty_run: float = 0
    # Its URL pattern, the page that it is aimed at, and the label of the link that decided.
    pattern: str = ""
    subject: str = ""
    label: str = ""
    # The name of the `Evidence` for its fate.
    evidence: str = ""

    @property
    def is_named(self) -> bool:
        """True if the user gave it as an argument. Its failure then fails the run."""
        return self.depth == 0


Fate = Status | Skip


class Queue:
    """The `queue` table, and the entries that are in flight. Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        # The lanes in which there may be work, in the order of their turns.
        query = "SELECT DISTINCT lane FROM queue WHERE status IN ('undecided', 'waiting', 'read')"
        self.lanes: dict[str, None] = {lane: None for (lane,) in database.execute(query)}
        self._in_flight: dict[str, dict[tuple[str, int], Entry]] = {}
        self.in_flight_count = 0

    def in_flight(self, lane: str) -> Collection[Entry]:
        return self._in_flight.get(lane, {}).values()

    def count_waiting(self) -> int:
        """Count the entries that have not been read, including those in flight."""
        query = "SELECT count(*) FROM queue WHERE status IN ('undecided', 'waiting')"
        return self._database.execute(query).fetchone()[0]

    def add(self, entries: Iterable[Entry], fate: Fate = Status.WAITING) -> None:
        """Queue new entries, and give this fate to those that are still open."""
        is_open = fate in (Status.UNDECIDED, Skip.TRAP)
        # Its marks are kept while it is undecided, since they show whether a guest has tried it.
        marks = "marks" if is_open else "excluded.marks"
        self._database.executemany(
            f"INSERT {_INSERT} ON CONFLICT DO UPDATE SET status = excluded.status, marks = {marks},"
            " is_open = excluded.is_open, evidence = excluded.evidence,"
            " depth = min(depth, excluded.depth), level = min(level, excluded.level) WHERE is_open",
            (self._row(entry, fate, is_open) for entry in entries),
        )

    def add_skipped(self, patterns: Mapping[str, str], parent: Entry, reason: Skip) -> None:
        """Note a page's links that are out of reach. `patterns` has the URL pattern of each.

        A news page has hundreds, so they go in one statement, and no `Entry` is made for them.
        """
        self._database.execute(
            f"INSERT INTO queue ({_COLUMNS}, status, is_open)"
            " SELECT key, 0, ?, ?, '', 0, 0, 0, value, '', '', '', ?, 0 FROM json_each(?)"
            " WHERE true ON CONFLICT DO UPDATE"
            " SET status = excluded.status, is_open = 0, evidence = '' WHERE is_open",
            (parent.depth + 1, parent.source or None, reason.name, json.dumps(patterns)),
        )

    def decide(self, entry: Entry, fate: Fate, is_open: bool = False) -> None:
        """Store a queued entry's fields with its fate."""
        values = ", ".join("?" * 14)
        self._database.execute(
            f"UPDATE queue SET ({_COLUMNS}, status, is_open) = ({values})"
            " WHERE source = ?1 AND kind = ?2",
            self._row(entry, fate, is_open),
        )

    def unsettled(self, sources: Sequence[str]) -> dict[str, bool]:
        """Return the sources whose fate another link may change, and whether each is new."""
        rows = self._database.execute(
            "SELECT value, status IS NULL OR status = 'TRAP' FROM json_each(?)"
            " LEFT JOIN queue ON source = value AND kind = 0 WHERE is_open IS NOT 0",
            (json.dumps(sources),),
        )
        return dict(rows)

    def get(self, source: str) -> tuple[Entry, Fate] | None:
        return next(self._where("source = ? AND kind = 0", source), None)

    def next_round(self, lane: str) -> list[Entry]:
        """Return the lane's undecided entries of the lowest level."""
        undecided = "status = 'undecided' AND lane = ?1"
        lowest = f"{undecided} AND level = (SELECT min(level) FROM queue WHERE {undecided})"
        return [entry for entry, _ in self._where(lowest, lane)]

    def read_in(self, lane: str) -> list[Entry]:
        return [entry for entry, _ in self._where("status = 'read' AND lane = ?", lane)]

    def marked(self, mark: Mark) -> Iterator[tuple[Entry, Fate]]:
        return self._where("marks & ?", mark)

    def all(self) -> Iterator[tuple[Entry, Fate]]:
        return self._where("kind = 0")

    def has_done(self, pattern: str) -> bool:
        """True if a URL of this pattern, or with further parameters, has been taken."""
        query = (
            "SELECT 1 FROM queue INDEXED BY queue_done"
            " WHERE status = 'done' AND pattern BETWEEN ?1 AND ?1 || '&~'"
        )
        return self._database.execute(query, (pattern,)).fetchone() is not None

    def lower_depth(self, sources: Sequence[str], depth: int) -> None:
        """Record a shorter path to queued sources, as a page that answered late may have.

        Those that were too deep, and have no lead to be decided by, are forgotten, to be new again.
        """
        values = depth, json.dumps(sources), Skip.TOO_DEEP.name
        deeper = "source IN (SELECT value FROM json_each(?2)) AND depth > ?1"
        # The plus keeps SQLite from scanning all entries of a status.
        self._database.execute(
            f"DELETE FROM queue WHERE {deeper} AND +status = ?3"
            " AND NOT EXISTS (SELECT 1 FROM leads WHERE leads.source = queue.source)",
            values,
        )
        rows = self._database.execute(
            "UPDATE queue SET depth = ?1, status = iif(status = ?3, 'undecided', status)"
            f" WHERE {deeper} AND +status IN ('undecided', 'waiting', ?3) RETURNING lane",
            values,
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

    def finish(
        self, entry: Entry, fate: Fate = Status.DONE, evidence: Evidence | None = None
    ) -> None:
        # A guest was refused, but a link that names the page would let the account try.
        is_open = fate in (Skip.MIGHT_ACT, Skip.GUESS)
        self._database.execute(
            "UPDATE queue SET status = ?, is_open = ?, evidence = coalesce(?, evidence)"
            " WHERE source = ? AND kind = ?",
            (_stored(fate), is_open, evidence and evidence.name, entry.source, entry.kind),
        )
        busy = self._in_flight.get(entry.lane, {})
        if busy.pop((entry.source, entry.kind), None):
            self.in_flight_count -= 1
            if not busy:
                del self._in_flight[entry.lane]
                self.lanes.setdefault(entry.lane)

    def put_back(self, source: str, is_decided: bool) -> None:
        """Have a source requested again, or else decided again."""
        rows = self._database.execute(
            "UPDATE queue SET status = ? WHERE source = ? AND kind = 0 RETURNING lane",
            (Status.WAITING if is_decided else Status.UNDECIDED, source),
        )
        self.lanes.update({lane: None for (lane,) in rows})

    def note_left_out(self) -> None:
        """Bring each fate up to date with the staged observation, which later pages may change."""
        self._database.execute(
            "UPDATE queue SET status = left_out FROM staged"
            " WHERE staged.source = queue.source AND kind = 0 AND left_out != queue.status"
        )

    def clear(self) -> None:
        self._database.execute("DELETE FROM queue")
        self.lanes.clear()

    def skipped(self) -> Iterator[tuple[str, Skip, str]]:
        """Yield each page, document or file that gave no record, the reason, and its pattern."""
        query = (
            "SELECT source, status, pattern FROM queue"
            " WHERE kind = 0 AND status != lower(status) ORDER BY source"
        )
        for source, reason, pattern in self._database.execute(query):
            yield source, Skip[reason], pattern

    def _where(self, condition: str, *values: object) -> Iterator[tuple[Entry, Fate]]:
        query = f"SELECT {_COLUMNS}, status FROM queue WHERE {condition} ORDER BY source"
        for *row, fate in self._database.execute(query, values):
            yield Entry(*row), Status(fate) if fate.islower() else Skip[fate]

    def _row(self, entry: Entry, fate: Fate, is_open: bool) -> tuple[object, ...]:
        if isinstance(fate, Status):
            self.lanes.setdefault(entry.lane)
        return *vars(entry).values(), _stored(fate), is_open


def _stored(fate: Fate) -> str:
    return fate.value if isinstance(fate, Status) else fate.name
