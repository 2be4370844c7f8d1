"""The functions that workers run: for a record, for each action, and for a sitemap."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...corpus.similarity import Fingerprints, page_fingerprints, record_digest
from ...corpus.store.texts import Links
from ...corpus.urls import (
    REDACTED,
    canonical,
    origin,
    parse_url,
    request_url,
    without_session_id,
    without_signature,
)
from ...formats import loading
from ...formats.detection import detect
from ...formats.errors import ErrorCode, ExtractionError
from ...formats.hints import CrawlHints, Link, PageFlag
from ...formats.loading import with_data
from ...formats.model import Document
from ...formats.readers import readers
from ...formats.source import Keep, Options, Source
from ..signin.secrets import Redactor, has_csrf_token, tagged, untagged
from .notices import says_missing

if TYPE_CHECKING:
    from ...formats.html.page import Page


@dataclass
class Extraction:
    """What a worker returns for a record: the document, its links, and hashes to compare it by."""

    document: Document
    links: Links
    # The real addresses of the links that have been redacted. They must never be stored.
    hidden_links: dict[str, str]
    digest: str
    fingerprints: Fingerprints
    page_flags: int
    canonical: str | None
    platform: str
    has_session_links: bool


def read_document(source: Source, options: Options, redactor: Redactor) -> Document:
    """Read a source. Raises ExtractionError, also for a page that says it does not exist."""
    document = loading.read(source, options)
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
    if url := source.url or source.container_url:
        _redact(document, url, redactor)
    return document


def extract_record(source: Source, options: Options, redactor: Redactor) -> Extraction:
    document = read_document(replace(source, is_unpacked=True), options, redactor)
    urls, hints, url = document.links, document.hints, redactor.url(source.url)
    # `links` replaces these, so they need not be sent back to the crawler as well.
    document.links, document.hints = [], CrawlHints()
    is_page = document.type == "html" and bool(document.content)
    return Extraction(
        document,
        *described_links(urls, hints, redactor, url, document.properties["title"]),
        record_digest(document.content, document.properties),
        _fingerprints(document, source, url) if is_page else Fingerprints(),
        hints.flags,
        _other_canonical(url, redactor.url(hints.canonical)) if is_page else None,
        hints.platform,
        has_session_links=any(without_session_id(link) != link for link in urls),
    )


def described_links(
    urls: Sequence[str], hints: CrawlHints, redactor: Redactor, page: str, title: str = ""
) -> tuple[Links, dict[str, str]]:
    """Return a page's links by their sources, and the real addresses of those that hold a secret.

    Links that differ only in a token are told apart by the page, their labels and their order.
    """
    links: Links = {}
    # By their redacted form, the links to each real address.
    hidden = defaultdict[str, Links](dict)
    if redactor.values:
        redactor = redactor.within(" ".join([*urls, *(label for label, _ in hints.links.values())]))
    for url in urls:
        redacted = redactor.url(url) if redactor.values or "=" in url else url
        if not (target := canonical(redacted)):
            continue
        link, found = hints.links.get(url) or Link(), links
        if redactor.values or "=" in link.label:
            link = Link(redactor.text(link.label), link.flags)
        if (redacted != url or REDACTED in url) and not has_csrf_token(target):
            found, target = hidden[target], request_url(parse_url(url))
        found[target] = found[target].merged(link) if target in found else link
    real: dict[str, str] = {}
    plain = set(links) if hidden else ()
    for target, alike in hidden.items():
        # The page's own address may be shared by others, whose tokens differ.
        place = without_signature(untagged(page)), title if REDACTED in page else ""
        labels = Counter[str]()
        labels_differ = len({link.label for link in alike.values()}) > 1
        for url, link in alike.items():
            labels[link.label] += 1
            # A link that is alone on its page stays the same when its label is edited.
            clue = len(alike) > 1 and (link.label, labels[link.label])
            source = tagged(target, place, clue, also_keys=labels_differ)
            if source in plain:
                continue
            links[source] = links[source].merged(link) if source in links else link
            real[source] = url
    return links, real


def warm_up() -> None:
    readers()["html"].function()


def fetch_text(source: Source, options: Options, redactor: Redactor) -> dict[str, Any]:
    return {"content": read_document(source, options, redactor).content}


def select_elements(
    source: Source, css: str | None, xpath: str | None, redactor: Redactor
) -> dict[str, Any]:
    from ...formats.html import elements

    source = _markup(source)
    if source.refuses_sign_in or source.logged_in or source.expand:
        _page(source)
    return {"elements": _redacted(elements.select_elements(source, css, xpath), redactor)}


def list_links(source: Source, keep: Keep, redactor: Redactor) -> dict[str, Any]:
    from ...formats.html.links import listed_links

    links = listed_links(_page(_markup(source)), keep)
    return {
        "links": [
            {
                "text": redactor.text(link["text"]),
                "url": without_session_id(redactor.url(link["url"])),
            }
            for link in links
        ]
    }


def read_metadata(source: Source, redactor: Redactor) -> dict[str, Any]:
    from ...formats.html.about.metadata import page_metadata
    from ...formats.html.head import Head

    source = with_data(source)
    if source.data and detect(source) == "html":
        return _redacted(page_metadata(Head(_page(source)), source), redactor)
    properties = _redacted(loading.read_properties(source), redactor)
    absent = ("metaDescription", "ogTitle", "ogDescription", "ogImage", "canonical")
    return {"title": properties["title"], **dict.fromkeys(absent), "properties": properties}


def is_for_member(source: Source, _: Redactor) -> bool:
    from ...formats.html.sign_in import offers_sign_out

    return offers_sign_out(source)


def read_sitemap(data: bytes, url: str) -> tuple[dict[str, float], list[str], bool]:
    """Return a sitemap's pages, its sitemaps, and whether part of it was unreadable.

    Each page has the time of its `lastmod`, or 0.
    """
    from ...formats.plain.sitemap import read_sitemap

    sitemap, pages = read_sitemap(data), dict[str, float]()
    for link in sitemap.pages:
        if page := canonical(link, url):
            pages[page] = max(sitemap.lastmods.get(link, 0), pages.get(page, 0))
    sitemaps = filter(None, (canonical(link, url) for link in sitemap.sitemaps))
    return pages, list(dict.fromkeys(sitemaps)), sitemap.damaged


def _redact(document: Document, url: str, redactor: Redactor) -> None:
    """Take the secrets out of a document's text and properties. Its links stay as they are."""
    before, site, linked = document.content, origin(url), set(document.links)
    after = redactor.text(before, lambda printed: printed.startswith(site) or printed in linked)
    document.content = after
    document.properties = _redacted(document.properties, redactor)
    document.warnings = _redacted(document.warnings, redactor)
    if after == before:
        return
    # Redaction keeps the lines, so no diff is needed to follow them.
    old, new = ([0, *accumulate(len(line) + 1 for line in t.split("\n"))] for t in (before, after))
    for mark in (*document.parts, *document.sections):
        line = bisect_right(old, mark["start"]) - 1
        mark["start"] = min(new[line] + mark["start"] - old[line], new[line + 1] - 1)
    document.parts = _redacted(document.parts, redactor)
    for section in document.sections:
        # An anchor is made from the title, in a spelling of its own.
        if (title := redactor.text(section["title"])) != section["title"]:
            section["title"], section["anchor"] = title, None


