"""OpenDocument spreadsheets: each sheet's name, its rows, and the text that floats over them."""

import re

from ..model import Block, Reading, Table, plain
from ..office.workbook import workbook_blocks
from ..source import Options, Source
from .package import Package, outermost
from .styles import Styles
from .walk import Walker

_SHAPES = ("text-box", "custom-shape", "rect", "ellipse", "caption")
# calamine leaves a time past 24 hours as it is stored.
_DURATION = re.compile(r"^(-?)PT(\d+)H(\d\d)M(\d\d)[.\d]*S$")
_HAS_SHAPES = re.compile(f"<draw:(?:{'|'.join(_SHAPES)})".encode())


def read(source: Source, options: Options) -> Reading:
    package = Package(source.data)
    content = package.read("content.xml")
    has_durations = b"time-value=" in content
    # odfpy is slow on cells, so it is asked only when there is something else.
    floating = _floating(package) if _HAS_SHAPES.search(content) else {}
    blocks = workbook_blocks(source.data, floating)
    for table in blocks if has_durations else ():
        if isinstance(table, Table):
            table.rows = [
                [_DURATION.sub(_clock, plain(cell)) for cell in row] for row in table.rows
            ]
    return Reading(blocks, package.properties)


def _clock(duration: re.Match[str]) -> str:
    return f"{duration[1]}{int(duration[2])}:{duration[3]}:{duration[4]}"


def _floating(package: Package) -> dict[str, list[Block]]:
    walker = Walker(package, Styles())
    return {
        sheet.attributes.get("name"): [
            block for shape in outermost(sheet, *_SHAPES) for block in walker.blocks(shape)
        ]
        for sheet in outermost(package.load("content.xml").body, "table")
    }
