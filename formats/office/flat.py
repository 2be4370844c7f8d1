"""Pack an Office or OpenDocument file that is one XML file as the zip that its reader expects."""

import re
from base64 import b64decode
from collections.abc import Mapping
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from ..plain.xml import parsed
from ..source import Source
from ..text.decoding import decoded_xml
from ..text.tex.xml import MATH
from ..xml_elements import Element, local_name

_PACKAGE = "{http://schemas.microsoft.com/office/2006/xmlPackage}"
_OFFICE, _TEXT, _DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "text", "drawing")
)
_LINK = "{http://www.w3.org/1999/xlink}href"
# The parts of an OpenDocument package, and the elements that each holds.
_ODF_PARTS = {
    "content": ("font-face-decls", "automatic-styles", "body"),
    "styles": ("font-face-decls", "styles", "automatic-styles", "master-styles"),
    "meta": ("meta",),
    "settings": ("settings",),
}
_DELETED = "deleted"
_LINE_END = re.compile(r"(?<![ \t])[ \t]*+\n[ \t\n]*")
_PARAGRAPHS = (_TEXT + "p", _TEXT + "h")
_MANIFEST = (
    '<manifest:manifest xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"/>'
)


def zipped(members: Mapping[str, bytes | str]) -> bytes:
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def root_of(source: Source) -> Element:
    return parsed(decoded_xml(source.data, source.charset).text)


def is_flat_opc(root: Element) -> bool:
    return root.tag == _PACKAGE + "package"


def opc_package(root: Element) -> bytes:
    """Return the docx, xlsx or pptx file for a flat OPC document."""
    members: dict[str, bytes] = {}
    for part in root.iterfind(_PACKAGE + "part"):
        xml = part.find(f"{_PACKAGE}xmlData/*")
        members[part.get(_PACKAGE + "name", "").lstrip("/")] = (
            decoded_bytes(part.findtext(_PACKAGE + "binaryData"))
            if xml is None
            else serialised(xml)
        )
    return zipped(members)


def odf_package(root: Element) -> bytes:
    """Return the odt, ods or odp file for a flat OpenDocument."""
    if root.tag != _OFFICE + "document":
        raise ValueError("it is neither a zip nor a flat OpenDocument")
    _drop_deletions(root)
    return odf_zip(root.get(_OFFICE + "mimetype", ""), _odf_members(root))


def odf_zip(media_type: str, members: Mapping[str, bytes]) -> bytes:
    return zipped({"mimetype": media_type, "META-INF/manifest.xml": _MANIFEST, **members})


def serialised(element: Element) -> bytes:
    return etree.tostring(element, encoding="utf-8", with_tail=False)


def decoded_bytes(text: str | None) -> bytes:
    """Decode base64. A damaged picture is no reason to lose the text."""
    digits = re.sub(r"[^A-Za-z0-9+/]", "", text or "")
    return b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")


def _odf_members(root: Element) -> dict[str, bytes]:
    members: dict[str, bytes] = {}
    holders = root.iter(_DRAW + "object", _DRAW + "object-ole", _DRAW + "image")
    for number, holder in enumerate(list(holders)):
        name = f"Object {number}"
        for held in list(holder.iterchildren(MATH, _OFFICE + "document", _OFFICE + "binary-data")):
            if held.tag == MATH:
                members[f"{name}/content.xml"] = serialised(held)
            elif held.tag == _OFFICE + "document":
                members |= {f"{name}/{own}": data for own, data in _odf_members(held).items()}
            else:
                members[name] = decoded_bytes(held.text)
            holder.remove(held)
            holder.set(_LINK, name)
    _unindent(root)
    sections = {local_name(child): child for child in root.iterchildren(_OFFICE + "*")}
    for part, names in _ODF_PARTS.items():
        root.tag = f"{_OFFICE}document-{part}"
        root[:] = [sections[name] for name in names if name in sections]
        members[f"{part}.xml"] = serialised(root)
    return members


def _drop_deletions(root: Element) -> None:
    """Accept tracked deletions. A package keeps their text apart, but a flat file in its place."""
    regions = root.iterfind(f"{_OFFICE}body/*/{_TEXT}tracked-changes/*[{_TEXT}deletion]")
    deletions = {name for region in regions for name in region.values()}
    unended: set[str | None] = set()
    begun: set[Element] = set()
    for event, element in etree.iterwalk(root, ("start", "end")) if deletions else ():
        change = element.get(_TEXT + "change-id")
        if event == "start" and unended:
            element.text = None
            begun.add(element)
        elif event == "end":
            if element.tag == _TEXT + "change-start" and change in deletions:
                unended.add(change)
            elif element.tag == _TEXT + "change-end":
                unended.discard(change)
            if unended:
                element.tail = None
                element.tag = _DELETED if element in begun else element.tag
    etree.strip_elements(root, _DELETED)


def _unindent(element: Element) -> None:
    """Remove the white space that only lays out the XML, which calamine keeps or refuses."""
    if element.tag in _PARAGRAPHS:
        _unwrap(element)
    elif len(element):
        element.text = None
        for child in element:
            child.tail = None
            _unindent(child)


def _unwrap(paragraph: Element) -> None:
    paragraph.text = paragraph.text and _LINE_END.sub(" ", paragraph.text).lstrip(" ")
    for inner in paragraph.iterdescendants():
        inner.text = inner.text and _LINE_END.sub(" ", inner.text)
        inner.tail = inner.tail and _LINE_END.sub(" ", inner.tail)
    if len(paragraph):
        paragraph[-1].tail = (paragraph[-1].tail or "").rstrip(" ")
    else:
        paragraph.text = (paragraph.text or "").rstrip(" ")
