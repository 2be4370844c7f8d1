"""Who wrote a page, from its meta tags, its JSON-LD and its byline."""

import re
from collections.abc import Iterator
from html import unescape

from turbohtml import Element

from ...text.characters import one_line
from ...text.dates import find_date
from ..head import Head
from .surroundings import own_elements

_AUTHOR_TAGS = (
    "author",
    "dc.creator",
    "dcterms.creator",
    "citation_author",
    "article:author",
    "parsely-author",
)
_AUTHOR_PLACES = (
    "[itemprop~=author] [itemprop=name], a[rel~=author], [itemprop~=author]",
    "[class*=author i][class*=name i], [class*=byline i] a,"
    "a[href*='/author/'], a[href*='/authors/']",
    "[class*=author i], [class*=byline i]",
    "a[class*=username i]",
)
_LEAD_IN = re.compile(r"^(?:.{0,30}?\b(?:by|von|par|por|door|author)\b:? *)", re.I)
_AFTER_NAME = re.compile(
    r"\s*(?:[|•·(]| [-–—/] |\b(?:on|in|updated|published|last)\b|(?<!\w)\d).*", re.I
)
_BY_NAME = re.compile(r"\b(?:By|[Ww]ritten by|[Pp]osted by|Author):? +((?:[A-Z][\w.'’-]+ ?){2,3})")
_LONGEST_BYLINE = 160


def page_author(head: Head, near_heading: list[Element]) -> str:
    tagged = next((names for tag in _AUTHOR_TAGS if (names := _names(head.tags.get(tag, [])))), [])
    described = next(filter(None, (_people(t.get("author"), head) for t in head.things)), [])
    return ", ".join(described or tagged) or next(_bylines(head, near_heading), "")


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


def _bylines(head: Head, near_heading: list[Element]) -> Iterator[str]:
    if head.platform and head.platform.is_wiki:
        return
    for element in (found for places in _AUTHOR_PLACES for found in own_elements(head, places)):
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
