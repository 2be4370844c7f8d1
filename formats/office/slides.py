"""PowerPoint: each slide's title, its other shapes in their order, then the speaker's notes."""

from collections.abc import Iterator

from ..assembly import cell_text, distinct
from ..containers import is_zip
from ..model import Block, Heading, PartStart, Reading
from ..source import Options, Source
from . import legacy
from .drawing import drawing_blocks, text_blocks
from .package import ALTERNATIVES, Element, P, Package, Part, R

_TITLES = ("title", "ctrTitle")
_SHAPE_TREE = f"{P}cSld/{P}spTree"


def read(source: Source, options: Options) -> Reading:
    if not is_zip(source.data):
        return legacy.read(source, options)
    package = Package(source.data)
    main, reading = package.main, Reading([], package.properties)
    templates: dict[str, Part] = {}
    for number, listed in enumerate(main.xml.iterfind(f"{P}sldIdLst/{P}sldId"), start=1):
        reading.blocks.append(PartStart(f"Slide {number}"))
        if slide := main.part(listed.get(R + "id")):
            reading.blocks += _slide(slide)
            templates |= {
                part.name: part for part in _templates(slide) if part.name not in templates
            }
        else:
            reading.warnings.append(f"Slide {number} is missing from the file.")
    # What a layout or master shows on many slides is given once. Its placeholders only prompt.
    reading.blocks += distinct(
        drawing_blocks(shape, part)
        for part in templates.values()
        for shape in _shapes(part.xml.find(_SHAPE_TREE))
        if _role(shape) is None
    )
    return reading


def _slide(slide: Part) -> Iterator[Block]:
    shapes = _shapes(slide.xml.find(_SHAPE_TREE))
    for shape in sorted(shapes, key=lambda shape: _role(shape) not in _TITLES):
        role, body = _role(shape), shape.find(P + "txBody")
        if body is None:
            yield from drawing_blocks(shape, slide)
        elif role in _TITLES:
            yield Heading(cell_text(text_blocks(body, slide)), 2)
        elif role != "sldNum":
            yield from text_blocks(body, slide, is_bulleted=role == "obj")
    for notes in slide.related("notesSlide"):
        for shape in _shapes(notes.xml.find(_SHAPE_TREE)):
            if _role(shape) not in ("sldNum", "dt"):
                yield from drawing_blocks(shape, notes)


def _templates(slide: Part) -> Iterator[Part]:
    for layout in slide.related("slideLayout"):
        if slide.xml.get("showMasterSp") != "0":
            yield layout
            yield from layout.related("slideMaster")


def _shapes(group: Element | None) -> Iterator[Element]:
    for child in () if group is None else group:
        if child.tag == P + "grpSp":
            yield from _shapes(child)
        elif child.tag == ALTERNATIVES and len(child):
            yield from _shapes(child[0])
        else:
            yield child


def _role(shape: Element) -> str | None:
    """The kind of placeholder that it is, if any."""
    placeholder = shape.find(f"*/{P}nvPr/{P}ph")
    return None if placeholder is None else placeholder.get("type", "obj")
