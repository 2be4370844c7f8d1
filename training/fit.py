"""Fit the network's weights to examples."""

import random
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch.nn import functional

from sitesheaf.formats.html.main.features import Features
from sitesheaf.formats.html.main.network import ROUNDS, block_logits

_DATASET_WEIGHTS = {"wcxb": 1, "aeb": 2, "made": 2}


@dataclass(frozen=True)
class Recipe:
    width: int = 32
    word_width: int = 4
    epochs: int = 8
    pages_per_step: int = 4
    learning_rate: float = 4e-3
    decay: float = 0.3
    dropout: float = 0.1
    # The share of words hidden, and of pages that lose all their text's words, as if foreign.
    word_dropout: float = 0.3
    foreign_share: float = 0.15
    f1_weight: float = 1.0
    made_per_epoch: int = 400


@dataclass
class Example:
    dataset: str
    features: Features
    word_counts: np.ndarray
    shares: np.ndarray


def fit(
    real: list[Example], made: list[Example], word_count: int, recipe: Recipe, seed: int
) -> dict[str, np.ndarray]:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    dice = random.Random(seed)
    weights = _initial_weights(real[0].features, word_count, recipe)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=recipe.decay, fused=True)
    pages: list[Example] = []
    for _ in range(recipe.epochs):
        epoch = real + dice.sample(made, recipe.made_per_epoch)
        pages += dice.sample(epoch, len(epoch))
    steps = range(0, len(pages), recipe.pages_per_step)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, recipe.learning_rate, len(steps), pct_start=0.1, cycle_momentum=False
    )
    for start in steps:
        for example in pages[start : start + recipe.pages_per_step]:
            _loss(example, weights, recipe, dice).backward()
        weights["words"].grad[0] = 0
        torch.nn.utils.clip_grad_norm_(weights.values(), 2.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return {name: values.detach().numpy() for name, values in weights.items()}


def _initial_weights(sample: Features, word_count: int, recipe: Recipe) -> dict[str, torch.Tensor]:
    width, words = recipe.width, recipe.word_width
    layers = {
        "block": sample.block_numbers.shape[1] + 2 * words,
        "element": sample.element_numbers.shape[1] + words,
        "last": width,
    }
    shapes = {"out": (width, 1)}
    for round in range(ROUNDS):
        layers |= {f"up{round}": 3 * width, f"down{round}": 7 * width}
        shapes |= {f"page{round}": (2 * width + words, 2 * width), f"tell{round}": (width, width)}
    shapes |= {name: (inputs, width) for name, inputs in layers.items()}
    weights = {name: torch.randn(shape) * 0.7 / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights |= {f"{name}+": torch.zeros(width) for name in layers}
    weights["words"] = torch.randn(word_count + 1, words) * 0.02
    weights["words"][0] = 0
    return {name: values.requires_grad_() for name, values in weights.items()}


def _loss(
    example: Example, weights: dict[str, torch.Tensor], recipe: Recipe, dice: random.Random
) -> torch.Tensor:
    page = Features(**{name: torch.from_numpy(v) for name, v in vars(example.features).items()})
    is_shown = torch.rand(len(page.bags), page.bags.shape[1]) > recipe.word_dropout
    is_shown[: page.text_bags[0], 0] = True
    if dice.random() < recipe.foreign_share:
        is_shown[page.text_bags] = False
    page = replace(page, bags=page.bags * is_shown)

    def perturb(values: torch.Tensor) -> torch.Tensor:
        # One mask for the whole page: noise that differs from block to block would average out.
        return values * functional.dropout(torch.ones(values.shape[-1]), recipe.dropout)

    logits = block_logits(page, weights, torch, perturb)
    counts, shares = (torch.from_numpy(v).float() for v in (example.word_counts, example.shares))
    # In a manual, a heading or a signature matters as much as a paragraph.
    importance = counts ** (0.3 if example.dataset == "made" else 0.7)
    errors = functional.binary_cross_entropy_with_logits(logits, shares, reduction="none")
    kept = torch.sigmoid(logits) * counts
    f1 = 2 * (kept * shares).sum() / (kept.sum() + (counts * shares).sum() + 1)
    loss = (errors * importance).sum() / (importance.sum() + 1) + recipe.f1_weight * (1 - f1)
    return loss * _DATASET_WEIGHTS[example.dataset]
