"""A page's properties, such as its author and keywords, and the `metadata` action's result."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import chain

from turbohtml import Element

from ...properties import complete_properties, split_keywords
from ...source import Source
from ...text.ages import without_ages
from ...text.characters import one_line
from ...text.dates import find_date
from ..head import Head
from .dates import modified_date, published_date
from .surroundings import near_heading, own_elements

# For each property, the meta tags that give it, best first.
_META_TAGS = {
    "abstract": ("description", "og:description", "dc.description", "dcterms.abstract"),
    "source": ("dc.publisher", "dcterms.publisher", "dc.source"),
    "language": ("content-language", "dc.language", "dcterms.language", "og:locale"),
}

_AUTHOR_TAGS = """author dc.creator dcterms.creator citation_author article:author
parsely-author""".split()
_AUTHOR_SELECTORS = (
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

_KEYWORD_TAGS = ("keywords", "article:tag", "dc.subject", "dcterms.subject")
_TAG_LINKS = """a[rel~=tag], a[rel~=category], a.p-category, .tags a[href*=tag],
    .post-tags a[href*=tag], .categories a[href*=categor], .post-categories a[href*=categor]"""
_LONGEST_TAG = 60


def stated_properties(head: Head, source: Source) -> dict[str, object]:
    stated = {name: head.first(*tags) for name, tags in _META_TAGS.items()}
    root = head.page.tree.root
    lines = near_heading(head)
    return {
        **stated,
        "title": head.own_title,
        "site_name": head.site_name,
        "author": _page_author(head, lines),
        "date": published_date(head, lines),
        "modified_at": modified_date(head, lines),
        "abstract": stated["abstract"] or head.json_ld("description"),
        "keywords": _page_keywords(head),
        "language": (root and (root.attr("lang") or root.attr("xml:lang"))) or stated["language"],
        "header_image": _address(head, head.first("og:image")),
        "url": source.url or _address(head, head.canonical) or _address(head, head.first("og:url")),
    }


def page_metadata(head: Head, source: Source) -> dict[str, object]:
    return {
        "title": head.title or None,
        "metaDescription": head.first("description") or None,
        "ogTitle": head.first("og:title") or None,
        "ogDescription": head.first("og:description") or None,
        "ogImage": _address(head, head.first("og:image")),
        "canonical": _address(head, head.canonical),
        "properties": complete_properties(stated_properties(head, source), source),
    }


def _address(head: Head, reference: str | None) -> str | None:
    # A local file has no address to resolve against.
    return (head.page.absolute(reference) or reference) if reference else None


def _page_author(head: Head, lines: list[Element]) -> str:
    tagged = next((names for tag in _AUTHOR_TAGS if (names := _names(head.tags.get(tag, [])))), [])
    described = next(filter(None, (_people(t.get("author"), head) for t in head.things)), [])
    # A forge's meta tag names the project's owner.
    reporter = head.issue.reporter if head.issue else ""
    return reporter or ", ".join(described or tagged) or next(_bylines(head, lines), "")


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


def _bylines(head: Head, lines: list[Element]) -> Iterator[str]:
    if head.article and head.article.is_wiki:
        return
    for element in (found for css in _AUTHOR_SELECTORS for found in own_elements(head, css)):
        text = element.attr("content") or " ".join(element.stripped_strings)
        line = _LEAD_IN.sub("", without_ages(one_line(text[:_LONGEST_BYLINE]), "|"))
        name = _AFTER_NAME.sub("", line).strip(" ,:")
        is_date = len(name) < 12 and find_date(line[: len(name) + 12])
        if (
            len(text) < _LONGEST_BYLINE
            and 0 < len(name.split()) < 6
            and name[0].isalpha()
            and not is_date
        ):
            yield name
    for element in lines:
        line = " ".join(element.stripped_strings)
        yield from (name.strip(" .") for name in _BY_NAME.findall(line))


def _page_keywords(head: Head) -> list[str]:
    # A tracker's meta tag has the same words on every page.
    if head.issue:
        return head.issue.labels
    tagged = next((head.tags[tag] for tag in _KEYWORD_TAGS if tag in head.tags), [])
    stated = split_keywords(", ".join(tagged)) or _described(head, "keywords")
    sections = head.tags.get("article:section") or _described(head, "articleSection")
    unique: dict[str, str] = {}
    for word in chain(stated, sections, _shown_tags(head)):
        unique.setdefault(word.casefold(), word)
    return list(unique.values())


def _described(head: Head, name: str) -> list[str]:
    stated = next(filter(None, (thing.get(name) for thing in head.things)), None)
    if isinstance(stated, list):
        stated = [word for word in stated if isinstance(word, str)]
    return list(map(unescape, split_keywords(stated)))


def _shown_tags(head: Head) -> list[str]:
    if head.article:
        links = head.page.tree.select(head.article.keywords) if head.article.keywords else []
    else:
        links = [link for link in own_elements(head, _TAG_LINKS) if not _is_of_teaser(link, head)]
    names = (one_line(link.text).lstrip("#").strip(" ,") for link in links)
    return [name for name in names if 0 < len(name) <= _LONGEST_TAG]


def _is_of_teaser(link: Element, head: Head) -> bool:
    """True if the tag link belongs to another post, as in a list of posts."""
    post = link.closest("article, .hentry, .wp-block-post")
    if post is None or (head.heading and post in head.heading.ancestors):
        return False
    return post.select_one(":is(h1, h2, h3, h4) a[href]") is not None
