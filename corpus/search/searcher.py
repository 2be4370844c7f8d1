"""Search a state through an index that is brought up to date first."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from threading import Lock

from ..errors import RunError
from ..records import Chunk
from ..store.corpus import Corpus, open_corpus
from ..store.database import FILE_NAME as STATE_FILE_NAME
from ..store.database import is_owner
from .index import Index
from .ranking import rank

# A file of its own, so that no run waits for a search.
FILE_NAME = "search.sqlite"
DEFAULT_LIMIT = 5
MOST_HITS = 1000

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Hit(Chunk):
    """A chunk that a search found, with its record's source and title."""

    source: str
    title: str
    score: float


class Searcher:
    """Searches one state, from any thread. It calls `on_indexing` before the first indexing."""

    def __init__(self, folder: Path, on_indexing: Callable[[], object] = lambda: None) -> None:
        self._folder, self._on_indexing = folder, on_indexing
        self._path = folder.expanduser().absolute() / FILE_NAME
        self._lock = Lock()
        # The index of a state that we may not write to. It lasts as long as this object.
        self._private: sqlite3.Connection | None = None

    def search(self, query: str, limit: int = DEFAULT_LIMIT) -> list[Hit]:
        """Return the best hits. Raises ValueError for a bad argument, RunError for a bad state."""
        check_search_options(query, limit)
        with self._lock, open_corpus(self._folder) as corpus:
            try:
                return self._search_repairing(corpus, query, limit)
            except (sqlite3.OperationalError, OSError) as error:
                advice = "Free some disk space, or check its permissions."
                raise RunError(f"Cannot use the index {self._path}: {error}. {advice}") from error

    def _search_repairing(self, corpus: Corpus, query: str, limit: int) -> list[Hit]:
        # The state's owner could not bring up to date an index that another user has made.
        if not is_owner(self._path.with_name(STATE_FILE_NAME)) or not all(
            os.access(each, os.W_OK) for each in (self._path.parent, self._path) if each.exists()
        ):
            return self._search_read_only(corpus, query, limit)
        try:
            with closing(self._open()) as database:
                return self._search(database, corpus, query, limit)
        except sqlite3.DatabaseError as error:
            if _code(error) not in _DAMAGED:
                raise
        # The index holds nothing that the state does not, so a damaged one is built again.
        self._path.unlink(missing_ok=True)
        with closing(self._open()) as database:
            return self._search(database, corpus, query, limit)

    def _open(self) -> sqlite3.Connection:
        # The index holds the state's text, so it gets the state's permissions.
        if not self._path.exists():
            state = self._path.with_name(STATE_FILE_NAME).stat()
            self._path.touch(state.st_mode & 0o666 | 0o600)
            with suppress(OSError):
                os.chown(self._path, state.st_uid, state.st_gid, follow_symlinks=False)
        return _connect(self._path)

    def _search_read_only(self, corpus: Corpus, query: str, limit: int) -> list[Hit]:
        uri = f"{self._path.as_uri()}?mode=ro"
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(uri, uri=True)) as stored:
            stored.execute("BEGIN")
            if (hits := _current_hits(Index(stored), corpus, query, limit)) is not None:
                return hits
            if self._private is None:
                self._private = _connect("")
                stored.backup(self._private)
        self._private = self._private or _connect("")
        return self._search(self._private, corpus, query, limit)

    def _search(
        self, database: sqlite3.Connection, corpus: Corpus, query: str, limit: int
    ) -> list[Hit]:
        while True:
            try:
                return self._try_search(database, corpus, query, limit)
            except sqlite3.OperationalError as error:
                # Another search is updating the index. Ctrl-C works only between SQLite's waits.
                if _code(error) != sqlite3.SQLITE_BUSY:
                    raise

    def _try_search(
        self, database: sqlite3.Connection, corpus: Corpus, query: str, limit: int
    ) -> list[Hit]:
        index = Index(database)
        with database:
            database.execute("BEGIN")
            if (hits := _current_hits(index, corpus, query, limit)) is not None:
                return hits
        # One transaction, or a search on another snapshot of the state could update it in between.
        with database:
            database.execute("BEGIN EXCLUSIVE")
            if not index.info().stamp:
                self._on_indexing()
            index.update(corpus)
            return _current_hits(index, corpus, query, limit) or []


def erase_from_index(folder: Path, state: sqlite3.Connection) -> None:
    """Take the texts that a run has erased out of the state's index, if it has one."""
    if not (path := folder / FILE_NAME).exists():
        return
    with suppress(sqlite3.DatabaseError), closing(_connect(path)) as database, database:
        database.execute("BEGIN EXCLUSIVE")
        if Index(database).erase_outdated(Corpus(state, folder)):
            return
    # It is busy, damaged or another release's. The next search builds it again.
    path.unlink(missing_ok=True)


def check_search_options(query: object, limit: object) -> None:
    """Raise ValueError unless both are valid."""
    if not isinstance(query, str):
        raise ValueError("the query must be text")
    if not isinstance(limit, int) or not 1 <= limit <= MOST_HITS:
        raise ValueError(f"limit takes a number from 1 to {MOST_HITS}")


def _current_hits(index: Index, corpus: Corpus, query: str, limit: int) -> list[Hit] | None:
    """Return the hits, or None if the index is out of date."""
    if not index.is_current(corpus):
        return None
    ranked = rank(index, query, limit)
    # A state that has replaced another could have the same stamp by chance.
    if any(
        corpus.version(each.text_version.source) != each.text_version.version for _, each in ranked
    ):
        return None
    return [
        Hit(**passage.chunk, source=passage.source, title=passage.title, score=round(score, 4))
        for score, passage in ranked
    ]


def _connect(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=1, check_same_thread=False)
    database.execute("PRAGMA secure_delete = ON")
    return database


def _code(error: sqlite3.Error) -> int:
    """Return SQLite's primary result code, which is the low byte."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
