"""Turn pages and their true text into the network's examples."""

import gzip
import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from sitesheaf.formats.html.blocks import html_blocks
from sitesheaf.formats.html.head import Head
from sitesheaf.formats.html.main.block_numbers import text_of
from sitesheaf.formats.html.main.features import Describer
from sitesheaf.formats.html.outline import Outline
from sitesheaf.formats.html.page import parse_page
from sitesheaf.formats.html.regions import keep_regions
from sitesheaf.formats.model import Block
from sitesheaf.formats.source import Options, Source

FOLDS = 5
# Rarer words would only teach the network particular sites.
FEWEST_HOSTS_FOR_NAMES, FEWEST_HOSTS_FOR_TEXT = 60, 120
_LONGEST_LABEL = 8
_WORD = re.compile(r"\w+")


@dataclass
class LabelledPage:
    id: str
    dataset: str
    url: str
    html: bytes
    truth: str

    @property
    def host(self) -> str:
        return (urlsplit(self.url).hostname or self.id).removeprefix("www.")

    @property
    def fold(self) -> int:
        return zlib.crc32(self.host.encode()) % FOLDS

    @property
    def source(self) -> Source:
        return Source(self.html, url=self.url, media_type="text/html", charset="utf-8")


def web_pages(folder: Path) -> Iterator[LabelledPage]:
    with gzip.open(folder / "truth.jsonl.gz", "rt") as lines:
        for row in map(json.loads, lines):
            html = gzip.decompress((folder / "pages" / f"{row['id']}.html.gz").read_bytes())
            yield LabelledPage(row["id"], row["dataset"], row["url"], html, row["text"])


def parsed(labelled: LabelledPage) -> tuple[list[Block], Outline, Head]:
    page = parse_page(labelled.source)
    head, outline = Head(page), Outline()
    return html_blocks(keep_regions(page, Options(keep="main")), page, outline), outline, head


def vocabulary(pages: list[LabelledPage]) -> list[str]:
    hosts: defaultdict[str, set[str]] = defaultdict(set)
    for page in pages:
        blocks, outline, head = parsed(page)
        if blocks:
            Describer(lambda word, host=page.host: hosts[word].add(host)).describe(
                blocks, outline, head
            )
    is_name = re.compile(r"[.<]|\w+=").match
    return sorted(
        word
        for word, users in hosts.items()
        if len(users) >= (FEWEST_HOSTS_FOR_NAMES if is_name(word) else FEWEST_HOSTS_FOR_TEXT)
    )


def labels(blocks: list[Block], truth: str) -> tuple[np.ndarray, np.ndarray]:
    """Each block's number of words, and the share of them that the true text has.

    A word counts if it lies in a run of three that the truth has too. Where the page has that run
    more often than the truth, the credit goes first to the blocks in the surest surroundings.
    """
    words = [_WORD.findall(text_of(block).lower()) for block in blocks]
    counts = np.array(list(map(len, words)))
    stream, true = [word for block in words for word in block], _WORD.findall(truth.lower())
    runs, true_runs = _runs(stream), Counter(_runs(true))
    page_runs = Counter(runs)
    credit = np.array([min(1, true_runs[run] / page_runs[run]) for run in runs])
    surroundings = np.convolve(credit, np.ones(201), "full")[100 : 100 + len(runs)]
    covered = np.zeros(len(stream) + 2)
    for place in np.argsort(-surroundings, kind="stable"):
        if true_runs[runs[place]] > 0:
            true_runs[runs[place]] -= 1
            covered[place : place + 3] = 1
    sums = np.concatenate([[0], np.cumsum(covered)])[np.concatenate([[0], np.cumsum(counts)])]
    shares = np.diff(sums) / np.maximum(counts, 1)
    lines = {tuple(_WORD.findall(line)) for line in truth.lower().splitlines()}
    once = Counter(map(tuple, words))
    is_line = [once[block] == 1 and block in lines for block in map(tuple, words)]
    shares = np.where(is_line, 1, shares)
    # Of several copies of a text, it is the first that a reader needs.
    copies = defaultdict(list)
    for place, block in enumerate(words):
        if len(block) > _LONGEST_LABEL:
            copies[tuple(block)].append(place)
    for places in copies.values():
        shares[places] = np.sort(shares[places])[::-1]
    return counts, shares


def _runs(words: list[str]) -> list[tuple[str, str, str]]:
    padded = [*words, "", ""]
    return list(zip(padded, padded[1:], padded[2:], strict=False)) or [("", "", "")]
