"""Turn the characters that stand for printed shapes into those that people type and search."""

import re
import unicodedata

from ..text.symbols import from_symbol_font

# Latin ligatures, Hebrew and Arabic presentation forms, and radicals used as ideographs.
_SHAPES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
# TeX draws an accent as a glyph of its own, before the letter.
_ACCENTS = dict(zip("¨´ˆ˜ˇ¸˚˝", "\u0308\u0301\u0302\u0303\u030c\u0327\u030a\u030b", strict=True))
_ACCENTED = re.compile("([¨ˆ˜ˇ¸˚˝])([a-zA-Zı])|(´)([aeiouEı])")
_SINGLE = str.maketrans({"\ufffe": "-", "\xa0": " ", "\uf0b7": "•", "\uf0a7": "•", "\uf0d8": "•"})
_CORK = dict(
    zip(b"\x10\x11\x15\x16\x1b\x1c\x1d\x1e\x1f", "“ ” – — ff fi fl ffi ffl".split(), strict=True)
)
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def normal_letters(text: str, family: str = "") -> str:
    if text.isascii():
        return text
    if "\uf020" <= text[0] <= "\uf0ff":
        text = from_symbol_font(text, family)
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    text = _SHAPES.sub(lambda shape: unicodedata.normalize("NFKC", shape[0]), text)
    # PDFium reverses the letters of the one glyph that this word is set in.
    text = text.replace("هللا", "الله")
    return _ACCENTED.sub(_composed, text.translate(_SINGLE))


def from_tex_bitmap_font(text: str) -> str:
    """These fonts have no name, and no word on which characters their low codes are."""
    return text.translate(_CORK)


def is_garbled(text: str) -> bool:
    """Whether the fonts fail to say which letters their glyphs are."""
    return len(_UNMAPPED.findall(text)) > 0.25 * len(text)


def _composed(found: re.Match[str]) -> str:
    accent, letter = found[0]
    composed = unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
    return composed if len(composed) == 1 else found[0]
