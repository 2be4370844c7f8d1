"""Compare the Markdown of a generated document with what is known of it."""

import re
from collections import Counter
from typing import NamedTuple


class Score(NamedTuple):
    # The rows that have every cell in its own column, and all that there are.
    right: int
    rows: int
    # The rows that are wrong, and the paragraphs that are not whole outside any table.
    misses: list[str]


def score(markdown: str, truth: dict[str, list]) -> Score:
    lines = markdown.splitlines()
    found = Counter(_plain(line.split("|")[1:-1]) for line in lines if line.startswith("|"))
    wanted = Counter(map(_plain, truth["rows"]))
    prose = _plain(["".join(line for line in lines if not line.startswith("|"))])
    broken = [text for text in truth["paragraphs"] if _plain([text]) not in prose]
    return Score((wanted & found).total(), wanted.total(), [*(wanted - found), *broken])


def _plain(cells: list[str]) -> str:
    return re.sub(r"<br>|[\s*\\]", "", "|".join(cells))
