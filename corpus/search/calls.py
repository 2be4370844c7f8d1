"""The Python calls `search` and `index`."""

import os
import warnings
from functools import lru_cache
from pathlib import Path

from ..errors import RunError
from ..extras import install_extra
from .embedding import has_runtime
from .hits import Hit
from .indexing import Indexing, build_indexes
from .searcher import DEFAULT_LIMIT, Choice, Filters, Searcher

# A Searcher holds the vectors in memory, and the temporary index of a read-only state.
_searcher = lru_cache(maxsize=16)(Searcher)


def search(
    state: str | os.PathLike[str],
    query: str,
    limit: int = DEFAULT_LIMIT,
    *,
    include: Choice = None,
    type: Choice = None,
    language: Choice = None,
) -> list[Hit]:
    """Return the chunks that best answer a question. The first search builds the index.

    `state` may also be a folder of states or a jobs file. A warning names a state that could not be
    searched; RunError is raised if none could.
    """
    filters = Filters.parse(include, type, language)
    answer = _searcher(Path(state).expanduser().absolute()).search(query, limit, filters)
    for warning in answer.warnings:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return answer.hits


def index(corpus: str | os.PathLike[str], model: str | os.PathLike[str] | None = None) -> Indexing:
    """Build the search index now, and with the extra `meaning` embed the chunks too.

    `model` is a name on Hugging Face or a folder; by default, the one that was used before. A
    warning names a state that could not be indexed; RunError is raised if none could.
    """
    if model is not None and not has_runtime():
        raise RunError(f"A model needs the extra `meaning`: {install_extra('meaning')}.")
    done = build_indexes(Path(corpus), None if model is None else os.fspath(model), lambda *_: None)
    for problem in done.problems:
        warnings.warn(problem, RuntimeWarning, stacklevel=2)
    return done
