"""OpenDocument spreadsheets: each sheet's name, its rows, and the text that floats over them."""

import re

from ..model import Block, Reading
from ..office.workbook import workbook_blocks
from ..source import Options, Source
from .package import Package, outermost
from .styles import Styles
from .walk import Walker

_SHAPES = ("text-box", "custom-shape", "rect", "ellipse", "caption")
_HAS_SHAPES = re.compile(f"<draw:(?:{'|'.join(_SHAPES)})".encode())


def read(source: Source, options: Options) -> Reading:
    package = Package(source.data)
    # odfpy is slow on cells, so it is asked only when there is something else.
    floating = _floating(package) if _HAS_SHAPES.search(package.read("content.xml")) else {}
    return Reading(workbook_blocks(source.data, floating), package.properties)


def _floating(package: Package) -> dict[str, list[Block]]:
    walker = Walker(Styles())
    return {
        sheet.attributes.get("name"): [
            block for shape in outermost(sheet, *_SHAPES) for block in walker.blocks(shape)
        ]
        for sheet in outermost(package.load("content.xml").body, "table")
    }
