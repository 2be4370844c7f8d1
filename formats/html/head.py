"""What a page states about itself: its title, its meta tags and its JSON-LD."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from functools import partial
from html import unescape
from typing import Any
from urllib.parse import urlsplit

from turbohtml import Element

from ..text.characters import one_line
from .about.issues import find_issue
from .page import Page
from .platforms import Platform, platforms
from .tree import CONTENT, HEADER, HEADING_TOOLS, PERMALINK_MARKS

# An object in the page's JSON-LD.
Thing = dict[str, Any]

# DokuWiki's titles read `namespace:page [Site]`.
_BRACKETED_SITE = re.compile(r"(.+?) \[(.+)\]")
_SEPARATOR = re.compile(r"( +(?:[|\-–—·•»«/~]|::|--) +|\s*[|｜]\s*)")
_WORD = re.compile(r"\w+")
# "#" and "§" are permalinks only in these elements. Elsewhere they are text, as in "C#" and "§ 5".
_PERMALINK_PLACES = "a[href*='#'], a[href*='#'] *, [aria-hidden=true], [class*=anchor]"
# The share of words that a heading and a title must have in common.
_SIMILAR = 0.7
_EXACT = 2
_MAX_HEADINGS = 6
_LOGO = (
    f"{HEADER}, nav, aside, a, [id*=head], [class*=head], [class*=logo], [class*=site], [id*=side]"
)
_HOME_LINKS = "a[href='/'], a[rel~=home], a[class*=brand], a[class*=logo]"
_MASTHEAD = f"{HEADER}, #header, #banner"


class Head:
    """A page's title, meta tags and JSON-LD. Create it before `rewrite` removes them."""

    def __init__(self, page: Page, own_profile: str = "") -> None:
        self.page = page
        title = page.tree.select_one("title:not(svg title)")
        self.title = one_line(title.text) if title else ""
        self.things = _json_ld_things(page)
        self.tags: dict[str, list[str]] = {}
        for meta in page.tree.select("meta[content]"):
            if content := one_line(meta.attr("content") or ""):
                for name in filter(None, map(meta.attr, ("name", "property", "http-equiv"))):
                    values = self.tags.setdefault(name.strip().lower(), [])
                    if content not in values[-20:]:
                        values.append(content)
        link = page.tree.select_one("link[rel~=canonical i][href]")
        self.canonical = (link.attr("href") or "") if link else ""
        self.platforms = platforms(own_profile)
        # Where the article's parts are, if a profile knows that.
        # Ours name a body that only their platform has, but a user's may name any.
        fitting = (each for each in self.platforms if each.is_built_in or each is self.platform())
        self.article = next(
            (each.article for each in fitting if self.select(each, each.article.body)), None
        )
        self.site_name = self.first("og:site_name", "application-name")
        self.issue = find_issue(page, self.title)
        # The title without the site's name, and the heading that the article stands under.
        self.own_title, self.heading = self._title_and_heading()

    def select(self, platform: Platform, selector: str) -> list[Element]:
        """Return what matches one of a profile's selectors."""
        # The class index takes only plain selectors, and a user's profile may have any.
        select = self.page.classes.select if platform.is_built_in else self.page.tree.select
        return select(selector) if selector else []

    def platform(self) -> Platform | None:
        """Return the first platform whose profile recognises the page."""
        generator = " ".join(self.tags.get("generator", ()))
        fitting = (p for p in self.platforms if p.recognises(generator, partial(self.select, p)))
        return next(fitting, None)

    def first(self, *names: str) -> str:
        """Return the value of the first of these meta tags that the page has."""
        return next((self.tags[name][0] for name in names if name in self.tags), "")

    def json_ld(self, name: str) -> str:
        """Return the first text that the JSON-LD gives under this name."""
        values = (thing.get(name) for thing in self.things)
        return next((one_line(unescape(text)) for text in values if text and type(text) is str), "")

    def _title_and_heading(self) -> tuple[str, Element | None]:
        tree, article, title = self.page.tree, self.article, self.title
        if article and (article.is_wiki or article.title):
            if not article.title and (bracketed := _BRACKETED_SITE.fullmatch(title)):
                title, self.site_name = bracketed[1], self.site_name or bracketed[2]
            heading = tree.select_one(article.title or f":is({article.body}) h1")
            if heading and (text := heading_text(heading, article.furniture)):
                return text, heading
        tagged = self.first("og:title", "dc.title", "dcterms.title")
        site = _site_keys(self.site_name, urlsplit(self.page.base).hostname or "")
        if project := _project_in(title, tagged, self.page, site):
            site.add(title_key(project[0]))
            tagged, title = "", project[1]
        stated = tagged, self.json_ld("headline"), title
        is_reworded = bool(self.things or self.first("og:title", "description"))
        own = _page_title(self.page, list(filter(None, stated)), site, is_reworded)
        if self.issue and title_key(self.issue.subject) not in title_key(own):
            own = self.issue.subject
        return own, _main_heading(self.page, own, self.title, site)


