"""Train the shipped model: python -m training.train DATA...

Each DATA holds `truth.jsonl.gz` and `pages/`. The same data and libraries give the same weights.
"""

import os
import re
import sys
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from sitesheaf.formats.html.main.choice import WEIGHTS
from sitesheaf.formats.html.main.features import Describer

from .examples import Example, examples, vocabulary
from .fit import Recipe, fit
from .pages import LabelledPage, web_pages
from .synthetic import synthetic_pages

# Networks that err differently correct each other, so they get different recipes as well as seeds.
MEMBERS = [
    Recipe(),
    Recipe(word_dropout=0.5, foreign_share=0.3, f1_weight=0.4),
    Recipe(dropout=0.05, muon_rate=0.018, adam_rate=0.009, f1_weight=1.0),
]
SYNTHETIC_PAGES = 700

_examples: list[Example] = []


def trained_models(
    pages: list[LabelledPage], held_out_folds: Iterable[int | None]
) -> list[dict[str, np.ndarray]]:
    """Return, for each fold, the stored form of a model that was trained without it."""
    # Which words are common is counted over all real pages; their labels play no part in it.
    words = vocabulary(page for page in pages if page.dataset != "made")
    describer = Describer.of(words)
    english = " ".join(page.truth[:2000] for page in pages if page.dataset == "wcxb")
    made = synthetic_pages(SYNTHETIC_PAGES, re.findall(r"[a-z]+", english.lower()))
    _examples[:] = [example for page in (*pages, *made) for example in examples(page, describer)]
    # Forked, so that the examples need not be copied.
    with ProcessPoolExecutor(_usable_cores(), get_context("fork")) as pool:
        fits = [
            [pool.submit(_fit, fold, len(words), seed) for seed in range(len(MEMBERS))]
            for fold in held_out_folds
        ]
    return [_stored(words, [member.result() for member in members]) for members in fits]


def _usable_cores() -> int | None:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else None


def _fit(held_out: int | None, word_count: int, seed: int) -> dict[str, np.ndarray]:
    seen = [e for e in _examples if e.dataset == "made" or e.fold != held_out]
    return fit(seen, word_count, MEMBERS[seed], seed)


def _stored(words: list[str], members: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    stacked = {name: np.array([m[name] for m in members], np.float16) for name in members[0]}
    return stacked | {"vocabulary": np.frombuffer("\n".join(words).encode(), np.uint8)}


if __name__ == "__main__":
    labelled = [page for folder in sys.argv[1:] for page in web_pages(Path(folder))]
    (model,) = trained_models(labelled, [None])
    np.savez_compressed(WEIGHTS, **model)
