"""The Python call `search`."""

import os
from functools import lru_cache
from pathlib import Path

from .searcher import DEFAULT_LIMIT, Hit, Searcher

# A read-only state's index is temporary and belongs to its Searcher, so those are kept.
_searcher = lru_cache(maxsize=16)(Searcher)


def search(state: str | os.PathLike[str], query: str, limit: int = DEFAULT_LIMIT) -> list[Hit]:
    """Return the chunks that best answer a question. The first search builds the index."""
    return _searcher(Path(state).expanduser().absolute()).search(query, limit)
