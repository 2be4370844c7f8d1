"""The Python calls `records` and `search`, and what `export` shares with them. No network."""

import os
from collections.abc import Generator, Iterator
from functools import lru_cache
from pathlib import Path
from typing import cast

from .chunks.chunker import Chunker
from .records import Record
from .search.searcher import DEFAULT_LIMIT, Hit, Searcher
from .store.corpus import Corpus, open_corpus

# A read-only state's index is temporary and belongs to its Searcher, so those are kept.
_searcher = lru_cache(maxsize=16)(Searcher)


def records(
    state: str | os.PathLike[str], *, since: int | None = None, chunk_size: int | None = None
) -> Generator[Record, None, None]:
    """Yield what a state holds, as `sitesheaf export` gives it.

    With `since`, only what was added, changed or removed after that run. `chunk_size` is by
    default the latest run's. Raises RunError if the folder holds no whole corpus.
    """
    check_export_options(since, chunk_size)
    found = _records(Path(state), since, chunk_size)
    # Run up to the first yield, so that a missing state raises here and not in the loop.
    next(found)
    return cast("Generator[Record, None, None]", found)


def search(state: str | os.PathLike[str], query: str, limit: int = DEFAULT_LIMIT) -> list[Hit]:
    """Return the chunks that best answer a question. The first search builds the index."""
    return _searcher(Path(state).expanduser().absolute()).search(query, limit)


def check_export_options(since: object, chunk_size: object) -> None:
    """Raise ValueError unless both are None or valid."""
    if since is not None and not (isinstance(since, int) and since >= 0):
        raise ValueError("since takes a run's number, or 0 for everything")
    if chunk_size is not None and not (isinstance(chunk_size, int) and chunk_size > 0):
        raise ValueError("chunk_size takes a number of characters, such as 1500")


def chunked_records(corpus: Corpus, since: int | None, size: int | None) -> Iterator[Record]:
    """Yield stored records with chunks of `size`, or else of the latest run's size, if any."""
    records, size = corpus.records(since), size or corpus.chunk_size
    if size is None:
        return records
    chunker = Chunker(size, corpus.is_markdown)

    def chunked(record: Record) -> Record:
        record.chunks = chunker.chunks(record)
        return record

    return map(chunked, records)


def _records(
    state: Path, since: int | None, chunk_size: int | None
) -> Generator[Record | None, None, None]:
    with open_corpus(state) as corpus:
        found = chunked_records(corpus, since, chunk_size)
        yield None
        yield from found
