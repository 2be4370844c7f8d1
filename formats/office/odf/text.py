"""OpenDocument text: headers, the body, notes, then footers."""

from ...assembly import distinct
from ...model import Reading
from ...source import Options, Source
from .package import Package, outermost
from .styles import Styles
from .walk import Walker


def read(source: Source, options: Options) -> Reading:
    package = Package(source.data)
    content, styles = package.load("content.xml"), package.load("styles.xml")
    walker = Walker(package, Styles(content.fontfacedecls, styles.styles, content.automaticstyles))
    body = walker.blocks(content.body)
    edge_walker = Walker(
        package, Styles(styles.fontfacedecls, styles.styles, styles.automaticstyles)
    )
    headers, footers = (
        distinct(
            edge_walker.blocks(edge)
            for edge in outermost(styles.masterstyles, side, f"{side}-left", f"{side}-first")
            if edge.attributes.get("display") != "false"
        )
        for side in ("header", "footer")
    )
    return Reading([*headers, *body, *walker.notes, *footers], package.properties, package.warnings)
