"""Open the files that searches keep beside a state, and its index brought up to date."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from ..errors import RunError
from ..store.corpus import Corpus
from ..store.damage import READ_ERRORS, is_damage, result_code
from ..store.database import FILE_NAME, is_owner
from . import INDEX_FILE
from .index import Index


class IndexFile:
    """One state's index. It calls `on_indexing` before it builds that from nothing."""

    def __init__(self, folder: Path, on_indexing: Callable[[], object]) -> None:
        self.path, self._on_indexing = folder / INDEX_FILE, on_indexing
        # The index of a state that we may not write to. It lasts as long as this object.
        self._private: sqlite3.Connection | None = None
        # It claims to be current, and is not.
        self.is_suspect = False

    @contextmanager
    def opened(self, corpus: Corpus) -> Iterator[Index]:
        """Yield an index that matches the corpus, and that nothing changes meanwhile."""
        with ExitStack() as stack:
            try:
                try:
                    index = self._current(corpus, stack)
                except READ_ERRORS as error:
                    if not is_damage(error):
                        raise
                    stack.close()
                    self.discard()
                    index = self._current(corpus, stack)
            except (sqlite3.OperationalError, OSError) as error:
                # The index is new by now, so any damage is the state's.
                if is_damage(error):
                    raise
                raise unusable(self.path, error) from error
            yield index

    def discard(self) -> None:
        """Have it built again, which loses nothing, since the state holds all that it does."""
        self._private, self.is_suspect = None, True
        if may_write(self.path):
            self.path.unlink(missing_ok=True)

    def _current(self, corpus: Corpus, stack: ExitStack) -> Index:
        if may_write(self.path):
            create_beside_state(self.path)
            return self._updated(stack.enter_context(closing(connect(self.path))), corpus)
        with suppress(*READ_ERRORS), ExitStack() as attempt:
            uri = f"{self.path.as_uri()}?mode=ro"
            stored = attempt.enter_context(closing(sqlite3.connect(uri, uri=True)))
            stored.execute("BEGIN")
            if not (self.is_suspect or self._private) and Index(stored).is_current(corpus):
                stack.push(attempt.pop_all())
                return Index(stored)
            if not (self.is_suspect or self._private):
                stored.backup(copy := connect(""))
                self._private = copy
        self._private = self._private or connect("")
        stack.callback(self._private.rollback)
        return self._updated(self._private, corpus)

    def _updated(self, database: sqlite3.Connection, corpus: Corpus) -> Index:
        """Return the index in a transaction for reading."""
        index = Index(database)
        # A search on another snapshot of the state may update it again before we have read it.
        while True:
            try:
                database.execute("BEGIN")
                if not self.is_suspect and index.is_current(corpus):
                    return index
                database.rollback()
                with database:
                    database.execute("BEGIN EXCLUSIVE")
                    if not index.info().stamp:
                        self._on_indexing()
                    index.update(corpus)
                self.is_suspect = False
            except sqlite3.OperationalError as error:
                database.rollback()
                # Another search is updating the index. Ctrl-C works only between SQLite's waits.
                if result_code(error) != sqlite3.SQLITE_BUSY:
                    raise


def may_write(path: Path) -> bool:
    """True if we may keep this file. The state's owner could not update another user's."""
    return is_owner(path.with_name(FILE_NAME)) and all(
        os.access(each, os.W_OK) for each in (path.parent, path) if each.exists()
    )


def create_beside_state(path: Path) -> None:
    """Create a file with the state's owner and permissions, since it gives away its text."""
    if not path.exists():
        state = path.with_name(FILE_NAME).stat()
        path.touch(state.st_mode & 0o666 | 0o600)
        with suppress(OSError):
            os.chown(path, state.st_uid, state.st_gid, follow_symlinks=False)


def connect(path: Path | str, patience: float = 1) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=patience, check_same_thread=False)
    database.execute("PRAGMA secure_delete = ON")
    return database


def unusable(path: Path, error: Exception) -> RunError:
    advice = "Free some disk space, or check its permissions."
    return RunError(f"Cannot use the index {path}: {error}. {advice}")
