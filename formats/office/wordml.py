"""Turn Word 2003 XML into a docx file. It has nearly the same markup, but all in one part."""

from collections.abc import Iterator

from lxml import etree

from ..xml_elements import Element, local_name
from .flat import decoded_bytes, serialised, zipped
from .package import R, W

_OLD = "{http://schemas.microsoft.com/office/word/2003/wordml}"
_ANNOTATION = "{http://schemas.microsoft.com/aml/2001/core}annotation"
_UNSEEN_ANNOTATIONS = ("Word.Deletion", "Word.Comment", "Word.Formatting")
_RELATIONSHIPS = "{http://schemas.openxmlformats.org/package/2006/relationships}"
# The names of elements and attributes that docx changed.
_RENAMED = {
    "lists": "numbering",
    "listDef": "abstractNum",
    "listDefId": "abstractNumId",
    "list": "num",
    "ilst": "abstractNumId",
    "ilfo": "numId",
    "listPr": "numPr",
    "nfc": "numFmt",
    "hlink": "hyperlink",
    "bookmark": "anchor",
}
_NUMBER_FORMATS = {
    "1": "upperRoman",
    "2": "lowerRoman",
    "3": "upperLetter",
    "4": "lowerLetter",
    "18": "decimalEnclosedCircle",
    "22": "decimalZero",
    "23": "bullet",
    "58": "russianLower",
    "59": "russianUpper",
    "255": "none",
}
_PROPERTIES = {"author": "creator", "lastsaved": "modified"}


class _DocxDraft:
    """A docx file in the making. All its parts share one list of relationships."""

    def __init__(self) -> None:
        self._members: dict[str, bytes | Element] = {}
        self._links = etree.Element(_RELATIONSHIPS + "Relationships")

    def link(self, kind: str, target: str, mode: str = "Internal") -> str:
        identifier = f"r{len(self._links)}"
        stated = {"Id": identifier, "Type": f"{R[1:-1]}/{kind}", "Target": target}
        etree.SubElement(self._links, _RELATIONSHIPS + "Relationship", stated, TargetMode=mode)
        return identifier

    def add(self, kind: str, content: bytes | Element) -> str:
        name = f"{kind}{len(self._members)}.xml"
        self._members[name] = content
        return self.link(kind, f"/{name}")

    def saved(self) -> bytes:
        links = serialised(self._links)
        members = {"_rels/.rels": links}
        for name, content in self._members.items():
            if isinstance(content, bytes):
                members[name] = content
            else:
                members |= {name: serialised(content), f"_rels/{name}.rels": links}
        return zipped(members)


def docx_of(root: Element) -> bytes:
    if root.tag != _OLD + "wordDocument":
        raise ValueError("it is not a Word document")
    for annotation in list(root.iter(_ANNOTATION)):
        if annotation.get(_OLD + "type") in _UNSEEN_ANNOTATIONS:
            _take_out(annotation, W + "del")
    _rename(root)
    package = _DocxDraft()
    for link in root.iter(W + "hyperlink"):
        link.set(R + "id", package.link("hyperlink", link.get(W + "dest", ""), "External"))
    pictures = {data.get(W + "name"): data for data in root.iter(W + "binData")}
    for image in root.iter("{*}imagedata"):
        if (data := pictures.pop(image.get("src"), None)) is not None:
            image.set(R + "id", package.add("image", decoded_bytes(data.text)))
    for kind in ("footnote", "endnote"):
        notes = etree.Element(f"{W}{kind}s")
        for number, note in enumerate(root.findall(f".//{W}r/{W}{kind}")):
            _take_out(note, f"{W}{kind}Reference").set(W + "id", str(number))
            note.set(W + "id", str(number))
            notes.append(note)
        package.add(f"{kind}s", notes)
    for tag, kind in (("hdr", "header"), ("ftr", "footer")):
        for edge in list(root.iter(W + tag)):
            _take_out(edge, f"{W}{kind}Reference").set(R + "id", package.add(kind, edge))
    for kind, part in _settings(root):
        package.add(kind, part)
    for body in root.iterfind(W + "body"):
        package.add("officeDocument", body)
    return package.saved()


def _rename(root: Element) -> None:
    for element in root.iter(_OLD + "*"):
        element.tag = _new_name(str(element.tag))
        for name in [name for name in element.attrib if name.startswith(_OLD)]:
            element.set(_new_name(name), element.attrib.pop(name))
    for kind in root.iterfind(f"{W}numbering//{W}numFmt"):
        kind.set(W + "val", _NUMBER_FORMATS.get(kind.get(W + "val", ""), "decimal"))


def _new_name(name: str) -> str:
    local = name.removeprefix(_OLD)
    return W + _RENAMED.get(local, local)


def _take_out(element: Element, reference: str) -> Element:
    """Put an empty element in this one's place, and return that."""
    stand_in = etree.Element(reference)
    if (parent := element.getparent()) is not None:
        parent.replace(element, stand_in)
    return stand_in


def _settings(root: Element) -> Iterator[tuple[str, Element]]:
    for kind in ("styles", "numbering"):
        yield from ((kind, part) for part in root.iterfind(W + kind))
    for properties in root.iterfind("{*}DocumentProperties"):
        for each in properties:
            name = local_name(each).lower()
            each.tag = _PROPERTIES.get(name, name)
        yield "core-properties", properties
