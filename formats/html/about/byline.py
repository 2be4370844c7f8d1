"""Who wrote a page and when, from its meta tags, its JSON-LD and its byline."""

import re
from collections.abc import Iterator
from datetime import datetime
from html import unescape
from itertools import chain, islice

from turbohtml import Element, Text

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
    "[class*=author i][class*=name i], [class*=byline i] a, a[href*='/author/'], a[href*='/authors/']",
    "[class*=author i], [class*=byline i]",
    "a[class*=username i]",
)
_DATE_PLACES = (
    "[itemprop~=datePublished], [itemprop~=dateCreated], time[pubdate], [class*=publish i]",
    "time",
    "[class*=date i], [class*=byline i], [class*=meta i], [class*=posted i], [class*=time i]",
)
_ELSEWHERE = "nav, aside, [class*=related i], [class*=sidebar i], #comments, .comments"
_LEAD_IN = re.compile(r"^(?:.{0,30}?\b(?:by|von|par|por|door|author)\b:? *)", re.I)
_AFTER_NAME = re.compile(
    r"\s*(?:[|•·(]| [-–—/] |\b(?:on|in|updated|published|last)\b|(?<!\w)\d).*", re.I
)
_BY_NAME = re.compile(r"\b(?:By|[Ww]ritten by|[Pp]osted by|Author):? +((?:[A-Z][\w.'’-]+ ?){2,3})")
_MOST_PLACES = 12
_LONGEST_BYLINE = 160
_LONGEST_LINE = 70


def page_author(head: Head) -> str:
    tagged = next((names for tag in _AUTHOR_TAGS if (names := _names(head.tags.get(tag, [])))), [])
    described = next(filter(None, (_people(t.get("author"), head) for t in head.things)), [])
    return ", ".join(described or tagged) or next(_bylines(head), "")


def page_date(head: Head) -> datetime | None:
    """When it was published; failing that, any date that it gives for itself."""
    published = [name for name in head.tags if "publish" in name and "publisher" not in name]
    best = [head.stated("datePublished"), *map(head.first, _DATE_TAGS + published)]
    others = [name for name in head.tags if _OTHER_DATE_TAG.search(name)]
    rest = [head.stated("dateCreated"), head.stated("dateModified"), *map(head.first, others)]
    dates = chain(map(_stated_date, best), _shown_dates(head), map(_stated_date, rest))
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
        found = head.page.tree.select(selector)[: 4 * _MOST_PLACES]
        yield from [element for element in found if not _is_elsewhere(element)][:_MOST_PLACES]


def _is_elsewhere(element: Element) -> bool:
    """Layout wrappers are named after the sidebar too, but they hold the heading."""
    box = element.closest(_ELSEWHERE)
    return bool(box) and box.tag != "body" and not box.select_one("h1, main")


def _bylines(head: Head) -> Iterator[str]:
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
    yield from (name.strip(" .") for text in _near_heading(head) for name in _BY_NAME.findall(text))


def _shown_dates(head: Head) -> Iterator[datetime | None]:
    for element in _places(head, _DATE_PLACES):
        if stated := element.attr("datetime") or element.attr("content"):
            yield parse_date(stated) if len(stated) > 7 else None
        if len(text := " ".join(element.stripped_strings)) < _LONGEST_BYLINE:
            yield find_date(text)
    yield from map(find_date, _near_heading(head))


def _near_heading(head: Head) -> Iterator[str]:
    """The short lines around the main heading, where a byline without a class of its own is."""
    heading = head.page.tree.select_one("h1") or head.page.tree.select_one("h2")
    for nodes, reach in ((heading.following, 300), (heading.preceding, 40)) if heading else ():
        for node in islice(nodes, reach):
            if type(node) is Text and len(text := node.data.strip()) > 5:
                holder = node.parent
                if len(text) < _LONGEST_LINE:
                    yield one_line(
                        holder.text if holder and len(holder.text) < _LONGEST_LINE else text
                    )
                elif len(text) > 300 and isinstance(holder, Element) and holder.tag == "p":
                    break
