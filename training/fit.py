"""Fit the network's weights to examples."""

import random
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.lr_scheduler import LambdaLR

from sitesheaf.formats.html.main.features import Features
from sitesheaf.formats.html.main.network import Network, Operations

from .examples import Example
from .pages import KINDS

# The small data sets count double.
_DATASET_WEIGHTS = {"aeb": 2, "zh-article": 2, "zh-forum": 2}
# How many pages of the data sets that we make are drawn for each epoch. Others are taken whole.
_DRAWN = {"made": 200, "shortened": 100}
_WARM_UP = 0.08


@dataclass(frozen=True)
class Recipe:
    width: int = 24
    word_width: int = 8
    epochs: int = 7
    pages_per_step: int = 8
    # Muon fits the hidden layers, in about half the epochs that Adam needs. Adam fits the rest.
    muon_rate: float = 0.012
    adam_rate: float = 0.0065
    decay: float = 0.3
    dropout: float = 0.1
    # The share of words hidden, and of pages that lose all their text's words, as if foreign.
    word_dropout: float = 0.3
    foreign_share: float = 0.15
    f1_weight: float = 0.7
    guess_weight: float = 0.3
    # Telling what kind of page it is helps it to learn where each kind's content ends.
    kind_weight: float = 0.1


class _TorchOperations(Operations):
    def __init__(self, dropout: float) -> None:
        self._dropout = dropout

    def product(self, rows: Tensor, matrix: Tensor) -> Tensor:
        return rows @ matrix

    def activate(self, values: Tensor) -> Tensor:
        return self._thinned(torch.relu(values))

    def logistic(self, values: Tensor) -> Tensor:
        return torch.sigmoid(values)

    def log(self, values: Tensor) -> Tensor:
        return torch.log(values)

    def join(self, *columns: Tensor) -> Tensor:
        return torch.cat(columns, 1)

    def take(self, rows: Tensor, indexes: Tensor) -> Tensor:
        return rows.index_select(0, indexes)

    def bag_sums(self, words: Tensor, bags: Tensor) -> Tensor:
        return self._thinned(functional.embedding_bag(bags, words, mode="sum", padding_idx=0))

    def running_sum(self, rows: Tensor) -> Tensor:
        return functional.pad(rows, (0, 0, 1, 0)).cumsum(0)

    def _thinned(self, values: Tensor) -> Tensor:
        # One mask for the whole page: noise that differs from block to block would average out.
        return values * functional.dropout(torch.ones(values.shape[-1]), self._dropout)


def fit(
    examples: list[Example], word_count: int, recipe: Recipe, seed: int
) -> dict[str, np.ndarray]:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    dice = random.Random(seed)
    weights = _initial_weights(examples[0].features, word_count, recipe)
    pages: list[Example] = []
    for _ in range(recipe.epochs):
        epoch = [example for example in examples if example.dataset not in _DRAWN]
        for dataset, count in _DRAWN.items():
            pool = [example for example in examples if example.dataset == dataset]
            epoch += dice.sample(pool, min(count, len(pool)))
        pages += dice.sample(epoch, len(epoch))
    steps = range(0, len(pages), recipe.pages_per_step)

    def rate(step: int) -> float:
        return min((step + 1) / len(steps) / _WARM_UP, 1 - step / len(steps))

    schedules = [LambdaLR(optimiser, rate) for optimiser in _optimisers(weights, recipe)]
    for start in steps:
        for example in pages[start : start + recipe.pages_per_step]:
            _loss(example, weights, recipe, dice).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), recipe.pages_per_step**0.5, foreach=True)
        for schedule in schedules:
            schedule.optimizer.step()
            schedule.optimizer.zero_grad()
            schedule.step()
    weights["out"] = weights["out"][:, :1]
    return {name: values.detach().numpy() for name, values in weights.items()}


def _optimisers(weights: dict[str, Tensor], recipe: Recipe) -> list[torch.optim.Optimizer]:
    hidden = {name for name, values in weights.items() if values.shape[1:] == (recipe.width,)}
    layers = [values for name, values in weights.items() if name in hidden]
    rest = [values for name, values in weights.items() if name not in hidden]
    # Both multiply the decay by their rate.
    decay = recipe.decay * recipe.adam_rate / recipe.muon_rate
    return [
        torch.optim.Muon(layers, recipe.muon_rate, decay, momentum=0.9, ns_steps=4),
        torch.optim.AdamW(rest, recipe.adam_rate, weight_decay=recipe.decay, fused=True),
    ]


def _initial_weights(sample: Features, word_count: int, recipe: Recipe) -> dict[str, Tensor]:
    width, words = recipe.width, recipe.word_width
    # The second round also has the hints from the guess.
    layers = {
        "block": (sample.block_numbers.shape[1] + 2 * words, width),
        "element": (sample.element_numbers.shape[1] + words, width),
        "up0": (4 * width, width),
        "down0": (7 * width, width),
        "guess": (width, 1),
        "up1": (4 * width + 4, width),
        "down1": (7 * width + 1, width),
        "last": (width, width),
    }
    shapes = layers | {
        "page0": (2 * width + words, 2 * width),
        "page1": (3 * width + words + 1, 2 * width),
        "tell0": (width, width),
        "tell1": (width, width),
        "out": (width, 1 + len(KINDS)),
    }
    weights = {name: torch.randn(shape) * 0.7 / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights |= {f"{name}+": torch.zeros(outputs) for name, (_, outputs) in layers.items()}
    weights["words"] = torch.randn(word_count + 1, words) * 0.02
    weights["words"][0] = 0
    return {name: values.requires_grad_() for name, values in weights.items()}


def _loss(
    example: Example, weights: dict[str, Tensor], recipe: Recipe, dice: random.Random
) -> Tensor:
    page = Features(**{name: torch.from_numpy(v) for name, v in vars(example.features).items()})
    is_shown = torch.rand(page.bags.shape) > recipe.word_dropout
    is_shown[: page.text_bags[0], 0] = True
    if dice.random() < recipe.foreign_share:
        is_shown[page.text_bags] = False
    page = replace(page, bags=page.bags * is_shown)
    guess, outputs = Network(weights, _TorchOperations(recipe.dropout)).logits(page)
    logits, labels = outputs[:, 0], example.labels
    shares, importance = (torch.from_numpy(v).float() for v in (labels.shares, labels.importance))
    errors = [
        functional.binary_cross_entropy_with_logits(each, shares, importance, reduction="sum")
        for each in (logits, guess[:, 0])
    ]
    loss = (errors[0] + recipe.guess_weight * errors[1]) / (importance.sum() + 1)
    if labels.word_counts is not None:
        counts = torch.from_numpy(labels.word_counts).float()
        kept = torch.sigmoid(logits) * counts
        f1 = 2 * (kept * shares).sum() / (kept.sum() + (counts * shares).sum() + 1)
        loss = loss + recipe.f1_weight * (1 - f1)
    if example.kind in KINDS:
        kinds = outputs[:, 1:].mean(0).log_softmax(0)
        loss = loss - recipe.kind_weight * kinds[KINDS.index(example.kind)]
    return loss * _DATASET_WEIGHTS.get(example.dataset, 1)
