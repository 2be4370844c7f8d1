"""Open all states of a corpus at once, and go on without those that cannot be read."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property

from .errors import RunError
from .records import Record, timestamp
from .states import State
from .store.corpus import Corpus
from .store.damage import reading_state
from .store.database import FILE_NAME, read_state

# A run's time has whole seconds.
_TICK = timedelta(seconds=1)
_LONGEST_WAIT = 2 * _TICK


class Snapshot:
    """One state as it stood when it was opened."""

    def __init__(self, state: State, database: sqlite3.Connection) -> None:
        self.state, self.database = state, database

    @cached_property
    def corpus(self) -> Corpus:
        """Raises RunError if no run has stored its records yet."""
        return Corpus(self.database, self.state.folder)

    def changed_at(self, record: Record) -> str:
        """Return when a record last became new, changed or removed; empty if that is forgotten."""
        return self._run_times.get(record.run, "")

    def sources(self) -> Iterator[tuple[str, str]]:
        """Yield the delivered `source` and the key of each record that has text."""
        return self.database.execute(
            "SELECT json_extract(fields, '$.source'), source FROM records"
            " JOIN texts ON texts.id = text_id WHERE digest != ''"
        )

    @cached_property
    def _run_times(self) -> dict[int, str]:
        return {run.id: run.judged for run in self.corpus.runs.history() if run.judged}


class Snapshots:
    """The states of a corpus. The failure of an only state is raised, and not noted."""

    def __init__(self, states: Sequence[State], stack: ExitStack, needs_whole: bool) -> None:
        self.states, self.is_several = states, len(states) > 1
        # Why each state that was left out cannot be read.
        self.problems: dict[State, str] = {}
        self._opened: list[Snapshot] = []
        self._opened_at = datetime.now(UTC).replace(microsecond=0)
        for state in states:
            with self.reading(state):
                if self.is_several and is_missing(state):
                    raise RunError(
                        f"{state.folder} holds no state. Run its harvest, restore it, or take it "
                        "out of the corpus."
                    )
                snapshot = Snapshot(state, stack.enter_context(read_state(state.folder)))
                if needs_whole and snapshot.corpus.why_incomplete:
                    raise RunError(snapshot.corpus.why_incomplete)
                self._opened.append(snapshot)

    @property
    def readable(self) -> list[Snapshot]:
        return [each for each in self._opened if each.state not in self.problems]

    @property
    def errors(self) -> list[str]:
        """A message for each state that was left out."""
        left_out = (state for state in self.states if state in self.problems)
        return [f"{state.name} is left out. {self.problems[state]}" for state in left_out]

    def check(self) -> None:
        """Raise RunError, which names them all, if any state was left out."""
        if self.problems:
            raise RunError("\n".join(self.errors))

    @contextmanager
    def reading(self, state: State) -> Iterator[None]:
        """Leave the state out if the block fails. Damage may show only when a row is read."""
        try:
            with reading_state(state.folder):
                yield
        except RunError as error:
            if not self.is_several:
                raise
            self.problems[state] = str(error)

    def cursor(self) -> str:
        """Return a time that is earlier than every run that these snapshots lack.

        The latest run's time will not do: another state may store a run with an earlier one.
        """
        return min(self._latest_run(), *map(self._known_until, self.readable))

    def seconds_to_settle(self) -> float:
        """Return how long it is until new snapshots give a cursor that covers the latest run."""
        if not (self.is_several and self.readable):
            return 0
        wait = datetime.fromisoformat(self._latest_run()) + _TICK - self._opened_at
        return wait.total_seconds() if timedelta() < wait <= _LONGEST_WAIT else 0

    def _latest_run(self) -> str:
        return max(each.corpus.judged or "" for each in self.readable)

    def _known_until(self, snapshot: Snapshot) -> str:
        corpus, earliest_next = snapshot.corpus, self._opened_at
        # A run takes its time before it commits, so one that is going may have taken it already.
        if (latest := corpus.runs.latest()) and not latest.judged:
            earliest_next = min(earliest_next, datetime.fromisoformat(latest.started))
        return max(corpus.judged or "", timestamp(earliest_next - _TICK))


@contextmanager
def open_snapshots(states: Sequence[State], needs_whole: bool = True) -> Iterator[Snapshots]:
    """Open the states. With `needs_whole`, one whose first run has not finished is a failure."""
    with ExitStack() as stack:
        yield Snapshots(states, stack, needs_whole)


@contextmanager
def open_for_cursor(states: Sequence[State]) -> Iterator[Snapshots]:
    """Open the states once the second of their latest run is over, or it would be given twice.

    An only state need not be whole.
    """
    needs_whole = len(states) > 1
    with open_snapshots(states, needs_whole) as snapshots:
        if not (seconds := snapshots.seconds_to_settle()):
            yield snapshots
            return
    time.sleep(seconds)
    with open_snapshots(states, needs_whole) as snapshots:
        yield snapshots


def is_missing(state: State) -> bool:
    """True if it has no database. False if that is only damaged, or closed to us."""
    try:
        os.lstat(state.folder / FILE_NAME)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
