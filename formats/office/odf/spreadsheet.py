"""OpenDocument spreadsheets: each sheet's name, its rows, and the text that floats over them."""

import re

from ...model import Block, Reading
from ...source import Options, Source
from ..sheets.ods import sheet_looks
from ..sheets.workbook import sheet_blocks, sheets
from .package import Package, outermost
from .styles import Styles
from .walk import Walker

_SHAPES = ("text-box", "custom-shape", "rect", "ellipse", "caption")
# calamine leaves a time past 24 hours as it is stored.
_DURATION = re.compile(r"^(-?)PT(\d+)H(\d\d)M(\d\d)[.\d]*S$")
_MEANINGFUL_STYLE = re.compile(
    rb"<number:number-style[^>]*(?<!/)>(?:(?!</number:number-style).){0,1000}?<number:text[ >]"
    rb'|min-integer-digits="(?![01]")|embedded-text|display-factor'
    rb'|text-position="(?!0)|line-through-style="(?!none)|font-name="(?:Symbol|W\w+dings)',
    re.S,
)
_HAS_SHAPES = re.compile(f"<draw:(?:{'|'.join(_SHAPES)})".encode())


def read(source: Source, options: Options) -> Reading:
    package = Package(source.data)
    content = package.read("content.xml")
    has_durations = b"time-value=" in content
    # odfpy is slow on cells, so it is asked only when there is something else.
    floating = _floating(package) if _HAS_SHAPES.search(content) else {}
    looks = (
        sheet_looks(content, _styles(package, content)) if _may_mean_more(package, content) else {}
    )
    reading = Reading([], package.properties, package.warnings)
    for sheet in sheets(source.data, reading.warnings):
        if has_durations and sheet.values is not None:
            values = ((index, list(map(_with_clock, row))) for index, row in sheet.values)
            sheet = sheet._replace(values=values)
        reading.blocks += sheet_blocks(sheet, looks.get(sheet.name, iter(())))
        reading.blocks += floating.get(sheet.name, [])
    return reading


def _may_mean_more(package: Package, content: bytes) -> bool:
    """Whether any cell may show more than its value. Finding out which ones is slow."""
    if b'="percentage"' in content or b'="currency"' in content:
        return True
    head = content[: content.find(b"<office:body")]
    shared = package.read("styles.xml")
    return any(_MEANINGFUL_STYLE.search(styles) for styles in (head, shared))


def _styles(package: Package, content: bytes) -> Styles:
    # odfpy is given the styles alone, since it is slow on cells.
    head, _, _ = content.partition(b"<office:body")
    own = package.load(
        "content.xml", head + b"</office:document-content>" if head != content else None
    )
    return Styles(own.fontfacedecls, package.load("styles.xml").styles, own.automaticstyles)


def _with_clock(value: object) -> object:
    return _DURATION.sub(_clock, value) if type(value) is str else value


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
