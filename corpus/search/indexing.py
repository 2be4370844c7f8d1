"""Build a corpus's indexes ahead of a search, with its vectors, and erase texts from them."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..errors import RunError
from ..store.corpus import Corpus
from ..store.damage import READ_ERRORS, is_damage
from . import INDEX_FILE
from .embedding import DEFAULT_MODEL, Model, ModelFiles, fetch_model, has_runtime, load_model
from .files import connect, create_beside_state, may_write, unusable
from .index import Index
from .meaning import embed
from .searcher import SearchedState, Searcher
from .vectors import Vectors, corpus_model

# How many chunks are embedded at a time. An interruption loses no more.
_STEP = 64


@dataclass
class Indexing:
    """What `index` has done."""

    # The name or folder of the model; None without the extra `meaning`.
    model: str | None = None
    chunks: int = 0
    # How many of them were embedded this time.
    embedded: int = 0
    # Why a state was left out.
    problems: list[str] = field(default_factory=list)


def build_indexes(
    corpus: Path, model_name: str | None, on_progress: Callable[[int, int], object]
) -> Indexing:
    """Index each state. `on_progress` gets how many vectors are done, and how many are due.

    Raises RunError if no state can be indexed, or the model cannot be had.
    """
    done, keys = Indexing(), dict[SearchedState, list[int]]()
    for state in (states := Searcher(corpus).states()):
        try:
            keys[state] = _vector_keys(state)
            done.chunks += len(keys[state])
        except RunError as error:
            done.problems.append(str(error))
    former = corpus_model(state.vectors.file for state in states)
    # Whoever may only read the states still needs their model, to search them.
    model = _chosen_model(model_name, former) if has_runtime() and (keys or former) else None
    if not keys:
        raise RunError(" ".join(done.problems))
    if model:
        done.model, done.embedded = model.files.name, _embed_all(keys, model, on_progress)
    return done


def erase_from_index(folder: Path, state: sqlite3.Connection) -> None:
    """Take the texts that a run has erased out of the state's index and vectors."""
    path, vectors = folder / INDEX_FILE, Vectors(folder.absolute())
    corpus = Corpus(state, folder)
    create_beside_state(path)
    try:
        if _erase(path, vectors, corpus):
            return
    except READ_ERRORS as error:
        if not (is_damage(error) or corpus.history.erased_run):
            return
    # It is busy, damaged or another release's. The next search builds it again.
    path.unlink(missing_ok=True)
    if vectors.predate(corpus.history.erased_run):
        _erase("", vectors, corpus)


def _erase(path: Path | str, vectors: Vectors, corpus: Corpus) -> bool:
    """Erase with the index at this path, or a temporary one. False if that may keep a trace."""
    erased_run = corpus.history.erased_run
    with closing(connect(path)) as database, database:
        index, has_old_vectors = Index(database), vectors.predate(erased_run)
        # A night that has erased nothing need not wait for a search.
        if has_old_vectors or not index.is_erased(corpus):
            database.execute("BEGIN EXCLUSIVE")
        if has_old_vectors:
            # Only a current index tells which vectors are still in use.
            index.update(corpus)
            vectors.erase_all_but((key for _, key in index.vector_keys()), erased_run)
        return not database.in_transaction or index.erase_outdated(corpus)


def _vector_keys(state: SearchedState) -> list[int]:
    with state.opened() as (_, index):
        if not may_write(state.index_file.path):
            raise RunError(f"The state in {state.folder} is read-only or another user's.")
        return [key for _, key in index.vector_keys()]


def _chosen_model(name: str | None, former: ModelFiles | None) -> Model:
    """Return the model of that name, or else the one that was used before, or else the default."""
    if former and name in (None, former.name):
        with suppress(RunError):
            return load_model(former)
    return load_model(fetch_model(name or (former.name if former else DEFAULT_MODEL)))


def _embed_all(
    keys: dict[SearchedState, list[int]], model: Model, on_progress: Callable[[int, int], object]
) -> int:
    files, done, embedded = {state: state.vectors.file for state in keys}, 0, 0
    missing: dict[SearchedState, list[int]] = {}
    file = next(iter(files.values()))
    try:
        for state, file in files.items():
            file.use(model.files)
            known = file.keys()
            missing[state] = [key for key in dict.fromkeys(keys[state]) if key not in known]
        on_progress(0, due := sum(map(len, missing.values())))
        for state, file in files.items():
            texts_of, siblings = partial(_embedded_texts, state), list(files.values())
            for count, made in embed(missing[state], texts_of, model, file, siblings, _STEP):
                done, embedded = done + count, embedded + made
                on_progress(done, due)
        # Last of all, since a text that has left one state may have moved to another.
        for state, file in files.items():
            file.keep_only(_vector_keys(state))
    except (sqlite3.Error, OSError) as error:
        raise unusable(file.path, error) from error
    return embedded


def _embedded_texts(state: SearchedState, keys: list[int]) -> dict[int, str]:
    # Opened for each step, so that neither a run nor a search waits for the embedding.
    with state.opened() as (_, index):
        return index.embedded_texts(keys)
