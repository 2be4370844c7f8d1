"""The network, written once for NumPy, which runs it, and PyTorch, which trains it.

Each round pools the blocks up into the elements that hold them, then gives each block what its
elements, its neighbours and the whole page have found. The blocks of an element are consecutive,
so every pooling is a difference of running sums, and the cost does not depend on the depth.
"""

from collections.abc import Callable, Mapping
from typing import Any

from .block_numbers import Array
from .features import Features

ROUNDS = 2


def block_logits(
    page: Features,
    weights: Mapping[str, Array],
    arrays: Any,
    perturb: Callable[[Array], Array] = lambda values: values,
) -> Array:
    """`arrays` is the numpy or the torch module. `perturb` is training's dropout."""

    def joined(*parts: Array) -> Array:
        return arrays.concatenate(parts, axis=1)

    def layer(name: str, inputs: Array, context: Array = 0) -> Array:
        return perturb(
            arrays.maximum(inputs @ weights[name] + (weights[f"{name}+"] + context), zero)
        )

    def running_sum(values: Array) -> Array:
        return arrays.concatenate([values[:1] * 0, arrays.cumsum(values, 0)])

    zero = page.lengths[0] * 0
    bags = perturb(weights["words"][page.bags]).sum(1)
    blocks = layer(
        "block", joined(page.block_numbers, bags[page.text_bags], bags[page.opener_bags])
    )
    elements = layer("element", joined(page.element_numbers, bags[page.element_bags]))
    mass = arrays.sqrt(page.lengths + 1)[:, None]
    running_mass = running_sum(mass)
    element_mass = running_mass[page.ends] - running_mass[page.starts]
    count = len(page.lengths)
    for round in range(ROUNDS):
        running = running_sum(blocks * mass)
        pooled = (running[page.ends] - running[page.starts]) / element_mass
        whole = joined(pooled[:1], elements[:1], bags[page.page_bag]) @ weights[f"page{round}"]
        width = blocks.shape[1]
        inputs = joined(elements, pooled, elements[page.parents])
        elements = elements + layer(f"up{round}", inputs, whole[:, :width])
        told = elements @ weights[f"tell{round}"]
        above = running_sum(told)[page.opened] - running_sum(told[page.by_end])[page.closed]
        edge = blocks[:1] * 0
        padded = arrays.concatenate([edge, blocks, edge])
        inputs = joined(
            blocks,
            padded[:count],
            padded[2:],
            blocks[page.headings],
            running[:-1] / running_mass[-1],
            elements[page.holders],
            above / arrays.sqrt(page.depths),
        )
        blocks = blocks + layer(f"down{round}", inputs, whole[:, width:])
    return (layer("last", blocks) @ weights["out"])[:, 0]
