"""Read a PDF font's style from its name, and turn its glyphs into the characters people type."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from string import ascii_letters

from pypdfium2 import raw

from ..layout.sheet import Font
from ..text.symbols import from_symbol_font
from . import tolerances as tol

_COMMON = re.compile(r"(?i:[etaoinsr])|[\d.,](?![A-Z])")
_SUBSET = re.compile(r"^[A-Z]{6}\+")
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi(?!light)|fett|gras|negr)|-Medi(?:Ital)?$|[-.](?:B|BI|Bd\w*|Blk|Hv|Sb)$"
    r"|^(?:CM|SF|EC|cm|ec)(?i:B|SSBX|SX|RB)|LinLibertineT?B|LinBiolinumT?B|-W[6-9]"
)
_ITALIC = re.compile(r"(?i:ital|obli|slant|kursiv)|It$|[-.]B?I$|^(?:CM|SF)(?:BX)?(?:TI|SL|BI)")
_MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|cm(?:sl|i)?tt|sf[tsi]t\d|t1?xb?tt|typewriter|nimbusmon"
    r"|(?<!uni)(?<!en)(?<!bar)code|cursor|cousine|lettergothic",
    re.IGNORECASE,
)
_MATHEMATICAL = re.compile(
    r"math|^(?:cm(?:mi|sy|ex|bsy)|ms[ab]m|mt(?:mi|sy|ex)|r?[tp]x(?:mi|sy|ex))", re.I
)
_FAMILY = re.compile(r"[A-Za-z ]*")
_STYLE_IN_FAMILY = re.compile(r"(?:PS|MT|Bold|Italic|Regular| )+$")
_PLAIN = re.compile(r"regu|roman|book|light|MT$", re.IGNORECASE)
_FORCE_BOLD, _ITALIC_FLAG = 1 << 18, 1 << 6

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


@lru_cache(maxsize=1024)
def named_font(name: str, flags: int, weight: int) -> Font:
    """Return the font without size or colour. Its name counts most: weights are often wrong."""
    name = _SUBSET.sub("", name)
    is_stated_bold = weight in (700, 800, 900) or flags & _FORCE_BOLD
    return Font(
        size=0,
        is_bold=bool(_BOLD.search(name) or (is_stated_bold and not _PLAIN.search(name))),
        is_italic=bool(_ITALIC.search(name) or flags & _ITALIC_FLAG),
        is_monospaced=bool(_MONOSPACED.search(name)),
        is_mathematical=bool(_MATHEMATICAL.search(name)),
        family=_STYLE_IN_FAMILY.sub("", _FAMILY.findall(name)[0]),
    )


def as_painted(font: Font, colour: tuple[int, ...], render_mode: int) -> Font:
    """Return the font with its colour. Stroked and filled letters are Word's imitation of bold."""
    red, green, blue, opacity = colour
    is_pale = tol.FAINT_COLOUR < min(red, green, blue) < tol.WHITE_TEXT
    return font._replace(
        colour=(red, green, blue),
        is_bold=font.is_bold or render_mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
        is_faint=0 < opacity < tol.FAINT_OPACITY or is_pale,
        is_invisible=render_mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
    )


def normal_letters(text: str, family: str = "") -> str:
    """Return the text as people type it, without ligatures, loose accents or symbol codes."""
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
    """Decode low codes in TeX's Cork encoding. Its bitmap fonts state no name and no encoding."""
    return text.translate(_CORK)


def is_garbled(text: str) -> bool:
    """True if too many of the characters are glyphs that their fonts map to no letter."""
    unmapped = len(_UNMAPPED.findall(text))
    return unmapped > 0 and unmapped > tol.GARBLED_SHARE * len("".join(text.split()))


def is_glyph_numbers(codes: str) -> bool:
    """True if the codes of a font with no character map are not simply ASCII: "7KH" for "The"."""
    is_text = len(set(codes)) >= tol.SMALLEST_ALPHABET
    return is_text and len(_COMMON.findall(codes)) < tol.LEAST_COMMON * len(codes)


def has_fixed_pitch(widths: Mapping[str, float]) -> bool:
    """True if these widths of characters, in ems, show narrow letters as wide as all others."""
    letters = [width for character, width in widths.items() if character in ascii_letters]
    if not letters or widths.keys().isdisjoint("fijlrtI") or not widths.keys() - set("fijlrtI"):
        return False
    least, most = min(letters), max(letters)
    return (
        least > tol.NARROWEST_PITCH and most < tol.WIDEST_PITCH and most - least < tol.PITCH_SPREAD
    )


def _composed(found: re.Match[str]) -> str:
    accent, letter = found[0]
    composed = unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
    return composed if len(composed) == 1 else found[0]
