"""The network, written once for NumPy, which runs it, and PyTorch, which trains it.

Each round pools the blocks up into the elements that hold them, then gives each block what its
elements, its neighbours and the whole page have found. The blocks of an element are consecutive,
so every pooling is a difference of running sums, and the cost does not depend on the depth.
"""

from collections.abc import Mapping

from .arrays import Array, Operations
from .features import Features

ROUNDS = 2


def block_logits(page: Features, weights: Mapping[str, Array], operations: Operations) -> Array:
    join, take, product = operations.join, operations.take, operations.product
    running_sum = operations.running_sum

    def layer(name: str, inputs: Array, context: Array = 0) -> Array:
        return operations.activate(product(inputs, weights[name]) + (weights[f"{name}+"] + context))

    bags = operations.bag_sums(weights["words"], page.bags)
    inputs = join(page.block_numbers, take(bags, page.text_bags), take(bags, page.opener_bags))
    blocks = layer("block", inputs)
    elements = layer("element", join(page.element_numbers, take(bags, page.element_bags)))
    width = blocks.shape[1]
    for round in range(ROUNDS):
        running = running_sum(blocks * page.block_mass)
        pooled = (take(running, page.ends) - take(running, page.starts)) / page.element_mass
        whole = join(pooled[:1], elements[:1], bags[-1:]) @ weights[f"page{round}"]
        inputs = join(elements, pooled, take(elements, page.parents))
        elements = elements + layer(f"up{round}", inputs, whole[:, :width])
        told = product(elements, weights[f"tell{round}"])
        begun, ended = running_sum(told), running_sum(take(told, page.by_end))
        inputs = join(
            blocks,
            take(blocks, page.neighbours).reshape(len(blocks), -1),
            running[:-1] / page.element_mass[:1],
            take(elements, page.holders),
            (take(begun, page.opened) - take(ended, page.closed)) * page.depth_scale,
        )
        blocks = blocks + layer(f"down{round}", inputs, whole[:, width:])
    return product(layer("last", blocks), weights["out"])
