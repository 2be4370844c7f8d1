"""A page's links: those to follow, with hints from their markup, and those to list."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

from turbohtml import Element

from ..assembly import cell_text
from ..hints import LONGEST_LABEL, CrawlHints, Link, LinkFlag
from ..readers import type_of_name
from ..source import Keep, Options
from ..text.characters import one_line
from .head import Head
from .main_text import main_blocks
from .page import Page
from .regions import keep_regions, page_furniture

_ANCHORS = "a[href], area[href]"
_ANCHORS_TO_OTHER_PAGES = 'a[href]:not([href^="#"]), area[href]'
_FRAMES = ("iframe", "frame", "embed")
_EMBEDDED = {"src": _FRAMES, "data-src": _FRAMES, "data": ("object",)}
# Viewers such as PDF.js and Office Online take the document's address in their query.
_VIEWER_PARAMETERS = frozenset({"file", "url", "src"})

_METHODS = ("data-method", "data-turbo-method", "data-ajax-method", "data-http-method", "up-method")
_COMMANDS = (
    *("data-confirm", "data-turbo-confirm", "data-ajax-confirm", "data-confirm-message"),
    *("data-confirmation", "data-post", "ng-confirm-click", "up-confirm"),
    *(
        f"{prefix}hx-{verb}"
        for prefix in ("", "data-")
        for verb in ("post", "put", "patch", "delete", "confirm")
    ),
)
_CONFIRMING = "[data-toggle=confirmation], [data-bs-toggle=confirmation], .confirm, .confirmation"
_BUTTON_ATTRIBUTES = ", ".join(f"[{name}]" for name in (*_METHODS, *_COMMANDS, "onclick"))
_DRESSED = "[role=button], [class*=btn i], [class*=button i]"
_MARKED = f"a[href]:is([rel], {_BUTTON_ATTRIBUTES}, {_CONFIRMING}, {_DRESSED})"
_CONFIRMS_OR_SUBMITS = re.compile(r"confirm\w*\s*\(|\.submit\s*\(", re.I)
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


def followable_links(page: Page, with_routes: bool) -> tuple[list[str], CrawlHints]:
    """Return the URLs of links, frames, embedded documents and a delayed refresh, each once.

    They have no fragment, unless `with_routes` and it is a script's route, such as `#/guide`.
    """
    references: dict[str, None] = {}
    anchors: list[tuple[str, Element]] = []
    leaving = _ANCHORS if with_routes else _ANCHORS_TO_OTHER_PAGES
    for anchor in page.tree.select(f"{leaving}, link[rel~=next][href]"):
        reference, fragment = _split(anchor.attr("href"), with_routes)
        # An index links to many anchors of one page, and the first link is enough for the hints.
        if reference and not (fragment and reference in references):
            references[reference] = None
            anchors.append((page.absolute(reference), anchor))
    # The parser has an index for a search by one tag.
    embedded = [each for tag in (*_FRAMES, "object") for each in page.tree.select(tag)]
    for attribute, tags in _EMBEDDED.items():
        for element in embedded:
            reference, _ = _split(element.attr(attribute), with_routes)
            if reference and element.tag in tags and not _is_inline_media(element, reference):
                references.update(dict.fromkeys([reference, *_viewed_documents(page, reference)]))
    if refresh := page.tree.meta_refresh():
        references[refresh[1]] = None
    references.pop("", None)
    urls = dict.fromkeys(map(page.absolute, references))
    web_urls = [url for url in urls if url.startswith(("http://", "https://"))]
    linked = _described_links(page, anchors)
    loaded = Link("", LinkFlag.SEQUEL)
    return web_urls, CrawlHints(links={url: linked.get(url, loaded) for url in web_urls})


def listed_links(page: Page, keep: Keep) -> list[dict[str, str]]:
    """Return the `links` action's result: each link's text and URL, in page order."""
    head, root = Head(page), page.tree.root
    furniture = page_furniture(root) if root and keep != "all" else []
    left_out = {anchor for element in furniture for anchor in element.select(_ANCHORS)}
    links = [
        {"text": _label(anchor), "url": url}
        for anchor in page.tree.select(_ANCHORS)
        if anchor not in left_out
        and (url := page.absolute(anchor.attr("href")))
        and not url.startswith("javascript:")
    ]
    if keep != "main":
        return links
    kept = {span.url for span in cell_text(main_blocks(keep_regions(page, Options()), head))}
    return [link for link in links if link["url"] in kept]


def _split(written: str | None, with_routes: bool) -> tuple[str, str]:
    """Split a reference into the part that names a page, and its anchor."""
    reference, _, fragment = (written or "").partition("#")
    if with_routes and fragment.startswith(("/", "!")):
        return f"{reference}#{fragment}", ""
    return reference, fragment


def _label(anchor: Element) -> str:
    for separate in anchor.select("br, div, p, li, h1, h2, h3, h4, h5, h6"):
        separate.insert_adjacent_html("beforebegin", " ")
        separate.insert_adjacent_html("afterend", " ")
    image = anchor.select_one("img[alt]") or anchor
    labels = (anchor.text, anchor.attr("aria-label"), image.attr("alt"), anchor.attr("title"))
    return next(filter(None, (one_line(label or "") for label in labels)), "")


def _named_type(reference: str) -> str | None:
    return type_of_name(reference.partition("?")[0])


def _is_inline_media(element: Element, reference: str) -> bool:
    media = (element.attr("type") or "").startswith(("image/", "video/", "audio/"))
    drawn = reference.partition("?")[0].lower().endswith((".svg", ".swf", ".mp4", ".mp3"))
    return media or drawn or _named_type(reference) == "image"


def _viewed_documents(page: Page, reference: str) -> list[str]:
    viewer = Page(page.tree, page.absolute(reference))
    return [
        viewer.absolute(value)
        for name, value in parse_qsl(urlsplit(viewer.base).query)
        if name in _VIEWER_PARAMETERS and _named_type(value) not in (None, "html", "image")
    ]


def _described_links(page: Page, anchors: Sequence[tuple[str, Element]]) -> dict[str, Link]:
    """Return each URL's labels and flags. `anchors` pairs each link with its URL."""
    links: dict[str, Link] = {}
    marked = set(page.tree.select(_MARKED))
    for url, anchor in anchors:
        label = " ".join(anchor.text[: 5 * LONGEST_LABEL].split())[:LONGEST_LABEL]
        link = Link(label) if _LETTER_OR_DIGIT.search(label) else _without_text(anchor)
        if anchor in marked:
            link = Link(link.label, link.flags | _markup_flags(anchor))
        links[url] = links[url].merged(link) if url in links else link
    return links