def types_of(thing: Thing) -> list[str]:
    stated = thing.get("@type")
    return [str(name).rpartition("/")[2] for name in (stated if type(stated) is list else [stated])]


def heading_text(heading: Element, furniture: str = "") -> str:
    furniture = f"{HEADING_TOOLS}, {furniture}" if furniture else HEADING_TOOLS
    if heading.select_one(f"{furniture}, {_PERMALINK_PLACES}"):
        heading = deepcopy(heading)
        heading.remove(furniture)
        for element in heading.select(_PERMALINK_PLACES):
            if element.text.strip() in PERMALINK_MARKS:
                element.extract()
    is_split = heading.select_one("br, div, p")
    return one_line(" ".join(heading.strings) if is_split else heading.text).strip("¶🔗 ")


def title_key(text: str) -> str:
    return "".join(_WORD.findall(text.lower()))


def longest_word(text: str) -> str:
    """Return the longest word, in lower case."""
    return max(_WORD.findall(text.lower()), key=len, default="")


def _json_ld_things(page: Page) -> list[Thing]:
    """Return the top-level objects, and those under `@graph` and `mainEntity`."""
    things: list[Thing] = []
    for script in page.tree.select('script[type="application/ld+json" i]'):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(script.text.strip().removesuffix(";"), strict=False)
            things += _nested_things(parsed)
    return things


def _nested_things(value: object) -> Iterator[Thing]:
    if isinstance(value, list):
        for member in value:
            yield from _nested_things(member)
    elif isinstance(value, dict):
        yield value
        yield from _nested_things([value.get("@graph"), value.get("mainEntity")])


def _site_keys(site_name: str, host: str) -> set[str]:
    """Return the names that the site goes by, as `title_key` gives them."""
    return {title_key(site_name), *host.replace("-", "").split(".")[:-1]} - {"", "www"}


def _project_in(title: str, tagged: str, page: Page, site: set[str]) -> tuple[str, str] | None:
    """Return the project's name in a title like `Page - Project - Site`, and the title up to it.

    A forge gives that name to Open Graph, and a tracker has it as the heading of its masthead.
    """
    pieces = _SEPARATOR.split(title)
    names = list(map(title_key, pieces[::2]))
    if len(names) < 3 or names[0] in site:
        return None
    headings = {title_key(each.text): each for each in page.tree.select("h1")[:_MAX_HEADINGS]}
    heading = headings.get(names[-2])
    if heading is None:
        is_project = title_key(tagged) == names[-2] and names[-1] in site
    else:
        is_project = heading.closest(_MASTHEAD) and not heading.closest(CONTENT)
    return (pieces[-3], "".join(pieces[:-2])) if is_project and names[-2] else None


