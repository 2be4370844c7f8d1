"""Write and use a report of 20,000 records, a tenth changed: python -m benchmarks.report"""

import random
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from playwright.sync_api import sync_playwright

from sitesheaf.crawler.browser.chromium import find_chromiums
from tests.support.states import write_state

from .measure import SITESHEAF, measure
from .words import made_up_words

RECORDS = 20_000
_VOCABULARY = 30_000
_WORDS_IN_A_LINE = 50


def rows(lines: int) -> Iterator[tuple[str, str, str, str | None]]:
    """Made-up words, as frequent as Zipf's law has them."""
    chance = random.Random(0)
    words = made_up_words(chance, _VOCABULARY, longest=8)
    weights = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))
    for number in range(RECORDS):
        drawn = (
            chance.choices(words, cum_weights=weights, k=_WORDS_IN_A_LINE) for _ in range(lines)
        )
        text = f"Needle{number} costs 900. " + "\n".join(map(" ".join, drawn))
        earlier = text.replace("900.", "500.") if number % 10 == 0 else None
        yield f"https://site.localhost/pages/{number}", f"Page {number}", text, earlier


def use(report: Path) -> Iterator[str]:
    """The wall time of each step, and the CPU time of the page's main thread."""
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(
            executable_path=find_chromiums(None, playwright.chromium.executable_path)[0],
            args=["--host-resolver-rules=MAP * ~NOTFOUND"],
        ).new_page()
        tab.set_default_timeout(300_000)
        session = tab.context.new_cdp_session(tab)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        steps = {
            "open": (lambda: tab.goto(report.as_uri()), "#rows .edit"),
            "first search": (lambda: tab.fill("#search", "needle19999"), "h3 >> text=Page 19999"),
            "next search": (lambda: tab.fill("#search", "needle12345"), "h3 >> text=Page 12345"),
        }
        spent = 0.0
        for name, (act, result) in steps.items():
            started = monotonic()
            act()
            tab.wait_for_selector(result)
            wall = monotonic() - started
            metrics = session.send("Performance.getMetrics")["metrics"]
            total = next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")
            yield f"{name:13}{total - spent:7.2f} s CPU {wall:7.2f} s wall"
            spent = total


def main(work: Path) -> None:
    for lines in (8, 32):
        state, report = work / f"state-{lines}", work / f"report-{lines}.html"
        write_state(state, rows(lines))
        cost = measure(SITESHEAF, "report", state, "-o", report)
        text = sum(len(text) for _, _, text, _ in rows(lines))
        print(f"{text / 1e6:.0f} MB of text, in a report of {report.stat().st_size / 1e6:.0f} MB")
        print(f"  {'write':13}{cost}", *(f"  {line}" for line in use(report)), sep="\n")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
