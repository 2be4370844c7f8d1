"""What a page says about itself."""

from ..characters import one_line
from ..properties import complete_properties
from ..source import Source
from .page import Page

# For each property, the meta tags that give it, best first.
_META_TAGS = {
    "title": ("og:title", "dc.title", "dcterms.title"),
    "author": ("author", "article:author", "dc.creator", "dcterms.creator"),
    "abstract": ("description", "og:description", "dc.description", "dcterms.abstract"),
    "keywords": ("keywords", "article:tag", "dc.subject", "dcterms.subject"),
    "source": ("dc.publisher", "dcterms.publisher", "dc.source"),
    "site_name": ("og:site_name", "application-name"),
    "language": ("content-language", "dc.language", "dcterms.language", "og:locale"),
    "date": ("article:published_time", "dc.date", "dcterms.issued", "dcterms.created", "date"),
}
_REPEATABLE = ("author", "keywords")


def stated_properties(page: Page, source: Source) -> dict[str, object]:
    tags = _meta_tags(page)
    stated: dict[str, object] = {}
    for name, candidates in _META_TAGS.items():
        values = [tags[tag] for tag in candidates if tag in tags]
        if name == "author":
            # Open Graph gives the address of the author's profile.
            values = [names for names in values if not names[0].startswith("http")]
        if values:
            stated[name] = ", ".join(values[0]) if name in _REPEATABLE else values[0][0]
    root = page.tree.root
    if language := root and (root.attr("lang") or root.attr("xml:lang")):
        stated["language"] = language
    stated.setdefault("title", _title(page) or _first_heading(page))
    stated["header_image"] = _address(page, _first(tags, "og:image"))
    stated["url"] = source.url or _canonical(page) or _address(page, _first(tags, "og:url"))
    return stated


def page_metadata(page: Page, source: Source) -> dict[str, object]:
    """The `metadata` action's result."""
    tags = _meta_tags(page)
    return {
        "title": _title(page),
        "metaDescription": _first(tags, "description"),
        "ogTitle": _first(tags, "og:title"),
        "ogDescription": _first(tags, "og:description"),
        "ogImage": _address(page, _first(tags, "og:image")),
        "canonical": _canonical(page),
        "properties": complete_properties(stated_properties(page, source), source),
    }


def _meta_tags(page: Page) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for meta in page.tree.select("meta[content]"):
        if content := one_line(meta.attr("content") or ""):
            for name in filter(None, map(meta.attr, ("name", "property", "http-equiv"))):
                values = tags.setdefault(name.strip().lower(), [])
                if content not in values[-20:]:
                    values.append(content)
    return tags


def _first(tags: dict[str, list[str]], name: str) -> str | None:
    return tags[name][0] if name in tags else None


def _title(page: Page) -> str | None:
    title = page.tree.select_one("title:not(svg title)")
    return (one_line(title.text) or None) if title else None


def _first_heading(page: Page) -> str:
    heading = page.tree.select_one("h1")
    return heading.text if heading else ""


def _canonical(page: Page) -> str | None:
    link = page.tree.select_one("link[rel~=canonical i][href]")
    return _address(page, link.attr("href")) if link else None


def _address(page: Page, reference: str | None) -> str | None:
    # A local file has no address to resolve against.
    return reference and (page.absolute(reference) or reference)