def _page_title(page: Page, titles: list[str], site: set[str], is_reworded: bool) -> str:
    """Return the title without the site's name.

    `titles` are the stated ones, best first. With `is_reworded`, a similar heading wins.
    """
    headings = [heading_text(h) for h in page.tree.select("h1")[:10]]
    if not titles:
        return "".join(headings[:1])
    plain = _without_site(titles[0], site, bool(page.base))
    if own := _named_last(page, titles[0], site):
        return own
    # Titles are reworded for search engines, so a heading that is plainly the same is preferred.
    rated = (
        (_similarity(text, titles, plain), text) for text in headings if title_key(text) not in site
    )
    similarity, heading = max(rated, default=(0, ""), key=lambda pair: pair[0])
    return heading if similarity >= (_SIMILAR if is_reworded else _EXACT) else plain


def _named_last(page: Page, title: str, site: set[str]) -> str:
    """Return the page's part of a title like `Site - Page`, if its only heading is that part."""
    first, *rest = _SEPARATOR.split(title)[::2]
    headings = page.tree.select("h1") if len(rest) == 1 else []
    if len(headings) != 1 or title_key(rest[0]) in site:
        return ""
    is_logo = headings[0].closest(_LOGO) or headings[0].select_one("a, img")
    if is_logo or title_key(headings[0].text) != title_key(rest[0]):
        return ""
    # The heading may be the site's name, unless its link to the home page gives another.
    homes = {title_key(each.text) for each in page.tree.select(_HOME_LINKS)} - {"", "home"}
    if not homes or title_key(rest[0]) in homes:
        return ""
    lower = page.tree.select("h2, h3")[: 3 * _MAX_HEADINGS]
    return "" if title_key(first) in (title_key(each.text) for each in lower) else rest[0]


def _main_heading(page: Page, own_title: str, whole_title: str, site: set[str]) -> Element | None:
    """Return the heading that matches the title, or else a top-level one that is not a logo."""
    key, pieces = title_key(own_title), _SEPARATOR.split(whole_title)[::2]
    logos = site | {title_key(piece) for piece in pieces[1:][-1:]}
    others: list[Element] = []
    for tag in ("h1", "h2"):
        headings = [(h, title_key(h.text)) for h in page.tree.select(tag)[:_MAX_HEADINGS]]
        if same := [heading for heading, text in headings if text and text == key]:
            return next((heading for heading in same if heading.closest("main, article")), same[0])
        others = others or [heading for heading, text in headings[:3] if text and text not in logos]
    return max(others, key=lambda heading: len(heading.text.strip()), default=None)


def _similarity(heading: str, titles: list[str], plain: str) -> float:
    pieces = [list(map(title_key, _SEPARATOR.split(title)[::2])) for title in titles]
    key, words = title_key(heading), _words(heading)
    if key and any(key in (parts[0], "".join(parts)) for parts in pieces):
        return _EXACT
    if len(words) < 2 or any(key == parts[-1] for parts in pieces):
        return 0
    own, stated = _words(plain), _words(" ".join(titles))
    return max(len(words & stated) / len(words), len(words & own) / max(len(own), 3))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _without_site(title: str, site: set[str], is_on_web: bool) -> str:
    def is_site(piece: str) -> bool:
        key = title_key(piece)
        return key in site or any(
            len(name) > 3 and name in key and len(key) < len(name) + 16 for name in site
        )

    pieces = _SEPARATOR.split(title)
    if (
        len(pieces) > 4
        and "|" in pieces[1]
        and len(pieces[0].split()) > 1
        and not is_site(pieces[0])
    ):
        return pieces[0]
    if len(pieces) > 2 and is_site(pieces[0]) and not is_site(pieces[-1]):
        return "".join(pieces[2:])
    if len(pieces) < 3:
        return title
    # On the web, a short last piece is nearly always the site's name.
    is_likely = "|" in pieces[-2] or (is_on_web and len(pieces[-1].split()) < 5)
    is_named_last = is_likely or is_site(pieces[-1])
    return "".join(pieces[:-2]) if is_named_last and pieces[0] else title
