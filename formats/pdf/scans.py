"""Tell which pages of a PDF only OCR can read, and read them."""

import pypdfium2 as pdfium

from ..model import Block
from .glyphs import is_garbled

_DOTS_PER_POINT = 300 / 72
# A scan may carry a stamp or a page number as real text.
_LONGEST_STAMP = 200
_PATHS_OF_OUTLINED_TEXT = 30


def needs_ocr(page: pdfium.PdfPage, text: str) -> bool:
    letters = "".join(text.split())
    if is_garbled(letters):
        return True
    if len(letters) > _LONGEST_STAMP:
        return False
    objects = list(page.get_objects())
    pictures = [item.get_bounds() for item in objects if isinstance(item, pdfium.PdfImage)]
    if not letters:
        return bool(pictures) or len(objects) > _PATHS_OF_OUTLINED_TEXT
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    return covered > 0.5 * page.get_width() * page.get_height()


def read_scan(page: pdfium.PdfPage, language: str) -> list[Block]:
    from ..ocr.page import MOST_PIXELS, read_page
    from ..ocr.tesseract import require

    require(language)
    width, height = page.get_size()
    scale = min(_DOTS_PER_POINT, (MOST_PIXELS / width / height) ** 0.5)
    return read_page(page.render(scale, grayscale=True).to_pil(), language)  # pyright: ignore[reportArgumentType]
