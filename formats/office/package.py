"""Read the parts of an Office Open XML (OPC) package, and the relationships between them."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

from docx.opc.oxml import parse_xml
from docx.opc.packuri import PackURI
from lxml import etree

from ..assembly import add_warning
from ..containers.archives import ZIP_DAMAGE, open_zip
from ..xml_elements import Element, local_name

_BASE = "{http://schemas.openxmlformats.org/"
W = _BASE + "wordprocessingml/2006/main}"
A = _BASE + "drawingml/2006/main}"
P = _BASE + "presentationml/2006/main}"
R = _BASE + "officeDocument/2006/relationships}"
ALTERNATIVES = _BASE + "markup-compatibility/2006}AlternateContent"

_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/(\w+)")
_DAMAGE = (*ZIP_DAMAGE, etree.XMLSyntaxError)
_CORE_PROPERTIES = {
    "title": "title",
    "creator": "author",
    "subject": "abstract",
    "description": "abstract",
    "keywords": "keywords",
    "language": "language",
    "created": "date",
    "modified": "modified_at",
}


class Relationship(NamedTuple):
    # The last word of its type, such as "header".
    kind: str
    target: str
    is_external: bool


class OpcPart:
    """A file in the package, unpacked on demand. A missing or damaged one gives a warning."""

    def __init__(self, package: "OpcPackage", name: str) -> None:
        self._package = package
        self.name = PackURI(name)

    def open(self) -> IO[bytes]:
        return self._package.open(self.name)

    def read(self) -> bytes:
        return self.open().read()

    @cached_property
    def xml(self) -> Element:
        """Return the part's root element, which is empty if the part is damaged."""
        return self.pruned_xml(bytes)

    def pruned_xml(self, prune: Callable[[bytes], bytes]) -> Element:
        """Return what `xml` does, but parse only the markup that `prune` leaves."""
        try:
            return self.parsed(prune)
        except _DAMAGE:
            self._package.warn(f"Its part {self.name} is damaged")
            return etree.Element("damaged")

    def parsed(self, prune: Callable[[bytes], bytes] = bytes) -> Element:
        # ISO Strict files differ from the usual ones only in their namespaces.
        data = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/\2", prune(self.read()))
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, huge_tree=True)
        return etree.fromstring(data, parser)

    def related(self, kind: str) -> Iterator["OpcPart"]:
        found = (self.part(key) for key, link in self._relationships.items() if link.kind == kind)
        return filter(None, found)

    def part(self, identifier: str | None) -> "OpcPart | None":
        link = self._relationships.get(identifier or "")
        if link is None and identifier:
            self._package.warn(f"Its part {self.name} refers to a part that it does not list")
        name = self.target(identifier)
        return self._package.part(name) if name else None

    def target(self, identifier: str | None) -> str:
        """Return the name of a related part, or "" if it is not in the package."""
        link = self._relationships.get(identifier or "")
        if link is None or link.is_external:
            return ""
        return PackURI.from_rel_ref(self.name.baseURI, link.target.replace("\\", "/"))

    def url(self, identifier: str | None) -> str:
        link = self._relationships.get(identifier or "")
        return link.target if link and link.is_external else ""

    @cached_property
    def _relationships(self) -> dict[str, Relationship]:
        if not self._package.holds(name := self.name.rels_uri):
            return {}
        try:
            data: Any = self._package.open(name).read()
            listed = parse_xml(data)
        except _DAMAGE:
            self._package.warn(f"Its part {name} is damaged")
            return {}
        return {
            link.rId: Relationship(
                link.reltype.rpartition("/")[2], link.target_ref, link.target_mode == "External"
            )
            for link in getattr(listed, "Relationship_lst", ())
        }


class OpcPackage:
    def __init__(self, data: bytes) -> None:
        self._archive = open_zip(data)
        # Part names ignore letter case, and some writers use backslashes.
        self._members = {_key(name): name for name in self._archive.namelist()}
        self._root = OpcPart(self, "/")
        self._parts: dict[str, OpcPart] = {}
        self.warnings: list[str] = []

    def warn(self, damage: str) -> None:
        warning = f"{damage}, so some of its text may be missing. Get an intact copy."
        add_warning(self.warnings, warning)

    def part(self, name: str) -> OpcPart | None:
        if not self.holds(name):
            self.warn(f"Its part {name} is missing")
            return None
        # Every slide asks for its layout and master; other parts are let go once read.
        if "/slideLayouts/" in name or "/slideMasters/" in name:
            return self._parts.setdefault(name, OpcPart(self, name))
        return OpcPart(self, name)

    def holds(self, name: str) -> bool:
        return _key(name) in self._members

    def open(self, name: str) -> IO[bytes]:
        return self._archive.open(self._members[_key(name)])

    @property
    def main(self) -> OpcPart:
        for part in self._root.related("officeDocument"):
            # Without its main part there is nothing to read, so damage there is an error.
            if not part.name.endswith(".bin"):
                part.xml = part.parsed()
            return part
        raise ValueError("it has no main part")

    @property
    def properties(self) -> dict[str, object]:
        stated = {
            local_name(element): "".join(element.itertext()).strip()
            for part in self._root.related("core-properties")
            for element in part.xml
        }
        return {ours: stated[name] for name, ours in _CORE_PROPERTIES.items() if stated.get(name)}


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()
