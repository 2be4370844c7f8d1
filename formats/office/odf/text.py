"""Read an OpenDocument text: headers, the body, notes, then footers."""

from ...assembly import distinct
from ...model import Reading
from ...source import Options, Source
from .content import OdfWalker, styles_of
from .package import OdfPackage, outermost


def read(source: Source, options: Options) -> Reading:
    package = OdfPackage(source.data)
    content, styles = package.load("content.xml"), package.load("styles.xml")
    walker = OdfWalker(package, styles_of(content, styles))
    body = walker.blocks(content.body)
    edge_walker = OdfWalker(package, styles_of(styles, styles))
    headers, footers = (
        distinct(
            edge_walker.blocks(edge)
            for edge in outermost(styles.masterstyles, side, f"{side}-left", f"{side}-first")
            if edge.attributes.get("display") != "false"
        )
        for side in ("header", "footer")
    )
    return Reading([*headers, *body, *walker.notes, *footers], package.properties, package.warnings)
