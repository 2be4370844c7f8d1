"""`records` and `search`, which read a state and use no network."""

import os
from collections.abc import Generator
from functools import lru_cache
from pathlib import Path
from typing import cast

from .chunks.chunker import chunked_records
from .records import Record
from .search.searcher import DEFAULT_LIMIT, Hit, Searcher
from .store.corpus import open_corpus

# A read-only state's index lasts as long as its Searcher.
_searcher = lru_cache(maxsize=16)(Searcher)


def records(
    state: str | os.PathLike[str], *, since: int | None = None, chunk_size: int | None = None
) -> Generator[Record, None, None]:
    """What a state holds, as `sitesheaf export` gives it.

    With `since`, only what was added, changed or removed after that run. `chunk_size` is by
    default the latest run's. Raises RunError if the folder holds no whole corpus.
    """
    if since is not None and not (isinstance(since, int) and since >= 0):
        raise ValueError("since takes a run's number, or 0 for everything")
    if chunk_size is not None and not (isinstance(chunk_size, int) and chunk_size > 0):
        raise ValueError("chunk_size takes a number of characters, such as 1500")
    found = _records(Path(state), since, chunk_size)
    # A missing state raises at the call, rather than in the loop.
    next(found)
    return cast("Generator[Record, None, None]", found)


def search(state: str | os.PathLike[str], query: str, limit: int = DEFAULT_LIMIT) -> list[Hit]:
    """The chunks that best answer a question, best first. The first search builds the index."""
    return _searcher(Path(state).expanduser().absolute()).search(query, limit)


def _records(
    state: Path, since: int | None, chunk_size: int | None
) -> Generator[Record | None, None, None]:
    with open_corpus(state) as corpus:
        found = chunked_records(corpus, since, chunk_size)
        yield None
        yield from found