def _without_text(anchor: Element) -> Link:
    if anchor.tag == "link":
        return Link("", LinkFlag.SEQUEL)
    image = anchor.select_one("img[alt]") or anchor
    if description := one_line(image.attr("alt") or ""):
        return Link(description[:LONGEST_LABEL], LinkFlag.PICTURE)
    tooltip = one_line(anchor.attr("aria-label") or anchor.attr("title") or "")
    return Link(tooltip[:LONGEST_LABEL], LinkFlag.ICON)


def _markup_flags(anchor: Element) -> LinkFlag:
    relations = (anchor.attr("rel") or "").lower().split()
    flags = LinkFlag.NOFOLLOW if "nofollow" in relations else LinkFlag.NONE
    if "next" in relations or "prev" in relations:
        flags |= LinkFlag.SEQUEL
    if anchor.matches(_DRESSED):
        flags |= LinkFlag.BUTTON
    return flags | LinkFlag.COMMAND if _is_command(anchor) else flags


def _is_command(anchor: Element) -> bool:
    names = set(anchor.attrs)
    return (
        any((anchor.attr(name) or "get").lower() != "get" for name in names.intersection(_METHODS))
        or not names.isdisjoint(_COMMANDS)
        or bool(_CONFIRMS_OR_SUBMITS.search(anchor.attr("onclick") or ""))
        or anchor.matches(_CONFIRMING)
    )
