"""Read an image file: every page of a TIFF, and the first frame of anything else."""

import warnings
from functools import partial
from io import BytesIO
from typing import cast

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence, ImageStat

from ..errors import ErrorCode, ExtractionError, needs_ocr
from ..layout.document import blocks_of
from ..layout.page import lay_out
from ..model import Reading
from ..source import Options, Source
from .ink import least_x_height

# An A0 sheet at 300 dpi has 140 million.
MAX_PIXELS = 170_000_000
# In pixels: the length of an A4 sheet at 200 dpi.
PAGE_SIDE = 2340
_WORTH_SHRINKING = 0.8
# In pixels. Lower letters would not even be noticed as small print.
_LEAST_X_HEIGHT = 8
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")


def read(source: Source, options: Options) -> Reading:
    # Tesseract's wrapper is slow to import, and other readers only open pictures.
    from .page import read_page

    image = opened(source.data)
    if options.ocr == "never":
        raise needs_ocr()
    properties: dict[str, object] = {"modified_at": _modified_at(image)}
    pages = []
    frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
    for frame in frames:
        if frame.width * frame.height > MAX_PIXELS:
            raise _too_large()
        scan = as_scan(frame)
        draw = partial(_drawn, scan, _shrinkage(scan))
        pages.append(lay_out(read_page(draw, options.ocr_language)))
    return Reading(blocks_of(pages), properties)


def _shrinkage(scan: Image.Image) -> float:
    """Return the scale that brings a page of 200 to 600 dpi to 200, if its writing allows that.

    The resolution that a file states is often made up. A smaller scan counts as 200 dpi.
    """
    if (scale := max(PAGE_SIDE / max(scan.size), 1 / 3)) < _WORTH_SHRINKING:
        # A screenshot may be as long as a fine scan, with far smaller letters.
        scale = max(scale, _LEAST_X_HEIGHT / least_x_height(scan))
    return scale if scale < _WORTH_SHRINKING else 1


def _drawn(scan: Image.Image, shrinkage: float, scale: float) -> Image.Image:
    scale *= shrinkage
    size = max(1, round(scan.width * scale)), max(1, round(scan.height * scale))
    return scan.resize(size, Image.Resampling.LANCZOS)


def _modified_at(image: Image.Image) -> str:
    """Return when the picture last changed. Exif writes 2024:03:09, and the time zone apart."""
    exif = image.getexif()
    if not isinstance(stated := exif.get(ExifTags.Base.DateTime), str):
        return image.info.get("date:modify", "")
    zone = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.OffsetTime, "")
    return f"{stated.replace(':', '-', 2)}{zone}".replace("\0", "")


def opened(data: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore"):
            return Image.open(BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise _too_large() from None
    except Image.UnidentifiedImageError:
        raise ValueError("its header is not a picture's") from None


def as_scan(frame: Image.Image) -> Image.Image:
    """Return the frame in shades of grey, the right way up, with square pixels."""
    across, down = (float(dots) for dots in frame.info.get("dpi", (1, 1)))
    frame = ImageOps.exif_transpose(frame)
    opacity = _opacity(frame)
    frame = _grey(frame)
    if opacity:
        drawn = ImageStat.Stat(frame, opacity)
        is_white_ink = drawn.count[0] and drawn.extrema[0][0] > 160
        frame = Image.composite(
            frame, Image.new("L", frame.size, 0 if is_white_ink else 255), opacity
        )
    # A fax has half as many dots down as across.
    if down and 1.5 < across / down < 3:
        return frame.resize((frame.width, round(frame.height * across / down)))
    return frame


def _opacity(frame: Image.Image) -> Image.Image | None:
    if not frame.has_transparency_data:
        return None
    # Pillow would cut 16 bits down to 8 before it compared them with the transparent level.
    if frame.mode.startswith("I"):
        return Image.fromarray(np.asarray(frame) != frame.info["transparency"]).convert("L")
    return frame.convert("RGBA").getchannel("A")


def _grey(frame: Image.Image) -> Image.Image:
    if frame.mode == "LAB":
        return frame.getchannel("L")
    if frame.mode.startswith(("I", "F")):
        frame = frame.convert("F")
        brightest = max(cast(float, frame.getextrema()[1]), 1)
        frame = frame.point(lambda level: level * (255 / brightest))
    elif frame.has_transparency_data:
        frame = frame.convert("RGBA")
    return frame.convert("L")


def _too_large() -> ExtractionError:
    return ExtractionError(
        ErrorCode.TOO_LARGE, f"It has over {MAX_PIXELS:,} pixels. Scale it down."
    )
