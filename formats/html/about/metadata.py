"""A page's properties, and the `metadata` action's result."""

from ...properties import complete_properties
from ...source import Source
from ..head import Head
from .byline import page_author
from .dating import modified_date, published_date
from .keywords import page_keywords
from .surroundings import near_heading

# For each property, the meta tags that give it, best first.
_META_TAGS = {
    "abstract": ("description", "og:description", "dc.description", "dcterms.abstract"),
    "source": ("dc.publisher", "dcterms.publisher", "dc.source"),
    "language": ("content-language", "dc.language", "dcterms.language", "og:locale"),
}


def stated_properties(head: Head, source: Source) -> dict[str, object]:
    stated = {name: head.first(*tags) for name, tags in _META_TAGS.items()}
    root = head.page.tree.root
    lines = near_heading(head)
    return {
        **stated,
        "title": head.own_title,
        "site_name": head.site_name,
        "author": page_author(head, lines),
        "date": published_date(head, lines),
        "modified_at": modified_date(head, lines),
        "abstract": stated["abstract"] or head.stated("description"),
        "keywords": page_keywords(head),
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
