"""Merge the records and the changes of several states, so that each source comes once.

Of a source that several states have, the corpus holds the text that changed last. So every edit
shows as soon as one state has seen it, and the choice never changes on a quiet night.
"""

import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from .errors import RunError
from .records import CHANGED, NEW, REMOVED, Record, has_text
from .similarity import record_digest
from .snapshots import Snapshot, Snapshots
from .store.history import Change


class StateRecord(NamedTuple):
    snapshot: Snapshot
    record: Record


class _StateChange(NamedTuple):
    snapshot: Snapshot
    source: str
    change: Change


class _Untouched(NamedTuple):
    """A state's text for a source that only other states have changed."""

    record: Record


# What the states have for one source.
_Group = list[tuple[Snapshot, Any]]


def merged_records(
    snapshots: Snapshots, read: Callable[[Snapshot], Iterable[Record]], only_changes: bool = False
) -> Iterator[StateRecord]:
    """Return what `read` gives for each state, in the order of `source`.

    With `only_changes` it gives new, changed and removed records, and the states' other records
    are consulted. When this returns, `snapshots` knows all states that cannot be read.
    """
    if not snapshots.is_several:
        (only,) = snapshots.readable
        with snapshots.reading(only.state):
            found = read(only)
        return (StateRecord(only, record) for record in _guarded(snapshots, only, lambda _: found))
    groups = _grouped(snapshots, lambda each: ((r.source, r) for r in read(each)), only_changes)
    return (each for group in groups for each in _records_of(group, only_changes))


def merged_changes(
    snapshots: Snapshots, read: Callable[[Snapshot], Iterable[tuple[str, Change]]]
) -> Iterator[tuple[str, Change]]:
    """Return the changes that `read` gives for each state, as changes to the whole corpus."""
    if not snapshots.is_several:
        (only,) = snapshots.readable
        return _guarded(snapshots, only, read)
    groups = _grouped(snapshots, lambda each: ((c[0], c) for c in read(each)), True)
    return (each for group in groups for each in _changes_of(group))


def _guarded(
    snapshots: Snapshots, snapshot: Snapshot, read: Callable[[Snapshot], Iterable[Any]]
) -> Iterator[Any]:
    """Yield what `read` gives. Its errors are the state's, and those of the caller are not."""
    with snapshots.reading(snapshot.state):
        yield from read(snapshot)


def _rank(candidate: StateRecord) -> tuple[bool, bool, str]:
    record = candidate.record
    is_removed = record.change == REMOVED
    return has_text(record) and not is_removed, is_removed, candidate.snapshot.changed_at(record)


def _records_of(group: _Group, only_changes: bool) -> list[StateRecord]:
    found = [
        StateRecord(snapshot, each.record if isinstance(each, _Untouched) else each)
        for snapshot, each in group
    ]
    best = max(found, key=_rank)
    if only_changes and best.record.change != REMOVED and len(found) > 1:
        # The reader may have another state's text for it, which this one must replace.
        is_new = all(isinstance(each, Record) and each.change == NEW for _, each in group)
        record = replace(best.record, change=NEW if is_new else CHANGED, success=True, error=None)
        found[found.index(best)] = StateRecord(best.snapshot, record)
    # A pipeline may have given several records of one state the same source.
    return [each for each in found if each.snapshot is best.snapshot]


def _changes_of(group: _Group) -> list[tuple[str, Change]]:
    touched = [_StateChange(one, *each) for one, each in group if not isinstance(each, _Untouched)]
    if len({snapshot for snapshot, _ in group}) == 1:
        return [(source, change) for _, source, change in touched]
    kept = [StateRecord(one, each.record) for one, each in group if isinstance(each, _Untouched)]
    earlier = [StateRecord(one, change.before) for one, _, change in touched if change.before]
    later = [StateRecord(one, change.after) for one, _, change in touched if change.after]
    before, after = (max(each + kept, key=_rank, default=None) for each in (earlier, later))
    if before and after and _digest(before.record) == _digest(after.record):
        return []
    # An erased text is None too, so the kinds tell whether there was one.
    had_text = kept or any(each.change.kind != NEW for each in touched)
    kind = REMOVED if after is None else CHANGED if had_text else NEW
    first = touched[0]
    change = Change(first.change.run, kind, before and before.record, after and after.record)
    return [(first.source, change)]


def _digest(record: Record) -> str:
    return record_digest(record.content, record.properties, record.extra)


def _grouped(
    snapshots: Snapshots,
    read: Callable[[Snapshot], Iterable[tuple[str, object]]],
    adds_untouched: bool,
) -> Iterator[_Group]:
    """Read all states now, and return their values by source. Raises RunError if none answers."""
    spool = _Spool(snapshots.readable)
    with ExitStack() as on_failure:
        on_failure.callback(spool.close)
        try:
            for snapshot in snapshots.readable:
                for source, value in _guarded(snapshots, snapshot, read):
                    spool.add(source, snapshot, value)
            for snapshot in snapshots.readable if adds_untouched else ():
                for source, value in _guarded(snapshots, snapshot, spool.untouched):
                    spool.add(source, snapshot, value)
        except sqlite3.OperationalError as error:
            advice = "Free some disk space, or name another folder in TMPDIR."
            raise RunError(
                f"Cannot sort the records in a temporary file: {error}. {advice}"
            ) from None
        if not (readable := set(snapshots.readable)):
            snapshots.check()
        on_failure.pop_all()
    groups = ([pair for pair in group if pair[0] in readable] for group in spool.groups())
    return (group for group in groups if not all(isinstance(each, _Untouched) for _, each in group))


class _Spool:
    """Sorts values by source on disk, so that memory does not grow with the corpus.

    The states' own order will not do, since a pipeline may have changed the sources.
    """

    def __init__(self, snapshots: list[Snapshot]) -> None:
        self._snapshots = snapshots
        self._numbers = {snapshot: number for number, snapshot in enumerate(snapshots)}
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE spool (source BLOB, state INTEGER, value BLOB)")
        self._database.execute("CREATE INDEX by_source ON spool (source, state)")

    def add(self, source: str, snapshot: Snapshot, value: object) -> None:
        row = _key(source), self._numbers[snapshot], pickle.dumps(value)
        self._database.execute("INSERT INTO spool VALUES (?, ?, ?)", row)

    def untouched(self, snapshot: Snapshot) -> Iterator[tuple[str, _Untouched]]:
        """Yield a state's texts for the sources that only other states have a value for."""
        query = "SELECT max(state = ?) FROM spool WHERE source = ?"
        for source, key in snapshot.sources():
            row = self._database.execute(query, (self._numbers[snapshot], _key(source))).fetchone()
            if row == (0,) and (record := snapshot.corpus.text(key)):
                yield source, _Untouched(record)

    def groups(self) -> Iterator[_Group]:
        with closing(self):
            rows = self._database.execute("SELECT * FROM spool ORDER BY source, state, rowid")
            for _, group in groupby(rows, itemgetter(0)):
                yield [(self._snapshots[state], pickle.loads(value)) for _, state, value in group]

    def close(self) -> None:
        self._database.close()


def _key(source: object) -> bytes:
    return str(source).encode("utf-8", "surrogatepass")
