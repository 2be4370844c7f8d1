"""A page's own title, without the name of its site."""

import re
from copy import deepcopy

from turbohtml import Element

from ...text.characters import one_line
from ..page import Page

_SEPARATOR = re.compile(r"( +(?:[|\-–—·•»«/~]|::|--) +|\s*[|｜]\s*)")
_WORD = re.compile(r"\w+")
_MARKS = "¶#§🔗 "
# The share of words that a heading and a title must have in common.
_SAME = 0.7
_EXACT = 2
_MOST_HEADINGS = 6


def site_keys(site_name: str, host: str) -> set[str]:
    """The names that the site goes by, as `title_key` gives them."""
    return {title_key(site_name), *host.replace("-", "").split(".")[:-1]} - {"", "www"}


def page_title(page: Page, titles: list[str], site: set[str], is_reworded: bool) -> str:
    """`titles` are those that it states, best first; `is_reworded` if for search engines."""
    headings = [heading_text(h) for h in page.tree.select("h1")[:10]]
    if not titles:
        return "".join(headings[:1])
    plain = _without_site(titles[0], site, bool(page.base))
    # Titles are reworded for search engines, so a heading that is plainly the same is preferred.
    rated = (
        (_likeness(text, titles, plain), text) for text in headings if title_key(text) not in site
    )
    likeness, heading = max(rated, default=(0, ""), key=lambda pair: pair[0])
    return heading if likeness >= (_SAME if is_reworded else _EXACT) else plain


def main_heading(page: Page, own_title: str, whole_title: str, site: set[str]) -> Element | None:
    """The heading that reads as the title; failing that, a first-rank one that is not a logo."""
    key, pieces = title_key(own_title), _SEPARATOR.split(whole_title)[::2]
    logos = site | {title_key(piece) for piece in pieces[1:][-1:]}
    others: list[Element] = []
    for tag in ("h1", "h2"):
        headings = [(h, title_key(h.text)) for h in page.tree.select(tag)[:_MOST_HEADINGS]]
        if same := [heading for heading, text in headings if text and text == key]:
            return next((heading for heading in same if heading.closest("main, article")), same[0])
        others = others or [heading for heading, text in headings[:3] if text and text not in logos]
    return max(others, key=lambda heading: len(heading.text.strip()), default=None)


def _likeness(heading: str, titles: list[str], plain: str) -> float:
    pieces = [list(map(title_key, _SEPARATOR.split(title)[::2])) for title in titles]
    key, words = title_key(heading), _words(heading)
    if key and any(key in (parts[0], "".join(parts)) for parts in pieces):
        return _EXACT
    if len(words) < 2 or any(key == parts[-1] for parts in pieces):
        return 0
    own, stated = _words(plain), _words(" ".join(titles))
    return max(len(words & stated) / len(words), len(words & own) / max(len(own), 3))


def heading_text(heading: Element, furniture: str = "") -> str:
    if furniture and heading.select_one(furniture):
        heading = deepcopy(heading)
        heading.remove(furniture)
    is_split = heading.select_one("br, div, p")
    return one_line(" ".join(heading.strings) if is_split else heading.text).strip(_MARKS)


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


def title_key(text: str) -> str:
    return "".join(_WORD.findall(text.lower()))


def longest_word(text: str) -> str:
    """In lower case."""
    return max(_WORD.findall(text.lower()), key=len, default="")
