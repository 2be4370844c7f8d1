"""Lay out the report's charts of the last runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..store.runs import PastRun
from .wording import shown_time

WIDTH, HEIGHT = 260, 84
_WIDEST_BAR = 22


@dataclass(frozen=True)
class Bar:
    name: str
    x: float
    y: float
    width: float
    height: float
    label: str


@dataclass(frozen=True)
class Chart:
    names: Sequence[str]
    top: int
    bars: list[Bar]


def chart(runs: Sequence[PastRun], names: Sequence[str]) -> Chart:
    """Lay out stacked bars of these counts, one bar for each run."""
    highest = max((sum(run.counts.get(name, 0) for name in names) for run in runs), default=0)
    step = 2 * 10 ** max(0, len(str(highest)) - 2)
    top = max(math.ceil(highest / step), 1) * step
    slot = WIDTH / max(len(runs), 1)
    width = min(slot * 0.8, _WIDEST_BAR)
    bars = []
    for index, run in enumerate(runs):
        y = HEIGHT
        for name in names:
            if count := run.counts.get(name):
                # One change among a hundred thousand must still show.
                height = max(HEIGHT * count / top, 1.5)
                y -= height
                label = f"{shown_time(run.started)}: {count:,} {name}"
                bars.append(Bar(name, (index + 0.5) * slot - width / 2, y, width, height, label))
    return Chart(names, top, bars)
