"""Load the XML files and the properties of an OpenDocument package."""

import re
from collections.abc import Iterator
from functools import cached_property
from html import unescape
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.sax import handler, make_parser

from lxml import etree
from odf.load import LoadParser
from odf.namespaces import OFFICENS
from odf.opendocument import OpenDocument

from ...containers.archives import is_zip, open_zip
from ...errors import encrypted
from ...placement import POINTS_PER_UNIT
from ...source import Source
from ...text.tex.xml import MATH
from ...xml_elements import Element, local_name, natural, parse_tree, without_namespace
from ..flat import odf_package, odf_zip, root_of

_TEXT_PARTS = re.compile(rb'full-path="((?:[^"]*/)?content\.xml|styles\.xml)"')
_BODY = re.compile(rb"<office:body[^>]*>\s*<office:(spreadsheet|text)\b")
_LENGTH = re.compile(rf"(-?\d*\.?\d+)({'|'.join(POINTS_PER_UNIT)})")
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


class Node(etree.ElementBase):
    """An element whose tag and attributes go by their local names, since namespaces vary."""

    @property
    def name(self) -> str:
        return local_name(self)

    @cached_property
    def attributes(self) -> dict[str, str]:
        return {without_namespace(name): text for name, text in self.items()}

    def is_in(self, namespace: str) -> bool:
        return f":{namespace}:" in str(self.tag)

    def __bool__(self) -> bool:
        # lxml's elements are false if they have no children.
        return True


class Sections(NamedTuple):
    """The top elements of content.xml or styles.xml. One that the file lacks is empty."""

    font_face_decls: Node
    styles: Node
    automatic_styles: Node
    master_styles: Node
    body: Node


class _MetaLoader(LoadParser):
    def startElementNS(self, tag: Any, qname: Any, attrs: Any) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        # odfpy refuses a whole file for one attribute that it finds invalid.
        super().startElementNS(tag, qname, {})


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

    def formula(self, reference: str) -> Element | None:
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

    def load(self, member: str, data: bytes | None = None) -> Sections:
        """Parse a member, or `data` in its stead. Raise if it is damaged.

        odfpy would take ten times as long to build its own elements.
        """
        found: dict[str, Any] = {}
        if member == "content.xml" or member in self._members:
            root = parse_tree(data or self._archive.read(member), Node, checks_prefixes=True)
            found = {str(section.tag): section for section in root}
        tags = (f"{{{OFFICENS}}}{name.replace('_', '-')}" for name in Sections._fields)
        return Sections(*(found.get(tag) or Node() for tag in tags))

    @property
    def properties(self) -> dict[str, object]:
        # odfpy's own `load` would print an error and return half a document.
        document: Any = OpenDocument("application/octet-stream", add_generator=False)
        document._parsing = "meta.xml"
        if "meta.xml" in self._members:
            parser: Any = make_parser()
            parser.setFeature(handler.feature_namespaces, True)
            parser.setContentHandler(_MetaLoader(document))
            parser.parse(self._archive.open("meta.xml"))
        fields = (node for node in document.meta.childNodes if node.nodeType == node.ELEMENT_NODE)
        stated = [(node.qname[1], str(node)) for node in fields]
        texts = dict(stated)
        found = {ours: texts[name] for name, ours in _META.items() if texts.get(name)}
        found["modified_at"] = texts.get("date", "")
        return {**found, "keywords": ",".join(text for name, text in stated if name == "keyword")}


def member_name(reference: str) -> str:
    return unquote(reference).removeprefix("./").rstrip("/")


def points(lengths: str) -> list[float]:
    """Return the lengths in a text, such as `2cm 1in`, in points."""
    return [float(number) * POINTS_PER_UNIT[unit] for number, unit in _LENGTH.findall(lengths)]


def children(node: Node, *names: str) -> list[Node]:
    return [child for child in node if child.name in names]


def outermost(node: Node, *names: str) -> Iterator[Node]:
    for child in node:
        if child.name in names:
            yield child
        else:
            yield from outermost(child, *names)


def contents(node: Node) -> list[Node | str]:
    """Return the node's children and the texts between them."""
    pieces = (node.text, *(each for child in node for each in (child, child.tail)))
    return [piece for piece in pieces if piece]


def count(node: Node, attribute: str, default: int = 1) -> int:
    return natural(node.attributes.get(attribute), default)
