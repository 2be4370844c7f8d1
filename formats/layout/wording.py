"""Recognise list markers, captions, numbers and the ends of sentences by their wording."""

import re

from ..text.scripts import RIGHT_TO_LEFT

BULLETS = "•◦▪▫■□●○‣∙·⁃➢➤►▶❖◆◇♦✓✔➔⮚"
# 1. 2) (3) a. (b) iv. [5]
ENUMERATOR = re.compile(
    r"\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})\)|(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})\."
    r"|\[[A-Za-z+]{0,6}\d{1,4}[a-z]?\]"
)
# 2 2.1 2.1.3. A.1 IV. B.
SECTION_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z](?=\.)|[IVX]+(?=\.))(?:\.\d{1,3})*\.?(?=\s|$)")
CAPTION = re.compile(
    r"(?i:tab(?:le|elle|la|ella|ela|leau|el|\.)|fig(?:ure|ura|uur|\.)?|abb(?:ildung|\.)|chart|graph"
    r"|exhibit|diagram|plate|photo|listing|cuadro|таблица|рис(?:унок|\.)|表|图|図|그림|표)"
    r" ?(?:[A-Z]{0,2}[-.–]?\d|[IVX]+\b)"
)
_SOURCE_NOTE = re.compile(r"(?i:sources?|notes?|quelle|fuente|fonte) ?[:.]")
_NUMBER = re.compile(r"[(\[<>≤≥~±+\-−–$€£¥ ]*\.?\d[\d.,:/%‰ ±+\-−–()\[\]$€£*†‡]*[a-zA-Z]{0,2}")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d+)?")
_PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxlc]{1,7}")
_SUM = re.compile(r"(?<![\w.,])\d[\d.,]*[.,]\d\d\d?\)?(?: ?[$€£]| [A-Z]{2,3}| kr\.?| zł)?$")
_SIGNS = re.compile(r"[\W_]+")
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_STOPS = tuple(".!?:。！？")
_CLOSERS = "\"'”’)]"


def is_marker(text: str) -> bool:
    """True if the text could stand before a list item, a note or a heading."""
    is_sign = len(text) == 1 and (text == "o" or not text.isalnum())
    return is_sign or bool(ENUMERATOR.fullmatch(text) or SECTION_NUMBER.fullmatch(text))


def is_caption_or_note(text: str) -> bool:
    return bool(CAPTION.match(text) or _SOURCE_NOTE.match(text))


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def is_figure(text: str) -> bool:
    """True for a number other than a year, which may be a column's title."""
    return is_number(text) and not _YEAR.fullmatch(text)


def ends_in_sum(text: str) -> bool:
    """True for "Total 1,204.50" or "12,00 €"."""
    return bool(_SUM.search(text))


def is_page_number(text: str) -> bool:
    return bool(_PAGE_NUMBER.fullmatch(text))


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith(_STOPS)


def starts_in_mid_sentence(text: str) -> bool:
    """True if it starts with a small letter, or with a letter of a script without capitals."""
    return text[:1].isalpha() and not text[0].isupper()


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(RIGHT_TO_LEFT.search(text))


def letters_of(text: str) -> str:
    """Return only the letters and digits, in lower case, to match a title with its copies."""
    if text.isascii():
        # Many times quicker, and it is asked of most lines.
        return text.encode().translate(None, _ASCII_SIGNS).decode().lower()
    return _SIGNS.sub("", text.casefold())
