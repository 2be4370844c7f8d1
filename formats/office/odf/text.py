"""Read an OpenDocument text: headers, the body, notes, then footers."""

from ...assembly import distinct
from ...model import Reading
from ...source import Options, Source
from ..embedded import Embedded, Surroundings
from .content import OdfWalker, styles_of
from .frames import Frames, page_area, typed
from .package import Node, OdfPackage, outermost


def read(source: Source, options: Options) -> Reading:
    package = OdfPackage(source)
    content, styles = package.load("content.xml"), package.load("styles.xml")
    reading = Reading([], package.properties, package.warnings)
    embedded, own = Embedded(reading, options), styles_of(content, styles)
    page = Surroundings.flowing(page_area(styles), typed(content.body))

    def surroundings(frame: Node) -> Surroundings:
        return page if own.graphic(frame, "run-through") == "background" else page.around()

    walker = OdfWalker(package, own, Frames(package, own, embedded, surroundings))
    body = walker.blocks(content.body)
    edge_walker = OdfWalker(package, styles_of(styles, styles))
    headers, footers = (
        distinct(
            edge_walker.blocks(edge)
            for edge in outermost(styles.master_styles, side, f"{side}-left", f"{side}-first")
            if edge.attributes.get("display") != "false"
        )
        for side in ("header", "footer")
    )
    reading.blocks = [*headers, *body, *walker.notes, *footers]
    return embedded.finished()
