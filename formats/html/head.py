"""What a page states for machines: its title, its meta tags and its JSON-LD."""

from functools import cached_property
from html import unescape
from typing import Any

from ..characters import one_line
from .page import Page
from .structured import described_things


class Head:
    """Make it before scripts are removed from the tree."""

    def __init__(self, page: Page) -> None:
        self.page = page
        title = page.tree.select_one("title:not(svg title)")
        self.title = one_line(title.text) if title else ""
        self.things = described_things(page)
        self.tags: dict[str, list[str]] = {}
        for meta in page.tree.select("meta[content]"):
            if content := one_line(meta.attr("content") or ""):
                for name in filter(None, map(meta.attr, ("name", "property", "http-equiv"))):
                    values = self.tags.setdefault(name.strip().lower(), [])
                    if content not in values[-20:]:
                        values.append(content)

    @cached_property
    def classes(self) -> str:
        """Every class attribute of the page, in lower case."""
        values: Any = self.page.tree.xpath("//@class")
        return " ".join(set(values)).lower()

    def first(self, *names: str) -> str:
        """The value of the first of these meta tags that the page has."""
        return next((self.tags[name][0] for name in names if name in self.tags), "")

    def stated(self, name: str) -> str:
        """The first text that the JSON-LD gives under this name."""
        values = (thing.get(name) for thing in self.things)
        return next((one_line(unescape(text)) for text in values if text and type(text) is str), "")
