"""OpenDocument presentations: each slide's title, its other shapes, then the speaker's notes."""

from collections.abc import Iterator

from ..assembly import cell_text, distinct
from ..model import Block, Heading, Paragraph, PartStart, Reading
from ..source import Options, Source
from .package import Node, Package, children, name_of, outermost
from .styles import Styles
from .walk import Walker


def read(source: Source, options: Options) -> Reading:
    package = Package(source.data)
    content, styles = package.load("content.xml"), package.load("styles.xml")
    walker = Walker(Styles(styles.styles, content.automaticstyles))
    slides = list(outermost(content.body, "page"))
    blocks: list[Block] = []
    for number, slide in enumerate(slides, start=1):
        blocks += [PartStart(f"Slide {number}"), *_slide(slide, walker)]
    # What many slides share is given once. A master's other placeholders only prompt.
    used = {slide.attributes.get("master-page-name") for slide in slides}
    shared = [
        walker.blocks(shape)
        for master in children(styles.masterstyles, "master-page")
        if master.attributes.get("name") in used
        for shape in _shapes(master)
        if shape.attributes.get("class") in (None, "header", "footer")
    ]
    declared = outermost(content.body, "header-decl", "footer-decl")
    shared.extend([Paragraph(str(declaration))] for declaration in declared)
    return Reading(blocks + distinct(shared), package.properties)


def _slide(slide: Node, walker: Walker) -> Iterator[Block]:
    for shape in sorted(_shapes(slide), key=lambda shape: shape.attributes.get("class") != "title"):
        blocks = walker.blocks(shape)
        is_title = shape.attributes.get("class") == "title"
        yield from [Heading(cell_text(blocks), 2)] if is_title else blocks
    for notes in children(slide, "notes"):
        yield from walker.blocks(notes)


def _shapes(page: Node) -> list[Node]:
    return [node for node in page.childNodes if name_of(node) and "drawing" in node.qname[0]]
