"""Ask Tesseract for the words of one picture, and how sure it is of them."""

import os
import re
import subprocess
from dataclasses import dataclass
from enum import Enum
from functools import cache
from math import ceil
from statistics import median

import pytesseract
from lxml import etree
from PIL.Image import Image, Resampling

from ..errors import ErrorCode, ExtractionError
from ..layout.geometry import Box
from ..programs import TESSERACT, install_command, language_pack

# Workers already fill the cores, and Tesseract's own threads nearly quadruple its CPU time.
os.environ["OMP_THREAD_LIMIT"] = "1"

# Ordinary type reads as well at this resolution as at a higher one.
PAGE_DPI = 200


class Layout(Enum):
    """Tesseract's page segmentation modes."""

    PAGE = ""
    ONE_BLOCK = "--psm 6"
    SCATTERED = "--psm 11"


@dataclass(slots=True, eq=False)
class ScannedWord(Box):
    """A word as Tesseract read it, measured in pixels."""

    text: str
    # From 0 to 100.
    confidence: float
    # The number of its line, that line's baseline under it, and the height of that line's letters.
    line: int
    baseline: float
    line_height: float


def require(language: str) -> None:
    missing = [code for code in _codes(language) if code not in installed_languages()]
    if missing:
        message = (
            f"It needs OCR, and Tesseract lacks the language {missing[0]}. Install it with "
            f"`{install_command(language_pack(missing[0]))}`, or choose another ocr_language."
        )
        raise ExtractionError(ErrorCode.MISSING_DEPENDENCY, message)


def _codes(language: str) -> list[str]:
    """Return the installed names of the languages. Debian calls `script/Latin` plain `Latin`."""
    by_name = {code.removeprefix("script/"): code for code in installed_languages()}
    return [by_name.get(code.removeprefix("script/"), code) for code in language.split("+")]


@cache
def installed_languages() -> frozenset[str]:
    try:
        # pytesseract's own list leaves out names such as `script/Latin`.
        command = [pytesseract.pytesseract.tesseract_cmd, "--list-langs"]
        listing = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    except OSError:
        message = f"It needs OCR. Install Tesseract with `{install_command(TESSERACT)}`."
        raise ExtractionError(ErrorCode.MISSING_DEPENDENCY, message) from None
    return frozenset(listing.splitlines()[1:])


def installed_version() -> str:
    return str(pytesseract.get_tesseract_version())


def recognise(
    picture: Image, language: str, layout: Layout = Layout.PAGE, narrowing: float = 1
) -> list[ScannedWord]:
    """Return the picture's words. Tesseract sees it at the share `narrowing` of its width."""
    codes = "+".join(_codes(language))
    width = ceil(narrowing * picture.width)
    narrowing = width / picture.width
    picture = picture.resize((width, picture.height), Resampling.LANCZOS)
    # Told no resolution, Tesseract assumes 70 dpi, and erases the stems of letters as rules.
    options = f"--dpi {PAGE_DPI} {layout.value}"
    hocr = pytesseract.image_to_pdf_or_hocr(_raw(picture), codes, options, extension="hocr")
    page = etree.fromstring(hocr, etree.XMLParser(recover=True, resolve_entities=False))
    words = []
    heights = {line: height for lines in page.iter("{*}p") for line, height in _heights(lines)}
    for number, line in enumerate(heights):
        stated = _stated(line)
        start, _, _, floor = stated["bbox"]
        slope, offset = stated.get("baseline", (0, 0))
        for word in line:
            own, text = _stated(word), "".join(word.itertext()).strip()
            left, top, right, bottom = own["bbox"]
            baseline = floor + offset + slope * (left - start)
            box = left / narrowing, right / narrowing, top, bottom
            row = number, baseline, heights[line]
            if text:
                words.append(ScannedWord(*box, text, own["x_wconf"][0], *row))
    return words


def _heights(paragraph: etree._Element) -> list[tuple[etree._Element, float]]:
    """Return each line with its height. One near the paragraph's median gets the median."""
    heights = [_stated(line)["x_size"][0] for line in paragraph]
    usual = median(heights or [0])
    return [
        (line, usual if len(heights) > 2 and 0.78 * usual < height < 1.22 * usual else height)
        for line, height in zip(paragraph, heights, strict=True)
    ]


def _stated(element: etree._Element) -> dict[str, list[float]]:
    """Parse the measures in an hOCR element's title, as in `bbox 5 9 40 22; x_wconf 96`."""
    measures = map(str.split, element.get("title", "").split(";"))
    return {name: [float(value) for value in values] for name, *values in measures}


def detected_turn(picture: Image) -> int | None:
    """Return the degrees clockwise that set the text upright, or None if Tesseract cannot tell."""
    try:
        found = re.search(r"Rotate: (\d+)", str(pytesseract.image_to_osd(_raw(picture))))
    except pytesseract.TesseractError:
        return None
    return int(found[1]) if found else None


def _raw(picture: Image) -> Image:
    # pytesseract hands the picture over in this format; its default, PNG, takes long to pack.
    picture.format = "PPM"
    return picture
