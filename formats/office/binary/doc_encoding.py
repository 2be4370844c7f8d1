"""Find the code page of a Word 6 or Word 95 file, whose text is not in Unicode."""

from collections.abc import Iterator
from io import BytesIO
from struct import pack_into, unpack_from

import olefile
from turbohtml.detect import Detection, detect
from w3lib.encoding import resolve_encoding

# Offsets in the file's header.
_VERSION, _LANGUAGE, _FLAGS, _CHARACTER_SET, _TEXT, _FONTS = 0x02, 0x06, 0x0A, 0x14, 0x18, 0xD0
_VERSIONS = range(101, 106)
_IS_WIDE = 0x1000
_MACINTOSH = 256
_ENGLISH = 0x0409
_WESTERN = "windows-1252"
# Each encoding's character set, as fonts state it, and its languages.
_ENCODINGS = {
    "windows-1250": (238, (0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24)),
    "windows-1251": (204, (0x02, 0x19, 0x22, 0x23, 0x2F, 0x0C1A)),
    "windows-1253": (161, (0x08,)),
    "windows-1254": (162, (0x1F,)),
    "windows-1255": (177, (0x0D,)),
    "windows-1256": (178, (0x01, 0x20, 0x29)),
    "windows-1257": (186, (0x25, 0x26, 0x27)),
    "windows-1258": (163, (0x2A,)),
    "windows-874": (222, (0x1E,)),
    "shift_jis": (128, (0x11,)),
    "euc-kr": (129, (0x12,)),
    "gbk": (134, (0x0804, 0x1004)),
    "big5": (136, (0x0404, 0x0C04)),
}
_BY_CHARACTER_SET = {charset: name for name, (charset, _) in _ENCODINGS.items()}
_BY_LANGUAGE = {code: name for name, (_, codes) in _ENCODINGS.items() for code in codes}
# What each character was stored as, in a text that has been read as Western.
_BYTES = {
    ord(character): code
    for code in range(128, 160)
    for character in bytes([code]).decode(_WESTERN, "ignore")
}


def as_western(data: bytes) -> tuple[bytes, str]:
    """Return the file marked as English, and its true codec. That is "" if nothing needs recoding.

    office-oxide goes by the language alone, which is often that of the program, not of the text.
    """
    file = BytesIO(data)
    container = olefile.OleFileIO(file, write_mode=True)
    main = bytearray(container.openstream("WordDocument").read())
    if _number(main, _VERSION) not in _VERSIONS or _number(main, _FLAGS) & _IS_WIDE:
        return data, ""
    codec = _codec(main)
    pack_into("<H", main, _LANGUAGE, _ENGLISH)
    pack_into("<H", main, _CHARACTER_SET, 0)
    container.write_stream("WordDocument", bytes(main))
    return file.getvalue(), codec


def recoded(text: str, codec: str) -> str:
    return text.translate(_BYTES).encode("latin-1", "replace").decode(codec, "replace")


def _codec(main: bytearray) -> str:
    """Choose among the encodings that the file names. Many list a font for every alphabet."""
    if _number(main, _CHARACTER_SET) == _MACINTOSH:
        return "mac-roman"
    language = _number(main, _LANGUAGE)
    named = [_BY_LANGUAGE.get(language) or _BY_LANGUAGE.get(language & 0x3FF)]
    named += map(_BY_CHARACTER_SET.get, _character_sets(main))
    candidates = [*filter(None, named), _WESTERN]
    start, end = unpack_from("<II", main, _TEXT)
    guess = detect(bytes(main[start:end]), Detection(allowed=frozenset(candidates)))
    chosen = resolve_encoding(guess.encoding or candidates[0]) or _WESTERN
    return "" if chosen == "cp1252" else chosen


def _character_sets(main: bytearray) -> Iterator[int]:
    start, length = unpack_from("<II", main, _FONTS)
    fonts, position = main[start : start + length], 2
    while position + 4 < len(fonts):
        yield fonts[position + 4]
        position += 1 + fonts[position]


def _number(main: bytearray, offset: int) -> int:
    return unpack_from("<H", main, offset)[0]
