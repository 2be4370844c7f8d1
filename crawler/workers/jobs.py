"""What a worker does for a record: read it, and sum up what the crawler compares."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...corpus.edits import Edit
from ...corpus.similarity import (
    figures_fingerprint,
    record_digest,
    text_fingerprint,
    without_link_targets,
    words_fingerprint,
)
from ...corpus.store.texts import Links, Mark
from ...corpus.urls import canonical, has_session_id, origin
from ...formats import loading
from ...formats.detection import detect
from ...formats.errors import ErrorCode, ExtractionError
from ...formats.hints import CrawlHints, PageFlag
from ...formats.model import Document
from ...formats.readers import readers
from ...formats.source import Keep, Options, Source
from ..download.payloads import Payload
from ..links.actions import label_mark, without_tokens
from ..links.content import says_missing
from ..links.views import tabs_among

if TYPE_CHECKING:
    from ...formats.html.page import Page


@dataclass(frozen=True)
class Traits:
    """See `state.observations.Observation`."""

    digest: str = ""
    fingerprint: str = ""
    words: str = ""
    figures: str = ""
    signs: int = 0
    canonical: str | None = None


@dataclass
class Extraction:
    document: Document
    links: Links
    traits: Traits
    has_session_links: bool


def read_document(payload: Payload, options: Options) -> Document:
    document = loading.read(payload.open(), options)
    if document.type == "html" and payload.source.url:
        title = document.properties["title"]
        if PageFlag.MISSING in document.hints.flags or says_missing(
            payload.source.url, title, document.content
        ):
            error = ExtractionError(
                ErrorCode.NOT_FOUND,
                "The page says that it does not exist. Correct or remove the link.",
            )
            error.type, error.links, error.hints = document.type, document.links, document.hints
            raise error
        _redact_tokens(document)
    return document


def extract_record(payload: Payload, options: Options) -> Extraction:
    document = read_document(payload, options)
    urls, hints = document.links, document.hints
    # They are not sent back twice.
    document.links, document.hints = [], CrawlHints()
    return Extraction(
        document,
        marked_links(payload.source.url, urls, hints),
        _traits(document, payload, hints),
        has_session_links=any(map(has_session_id, urls)),
    )


def marked_links(page_url: str, urls: Iterable[str], hints: CrawlHints) -> Links:
    links: Links = {}
    for url in urls:
        if link := canonical(without_tokens(url)):
            mark = label_mark(hints.labels.get(url, ()))
            if url in hints.nofollow:
                mark |= Mark.NOFOLLOW
            if url in hints.buttons:
                mark |= Mark.BUTTON
            links[link] = links[link] & mark if link in links else mark
    for link in tabs_among(page_url, links):
        links[link] |= Mark.TAB
    return links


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


def _redact_tokens(document: Document) -> None:
    """Markdown holds the targets of links, and a signed-in page's links hold its CSRF tokens."""
    before = document.content
    for url in document.links:
        if "?" in url and (redacted := without_tokens(url)) != url:
            for secret, blank in zip(url.split("&"), redacted.split("&"), strict=False):
                if secret != blank:
                    pair = secret.rpartition("?")[2]
                    document.content = document.content.replace(pair, blank.rpartition("?")[2])
    if document.content != before:
        edit = Edit(before, document.content)
        document.parts, document.sections = (
            edit.parts(document.parts),
            edit.sections(document.sections),
        )


def _traits(document: Document, payload: Payload, hints: CrawlHints) -> Traits:
    url, content = payload.source.url, document.content
    digest = record_digest(content, document.properties)
    if document.type != "html" or not content:
        return Traits(digest, payload.sha256, signs=hints.flags)
    # A page with no title of its own is given its file's name, which its copies do not share.
    title = document.properties["title"]
    title = "" if title == Path(payload.source.name).stem else title
    named = canonical(hints.canonical) if hints.canonical and url else None
    text = without_link_targets(content)
    return Traits(
        digest,
        text_fingerprint(title, text),
        words_fingerprint(title, text),
        figures_fingerprint(url, text),
        hints.flags,
        canonical=named if named and named != url and origin(named) == origin(url) else None,
    )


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
