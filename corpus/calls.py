"""The Python call `records`, and what `export` shares with it. No network."""

import os
from collections.abc import Generator, Iterator
from datetime import date, datetime, time, timedelta
from typing import NamedTuple, Self, cast

from .chunks.chunker import Chunker
from .errors import RunError
from .merging import StateRecord, merged_records
from .moments import Moment, parse_moment
from .records import Record
from .snapshots import Snapshot, Snapshots, open_snapshots
from .states import State, find_states
from .store.corpus import Corpus

When = int | str | date | timedelta


class Export(NamedTuple):
    """Which of a corpus's records to give, and in chunks of what size."""

    states: list[State]
    since: Moment | None
    at: Moment | None
    chunk_size: int | None

    @classmethod
    def parse(
        cls, corpus: str | os.PathLike[str], since: object, at: object, chunk_size: object
    ) -> Self:
        """Raises ValueError unless each is None or valid, and RunError for a bad jobs file."""
        if since is not None and at is not None:
            raise ValueError("give since or at, not both")
        if chunk_size is not None and not (isinstance(chunk_size, int) and chunk_size > 0):
            raise ValueError("chunk_size takes a number of characters, such as 1500")
        states = find_states(corpus)
        is_several = len(states) > 1
        return cls(
            states,
            None if since is None else parse_moment(since, "since", is_several=is_several),
            None if at is None else parse_moment(at, "at", time.max, is_several=is_several),
            chunk_size,
        )

    def records(self, snapshots: Snapshots) -> Iterator[StateRecord]:
        """Return the records, without chunks. Raises RunError if no state can give any."""
        found = merged_records(snapshots, self._records_of, self.since is not None)
        corpora = [each.corpus for each in snapshots.readable]
        if not snapshots.problems and not any(map(self.run_of, corpora)):
            first = min(corpus.runs.history()[0].judged or "" for corpus in corpora)
            raise RunError(f"There was no corpus before {first}.")
        return found

    def run_of(self, corpus: Corpus) -> int:
        """Return the run whose records are asked for. 0 if it is one of several, and came later."""
        if self.at is None:
            return corpus.run
        if len(self.states) > 1 and isinstance(self.at, datetime):
            return corpus.runs.number(self.at) and corpus.run_at(self.at)
        return corpus.run_at(self.at)

    def chunked(self, found: StateRecord) -> Record:
        """Return the record with chunks of the given size, or else of its latest run's, if any."""
        record, corpus = found.record, found.snapshot.corpus
        if size := self.chunk_size or corpus.chunk_size:
            record.chunks = Chunker(size, corpus.is_markdown).chunks(record)
        return record

    def _records_of(self, snapshot: Snapshot) -> Iterator[Record]:
        corpus = snapshot.corpus
        if (run := self.run_of(corpus)) == corpus.run:
            return corpus.records(self.since)
        return corpus.history.at(run) if run else iter(())


def records(
    state: str | os.PathLike[str],
    *,
    since: When | None = None,
    at: When | None = None,
    chunk_size: int | None = None,
) -> Generator[Record, None, None]:
    """Yield the records of a state, a folder of states or a jobs file, as `export` gives them.

    With `since`, only what was added, changed or removed after that run or time; with `at`, the
    corpus as it was then. `chunk_size` is by default the latest run's. Raises RunError if no state
    can be read. If only some cannot, the loop first gets the records of the others.
    """
    found = _records(Export.parse(state, since, at, chunk_size))
    # Run up to the first yield, so that a missing state raises here and not in the loop.
    next(found)
    return cast("Generator[Record, None, None]", found)


def _records(export: Export) -> Generator[Record | None, None, None]:
    with open_snapshots(export.states) as snapshots:
        found = export.records(snapshots)
        yield None
        yield from map(export.chunked, found)
        snapshots.check()
