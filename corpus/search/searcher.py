"""Search a corpus of one or more states, through indexes that are brought up to date first."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import NamedTuple, Self

from ...formats.errors import suggest
from ...formats.readers import readers, type_of_name
from ..errors import RunError
from ..globs import Globs
from ..states import find_states
from ..store.corpus import Corpus, open_corpus, starts_of
from ..store.damage import READ_ERRORS, is_damage
from .embedding import Model, has_runtime, load_model
from .files import IndexFile, unusable
from .hits import Hit, OutdatedIndex, Shelf, best_hits
from .index import Index
from .meaning import StateVectors
from .ranking import WordQuery
from .terms import Analyzer
from .vectors import corpus_model

DEFAULT_LIMIT = 5
MOST_HITS = 1000

# How long a search may spend on embedding new chunks.
_CATCH_UP_SECONDS = 1
_BY_WORDS = "The search was by words alone."

# One value, several between commas, or a list.
Choice = str | list[str] | tuple[str, ...] | set[str] | None


class Filters(NamedTuple):
    """Which records to search. An empty part lets all through."""

    include: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()

    @classmethod
    def parse(cls, include: Choice = None, type: Choice = None, language: Choice = None) -> Self:
        """Raises ValueError."""
        types = tuple(_known_type(each.lower()) for each in _values(type, "type"))
        languages = tuple(map(_language_tag, _values(language, "language")))
        for each in languages:
            if not re.fullmatch(r"[a-z]{2,3}(?:-[a-z0-9]+)*", each):
                raise ValueError(f"language takes a code such as en or pt-BR, not {each!r}")
        return cls(_values(include, "include"), types, languages)

    def rows(self, index: Index, starts: list[str]) -> set[int]:
        globs, prefixes = Globs(self.include), tuple(f"{each}-" for each in self.languages)

        def is_wanted(source: str, kind: str, language: str) -> bool:
            return (
                (not self.types or kind in self.types)
                and (not prefixes or f"{_language_tag(language)}-".startswith(prefixes))
                and (not globs or globs.match_source(source, starts))
            )

        return index.rows_where(is_wanted)


class Answer(NamedTuple):
    hits: list[Hit]
    # What could not be searched, or only by its words, and why.
    warnings: list[str]


class SearchedState:
    """A state, with what searches keep of it in memory."""

    def __init__(self, folder: Path, on_indexing: Callable[[], object]) -> None:
        self.folder = folder
        self.index_file = IndexFile(folder.absolute(), on_indexing)
        self.vectors = StateVectors(folder.absolute())
        self._filtered: tuple[object, set[int] | None] = None, None

    @contextmanager
    def opened(self) -> Iterator[tuple[Corpus, Index]]:
        with open_corpus(self.folder) as corpus, self.index_file.opened(corpus) as index:
            yield corpus, index

    def rows(self, index: Index, filters: Filters, starts: list[str]) -> set[int] | None:
        if not any(filters):
            return None
        if self._filtered[0] != (key := (index.info().generation, filters, starts)):
            self._filtered = key, filters.rows(index, starts)
        return self._filtered[1]


class Searcher:
    """Searches as if the corpora had one index, from any thread.

    Each search looks for their states anew. It calls `on_indexing` before a state's first indexing.
    """

    def __init__(self, *corpora: Path, on_indexing: Callable[[], object] = lambda: None) -> None:
        self._corpora, self._on_indexing = corpora, on_indexing
        self._lock, self._states = Lock(), dict[str, SearchedState]()

    def states(self) -> list[SearchedState]:
        """Return the states in an order that all processes share, so that none can deadlock."""
        folders = {os.path.realpath(s.folder): s.folder for s in find_states(*self._corpora)}
        self._states = {
            key: self._states.get(key) or SearchedState(folders[key], self._on_indexing)
            for key in sorted(folders)
        }
        return list(self._states.values())

    def search(
        self, query: str, limit: int = DEFAULT_LIMIT, filters: Filters | None = None
    ) -> Answer:
        """Raises ValueError for a bad argument, and RunError if no state can be searched."""
        check_search_options(query, limit)
        with self._lock:
            states = self.states()
            for _ in range(2):
                if answer := _try_search(states, query, limit, filters or Filters()):
                    return answer
        raise RunError(f"The index of {self._corpora[0]} is damaged, also when it is built again.")


def check_search_options(query: object, limit: object) -> None:
    """Raise ValueError unless both are valid."""
    if not isinstance(query, str):
        raise ValueError("the query must be text")
    if not isinstance(limit, int) or not 1 <= limit <= MOST_HITS:
        raise ValueError(f"limit takes a number from 1 to {MOST_HITS}")


def _try_search(
    states: list[SearchedState], query: str, limit: int, filters: Filters
) -> Answer | None:
    """Return the answer, or None if an index has proved wrong, and is to be built again."""
    opened, warnings = dict[SearchedState, tuple[Corpus, Index]](), list[str]()
    with ExitStack() as stack:
        for state in states:
            try:
                opened[state] = stack.enter_context(state.opened())
            except RunError as error:
                warnings.append(str(error))
        if not opened:
            raise RunError(" ".join(warnings))
        analyzer = stack.enter_context(closing(Analyzer()))
        try:
            starts = starts_of(corpus for corpus, _ in opened.values())
            shelves = [
                Shelf(corpus, index, state.rows(index, filters, starts))
                for state, (corpus, index) in opened.items()
            ]
            if query.strip() and (model := _model(list(opened), warnings)):
                shelves = _with_meaning(shelves, list(opened), model, query, warnings)
            words = WordQuery(query, [shelf.index for shelf in shelves], analyzer)
            return Answer(best_hits(shelves, words, limit), warnings)
        except OutdatedIndex:
            for state in opened:
                state.index_file.is_suspect = True
        except READ_ERRORS as error:
            if not is_damage(error):
                raise unusable(states[0].index_file.path, error) from error
            for state in opened:
                state.index_file.discard()
    return None


def _model(states: Sequence[SearchedState], warnings: list[str]) -> Model | None:
    """Return the model that the corpus was indexed with, if it was, and if that can be run."""
    files = corpus_model(state.vectors.file for state in states)
    if not has_runtime():
        return None
    if files is None:
        # An empty file is one that `index` has just created.
        paths = (state.vectors.file.path for state in states)
        if path := next((each for each in paths if each.exists() and each.stat().st_size), None):
            warnings.append(f"{_BY_WORDS} Cannot read {path}. Run `sitesheaf index`.")
        return None
    try:
        return load_model(files)
    except RunError as error:
        warnings.append(f"{_BY_WORDS} {error} Run `sitesheaf index`.")
        return None


def _with_meaning(
    shelves: list[Shelf], states: list[SearchedState], model: Model, query: str, warnings: list[str]
) -> list[Shelf]:
    pairs, siblings = list(zip(states, shelves, strict=True)), [s.vectors.file for s in states]
    for state, shelf in pairs:
        state.vectors.load(shelf.index, model)
    end = monotonic() + _CATCH_UP_SECONDS
    if left := sum(s.vectors.catch_up(shelf.index, model, siblings, end) for s, shelf in pairs):
        warnings.append(
            f"Chunks that are found only by their words so far: {left:,}. Run `sitesheaf index`."
        )
    vector = model.query(query)
    return [
        replace(shelf, likeness=state.vectors.likeness(shelf.index, model, vector))
        for state, shelf in pairs
    ]


def _values(given: Choice, name: str) -> tuple[str, ...]:
    listed = [*given] if isinstance(given, list | tuple | set) else [given or ""]
    if not all(isinstance(each, str) for each in listed):
        raise ValueError(f"{name} takes text, or a list of texts")
    return tuple(filter(None, (value.strip() for each in listed for value in each.split(","))))


def _known_type(given: str) -> str:
    """Return the type of this name, or of this ending, as in `docx`."""
    if kind := given if given in readers() else type_of_name(f".{given}"):
        return kind
    raise ValueError(f"there is no type {given}; {suggest(given, readers())}")


def _language_tag(given: str) -> str:
    return given.lower().replace("_", "-")
