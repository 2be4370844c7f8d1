"""A page's keywords: those that it states for machines, then its categories and tags."""

from html import unescape
from itertools import chain

from turbohtml import Element

from ...properties import split_keywords
from ...text.characters import one_line
from ..head import Head
from .surroundings import own_elements

_KEYWORD_TAGS = ("keywords", "article:tag", "dc.subject", "dcterms.subject")
_TAG_LINKS = """a[rel~=tag], a[rel~=category], a.p-category, .tags a[href*=tag],
    .post-tags a[href*=tag], .categories a[href*=categor], .post-categories a[href*=categor]"""
_LONGEST_TAG = 60


def page_keywords(head: Head) -> list[str]:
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
    if head.platform:
        links = head.page.tree.select(head.platform.keywords) if head.platform.keywords else []
    else:
        links = [link for link in own_elements(head, _TAG_LINKS) if not _is_of_teaser(link, head)]
    names = (one_line(link.text).lstrip("#").strip(" ,") for link in links)
    return [name for name in names if 0 < len(name) <= _LONGEST_TAG]


def _is_of_teaser(link: Element, head: Head) -> bool:
    """Lists of posts show the tags of each."""
    post = link.closest("article, .hentry, .wp-block-post")
    if post is None or (head.heading and post in head.heading.ancestors):
        return False
    return post.select_one(":is(h1, h2, h3, h4) a[href]") is not None
