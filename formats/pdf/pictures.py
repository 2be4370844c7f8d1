"""Check quickly which pictures on a page hold text, since OCR takes a second for each."""

import math
from io import BytesIO

import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from ..layout.geometry import Box
from ..ocr.writing import glance_scale, glance_size, is_mostly_writing, shows_writing, shrunk
from . import tolerances as tol
from .drawing import page_objects
from .lowlevel import Frame


def rendered(page: pdfium.PdfPage, frame: Frame, area: Box, scale: float) -> Image.Image:
    rotation = (frame.degrees - page.get_rotation()) % 360
    margins = (area.left, frame.height - area.bottom, frame.width - area.right, area.top)
    # PDFium rounds the size up, and one dot too many would blur a scan of just this resolution.
    scale *= 1 - 1e-6
    return page.render(scale, rotation, margins, grayscale=True).to_pil()  # pyright: ignore[reportArgumentType]


def resolution(page: pdfium.PdfPage) -> float:
    """Return the dots per point of the page's finest picture. Anything else has no limit."""
    finest = 0.0
    for item, kind, form_matrix in page_objects(page):
        if kind != raw.FPDF_PAGEOBJ_IMAGE:
            return math.inf
        image = pdfium.PdfImage(item, page, page.pdf)
        left, bottom, right, top = _edges(image, form_matrix)
        area = (right - left) * (top - bottom)
        finest = max(finest, math.sqrt(math.prod(image.get_px_size()) / (area or 1)))
    return finest or math.inf


def shows_any_text(page: pdfium.PdfPage, frame: Frame) -> bool:
    """True if the page shows writing, upright or on its side. Photographs must show more of it."""
    whole = Box(0, frame.width, 0, frame.height)
    return shows_writing(rendered(page, frame, whole, glance_scale(whole.width, whole.height)))


def mostly_text(page: pdfium.PdfPage, frame: Frame, areas: list[Box]) -> list[Box]:
    """Return those of the pictures' areas that hold text or a table, not a chart or photograph."""
    found = []
    for item, kind, form_matrix in page_objects(page):
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            image = pdfium.PdfImage(item, page, page.pdf)
            box = frame.box(*_edges(image, form_matrix))
            own = [area for area in areas if _is_same_place(box, area, frame)]
            if own and own[0] not in found and _is_mostly_text(image, box):
                found.append(own[0])
    return found


def _edges(image: pdfium.PdfImage, form_matrix: pdfium.PdfMatrix | None) -> tuple[float, ...]:
    edges = image.get_bounds()
    return form_matrix.on_rect(*edges) if form_matrix else edges


def _is_same_place(box: Box, area: Box, frame: Frame) -> bool:
    shown = box.within(Box(0, frame.width, 0, frame.height))
    drift = abs(shown.width - area.width) + abs(shown.top - area.top) + abs(shown.left - area.left)
    return drift < tol.PICTURE_DRIFT


def _is_mostly_text(image: pdfium.PdfImage, box: Box) -> bool:
    try:
        return is_mostly_writing(_small(image, glance_size(box.width, box.height)))
    except (pdfium.PdfiumError, OSError, ValueError):
        return False


def _small(image: pdfium.PdfImage, size: tuple[int, int]) -> Image.Image:
    """Return the picture scaled down. This is several times quicker than rendering it."""
    width, height = image.get_px_size()
    if width * height > tol.MOST_PICTURE_PIXELS:
        raise ValueError("too many pixels")
    if image.get_filters() == ["DCTDecode"]:
        picture = Image.open(BytesIO(image.get_data()), formats=["JPEG"])
        picture.draft("L", size)
    else:
        picture = image.get_bitmap().to_pil()
    return shrunk(picture, size).convert("L").resize(size, Image.Resampling.BOX)
