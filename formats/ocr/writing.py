"""Judge from a glance whether a picture holds writing, since OCR takes a second for each.

PDFs and Office files share these rules, and so their thresholds.
"""

from PIL import Image

from ..pdf import tolerances as tol
from .ink import plain_share, text_share


def glance_scale(width: float, height: float) -> float:
    """Return the dots per point at which to judge a picture that is shown at this size."""
    return min(tol.GLANCE, tol.LONGEST_GLANCE / max(width, height))


def glance_size(width: float, height: float) -> tuple[int, int]:
    scale = glance_scale(width, height)
    return round(width * scale) or 1, round(height * scale) or 1


def shrunk(picture: Image.Image, size: tuple[int, int]) -> Image.Image:
    # Averaging a few of the pixels is enough.
    if picture.width > 2 * size[0]:
        picture = picture.resize((2 * size[0], 2 * size[1]), Image.Resampling.NEAREST)
    return picture


def shows_writing(glance: Image.Image) -> bool:
    """True if it shows any writing, upright or on its side. Photographs must show more of it."""
    least = tol.SOME_TEXT + tol.PHOTOGRAPH_TEXT * (1 - plain_share(glance))
    return text_share(glance) > least or text_share(glance.rotate(90, expand=True)) > least


def is_mostly_writing(glance: Image.Image) -> bool:
    """True for text or a table, but not for a chart or a photograph."""
    filled = 1 - plain_share(glance)
    return filled < tol.MOST_FILLED and text_share(glance) > tol.MUCH_TEXT + tol.CHART_TEXT * filled
