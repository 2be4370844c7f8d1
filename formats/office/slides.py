"""Read PowerPoint: each slide's title, its other shapes by position, then the speaker's notes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

from lxml import etree

from ..assembly import cell_text, distinct
from ..containers.archives import is_ole, is_zip
from ..model import Block, Heading, PartStart, Reading
from ..placement import ShapeBox, in_reading_order
from ..source import Options, Source
from ..xml_elements import Element, first_child, integer
from .drawing import drawing_blocks, text_blocks
from .embedded import Embedded, Surroundings
from .inserts import UNITS_PER_POINT, drawn_picture, object_blocks
from .package import ALTERNATIVES, A, OpcPackage, OpcPart, P, R
from .passwords import unlocked

_TITLES = ("title", "ctrTitle")
_SHAPE_TREE = f"{P}cSld/{P}spTree"
_XPATH = partial(etree.XPath, namespaces={"a": A[1:-1], "p": P[1:-1]})
_FRAMES = _XPATH("*/a:xfrm")
_PLACEHOLDER = _XPATH("*/p:nvPr/p:ph")
_IS_HIDDEN = _XPATH("*/p:cNvPr[@hidden = '1' or @hidden = 'true']")


def read(source: Source, options: Options) -> Reading:
    data = unlocked(source.data, options.password)
    if is_ole(data):
        from .binary.ppt import read as read_ppt

        return read_ppt(replace(source, data=data), options)
    if not is_zip(data):
        from .flat import opc_package, root_of

        data = opc_package(root_of(source))
    package = OpcPackage(data)
    main, reading = package.main, Reading([], package.properties, package.warnings)
    templates: dict[str, OpcPart] = {}
    embedded, area = Embedded(reading, options), _area(main.xml.find(P + "sldSz"))
    boxes = _Boxes()
    for number, listed in enumerate(main.xml.iterfind(f"{P}sldIdLst/{P}sldId"), start=1):
        reading.blocks.append(PartStart(f"Slide {number}"))
        if slide := main.part(listed.get(R + "id")):
            reading.blocks += _Slide(slide, area, embedded, boxes).blocks()
            if slide.xml.get("showMasterSp") != "0":
                templates |= {part.name: part for part in _templates(slide)}
    # Add the text of layouts and masters once. Skip their placeholders, which hold only prompts.
    reading.blocks += distinct(
        drawing_blocks(shape, part)
        for part in templates.values()
        for shape in _shapes(part.xml.find(_SHAPE_TREE))
        if _role(shape) is None
    )
    return embedded.finished()


class _Slide:
    def __init__(self, part: OpcPart, area: float, embedded: Embedded, boxes: "_Boxes") -> None:
        self._part = part
        self._tree = part.xml.find(_SHAPE_TREE)
        self._area = area
        self._embedded = embedded
        self._box = partial(boxes.of, layouts=list(part.related("slideLayout")))

    def blocks(self) -> Iterator[Block]:
        for shape in _shapes(self._tree):
            if _role(shape) in _TITLES:
                yield Heading(cell_text(drawing_blocks(shape, self._part)), 2)
        yield from self._group(self._tree)
        for notes in self._part.related("notesSlide"):
            for shape in _shapes(notes.xml.find(_SHAPE_TREE)):
                if _role(shape) not in ("sldNum", "dt"):
                    yield from drawing_blocks(shape, notes)

    def _group(self, group: Element | None) -> list[Block]:
        """Return a group's blocks in reading order. A group inside it is ordered as one shape."""
        placed = [(shape, self._box(shape)) for shape in _members(group)]
        return in_reading_order([(box, self._content(shape, box)) for shape, box in placed])

    def _content(self, shape: Element, box: ShapeBox | None) -> list[Block]:
        role, body = _role(shape), first_child(shape, P + "txBody")
        if shape.tag == P + "grpSp":
            return self._group(shape)
        if role in (*_TITLES, "sldNum"):
            return []
        if body is not None:
            return text_blocks(body, self._part, is_bulleted=role == "obj")
        if shape.tag == P + "pic" and box:
            picture = drawn_picture(shape, self._part, box.width, box.height)
            return self._embedded.picture(
                picture, lambda: Surroundings.on_slide(self._area, box, self._texts)
            )
        if (held := next(shape.iter(P + "oleObj"), None)) is not None:
            return object_blocks(held, self._part, self._embedded)
        return drawing_blocks(shape, self._part)

    @cached_property
    def _texts(self) -> list[tuple[ShapeBox | None, int]]:
        """The shapes that have text, each with its box and the text's length."""
        shapes = _shapes(self._tree)
        lengths = (
            (each, sum(len(run.text or "") for run in each.iter(A + "t"))) for each in shapes
        )
        return [(self._box(shape), length) for shape, length in lengths if length]


def _area(size: Element | None) -> float:
    sides = (0, 0) if size is None else (integer(size.get("cx")), integer(size.get("cy")))
    return sides[0] * sides[1] / UNITS_PER_POINT**2


class _Boxes:
    """Finds shapes' boxes. A placeholder that was never moved has its layout's or master's."""

    def __init__(self) -> None:
        # By a template's name, the boxes of its placeholders.
        self._inherited: dict[str, dict[str, ShapeBox]] = {}

    def of(self, shape: Element, layouts: list[OpcPart]) -> ShapeBox | None:
        if (own := _own_box(shape)) or (placeholder := _placeholder(shape)) is None:
            return own
        masters = (master for layout in layouts for master in layout.related("slideMaster"))
        # A layout's placeholder has the same index, and a master's the same type.
        for templates, key, default in ((layouts, "idx", "0"), (masters, "type", "body")):
            for template in templates:
                if box := self._in(template, key, default).get(placeholder.get(key, default)):
                    return box
        return None

    def _in(self, template: OpcPart, key: str, default: str) -> dict[str, ShapeBox]:
        if template.name not in self._inherited:
            boxes = self._inherited[template.name] = {}
            for shape in _shapes(template.xml.find(_SHAPE_TREE)):
                if (model := _placeholder(shape)) is not None and (box := _own_box(shape)):
                    boxes.setdefault(model.get(key, default), box)
        return self._inherited[template.name]


def _own_box(shape: Element) -> ShapeBox | None:
    for frame in (*_FRAMES(shape), *shape.iterchildren(P + "xfrm")):
        corner, size = first_child(frame, A + "off"), first_child(frame, A + "ext")
        if corner is not None and size is not None:
            stated = corner.get("x"), corner.get("y"), size.get("cx"), size.get("cy")
            return ShapeBox(*map(integer, stated))
    return None


def _templates(slide: OpcPart) -> Iterator[OpcPart]:
    for layout in slide.related("slideLayout"):
        yield layout
        yield from layout.related("slideMaster")


def _members(group: Element | None) -> Iterator[Element]:
    for child in () if group is None else group.iterchildren(etree.Element):
        if child.tag == ALTERNATIVES and len(child):
            yield from _members(child[0])
        elif not _IS_HIDDEN(child):
            yield child


def _shapes(group: Element | None) -> Iterator[Element]:
    for member in _members(group):
        yield from _shapes(member) if member.tag == P + "grpSp" else [member]


def _placeholder(shape: Element) -> Element | None:
    return next(iter(_PLACEHOLDER(shape)), None)


def _role(shape: Element) -> str | None:
    """Return the shape's placeholder type, or None if it is no placeholder."""
    placeholder = _placeholder(shape)
    return None if placeholder is None else placeholder.get("type", "obj")
