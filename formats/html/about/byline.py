"""Who wrote a page and when, from its meta tags, its JSON-LD and its byline."""

import re
from collections.abc import Iterator
from datetime import datetime
from html import unescape
from itertools import chain, filterfalse, islice

from turbohtml import Element

from ...characters import one_line
from ...dates import find_date, parse_date
from ..head import Head

_AUTHOR_TAGS = (
    "author",
    "dc.creator",
    "dcterms.creator",
    "citation_author",
    "article:author",
    "parsely-author",
)
_DATE_TAGS = """article:published_time og:article:published_time og:published_time datepublished
citation_publication_date citation_date dc.date.issued dcterms.issued dc.date dcterms.date
dcterms.created parsely-pub-date publishdate publish-date publish_date pubdate date""".split()
_OTHER_DATE_TAG = re.compile(r"\.date$|modified|updated")
_AUTHOR_PLACES = (
    "[itemprop~=author] [itemprop=name], a[rel~=author], [itemprop~=author]",
    "[class*=author i][class*=name i], [class*=byline i] a,"
    "a[href*='/author/'], a[href*='/authors/']",
    "[class*=author i], [class*=byline i]",
    "a[class*=username i]",
)
_DATE_PLACES = (
    "[itemprop~=datePublished], [itemprop~=dateCreated], time[pubdate], [class*=publish i]",
    "time",
    "[class*=date i], [class*=byline i], [class*=meta i], [class*=posted i], [class*=time i]",
)
_ELSEWHERE = "nav, aside, [class*=related i], [class*=sidebar i], #comments, .comments"
_CLASS_PART = re.compile(r"class\*=(\w+)")
_LEAD_IN = re.compile(r"^(?:.{0,30}?\b(?:by|von|par|por|door|author)\b:? *)", re.I)
_AFTER_NAME = re.compile(
    r"\s*(?:[|•·(]| [-–—/] |\b(?:on|in|updated|published|last)\b|(?<!\w)\d).*", re.I
)
_BY_NAME = re.compile(r"\b(?:By|[Ww]ritten by|[Pp]osted by|Author):? +((?:[A-Z][\w.'’-]+ ?){2,3})")
_LINE_TAGS = frozenset("p div span li dd time small em i strong address h3 h4 h5 h6".split())
_PROMISING = re.compile(r"(?:19|20)\d\d|[Bb]y|Author")
_A_PARAGRAPH = 600
_MOST_PLACES = 60
_LONGEST_BYLINE = 160
_LONGEST_LINE = 90


def author_and_date(head: Head) -> tuple[str, datetime | None]:
    near_heading = _near_heading(head)
    return _author(head, near_heading), _date(head, near_heading)


def _author(head: Head, near_heading: list[Element]) -> str:
    tagged = next((names for tag in _AUTHOR_TAGS if (names := _names(head.tags.get(tag, [])))), [])
    described = next(filter(None, (_people(t.get("author"), head) for t in head.things)), [])
    return ", ".join(described or tagged) or next(_bylines(head, near_heading), "")


def _date(head: Head, near_heading: list[Element]) -> datetime | None:
    """When it was published; failing that, any date that it gives for itself."""
    published = [name for name in head.tags if "publish" in name and "publisher" not in name]
    best = [head.stated("datePublished"), *map(head.first, _DATE_TAGS + published)]
    others = [name for name in head.tags if _OTHER_DATE_TAG.search(name)]
    rest = [head.stated("dateCreated"), head.stated("dateModified"), *map(head.first, others)]
    dates = chain(
        map(_stated_date, best), _shown_dates(head, near_heading), map(_stated_date, rest)
    )
    return next(filter(None, dates), None)


def _stated_date(text: str) -> datetime | None:
    return (parse_date(text) or find_date(text)) if text else None


def _names(values: list[str]) -> list[str]:
    # Open Graph gives the address of the author's profile.
    return list(dict.fromkeys(name for name in values if name and not name.startswith("http")))


def _people(stated: object, head: Head) -> list[str]:
    if isinstance(stated, list):
        return _names([name for member in stated for name in _people(member, head)])
    if isinstance(stated, dict):
        known = (thing for thing in head.things if thing.get("@id") == stated.get("@id", ""))
        stated = next((thing["name"] for thing in (stated, *known) if thing.get("name")), None)
    return _names([one_line(unescape(stated))]) if isinstance(stated, str) else []


def _places(head: Head, selectors: tuple[str, ...]) -> Iterator[Element]:
    for selector in selectors:
        # A search by part of a class is slow, and most pages have no such class.
        possible = [
            s for s in selector.split(",") if all(w in head.classes for w in _CLASS_PART.findall(s))
        ]
        if possible:
            yield from filterfalse(
                _is_elsewhere, head.page.tree.select(",".join(possible))[:_MOST_PLACES]
            )


def _is_elsewhere(element: Element) -> bool:
    """Layout wrappers are named after the sidebar too, but they hold the heading."""
    box = element.closest(_ELSEWHERE)
    return bool(box) and box.tag != "body" and not box.select_one("h1, main")


def _bylines(head: Head, near_heading: list[Element]) -> Iterator[str]:
    for element in _places(head, _AUTHOR_PLACES):
        text = element.attr("content") or " ".join(element.stripped_strings)
        line = _LEAD_IN.sub("", one_line(text[:_LONGEST_BYLINE]))
        name = _AFTER_NAME.sub("", line).strip(" ,:")
        is_date = len(name) < 12 and find_date(line[: len(name) + 12])
        if (
            len(text) < _LONGEST_BYLINE
            and 0 < len(name.split()) < 6
            and name[0].isalpha()
            and not is_date
        ):
            yield name
    for element in near_heading:
        line = " ".join(element.stripped_strings)
        yield from (name.strip(" .") for name in _BY_NAME.findall(line))


def _shown_dates(head: Head, near_heading: list[Element]) -> Iterator[datetime | None]:
    marked, others = (
        _places(head, selectors) for selectors in (_DATE_PLACES[:2], _DATE_PLACES[2:])
    )
    for element in chain(marked, near_heading, others):
        if stated := element.attr("datetime") or element.attr("content"):
            yield _stated_date(stated) if len(stated) > 7 else None
        if len(element.text) < 10 * _LONGEST_BYLINE:
            text = " ".join(" ".join(element.strings).split())
            yield find_date(text) if len(text) < _LONGEST_BYLINE else None


def _near_heading(head: Head) -> list[Element]:
    """The short lines around the main heading, where a byline without a class of its own is."""
    headings = head.page.tree.select("h1") or head.page.tree.select("h2")
    # A first heading is often the site's logo.
    heading = max(headings[:3], key=lambda found: len(found.text.strip()), default=None)
    found: list[Element] = []
    for nodes, reach in ((heading.following, 200), (heading.preceding, 40)) if heading else ():
        for node in islice(nodes, reach):
            if type(node) is Element and node.tag in _LINE_TAGS:
                length = len(text := node.text.strip())
                if length > _A_PARAGRAPH and node.tag == "p":
                    break
                if node.tag == "time" or (length < _LONGEST_LINE and _PROMISING.search(text)):
                    found.append(node)
    return [element for element in found if not element.closest("pre, code")]
