"""Read an EPUB in spine order. Only this module imports ebooklib, which is under the AGPL."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any
from urllib.parse import unquote

from ebooklib import epub

from ..errors import damaged, encrypted
from ..html.blocks import html_blocks
from ..html.page import Page, parse_page
from ..html.regions import keep_regions
from ..model import Heading, PartStart, Reading, plain
from ..source import Options, Source
from ..text.characters import one_line
from .archives import ZIP_DAMAGE, open_zip

_DUBLIN_CORE = {
    "title": "title",
    "abstract": "description",
    "source": "publisher",
    "date": "date",
    "language": "language",
}
_XHTML_PREFIX = re.compile(
    rb"""xmlns:([\w.-]+)\s*=\s*["']http://www\.w3\.org/(?:1999/xhtml|1998/Math/MathML|2000/svg)["']"""
)


class _LenientEpubReader(epub.EpubReader):
    """Ignores a damaged member or table of contents, for which ebooklib would refuse the book."""

    def read_file(self, name: str) -> bytes:
        with suppress(KeyError, *ZIP_DAMAGE):
            return super().read_file(name)
        return b""

    def _parse_ncx(self, data: bytes) -> None:
        with suppress(Exception):
            super()._parse_ncx(data)

    def _parse_nav(self, data: bytes, base_path: str, navtype: str = "toc") -> None:
        with suppress(Exception):
            super()._parse_nav(data, base_path, navtype)


def read(source: Source, options: Options) -> Reading:
    _refuse_drm(source.data)
    book = _LenientEpubReader(BytesIO(source.data)).load()
    items = {item.id: item for item in book.get_items()}
    titles = dict(reversed(list(_contents(book.toc))))
    sheets = {item.file_name: item.content for item in items.values() if "css" in item.media_type}
    reading = Reading([], _properties(book))
    for identifier in dict.fromkeys(identifier for identifier, _ in book.spine if identifier):
        item = items.get(identifier)
        if item is None or not item.content:
            reading.warnings.append(f"The book lacks its part {identifier}, or it is damaged.")
        elif "ml" in item.media_type:
            page = parse_page(Source(_unprefixed(item.content), media_type="application/xhtml+xml"))
            style_sheet = _style_sheet(page, item.file_name, sheets)
            blocks = html_blocks(keep_regions(page, Options(), style_sheet), page)
            headings = (plain(block.text) for block in blocks if isinstance(block, Heading))
            label = titles.get(posixpath.basename(item.file_name)) or next(headings, identifier)
            reading.blocks += [PartStart(one_line(label)), *blocks]
    if not reading.blocks:
        raise damaged("epub", "its spine lists nothing that it holds")
    return reading


def _unprefixed(chapter: bytes) -> bytes:
    """Write `<h:p>` as `<p>`, since an HTML parser knows no namespaces."""
    for prefix in set(_XHTML_PREFIX.findall(chapter)):
        chapter = re.sub(rb"(</?)%s:" % re.escape(prefix), rb"\1", chapter)
    return chapter


def _style_sheet(page: Page, chapter: str, sheets: dict[str, bytes]) -> str:
    """Return a chapter's CSS. Books often raise and strike text with classes of their own."""
    folder = posixpath.dirname(chapter)
    links = (unquote(link.attr("href") or "") for link in page.tree.select("link[rel~=stylesheet]"))
    names = dict.fromkeys(posixpath.normpath(posixpath.join(folder, link)) for link in links)
    return "".join(sheets.get(name, b"").decode("utf-8", "replace") for name in names)


def _refuse_drm(data: bytes) -> None:
    with suppress(KeyError):
        # Fonts are listed here too, but do not matter.
        if re.search(rb'URI="[^"]*html?"', open_zip(data).read("META-INF/encryption.xml")):
            raise encrypted()


def _contents(entry: Any) -> Iterator[tuple[str, str]]:
    if isinstance(entry, list | tuple):
        for inner in entry:
            yield from _contents(inner)
    elif entry.href:
        yield posixpath.basename(unquote(entry.href.partition("#")[0])), entry.title


def _properties(book: Any) -> dict[str, object]:
    def values(name: str) -> list[str]:
        stated = book.metadata.get(epub.NAMESPACES["DC"], {}).get(name, ())
        return [value for value, _ in stated if value]

    properties: dict[str, object] = {
        name: re.sub(r"</?\w[^<>]*>", " ", "".join(values(element)[:1]))
        for name, element in _DUBLIN_CORE.items()
    }
    properties["modified_at"] = _modified(book)
    return properties | {"author": ", ".join(values("creator")), "keywords": values("subject")}


def _modified(book: Any) -> str:
    """Return when the book last changed: a <meta> in EPUB 3, or a date with an event in EPUB 2."""
    entries = [
        entry for group in book.metadata.values() for each in group.values() for entry in each
    ]
    for value, attributes in entries:
        if {"dcterms:modified", "modification"} & set((attributes or {}).values()):
            return value or attributes.get("content", "")
    return ""