def _redacted(value: Any, redactor: Redactor) -> Any:
    """Return a copy of JSON-like data with each of its texts redacted."""
    if not (redactor.values or "=" in str(value)):
        return value
    if isinstance(value, dict):
        return {name: _redacted(each, redactor) for name, each in value.items()}
    if isinstance(value, list):
        return [_redacted(each, redactor) for each in value]
    return redactor.text(value) if isinstance(value, str) else value


def _fingerprints(page: Document, source: Source, url: str) -> Fingerprints:
    # A page with no title of its own is given its file's name, which its copies do not share.
    title = page.properties["title"]
    title = "" if title == Path(source.name).stem else title
    return page_fingerprints(url, title, page.content)


def _other_canonical(url: str, stated: str) -> str | None:
    """Return the page's `rel=canonical` if it names another page of the same origin."""
    named = canonical(stated) if stated and url and REDACTED not in stated else None
    return named if named and named != url and origin(named) == origin(url) else None


def _page(source: Source) -> "Page":
    from ...formats.html.more import refuse_unexpanded
    from ...formats.html.page import parse_page
    from ...formats.html.shell import refuse_shell
    from ...formats.html.sign_in import refuse_signed_out

    page = parse_page(source)
    refuse_shell(page, source)
    refuse_signed_out(page, source)
    refuse_unexpanded(page, source)
    return page


def _markup(source: Source) -> Source:
    source = with_data(source)
    if source.data and (kind := detect(source)) not in ("html", "xml"):
        message = f"It is {kind}, not a web page. Use the fetch spider for its text."
        raise ExtractionError(ErrorCode.UNSUPPORTED_TYPE, message)
    return source
