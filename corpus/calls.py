"""The Python calls `records` and `search`, which read a state and use no network."""

import os
from collections.abc import Generator
from functools import lru_cache
from pathlib import Path
from typing import cast

from .chunks.chunker import check_export_options, chunked_records
from .records import Record
from .search.searcher import DEFAULT_LIMIT, Hit, Searcher
from .store.corpus import open_corpus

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


def _records(
    state: Path, since: int | None, chunk_size: int | None
) -> Generator[Record | None, None, None]:
    with open_corpus(state) as corpus:
        found = chunked_records(corpus, since, chunk_size)
        yield None
        yield from found
