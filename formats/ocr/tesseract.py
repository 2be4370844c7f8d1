"""Ask Tesseract for the words of one picture, and how sure it is of them."""

import os
import re
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import pytesseract
from PIL.Image import Image

from ..errors import ExtractionError
from ..programs import TESSERACT, install_command, language_pack

# Workers already fill the cores, and Tesseract's own threads nearly quadruple its CPU time.
os.environ["OMP_THREAD_LIMIT"] = "1"


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    confidence: float
    width: int
    height: int
    # Block, paragraph and line.
    place: tuple[str, str, str]


def require(language: str) -> None:
    missing = [code for code in language.split("+") if code not in installed_languages()]
    if missing:
        message = (
            f"It needs OCR, and Tesseract lacks the language {missing[0]}. Install it with "
            f"`{install_command(language_pack(missing[0]))}`, or choose another ocr_language."
        )
        raise ExtractionError("missing_dependency", message)


@cache
def installed_languages() -> frozenset[str]:
    try:
        return frozenset(pytesseract.get_languages())
    except pytesseract.TesseractNotFoundError:
        message = f"It needs OCR. Install Tesseract with `{install_command(TESSERACT)}`."
        raise ExtractionError("missing_dependency", message) from None


def installed_version() -> str:
    return str(pytesseract.get_tesseract_version())


def recognise(picture: Image, language: str, is_one_block: bool = False) -> list[Word]:
    table = pytesseract.image_to_data(_raw(picture), language, "--psm 6" if is_one_block else "")
    rows = (line.split("\t") for line in str(table).splitlines()[1:])
    return [
        Word(row[11].strip(), float(row[10]), int(row[8]), int(row[9]), (row[2], row[3], row[4]))
        for row in rows
        if len(row) == 12 and row[11].strip()
    ]


def detected_turn(picture: Image) -> int | None:
    """Degrees clockwise that would set the text upright; None if there is too little to tell."""
    try:
        found = re.search(r"Rotate: (\d+)", str(pytesseract.image_to_osd(_raw(picture))))
    except pytesseract.TesseractError:
        return None
    return int(found[1]) if found else None


def paragraphs(words: list[Word]) -> list[list[str]]:
    """The lines of each."""
    return [
        [" ".join(word.text for word in line) for _, line in groupby(group, lambda w: w.place)]
        for _, group in groupby(words, lambda word: word.place[:2])
    ]


def _raw(picture: Image) -> Image:
    # pytesseract hands the picture over in this format; its default, PNG, takes long to pack.
    picture.format = "PPM"
    return picture
