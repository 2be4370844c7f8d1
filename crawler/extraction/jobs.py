"""What workers do for the actions and for sitemaps. They import this, so it imports no Scrapy."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ...formats import loading
from ...formats.detection import detect
from ...formats.errors import ErrorCode, ExtractionError
from ...formats.readers import readers
from ...formats.source import Keep, Options, Source
from ..policy.actions import without_tokens
from ..policy.urls import canonical
from .payloads import Payload
from .records import read_document

if TYPE_CHECKING:
    from ...formats.html.page import Page


def warm_up() -> None:
    readers()["html"].function()


def fetch_text(payload: Payload, options: Options) -> dict[str, Any]:
    return {"content": read_document(payload, options).content}


def select_elements(payload: Payload, css: str | None, xpath: str | None) -> dict[str, Any]:
    from ...formats.html import elements

    source = _markup(payload)
    if source.refuses_sign_in or source.logged_in:
        _page(source)
    return {"elements": elements.select_elements(source, css, xpath)}


def list_links(payload: Payload, keep: Keep) -> dict[str, Any]:
    from ...formats.html.links import listed_links

    links = listed_links(_page(_markup(payload)), keep)
    return {"links": [link | {"url": without_tokens(link["url"])} for link in links]}


def read_metadata(payload: Payload) -> dict[str, Any]:
    from ...formats.html.about.metadata import page_metadata
    from ...formats.html.head import Head

    source = payload.open()
    if source.data and detect(source) == "html":
        return page_metadata(Head(_page(source)), source)
    properties = loading.read_properties(source)
    absent = ("metaDescription", "ogTitle", "ogDescription", "ogImage", "canonical")
    return {"title": properties["title"], **dict.fromkeys(absent), "properties": properties}


def read_sitemap(data: bytes, url: str) -> tuple[list[str], list[str], bool]:
    """Its pages, its sitemaps, and whether part of it was unreadable."""
    from ...formats.plain.sitemap import read_sitemap

    sitemap = read_sitemap(data)
    pages, sitemaps = _canonical_links(sitemap.pages, url), _canonical_links(sitemap.sitemaps, url)
    return pages, sitemaps, sitemap.damaged


def _page(source: Source) -> "Page":
    from ...formats.html.page import parse_page
    from ...formats.html.shell import refuse_shell
    from ...formats.html.sign_in import refuse_signed_out

    page = parse_page(source)
    refuse_shell(page, source)
    refuse_signed_out(page, source)
    return page


def _markup(payload: Payload) -> Source:
    source = payload.open()
    if source.data and (kind := detect(source)) not in ("html", "xml"):
        message = f"It is {kind}, not a web page. Use the fetch spider for its text."
        raise ExtractionError(ErrorCode.UNSUPPORTED_TYPE, message)
    return source


def _canonical_links(links: Iterable[str], base: str | None = None) -> list[str]:
    return list(
        dict.fromkeys(filter(None, (canonical(without_tokens(link), base) for link in links)))
    )
