"""The few array operations of the network, which training replaces with PyTorch's."""

from typing import Any

import numpy as np

# NumPy's arrays, or PyTorch's in training.
Array = Any

# OpenBLAS shares a larger product among threads, which then spin while we work on in Python.
_LARGEST_PRODUCT = 2**18 - 1


class Operations:
    def product(self, rows: Array, matrix: Array) -> Array:
        """In slices that are too small for threads, so that no process-wide limit is needed."""
        step = _LARGEST_PRODUCT // matrix.size
        if len(rows) <= step:
            return rows @ matrix
        result = np.empty((len(rows), matrix.shape[1]), np.float32)
        for start in range(0, len(rows), step):
            np.matmul(rows[start : start + step], matrix, out=result[start : start + step])
        return result

    def activate(self, values: Array) -> Array:
        return np.maximum(values, 0, out=values)

    def logistic(self, values: Array) -> Array:
        return 0.5 + 0.5 * np.tanh(values / 2)

    def log(self, values: Array) -> Array:
        return np.log(values)

    def join(self, *columns: Array) -> Array:
        return np.concatenate(columns, 1)

    def take(self, rows: Array, places: Array) -> Array:
        return rows.take(places, 0)

    def bag_sums(self, words: Array, bags: Array) -> Array:
        return words.take(bags.T, 0).sum(0)

    def running_sum(self, rows: Array) -> Array:
        """Row n is the sum of the first n rows."""
        sums = np.zeros((len(rows) + 1, rows.shape[1]), np.float32)
        # Taken in pairs, as complex numbers, the columns add up in less than half the time.
        np.add.accumulate(rows.view(np.complex64), 0, out=sums[1:].view(np.complex64))
        return sums
