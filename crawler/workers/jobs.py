"""What workers do. They import this module, so it imports no Scrapy."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ...formats import loading
from ...formats.detection import detect
from ...formats.errors import ExtractionError
from ...formats.hints import Hints
from ...formats.model import Document
from ...formats.properties import Properties
from ...formats.source import Keep, Options, Source
from ..policy.actions import label_mark, without_tokens
from ..policy.links import Links, Mark
from ..policy.urls import canonical, has_session_id

if TYPE_CHECKING:
    from ...formats.html.page import Page

_LINK_TARGET = re.compile(rb"\]\([^) \n]*+\)")
_ZERO = ord("0")
_DIGITS_AS_0 = bytes.maketrans(b"123456789", b"0" * 9)


@dataclass(frozen=True)
class Spooled:
    path: str
    size: int
    sha256: str
    is_temporary: bool = True

    @classmethod
    def of(cls, path: str, data: bytes) -> Self:
        return cls(path, len(data), sha256(data).hexdigest())


@dataclass(frozen=True)
class Payload:
    """A Source whose bytes may still be on disk."""

    source: Source
    spooled: Spooled | None = None

    @property
    def size(self) -> int:
        return self.spooled.size if self.spooled else len(self.source.data)

    @property
    def sha256(self) -> str:
        return self.spooled.sha256 if self.spooled else sha256(self.source.data).hexdigest()

    def open(self) -> Source:
        if self.spooled is None:
            return self.source
        return replace(self.source, data=loading.open_file(Path(self.spooled.path)).data)

    def head(self, size: int) -> bytes:
        if self.spooled is None:
            return self.source.data[:size]
        with Path(self.spooled.path).open("rb") as file:
            return file.read(size)

    def discard(self) -> None:
        if self.spooled and self.spooled.is_temporary:
            Path(self.spooled.path).unlink(missing_ok=True)


@dataclass(frozen=True)
class Fingerprints:
    # Equal for copies of a page or document.
    text: str = ""
    # Equal for pages that differ only in numbers, such as two empty months of a calendar.
    wording: str = ""
    # Equal while the text and the properties are.
    digest: str = ""


@dataclass
class Extraction:
    document: Document
    links: Links
    fingerprints: Fingerprints
    has_session_links: bool


def warm_up() -> None:
    import_module(loading.READERS["html"], loading.__package__)


def extract_record(payload: Payload, options: Options) -> Extraction:
    try:
        document = loading.read(payload.open(), options)
    except ExtractionError as error:
        error.links = _marked_links(error.links, error.hints)  # pyright: ignore[reportAttributeAccessIssue]
        raise
    links, document.links = document.links, []
    return Extraction(
        document,
        links=_marked_links(links, document.hints),
        fingerprints=_fingerprints(document, payload),
        has_session_links=any(map(has_session_id, links)),
    )


def fetch_text(payload: Payload, options: Options) -> dict[str, Any]:
    return {"content": loading.read(payload.open(), options).content}


def select_elements(payload: Payload, css: str | None, xpath: str | None) -> dict[str, Any]:
    from ...formats.html import elements

    return {"elements": elements.select_elements(_markup(payload), css, xpath)}


def list_links(payload: Payload, keep: Keep) -> dict[str, Any]:
    from ...formats.html.links import listed_links

    return {"links": listed_links(_page(_markup(payload)), keep)}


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
    from ...formats.sitemap import read_sitemap

    sitemap = read_sitemap(data)
    pages, sitemaps = _canonical_links(sitemap.pages, url), _canonical_links(sitemap.sitemaps, url)
    return pages, sitemaps, sitemap.damaged


def _page(source: Source) -> "Page":
    from ...formats.html.page import parse_page
    from ...formats.html.shell import refuse_shell

    page = parse_page(source)
    refuse_shell(page, source)
    return page


def _markup(payload: Payload) -> Source:
    source = payload.open()
    if source.data and (kind := detect(source)) not in ("html", "xml"):
        message = f"It is {kind}, not a web page. Use the fetch spider for its text."
        raise ExtractionError("unsupported_type", message)
    return source


def _canonical_links(links: Iterable[str], base: str | None = None) -> list[str]:
    return list(dict.fromkeys(filter(None, (canonical(link, base) for link in links))))


def _marked_links(urls: Iterable[str], hints: Hints) -> Links:
    links: Links = {}
    for url in urls:
        if link := canonical(without_tokens(url)):
            mark = label_mark(hints.labels.get(url, ()))
            mark |= Mark.NOFOLLOW if url in hints.nofollow else Mark.NONE
            mark |= Mark.BUTTON if url in hints.buttons else Mark.NONE
            links[link] = links.get(link, mark) & mark
    return links


def _fingerprints(document: Document, payload: Payload) -> Fingerprints:
    said = digest(document.content, document.properties)
    if document.type != "html" or not document.content:
        return Fingerprints(payload.sha256, digest=said)
    # A page with no title of its own is given its file's name, which its copies do not share.
    title = document.properties["title"]
    title = "" if title == Path(payload.source.name).stem else title
    text = f"{title}\n{document.content}".encode()
    # Links may carry a session id that copies of the page do not share.
    text = _LINK_TARGET.sub(b"]", text)
    words = [
        word for word in set(text[:10_000].translate(_DIGITS_AS_0).split()) if _ZERO not in word
    ]
    return Fingerprints(_hash(text), _hash(b" ".join(sorted(words))), said)


def digest(content: str, properties: Properties) -> str:
    return _hash(f"{properties}\n{content}".encode())


def _hash(text: bytes) -> str:
    return sha256(text).hexdigest()[:24]
