"""The network, written once for NumPy, which runs it, and PyTorch, which trains it.

Each round pools the blocks up into the elements that hold them, then gives each block what its
elements, its neighbours and the whole page have found. The blocks of an element are consecutive,
so every pooling is a difference of running sums, and the cost does not depend on the depth.

After the first round it guesses which blocks are content. The second round gets as input where that
text lies and what it is like.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .features import Features
from .measures import Array

# In letters. It keeps the shares steady on a page where next to nothing is believed to be content.
_LEAST_TEXT = 20
# OpenBLAS shares a larger product among threads, which then spin while we work on in Python.
_LARGEST_PRODUCT = 2**18 - 1


class _Feedback(NamedTuple):
    """Extra input columns for the second round, made from the first guess."""

    page: tuple[Array, ...] = ()
    elements: tuple[Array, ...] = ()
    blocks: tuple[Array, ...] = ()


class Operations:
    """The network's array operations in NumPy. Training overrides them with PyTorch's."""

    def product(self, rows: Array, matrix: Array) -> Array:
        """Multiply in slices too small for threads, so that no process-wide limit is needed."""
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

    def take(self, rows: Array, indexes: Array) -> Array:
        return rows.take(indexes, 0)

    def bag_sums(self, words: Array, bags: Array) -> Array:
        return words.take(bags.T, 0).sum(0)

    def running_sum(self, rows: Array) -> Array:
        """Return an array whose row n is the sum of the first n rows."""
        sums = np.zeros((len(rows) + 1, rows.shape[1]), np.float32)
        # Taken in pairs, as complex numbers, the columns add up in less than half the time.
        np.add.accumulate(rows.view(np.complex64), 0, out=sums[1:].view(np.complex64))
        return sums


class Network:
    def __init__(self, weights: Mapping[str, Array], operations: Operations) -> None:
        self._weights, self._operations = weights, operations

    def logits(self, page: Features) -> tuple[Array, Array]:
        """Return each block's logit after the first round, and its final one."""
        weights, operations = self._weights, self._operations
        join, take = operations.join, operations.take
        bags = operations.bag_sums(weights["words"], page.bags)
        inputs = join(page.block_numbers, take(bags, page.text_bags), take(bags, page.opener_bags))
        blocks = self._layer("block", inputs)
        elements = self._layer("element", join(page.element_numbers, take(bags, page.element_bags)))
        blocks, elements = self._round(0, page, blocks, elements, bags[-1:], _Feedback())
        guess = operations.product(blocks, weights["guess"]) + weights["guess+"]
        feedback = self._feedback(page, blocks, guess)
        blocks, _ = self._round(1, page, blocks, elements, bags[-1:], feedback)
        return guess, operations.product(self._layer("last", blocks), weights["out"])

    def _round(
        self,
        number: int,
        page: Features,
        blocks: Array,
        elements: Array,
        words: Array,
        feedback: _Feedback,
    ) -> tuple[Array, Array]:
        weights, operations, width = self._weights, self._operations, blocks.shape[1]
        join, take, running_sum = operations.join, operations.take, operations.running_sum
        running = running_sum(blocks * page.block_mass)
        pooled = (take(running, page.ends) - take(running, page.starts)) / page.element_mass
        whole = join(pooled[:1], elements[:1], words, *feedback.page) @ weights[f"page{number}"]
        # An element's first block is often the heading that says what it is.
        around = take(elements, page.parents), take(blocks, page.starts)
        inputs = join(elements, pooled, *around, *feedback.elements)
        elements = elements + self._layer(f"up{number}", inputs, whole[:, :width])
        messages = operations.product(elements, weights[f"tell{number}"])
        begun, ended = running_sum(messages), running_sum(take(messages, page.by_end))
        inputs = join(
            blocks,
            take(blocks, page.neighbours).reshape(len(blocks), -1),
            running[:-1] / page.element_mass[:1],
            take(elements, page.holders),
            (take(begun, page.opened) - take(ended, page.closed)) * page.depth_scale,
            *feedback.blocks,
        )
        return blocks + self._layer(f"down{number}", inputs, whole[:, width:]), elements

    def _feedback(self, page: Features, blocks: Array, guess: Array) -> _Feedback:
        operations, take = self._operations, self._operations.take
        believed = operations.logistic(guess) * page.lengths
        total = believed.sum().reshape(1, 1) + _LEAST_TEXT
        # The believed text before each block: as a share of it all, and in paragraphs.
        running = operations.running_sum(operations.join(believed / total, believed / 200))
        before = take(running, page.starts)
        held = take(running, page.ends) - before
        share, amount = held[:, :1], operations.log(held[:, 1:] + 1) / 2
        return _Feedback(
            ((blocks * believed).sum(0) / total, operations.log(total) / 2 - 4),
            (share, amount, before[:, :1], take(share, page.parents)),
            (running[:-1, :1],),
        )

    def _layer(self, name: str, inputs: Array, context: Array = 0) -> Array:
        weighted = self._operations.product(inputs, self._weights[name])
        weighted += self._weights[f"{name}+"] + context
        return self._operations.activate(weighted)
