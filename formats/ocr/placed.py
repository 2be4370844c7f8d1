"""Read a picture that a document shows at some size, which may be a scan, a table or a photo."""

from collections.abc import Sequence

from PIL import Image

from ..errors import ExtractionError
from ..layout.document import blocks_of
from ..layout.page import lay_out
from ..model import Block, Heading, Paragraph, PartStart
from ..pdf import tolerances as tol
from .image import as_scan, opened
from .writing import glance_size, is_mostly_writing, shows_writing, shrunk

# Its width and height in points.
Size = tuple[float, float]


def holds_writing(data: bytes, size: Size, crop: Sequence[float], is_scan: bool) -> bool:
    """True if OCR is worth its time. In what may be a scan, a line or two are enough."""
    dots = glance_size(*size)
    try:
        picture = opened(data)
        if picture.width * picture.height > tol.MOST_PICTURE_PIXELS:
            return False
        # A JPEG is decoded several times more quickly at a fraction of its size.
        picture.draft("L", dots)
        picture = as_scan(shrunk(_cropped(picture, crop), dots))
    except (ExtractionError, OSError, ValueError):
        # Drawings, such as EMF and SVG, end here too.
        return False
    glance = picture.resize(dots, Image.Resampling.BOX)
    return shows_writing(glance) if is_scan else is_mostly_writing(glance)


def picture_blocks(
    data: bytes, size: Size, crop: Sequence[float], is_scan: bool, language: str
) -> list[Block]:
    from .page import read_shown

    picture, (width, height) = as_scan(_cropped(opened(data), crop)), size

    def draw(scale: float) -> Image.Image:
        dots = round(width * scale) or 1, round(height * scale) or 1
        return picture.resize(dots, Image.Resampling.LANCZOS)

    sheet = read_shown(draw, size, picture.width / width, is_scan, language)
    blocks: list[Block] = [
        block for block in blocks_of([lay_out(sheet)]) if not isinstance(block, PartStart)
    ]
    if is_scan:
        return blocks
    # Large type in a clipping does not divide the document around it.
    return [Paragraph(block.text) if isinstance(block, Heading) else block for block in blocks]


def _cropped(picture: Image.Image, crop: Sequence[float]) -> Image.Image:
    if not any(crop):
        return picture
    left, top, right, bottom = (max(share, 0) for share in crop)
    width, height = picture.size
    return picture.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))
