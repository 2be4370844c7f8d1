"""Load the XML files of an OpenDocument package with odfpy."""

import re
from collections.abc import Iterator
from html import unescape
from io import BytesIO
from typing import Any
from urllib.parse import unquote
from xml.sax import handler, make_parser

from lxml import etree
from odf.load import LoadParser
from odf.opendocument import OpenDocument

from ...containers.archives import is_zip, open_zip
from ...errors import encrypted
from ...source import Source
from ...text.tex.xml import MATH
from ..flat import odf_package, odf_zip, root_of

# odfpy's elements and text nodes.
Node = Any

# odfpy refuses a whole file for one attribute that it finds invalid, so we set these ourselves.
_ATTRIBUTES = frozenset(
    """c class display display-levels font-style font-weight href level master-page-name name
    num-format num-prefix num-suffix number-columns-repeated number-rows-repeated outline-level
    continue-numbering continue-list id parent-style-name start-value style-name font-name family
    font-family text-position text-line-through-style is-hidden bullet-char x y width height
    transform control current-state state type value label page-width page-height
    page-layout-name clip run-through""".split()
)
_TEXT_PARTS = re.compile(rb'full-path="((?:[^"]*/)?content\.xml|styles\.xml)"')
_BODY = re.compile(rb"<office:body[^>]*>\s*<office:(spreadsheet|text)\b")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}
_LENGTH = re.compile(rf"(-?\d*\.?\d+)({'|'.join(_POINTS)})")
_META = {
    "title": "title",
    "creator": "author",
    "initial-creator": "author",
    "subject": "abstract",
    "description": "abstract",
    "language": "language",
    "date": "date",
    "creation-date": "date",
}


class _Loader(LoadParser):
    curr: Node

    def startElementNS(self, tag: Any, qname: Any, attrs: Any) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        super().startElementNS(tag, qname, {})
        if self.parse:
            kept = {key[1]: text for key, text in attrs.items() if key[1] in _ATTRIBUTES}
            self.curr.attributes = kept


class OdfPackage:
    def __init__(self, source: Source) -> None:
        self.data = source.data if is_zip(source.data) else odf_package(root_of(source))
        self._archive = open_zip(self.data)
        self._members = frozenset(self._archive.namelist())
        manifest = self.read("META-INF/manifest.xml")
        if b"encryption-data" in manifest:
            raise encrypted()
        listed = (
            unescape(name.decode("utf-8", "replace")) for name in _TEXT_PARTS.findall(manifest)
        )
        self.warnings = [
            f"Its part {name} is missing, so some of its text may be too. Get an intact copy."
            for name in listed
            if name not in self._members
        ]

    def read(self, member: str) -> bytes:
        return self._archive.read(member) if member in self._members else b""

    def formula(self, reference: str) -> etree._Element | None:
        """Return the MathML of an embedded object, or None if it is no formula."""
        data = self.read(f"{member_name(reference)}/content.xml")
        if b"MathML" not in data[:2000]:
            return None
        parser = etree.XMLParser(resolve_entities=False, recover=True)
        root = etree.fromstring(data, parser)
        return root if root is not None and root.tag == MATH else None

    def document(self, reference: str) -> bytes:
        """Return an embedded file. A folder of a spreadsheet or a text is packed as one."""
        folder = member_name(reference)
        if body := _BODY.search(self.read(f"{folder}/content.xml")):
            names = (name for name in self._members if name.startswith(f"{folder}/"))
            members = {name.removeprefix(f"{folder}/"): self.read(name) for name in names}
            return odf_zip(f"application/vnd.oasis.opendocument.{body[1].decode()}", members)
        return self.read(folder)

    def load(self, member: str, data: bytes | None = None) -> Node:
        """Parse a member, or `data` in its stead. Raise if it is damaged.

        odfpy's own `load` would print the error and return half a document.
        """
        document: Any = OpenDocument("application/octet-stream", add_generator=False)
        document._parsing = member
        if member == "content.xml" or member in self._members:
            parser: Any = make_parser()
            parser.setFeature(handler.feature_namespaces, True)
            parser.setContentHandler(_Loader(document))
            parser.parse(BytesIO(data) if data else self._archive.open(member))
        return document

    @property
    def properties(self) -> dict[str, object]:
        stated = [(name_of(node), str(node)) for node in self.load("meta.xml").meta.childNodes]
        texts = dict(stated)
        found = {ours: texts[name] for name, ours in _META.items() if texts.get(name)}
        found["modified_at"] = texts.get("date", "")
        return {**found, "keywords": ",".join(text for name, text in stated if name == "keyword")}


def member_name(reference: str) -> str:
    return unquote(reference).removeprefix("./").rstrip("/")


def points(lengths: str) -> list[float]:
    """Return the lengths in a text, such as `2cm 1in`, in points."""
    return [float(number) * _POINTS[unit] for number, unit in _LENGTH.findall(lengths)]


def name_of(node: Node) -> str:
    """Return an element's local name, or "" for a text node."""
    return node.qname[1] if node.nodeType == node.ELEMENT_NODE else ""


def children(node: Node, *names: str) -> list[Node]:
    return [child for child in node.childNodes if name_of(child) in names]


def outermost(node: Node, *names: str) -> Iterator[Node]:
    for child in node.childNodes:
        if name_of(child) in names:
            yield child
        else:
            yield from outermost(child, *names)


def count(node: Node, attribute: str, default: int = 1) -> int:
    stated = node.attributes.get(attribute, "")
    return int(stated) if stated.isdecimal() and len(stated) < 10 else default
