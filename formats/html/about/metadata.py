"""A page's properties, and the `metadata` action's result."""

from ...properties import complete_properties
from ...source import Source
from ..head import Head
from .byline import author_and_date
from .title import page_title

# For each property, the meta tags that give it, best first.
_META_TAGS = {
    "abstract": ("description", "og:description", "dc.description", "dcterms.abstract"),
    "source": ("dc.publisher", "dcterms.publisher", "dc.source"),
    "site_name": ("og:site_name", "application-name"),
    "language": ("content-language", "dc.language", "dcterms.language", "og:locale"),
}
_KEYWORD_TAGS = ("keywords", "article:tag", "dc.subject", "dcterms.subject")


def stated_properties(head: Head, source: Source) -> dict[str, object]:
    stated = {name: head.first(*tags) for name, tags in _META_TAGS.items()}
    root = head.page.tree.root
    author, date = author_and_date(head)
    keywords = next((head.tags[tag] for tag in _KEYWORD_TAGS if tag in head.tags), [])
    return {
        **stated,
        "title": page_title(head, stated["site_name"]),
        "author": author,
        "date": date,
        "abstract": stated["abstract"] or head.stated("description"),
        "keywords": ", ".join(keywords) or head.stated("keywords"),
        "language": (root and (root.attr("lang") or root.attr("xml:lang"))) or stated["language"],
        "header_image": _address(head, head.first("og:image")),
        "url": source.url or _canonical(head) or _address(head, head.first("og:url")),
    }


def page_metadata(head: Head, source: Source) -> dict[str, object]:
    return {
        "title": head.title or None,
        "metaDescription": head.first("description") or None,
        "ogTitle": head.first("og:title") or None,
        "ogDescription": head.first("og:description") or None,
        "ogImage": _address(head, head.first("og:image")),
        "canonical": _canonical(head),
        "properties": complete_properties(stated_properties(head, source), source),
    }


def _canonical(head: Head) -> str | None:
    link = head.page.tree.select_one("link[rel~=canonical i][href]")
    return _address(head, link.attr("href")) if link else None


def _address(head: Head, reference: str | None) -> str | None:
    # A local file has no address to resolve against.
    return (head.page.absolute(reference) or reference) if reference else None
