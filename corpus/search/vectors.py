"""A state's vectors, by the hash of the text that each stands for.

They have a file of their own, since they take long to make, and the index is often built again.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..store.damage import READ_ERRORS
from . import VECTORS_FILE
from .embedding import ModelFiles
from .files import connect, create_beside_state

if TYPE_CHECKING:
    from numpy.typing import NDArray

# In seconds. Every transaction on this file is short.
_PATIENCE = 20
_WIDTH = "iif(typeof(vector) = 'blob', length(vector), 0)"


class Matrix(NamedTuple):
    # In rising order.
    keys: "NDArray[Any]"
    # A row of length 1 for each key.
    vectors: "NDArray[Any]"


class Vectors:
    """Its methods raise `sqlite3.Error` or `OSError` only where they write."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / VECTORS_FILE

    def model(self) -> ModelFiles | None:
        """Return the model that made them, if there are any."""
        row = next(self._rows("SELECT name, folder, digest FROM model"), None)
        return row and ModelFiles(*row)

    def stamp(self) -> tuple[int, int] | None:
        """Return what changes whenever they do."""
        with suppress(OSError):
            return (status := self.path.stat()).st_mtime_ns, status.st_size

    def keys(self) -> set[int]:
        return {key for (key,) in self._rows("SELECT key FROM vectors")}

    def stored(self, keys: Iterable[int]) -> dict[int, bytes]:
        query = "SELECT key, vector FROM vectors WHERE key IN (SELECT value FROM json_each(?))"
        return dict(self._rows(query, str(list(keys))))

    def matrix(self, width: int) -> Matrix:
        """Return the vectors of this width. Any other is damaged."""
        import numpy as np

        found, data = [], bytearray()
        query = f"SELECT key, vector FROM vectors WHERE {_WIDTH} = ?"
        for key, vector in self._rows(query, width):
            found.append(key)
            data += vector
        order = (keys := np.array(found, np.int64)).argsort()
        vectors = np.frombuffer(data, np.int8).reshape(-1, width)[order].astype(np.float32)
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(min=1)[:, None]
        return Matrix(keys[order], vectors)

    def use(self, model: ModelFiles) -> None:
        """Make this the state's model. The vectors of another, or a damaged file, are dropped."""
        if (former := self.model()) == model and self._is_sound():
            return
        if not (former and former.digest == model.digest and self._is_sound()):
            self.path.unlink(missing_ok=True)
        create_beside_state(self.path)
        with self._writing() as database:
            database.execute("CREATE TABLE IF NOT EXISTS model (name, folder, digest)")
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, vector)")
            database.execute("DELETE FROM model")
            database.execute("INSERT INTO model VALUES (?, ?, ?)", model)

    def add(self, model: ModelFiles, vectors: Mapping[int, bytes]) -> None:
        # Another process may have changed the model meanwhile.
        insert = "INSERT OR IGNORE INTO vectors SELECT ?, ? FROM model WHERE digest = ?"
        with self._writing() as database:
            database.executemany(insert, ((*each, model.digest) for each in vectors.items()))

    def keep_only(self, keys: Iterable[int]) -> None:
        """Delete the vectors of texts that are gone, since a vector tells much of its text."""
        if unused := self.keys().difference(keys):
            with self._writing() as database:
                database.executemany("DELETE FROM vectors WHERE key = ?", zip(unused))

    def predate(self, erased_run: int) -> bool:
        """True if there may be vectors of texts that this run, or an earlier one, has erased."""
        (known,) = next(self._rows("PRAGMA user_version"), (0,))
        return self.path.exists() and known != erased_run

    def erase_all_but(self, keys: Iterable[int], erased_run: int) -> None:
        """Keep only these, as of that run. A damaged file may hide others, so it goes whole."""
        if not self._is_sound():
            self.path.unlink(missing_ok=True)
            return
        self.keep_only(keys)
        with self._writing() as database:
            database.execute(f"PRAGMA user_version = {erased_run:d}")

    def _is_sound(self) -> bool:
        widths = list(self._rows(f"SELECT DISTINCT {_WIDTH} FROM vectors"))
        return len(widths) <= 1 and list(self._rows("PRAGMA quick_check")) == [("ok",)]

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with closing(connect(self.path, _PATIENCE)) as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        """Yield no more rows once the file is missing or damaged. Its texts then lack vectors."""
        with suppress(*READ_ERRORS):
            # "rw" opens a read-only file too, and rolls back what a killed writer has left.
            uri = f"{self.path.as_uri()}?mode=rw"
            with closing(sqlite3.connect(uri, _PATIENCE, uri=True)) as database:
                yield from database.execute(query, values)


def corpus_model(files: Iterable[Vectors]) -> ModelFiles | None:
    """Return the model that most of these states were indexed with."""
    models = [model for each in files if (model := each.model())]
    uses = Counter(model.digest for model in models)
    return max(models, key=lambda model: uses[model.digest], default=None)


def packed(vector: "NDArray[Any]") -> bytes:
    """Return a vector's direction in a byte for each number."""
    return (vector * (127 / (abs(vector).max() or 1))).round().astype("int8").tobytes()
