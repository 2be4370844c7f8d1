"""Train the shipped model: python -m training.train DATA

DATA holds `truth.jsonl.gz` and `pages/`. The same data and libraries give the same weights.
"""

import re
import sys
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from sitesheaf.formats.html.main.choice import WEIGHTS
from sitesheaf.formats.html.main.features import Describer

from .examples import LabelledPage, labels, parsed, vocabulary, web_pages
from .fit import Example, Recipe, fit
from .synthetic import synthetic_pages

# Networks that err differently correct each other, so they get different recipes as well as seeds.
MEMBERS = [Recipe(), Recipe(word_dropout=0.7, foreign_share=0.5), Recipe(dropout=0.25, epochs=11)]
MADE_PAGES = 1500

_examples: list[tuple[int, Example]] = []


def trained_models(
    pages: list[LabelledPage], held_out_folds: Iterable[int | None]
) -> list[dict[str, np.ndarray]]:
    """For each fold, the stored form of a model that was trained without it."""
    # Which words are common is counted over all pages; their labels play no part in it.
    words = vocabulary(pages)
    describer = Describer({word: place for place, word in enumerate(words, 1)}.get)
    prose = re.findall(r"[a-z]+", " ".join(page.truth[:2000] for page in pages).lower())
    for page in (*pages, *synthetic_pages(MADE_PAGES, prose)):
        blocks, outline, head = parsed(page)
        if len(blocks) > 1 and page.truth:
            features = describer.describe(blocks, outline, head)
            _examples.append(
                (page.fold, Example(page.dataset, features, *labels(blocks, page.truth)))
            )
    # Forked, so that the examples need not be copied.
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        fits = [
            [pool.submit(_fit, fold, len(words), seed) for seed in range(len(MEMBERS))]
            for fold in held_out_folds
        ]
    return [_stored(words, [member.result() for member in members]) for members in fits]


def _fit(held_out: int | None, word_count: int, seed: int) -> dict[str, np.ndarray]:
    real = [e for fold, e in _examples if e.dataset != "made" and fold != held_out]
    made = [example for _, example in _examples if example.dataset == "made"]
    return fit(real, made, word_count, MEMBERS[seed], seed)


def _stored(words: list[str], members: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    stacked = {name: np.array([m[name] for m in members], np.float16) for name in members[0]}
    return stacked | {"vocabulary": np.frombuffer("\n".join(words).encode(), np.uint8)}


if __name__ == "__main__":
    (model,) = trained_models(list(web_pages(Path(sys.argv[1]))), [None])
    np.savez_compressed(WEIGHTS, **model)
