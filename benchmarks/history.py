"""What 30 nights of 1% edits add to a state of 10,000 pages: python -m benchmarks.history

Each edit rewrites a whole page in random words, which is the worst case for compression.
"""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .measure import SITESHEAF, crawl, measure
from .serving import served, write_site
from .words import made_up_words

PAGES, NIGHTS, EDITS = 10_000, 30, 100
MOST_GROWTH = 1 / 3
_PARAGRAPHS, _WORDS = 8, 80


def rewrite(page: Path, words: list[str], dice: random.Random) -> None:
    head = page.read_text().partition("</h1>")[0]
    paragraphs = (" ".join(dice.choices(words, k=_WORDS)) for _ in range(_PARAGRAPHS))
    page.write_text(f"{head}</h1>{''.join(f'<p>{text}.</p>' for text in paragraphs)}")


def size_of(state: Path) -> int:
    return sum(path.stat().st_size for path in state.iterdir())


def main(work: Path) -> None:
    dice, state = random.Random(0), work / "state"
    words = made_up_words(dice)
    pages = sorted(write_site(work / "site", PAGES).iterdir())
    for page in pages:
        rewrite(page, words, dice)
    with served(work / "site") as server:
        harvest = crawl("harvest", "-O", work / "feed.jsonl", url=server.url, state=state)
        print(f"First night   {measure(*harvest)}")
        first = size_of(state)
        for _ in range(NIGHTS):
            for page in dice.sample(pages, EDITS):
                rewrite(page, words, dice)
            cost = measure(*harvest)
        print(f"Last night    {cost}")
    print(f"export --at 1 {measure(SITESHEAF, 'export', state, '--at', 1)}")
    print(f"diff --since 1{measure(SITESHEAF, 'diff', state, '--since', 1)}")
    print(f"report        {measure(SITESHEAF, 'report', state, '-o', work / 'report.html')}")
    growth = size_of(state) / first - 1
    print(
        f"The state grew from {first / 1e6:.1f} to {size_of(state) / 1e6:.1f} MB, by {growth:.1%}."
    )
    if growth > MOST_GROWTH:
        sys.exit("That is more than a third.")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
