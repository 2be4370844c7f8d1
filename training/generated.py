"""Have real site generators publish made-up text: python -m training.generated OUT DATA...

OUT becomes a data set like DATA, whose true texts give the words. Each theme's true region is
known, so the network learns what real themes put around a text. It needs the programs in
`training/generators.txt` on the PATH.
"""

import gzip
import json
import random
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import turbohtml

from .pages import web_pages

PAGES_PER_SITE = 24
# Headings that manuals really have, and that look like a page's furniture.
_MISLEADING = [
    *"Comments Widgets Navigation Sharing Copyright Cookies Login References Authors".split(),
    *("Menus", "Search", "Contact", "Related objects", "See also", "Next steps"),
]


class _Writer:
    def __init__(self, dice: random.Random, words: list[str], language: str) -> None:
        self.dice, self.words, self.language = dice, words, language
        self.space, self.stop = ("", "。") if language == "zh" else (" ", ". ")

    def some(self, make: Callable[[], str], most: int, between: str) -> str:
        return between.join(make() for _ in range(round(most ** self.dice.random())))

    def phrase(self, most: int = 5) -> str:
        chosen = self.dice.choices(self.words, k=self.dice.randint(1 + most // 6, most))
        return self.space.join(chosen).capitalize()

    def sentence(self) -> str:
        link = f"[{self.phrase(3)}](page{self.dice.randrange(PAGES_PER_SITE)}.md)"
        inner = self.dice.choices(["", f" {link} ", " `run()` "], [6, 1, 1])[0]
        return self.phrase(14) + inner + self.stop

    def element(self) -> str:
        def row() -> str:
            return f"| {self.phrase(2)} | {self.phrase()} |"

        def outside_link() -> str:
            return f"- [{self.phrase()}](https://example.org/{self.dice.randrange(999)})"

        def call() -> str:
            return f"run(size={self.dice.randrange(99)})"

        choices = [
            self.some(self.sentence, 6, ""),
            self.some(lambda: f"- {self.phrase(9)}", 6, "\n"),
            self.some(outside_link, 5, "\n"),
            "```python\n" + self.some(call, 9, "\n") + "\n```",
            f"{row()}\n| --- | --- |\n" + self.some(row, 8, "\n"),
            f"> {self.sentence()}",
        ]
        return self.dice.choices(choices, [12, 2, 1, 2, 1, 1])[0]

    def section(self) -> str:
        heading = self.dice.choice(_MISLEADING) if self.dice.random() < 0.2 else self.phrase()
        return f"## {heading}\n\n" + self.some(self.element, 6, "\n\n")

    def text(self) -> str:
        sections = self.some(self.section, 8, "\n\n") * (self.dice.random() < 0.75)
        return self.some(self.element, 4, "\n\n") + f"\n\n{sections}\n"


def _manual(folder: Path, writer: _Writer, contents: str = "") -> None:
    (folder / "docs").mkdir()
    (folder / "docs/index.md").write_text(f"# {writer.phrase()}\n\n{writer.text()}\n{contents}")
    for number in range(PAGES_PER_SITE):
        (folder / f"docs/page{number}.md").write_text(f"# {writer.phrase()}\n\n{writer.text()}")


def _sphinx(folder: Path, theme: str, writer: _Writer) -> list[str]:
    _manual(folder, writer, "```{toctree}\n:glob:\n:maxdepth: 1\n\npage*\n```\n")
    settings = {
        "project": writer.phrase(2),
        "copyright": f"2024, {writer.phrase(3)}",
        "extensions": ["myst_parser"],
        "html_theme": theme,
        "html_last_updated_fmt": "2024-03-09",
        "language": writer.language.replace("zh", "zh_CN"),
        "html_search_language": "en",
    }
    lines = (f"{name} = {value!r}\n" for name, value in settings.items())
    (folder / "docs/conf.py").write_text("".join(lines))
    return ["sphinx-build", "-Q", "docs", "site"]


def _mkdocs(folder: Path, theme: str, writer: _Writer) -> list[str]:
    _manual(folder, writer)
    settings = {"site_name": writer.phrase(2), "theme": theme, "use_directory_urls": False}
    (folder / "mkdocs.yml").write_text(json.dumps(settings, ensure_ascii=False))
    return ["mkdocs", "build", "-q"]


def _pelican(folder: Path, theme: str, writer: _Writer) -> list[str]:
    (folder / "docs").mkdir()
    for number in range(PAGES_PER_SITE):
        about = f"Title: {writer.phrase(8)}\nDate: 2024-03-{number + 1:02}\nSlug: page{number}\n"
        about += f"Author: {writer.phrase(2)}\nTags: {writer.phrase(1)}, {writer.phrase(1)}\n"
        (folder / f"docs/page{number}.md").write_text(f"{about}\n{writer.text()}")
    return ["pelican", "docs", "-q", "-o", "site", "-t", theme]


_POST = """article header :is(h1, h2), article > :not(header, footer, .entry-content),
    .entry-content > :not(footer)"""
# How to build each site, its theme, its language and its true region.
_SITES = [
    (_sphinx, "alabaster", "en", "div.body"),
    (_sphinx, "classic", "zh", "div.body"),
    (_sphinx, "sphinx_rtd_theme", "en", "[itemprop=articleBody]"),
    (_sphinx, "furo", "zh", "article"),
    (_sphinx, "pydata_sphinx_theme", "en", "article.bd-article"),
    (_mkdocs, "mkdocs", "zh", "[role=main]"),
    (_mkdocs, "readthedocs", "en", "[itemprop=articleBody]"),
    (_pelican, "notmyidea", "en", _POST),
    (_pelican, "simple", "zh", _POST),
]


def main(out: Path, data: list[Path]) -> None:
    truth = " ".join(page.truth[:2000] for folder in data for page in web_pages(folder)).lower()
    words = {"en": re.findall("[a-z]+", truth), "zh": re.findall("[\u4e00-\u9fff]{2}", truth)}
    (out / "pages").mkdir(parents=True, exist_ok=True)
    with gzip.open(out / "truth.jsonl.gz", "wt", encoding="utf-8") as rows:
        for number, (prepare, theme, language, region) in enumerate(_SITES):
            with TemporaryDirectory() as folder:
                writer = _Writer(random.Random(number), words[language], language)
                subprocess.run(prepare(Path(folder), theme, writer), cwd=folder, check=True)
                for path in sorted(Path(folder, "site").glob("page*.html")):
                    name, html = f"{theme}-{path.stem}", path.read_bytes()
                    (out / "pages" / f"{name}.html.gz").write_bytes(gzip.compress(html))
                    tree = turbohtml.parse(html, encoding="utf-8")
                    tree.remove(".headerlink")
                    text = "\n".join(element.text for element in tree.select(region))
                    url = f"http://site{number}.localhost/{path.name}"
                    row = {"id": name, "dataset": "made", "url": url, "text": text}
                    print(json.dumps(row), file=rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), list(map(Path, sys.argv[2:])))
