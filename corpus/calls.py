"""The Python call `records`, and what `export` shares with it. No network."""

import os
from collections.abc import Generator, Iterator
from datetime import date, time, timedelta
from pathlib import Path
from typing import NamedTuple, Self, cast

from .chunks.chunker import Chunker
from .moments import Moment, parse_moment
from .records import Record
from .store.corpus import Corpus, open_corpus

When = int | str | date | timedelta


class Export(NamedTuple):
    """Which of a state's records to give, and in chunks of what size."""

    since: Moment | None
    at: Moment | None
    chunk_size: int | None

    @classmethod
    def parse(cls, since: object, at: object, chunk_size: object) -> Self:
        """Raises ValueError unless each is None or valid."""
        if since is not None and at is not None:
            raise ValueError("give since or at, not both")
        if chunk_size is not None and not (isinstance(chunk_size, int) and chunk_size > 0):
            raise ValueError("chunk_size takes a number of characters, such as 1500")
        return cls(
            None if since is None else parse_moment(since, "since"),
            None if at is None else parse_moment(at, "at", time.max),
            chunk_size,
        )

    def records(self, corpus: Corpus) -> Iterator[Record]:
        """Yield the records with chunks of the given size, or else of the latest run's, if any."""
        run = corpus.run if self.at is None else corpus.run_at(self.at)
        records = corpus.records(self.since) if run == corpus.run else corpus.history.at(run)
        if (size := self.chunk_size or corpus.chunk_size) is None:
            return records
        chunker = Chunker(size, corpus.is_markdown)

        def chunked(record: Record) -> Record:
            record.chunks = chunker.chunks(record)
            return record

        return map(chunked, records)


def records(
    state: str | os.PathLike[str],
    *,
    since: When | None = None,
    at: When | None = None,
    chunk_size: int | None = None,
) -> Generator[Record, None, None]:
    """Yield what a state holds, as `sitesheaf export` gives it.

    With `since`, only what was added, changed or removed after that run or time; with `at`, the
    corpus as it was then. `chunk_size` is by default the latest run's. Raises RunError if the
    folder holds no whole corpus.
    """
    found = _records(Path(state), Export.parse(since, at, chunk_size))
    # Run up to the first yield, so that a missing state raises here and not in the loop.
    next(found)
    return cast("Generator[Record, None, None]", found)


def _records(state: Path, export: Export) -> Generator[Record | None, None, None]:
    with open_corpus(state) as corpus:
        found = export.records(corpus)
        yield None
        yield from found
