"""Embed the chunks that lack a vector, and measure how like a query each chunk is."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

from .embedding import Model
from .files import may_write
from .index import Index
from .vectors import Matrix, Vectors, packed

if TYPE_CHECKING:
    from numpy.typing import NDArray

# How many chunks a search embeds between two looks at the clock.
_FEW = 8


class Likeness(NamedTuple):
    """How like a query each of a state's chunks is: 1 for the same text, 0 for an unrelated one."""

    # The rows that have a vector, in rising order.
    rows: "NDArray[Any]"
    values: "NDArray[Any]"

    def of(self, row: int) -> float | None:
        at = self.rows.searchsorted(row)
        return float(self.values[at]) if at < len(self.rows) and self.rows[at] == row else None

    def best(self, count: int, among: set[int] | None) -> Iterator[tuple[float, int]]:
        """Return the highest values with their rows, the highest first."""
        import numpy as np

        rows, values = self
        if among is not None:
            is_wanted = np.isin(rows, np.fromiter(among, np.int64, len(among)))
            rows, values = rows[is_wanted], values[is_wanted]
        top = np.argpartition(-values, count)[:count] if len(rows) > count else np.arange(len(rows))
        top = top[np.argsort(-values[top])]
        return zip(values[top].tolist(), rows[top].tolist(), strict=True)


class _Loaded(NamedTuple):
    # The index's generation, the vectors' stamp and the model's digest that it is good for.
    stamp: object
    matrix: Matrix
    # The rows that have a vector, and where in the matrix each one's is.
    rows: "NDArray[Any]"
    places: "NDArray[Any]"
    missing: list[int]


class StateVectors:
    """A state's vectors, kept in memory from one search to the next."""

    def __init__(self, folder: Path) -> None:
        self.file = Vectors(folder)
        self._loaded: _Loaded | None = None

    def catch_up(self, index: Index, model: Model, siblings: Sequence[Vectors], end: float) -> int:
        """Embed what lacks a vector until the `monotonic` time `end`. Return what is left."""
        missing = self.load(index, model).missing
        former = self.file.model() if missing else None
        is_ours = not former or former.digest == model.files.digest
        if missing and is_ours and monotonic() < end and may_write(self.file.path):
            # The search can do without them, so it does not fail for a full disk.
            with suppress(sqlite3.Error, OSError):
                if not former:
                    self.file.use(model.files)
                for _ in embed(missing, index.embedded_texts, model, self.file, siblings, _FEW):
                    if monotonic() > end:
                        break
        return len(self.load(index, model).missing)

    def likeness(self, index: Index, model: Model, query: "NDArray[Any]") -> Likeness:
        _, matrix, rows, places, _ = self.load(index, model)
        cosines = (matrix.vectors @ query)[places] if len(rows) else rows
        return Likeness(rows, (cosines - model.baseline) / (1 - model.baseline))

    def load(self, index: Index, model: Model) -> _Loaded:
        import numpy as np

        stamp = index.info().generation, self.file.stamp(), model.files.digest
        if not self._loaded or self._loaded.stamp != stamp:
            self._loaded, own = None, self.file.model()
            is_comparable = own and own.digest == model.files.digest
            nothing = Matrix(np.empty(0, np.int64), np.empty((0, 0)))
            matrix = self.file.matrix(model.width) if is_comparable else nothing
            pairs = np.fromiter(index.vector_keys(), np.dtype((np.int64, 2))).reshape(-1, 2)
            rows, keys = pairs[pairs[:, 0].argsort()].T
            is_known = np.isin(keys, matrix.keys)
            places = matrix.keys.searchsorted(keys[is_known])
            missing = list(dict.fromkeys(keys[~is_known].tolist()))
            self._loaded = _Loaded(stamp, matrix, rows[is_known], places, missing)
        return self._loaded


def embed(
    keys: Sequence[int],
    texts_of: Callable[[list[int]], dict[int, str]],
    model: Model,
    into: Vectors,
    siblings: Sequence[Vectors],
    step: int,
) -> Iterator[tuple[int, int]]:
    """Store the vectors for these keys, a step at a time, taking those that other states have.

    After each step, yield how many keys it has dealt with, and how many of them it has embedded.
    """
    usable = [
        each for each in siblings if (own := each.model()) and own.digest == model.files.digest
    ]
    for start in range(0, len(keys), step):
        wanted = keys[start : start + step]
        found = {key: vector for each in usable for key, vector in each.stored(wanted).items()}
        texts = texts_of([key for key in wanted if key not in found])
        made = map(packed, model.passages(list(texts.values())))
        into.add(model.files, found | dict(zip(texts, made, strict=True)))
        yield len(wanted), len(texts)
