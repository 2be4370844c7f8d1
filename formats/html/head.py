"""What a page states for machines: its title, its meta tags and its JSON-LD."""

import re
from functools import cache
from html import unescape
from urllib.parse import urlsplit

from turbohtml import Element

from ..text.characters import one_line
from .about.title import heading_text, main_heading, page_title, site_keys
from .page import Page
from .platforms import PLATFORMS
from .structured import described_things

# DokuWiki's titles read `namespace:page [Site]`.
_BRACKETED_SITE = re.compile(r"(.+?) \[(.+)\]")
_CLASS_WORD = re.compile(r"(?:class\*=|\.)([\w-]+)")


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
        link = page.tree.select_one("link[rel~=canonical i][href]")
        self.canonical = (link.attr("href") or "") if link else ""
        self._classes = " ".join(page.class_names()).lower()
        self.platform = next((known for known in PLATFORMS if self.select(known.article)), None)
        self.site_name = self.first("og:site_name", "application-name")
        # The title without the site's name, and the heading that the article stands under.
        self.own_title, self.heading = self._title_and_heading()

    def select(self, selectors: str) -> list[Element]:
        """As the tree's own, for a plain list: no comma within a selector, no class in `:not`.

        A search by class visits every element, and most pages lack most of the classes sought.
        """
        classes = self._classes
        possible = [
            selector
            for selector, rarest, others in _class_words(selectors)
            if rarest in classes and all(word in classes for word in others)
        ]
        return self.page.tree.select(",".join(possible)) if possible else []

    def first(self, *names: str) -> str:
        """The value of the first of these meta tags that the page has."""
        return next((self.tags[name][0] for name in names if name in self.tags), "")

    def stated(self, name: str) -> str:
        """The first text that the JSON-LD gives under this name."""
        values = (thing.get(name) for thing in self.things)
        return next((one_line(unescape(text)) for text in values if text and type(text) is str), "")

    def _title_and_heading(self) -> tuple[str, Element | None]:
        tree, platform, title = self.page.tree, self.platform, self.title
        if platform and platform.is_wiki:
            if not platform.title and (bracketed := _BRACKETED_SITE.fullmatch(title)):
                title, self.site_name = bracketed[1], self.site_name or bracketed[2]
            heading = tree.select_one(platform.title or f":is({platform.article}) h1")
            if heading and (text := heading_text(heading, platform.furniture)):
                return text, heading
        stated = self.first("og:title", "dc.title", "dcterms.title"), self.stated("headline"), title
        site = site_keys(self.site_name, urlsplit(self.page.base).hostname or "")
        is_reworded = bool(self.things or self.first("og:title", "description"))
        own = page_title(self.page, list(filter(None, stated)), site, is_reworded)
        return own, main_heading(self.page, own, self.title, site)


@cache
def _class_words(selectors: str) -> list[tuple[str, str, list[str]]]:
    """Each selector, with the longest of the class words that it needs, and the others."""
    found = []
    for selector in selectors.split(","):
        longest, *others = sorted(_CLASS_WORD.findall(selector.lower()), key=len)[::-1] or [""]
        found.append((selector, longest, others))
    return found
