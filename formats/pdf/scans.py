"""Find the pages of a PDF that hold text which only OCR can read, and read them."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from ..layout.geometry import Box
from ..layout.sheet import Rule, Sheet, Word, length_of, merged_rules
from . import tolerances as tol
from .lowlevel import Frame

if TYPE_CHECKING:
    from PIL.Image import Image


def areas_for_ocr(page: pdfium.PdfPage, sheet: Sheet, frame: Frame) -> list[Box]:
    """Return the parts of the page that show text only as a picture or as outlines."""
    length = length_of(sheet.words)
    whole = Box(0, sheet.width, 0, sheet.height)
    pictures = [box.within(whole) for box in sheet.drawing.pictures if box.overlaps(whole)]
    outlines = len(_outlined_letters(sheet.drawing.shapes))
    if not length:
        is_drawn = outlines > tol.FEWEST_OUTLINES or len(sheet.drawing.shapes) > tol.FEWEST_SHAPES
        return [whole] if pictures or is_drawn else []
    if outlines > max(tol.FEWEST_OUTLINES_IN_TEXT, tol.OUTLINE_SHARE * length):
        return [whole]
    if is_bare(sheet) and sum(map(_area, pictures)) > tol.SCAN_SHARE * _area(whole):
        from .pictures import shows_any_text

        return [whole] if shows_any_text(page, frame) else []
    large = [box for box in pictures if _area(box) > tol.LARGE_PICTURE * _area(whole)]
    if uncovered := [box for box in large[: tol.MOST_PICTURES] if not _is_under_text(box, sheet)]:
        from .pictures import mostly_text

        return mostly_text(page, frame, uncovered)
    return []


def _is_under_text(picture: Box, sheet: Sheet) -> bool:
    """True if text covers the picture: it is a background, or a scan that was read already."""
    return length_of(filter(picture.holds_middle_of, sheet.words)) > tol.LONGEST_STAMP


def is_bare(sheet: Sheet) -> bool:
    """True if the sheet has no more text than a stamp."""
    return length_of(sheet.words) <= tol.LONGEST_STAMP


def _area(box: Box) -> float:
    return box.width * box.height


def _outlined_letters(shapes: list[Box]) -> list[Box]:
    """Return the shapes drawn right after a neighbour of another width: letters, but not dots."""
    return [
        shape
        for before, shape in pairwise(shapes)
        if shape.height < tol.TALLEST_OUTLINE
        and abs(shape.left - before.right) < tol.OUTLINE_GAP * shape.height
        and shape.is_level_with(before)
        and abs(shape.width - before.width) > tol.OUTLINE_WIDTH_SPREAD
    ]


def with_scans(
    page: pdfium.PdfPage, sheet: Sheet, frame: Frame, areas: list[Box], language: str
) -> Sheet:
    """Add what OCR reads in the areas."""
    from ..ocr.page import read_shown
    from .pictures import resolution

    for area in areas:
        is_page = _area(area) > tol.SCAN_SHARE * sheet.width * sheet.height
        draw = partial(_untyped, page, frame, area, sheet.words)
        scan = read_shown(draw, (area.width, area.height), resolution(page), is_page, language)
        if not sheet.words:
            return scan
        if abs(scan.width - area.width) > tol.TURNED_SCAN:
            # The scan had to be turned, so its coordinates are not the page's.
            sheet.insets.append(scan)
        else:
            _insert(scan, area, sheet)
    return sheet


def _untyped(
    page: pdfium.PdfPage, frame: Frame, area: Box, words: list[Word], scale: float
) -> "Image":
    """Return a picture of the area, with the typed words painted over."""
    from .pictures import rendered

    picture = rendered(page, frame, area, scale)
    for word in filter(area.holds_middle_of, words):
        box = word.grown(tol.PAINT_MARGIN * word.font.size)
        left, right = (round(scale * max(x - area.left, 0)) for x in (box.left, box.right))
        top, bottom = (round(scale * max(y - area.top, 0)) for y in (box.top, box.bottom))
        ground = picture.getpixel((min(left, picture.width - 1), min(top, picture.height - 1)))
        picture.paste(ground or 0, (left, top, right, bottom))
    return picture


def _insert(scan: Sheet, area: Box, sheet: Sheet) -> None:
    x, y, drawing = area.left, area.top, sheet.drawing
    sheet.words += [
        replace(
            word, left=word.left + x, right=word.right + x, top=word.top + y, bottom=word.bottom + y
        )
        for word in scan.words
    ]
    across = [Rule(at + y, start + x, end + x) for at, start, end in scan.drawing.horizontal]
    down = [Rule(at + x, start + y, end + y) for at, start, end in scan.drawing.vertical]
    drawing.horizontal = merged_rules(drawing.horizontal + across)
    drawing.vertical = merged_rules(drawing.vertical + down)
    drawing.pictures = [box for box in drawing.pictures if not area.holds_middle_of(box)]
