"""Read an image file: every page of a TIFF, and the first frame of anything else."""

import warnings
from io import BytesIO
from typing import cast

from PIL import Image, ImageOps, ImageSequence, ImageStat

from ..errors import ExtractionError, needs_ocr
from ..model import PartStart, Reading
from ..source import Options, Source
from .page import read_page

# An A0 sheet at 300 dpi has 140 million.
MAX_PIXELS = 170_000_000
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")


def read(source: Source, options: Options) -> Reading:
    image = _open(source.data)
    if options.ocr == "never":
        raise needs_ocr()
    reading = Reading([])
    frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
    for number, frame in enumerate(frames, start=1):
        if frame.width * frame.height > MAX_PIXELS:
            raise _too_large()
        blocks = read_page(_as_scan(frame), options.ocr_language)
        reading.blocks += [PartStart(f"Page {number}"), *blocks]
    return reading


def _open(data: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore"):
            return Image.open(BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise _too_large() from None
    except Image.UnidentifiedImageError:
        raise ValueError("its header is not a picture's") from None


def _as_scan(frame: Image.Image) -> Image.Image:
    """Shades of grey, the right way up, with square pixels."""
    across, down = (float(dots) for dots in frame.info.get("dpi", (1, 1)))
    frame = ImageOps.exif_transpose(frame)
    if frame.has_transparency_data:
        frame = frame.convert("RGBA")
        ink, opacity = frame.convert("L"), frame.getchannel("A")
        drawn = ImageStat.Stat(ink, opacity)
        is_white_ink = drawn.count[0] and drawn.extrema[0][0] > 160
        frame = Image.composite(ink, Image.new("L", ink.size, 0 if is_white_ink else 255), opacity)
    elif frame.mode.startswith(("I", "F")):
        frame = frame.convert("F")
        brightest = max(cast(float, frame.getextrema()[1]), 1)
        frame = frame.point(lambda level: level * (255 / brightest))
    frame = frame.convert("L")
    # A fax has half as many dots down as across.
    if down and 1.5 < across / down < 3:
        return frame.resize((frame.width, round(frame.height * across / down)))
    return frame


def _too_large() -> ExtractionError:
    return ExtractionError("too_large", f"It has over {MAX_PIXELS:,} pixels. Scale it down.")
