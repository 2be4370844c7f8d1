"""The functions that workers run: for a record, for each action, and for a sitemap."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...corpus.edits import follow_edit
from ...corpus.similarity import Fingerprints, page_fingerprints, record_digest
from ...corpus.store.texts import Links
from ...corpus.urls import canonical, has_session_id, origin
from ...formats import loading
from ...formats.detection import detect
from ...formats.errors import ErrorCode, ExtractionError
from ...formats.hints import CrawlHints, Link, PageFlag
from ...formats.loading import with_data
from ...formats.model import Document
from ...formats.readers import readers
from ...formats.source import Keep, Options, Source
from ..gather.notices import says_missing
from ..signin.secrets import without_tokens

if TYPE_CHECKING:
    from ...formats.html.page import Page


@dataclass
class Extraction:
    """What a worker returns for a record: the document, its links, and hashes to compare it by."""

    document: Document
    links: Links
    digest: str
    fingerprints: Fingerprints
    page_flags: int
    canonical: str | None
    platform: str
    has_session_links: bool


def read_document(source: Source, options: Options) -> Document:
    """Read a source. Raises ExtractionError, also for a page that says it does not exist."""
    document = loading.read(with_data(source), options)
    if document.type == "html" and source.url:
        title = document.properties["title"]
        is_notice = not source.is_known_page and says_missing(source.url, title, document.content)
        if PageFlag.MISSING in document.hints.flags or is_notice:
            error = ExtractionError(
                ErrorCode.NOT_FOUND,
                "The page says that it does not exist. Correct or remove the link.",
            )
            error.type, error.links, error.hints = document.type, document.links, document.hints
            raise error
        _redact_tokens(document)
    return document


def extract_record(source: Source, options: Options) -> Extraction:
    document = read_document(source, options)
    urls, hints = document.links, document.hints
    # `links` replaces these, so they need not be sent back to the crawler as well.
    document.links, document.hints = [], CrawlHints()
    is_page = document.type == "html" and bool(document.content)
    return Extraction(
        document,
        described_links(urls, hints),
        record_digest(document.content, document.properties),
        _fingerprints(document, source) if is_page else Fingerprints(),
        hints.flags,
        _other_canonical(source.url, hints) if is_page else None,
        hints.platform,
        has_session_links=any(map(has_session_id, urls)),
    )


def described_links(urls: Iterable[str], hints: CrawlHints) -> Links:
    """Return a page's links in their canonical form, each with its label and flags."""
    links: Links = {}
    for url in urls:
        if target := canonical(without_tokens(url)):
            link = hints.links.get(url) or Link()
            links[target] = links[target].merged(link) if target in links else link
    return links


def warm_up() -> None:
    readers()["html"].function()


def fetch_text(source: Source, options: Options) -> dict[str, Any]:
    return {"content": read_document(source, options).content}


def select_elements(source: Source, css: str | None, xpath: str | None) -> dict[str, Any]:
    from ...formats.html import elements

    source = _markup(source)
    if source.refuses_sign_in or source.logged_in:
        _page(source)
    return {"elements": elements.select_elements(source, css, xpath)}


def list_links(source: Source, keep: Keep) -> dict[str, Any]:
    from ...formats.html.links import listed_links

    links = listed_links(_page(_markup(source)), keep)
    return {"links": [link | {"url": without_tokens(link["url"])} for link in links]}


def read_metadata(source: Source) -> dict[str, Any]:
    from ...formats.html.about.metadata import page_metadata
    from ...formats.html.head import Head

    source = with_data(source)
    if source.data and detect(source) == "html":
        return page_metadata(Head(_page(source)), source)
    properties = loading.read_properties(source)
    absent = ("metaDescription", "ogTitle", "ogDescription", "ogImage", "canonical")
    return {"title": properties["title"], **dict.fromkeys(absent), "properties": properties}


def read_sitemap(data: bytes, url: str) -> tuple[list[str], list[str], bool]:
    """Return a sitemap's pages, its sitemaps, and whether part of it was unreadable."""
    from ...formats.plain.sitemap import read_sitemap

    sitemap = read_sitemap(data)
    pages, sitemaps = _canonical_links(sitemap.pages, url), _canonical_links(sitemap.sitemaps, url)
    return pages, sitemaps, sitemap.damaged


def _redact_tokens(document: Document) -> None:
    """Redact the CSRF tokens of a signed-in page in the targets of its Markdown links."""
    original = replace(document)
    for url in document.links:
        if "?" in url and (redacted := without_tokens(url)) != url:
            for secret, blank in zip(url.split("&"), redacted.split("&"), strict=False):
                if secret != blank:
                    pair = secret.rpartition("?")[2]
                    document.content = document.content.replace(pair, blank.rpartition("?")[2])
    follow_edit(document, original)


def _fingerprints(page: Document, source: Source) -> Fingerprints:
    # A page with no title of its own is given its file's name, which its copies do not share.
    title = page.properties["title"]
    title = "" if title == Path(source.name).stem else title
    return page_fingerprints(source.url, title, page.content)


def _other_canonical(url: str, hints: CrawlHints) -> str | None:
    """Return the page's `rel=canonical` if it names another page of the same origin."""
    named = canonical(hints.canonical) if hints.canonical and url else None
    return named if named and named != url and origin(named) == origin(url) else None


def _page(source: Source) -> "Page":
    from ...formats.html.page import parse_page
    from ...formats.html.shell import refuse_shell
    from ...formats.html.sign_in import refuse_signed_out

    page = parse_page(source)
    refuse_shell(page, source)
    refuse_signed_out(page, source)
    return page


def _markup(source: Source) -> Source:
    source = with_data(source)
    if source.data and (kind := detect(source)) not in ("html", "xml"):
        message = f"It is {kind}, not a web page. Use the fetch spider for its text."
        raise ExtractionError(ErrorCode.UNSUPPORTED_TYPE, message)
    return source


def _canonical_links(links: Iterable[str], base: str | None = None) -> list[str]:
    return list(
        dict.fromkeys(filter(None, (canonical(without_tokens(link), base) for link in links)))
    )
