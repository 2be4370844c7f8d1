"""The runs of a Word 97 file whose text is not what it shows: hidden, in a symbol font, or styled.

office-oxide reads neither fonts nor styles there. So a character that the document lacks is put in
the place of each such character, and is replaced in the text that office-oxide gives.
"""

from collections.abc import Iterator
from struct import unpack

from ...spans import STRUCK, SUBSCRIPT, SUPERSCRIPT, Span
from ...text.symbols import from_symbol_font, is_symbol_font
from .doc_file import DocFile, Properties, Stretch, number

_VANISH, _STYLE, _FONT, _SYMBOL, _SCRIPT = 0x083C, 0x4A30, 0x4A4F, 0x6A09, 0x2A48
_STRIKES = (0x0837, 0x2A53)
_SCRIPTS = {1: SUPERSCRIPT, 2: SUBSCRIPT}
# By the width of a character.
_STAND_INS = {1: range(0xC0, 0x100), 2: range(0xA000, 0xA48C)}
_CODECS = {1: "cp1252", 2: "utf-16-le"}


def put_stand_ins(file: DocFile) -> dict[str, Span]:
    """What each stand-in stands for."""
    differences = [each for run in file.runs() for each in _differences(file, run)]
    if not differences:
        return {}
    used = {character for _, text in file.texts(0, len(file.main)) for character in text}
    free = {width: sorted(set(map(chr, codes)) - used) for width, codes in _STAND_INS.items()}
    stand_ins: dict[tuple[Span, int], str] = {}
    # Should there be too few, hidden text has had its turn.
    for place, width, shown in sorted(differences, key=lambda each: bool(each[2].text)):
        if (shown, width) not in stand_ins and free[width]:
            stand_ins[shown, width] = free[width].pop()
        if stand_in := stand_ins.get((shown, width)):
            file.main[place : place + width] = stand_in.encode(_CODECS[width])
    return {stand_in: shown for (shown, _), stand_in in stand_ins.items()}


def _differences(file: DocFile, run: Stretch) -> Iterator[tuple[int, int, Span]]:
    """The place and width of each character that shows as something else, and as what."""
    own = run.properties
    inherited = file.styles.get(run.style, {}) | file.styles.get(number(own, _STYLE), {})
    font = file.fonts.get(number(inherited | own, _FONT), "")
    is_hidden = _is_on(_VANISH, own, inherited)
    style = _SCRIPTS.get(number(inherited | own, _SCRIPT), 0)
    style |= STRUCK * any(_is_on(strike, own, inherited) for strike in _STRIKES)
    is_styled = style and not {_SCRIPT, *_STRIKES} & own.keys()
    sign = ""
    if _SYMBOL in own:
        sign_font, code = unpack("<HH", own[_SYMBOL])
        sign = from_symbol_font(chr(code), file.fonts.get(sign_font, ""))
    if not (is_hidden or is_styled or sign or is_symbol_font(font)):
        return
    for piece, text in file.texts(run.start, run.end):
        for count, character in enumerate(text):
            # The others mark paragraphs, cells, fields and notes.
            if character >= " ":
                shown = (
                    Span("")
                    if is_hidden
                    else Span(sign or from_symbol_font(character, font), style)
                )
                yield piece.start + count * piece.width, piece.width, shown


def _is_on(code: int, own: Properties, inherited: Properties) -> bool:
    """0x80 stands for "as the style has it", and 0x81 for the opposite."""
    in_style = number(inherited, code) in (1, 0x81)
    return {0: False, 1: True, 0x81: not in_style}.get(number(own, code), in_style)
