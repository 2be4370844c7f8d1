"""Read an OpenDocument presentation: each slide's title, its shapes by position, then its notes."""

from collections.abc import Iterator
from functools import partial

from ...assembly import cell_text, distinct
from ...model import Block, Heading, Paragraph, PartStart, Reading
from ...placement import ShapeBox, in_reading_order
from ...source import Options, Source
from ..embedded import Embedded, Surroundings
from .content import OdfWalker, styles_of
from .frames import Frames, page_area, typed
from .package import Node, OdfPackage, children, outermost, points


def read(source: Source, options: Options) -> Reading:
    package = OdfPackage(source)
    content, styles = package.load("content.xml"), package.load("styles.xml")
    reading = Reading([], package.properties, package.warnings)
    embedded, own = Embedded(reading, options), styles_of(content, styles)
    frames = Frames(package, own, embedded, partial(_surroundings, area=page_area(styles)))
    walker, master_walker = OdfWalker(package, own, frames), OdfWalker(package, own)
    slides = list(outermost(content.body, "page"))
    blocks: list[Block] = []
    for number, slide in enumerate(slides, start=1):
        blocks += [PartStart(f"Slide {number}"), *_slide(slide, walker)]
    # Add the text of masters once. Skip their other placeholders, which hold only prompts.
    used = {slide.attributes.get("master-page-name") for slide in slides}
    shared = [
        master_walker.shape_blocks(shape)
        for master in children(styles.master_styles, "master-page")
        if master.attributes.get("name") in used
        for shape in _shapes(master)
        if shape.attributes.get("class") in (None, "header", "footer")
    ]
    declared = outermost(content.body, "header-decl", "footer-decl")
    shared.extend([Paragraph("".join(declaration.itertext()))] for declaration in declared)
    reading.blocks = blocks + distinct(shared)
    return embedded.finished()


def _surroundings(frame: Node, area: float) -> Surroundings:
    slide = next(frame.iterancestors("{*}page"), frame)
    texts = [(_box(shape), sum(map(len, typed(shape)))) for shape in _shapes(slide)]
    return Surroundings.on_slide(area, _box(frame) or ShapeBox(0, 0, 0, 0), texts)


def _slide(slide: Node, walker: OdfWalker) -> Iterator[Block]:
    shapes = _shapes(slide)
    for title in (shape for shape in shapes if shape.attributes.get("class") == "title"):
        yield Heading(cell_text(walker.blocks(title)), 2)
    yield from _group(
        [shape for shape in shapes if shape.attributes.get("class") != "title"], walker
    )
    for notes in children(slide, "notes"):
        yield from walker.blocks(notes)


def _group(shapes: list[Node], walker: OdfWalker) -> list[Block]:
    """Return the shapes' blocks in reading order. A group among them is ordered as one shape."""
    contents = (
        _group(_shapes(shape), walker) if shape.name == "g" else walker.shape_blocks(shape)
        for shape in shapes
    )
    return in_reading_order(list(zip(map(_box, shapes), contents, strict=True)))


def _box(shape: Node) -> ShapeBox | None:
    if shape.name == "g":
        boxes = list(filter(None, map(_box, _shapes(shape))))
        if not boxes:
            return None
        left, top = min(box.left for box in boxes), min(box.top for box in boxes)
        right = max(box.left + box.width for box in boxes)
        return ShapeBox(left, top, right - left, max(box.top + box.height for box in boxes) - top)
    stated = shape.attributes
    # A turned shape states its corner in its transformation.
    corner = stated.get("transform", "").partition("translate")[2]
    corner = corner or f"{stated.get('x', '')} {stated.get('y', '')}"
    lengths = points(f"{corner} {stated.get('width', '')} {stated.get('height', '')}")
    return ShapeBox(*lengths) if len(lengths) == 4 else None


def _shapes(page: Node) -> list[Node]:
    shapes = [node for node in page if node.is_in("drawing")]
    return [shape for shape in shapes if shape.attributes.get("display") != "none"]
