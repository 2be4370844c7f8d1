"""How a run of Word text looks, from its own settings and those of its styles."""

from typing import NamedTuple

from ..spans import BOLD, ITALIC, STRUCK, SUBSCRIPT, SUPERSCRIPT
from ..text.symbols import is_symbol_font
from .package import Element, W

OFF = ("0", "false", "off")
_SWITCHES = {W + "b": BOLD, W + "i": ITALIC, W + "strike": STRUCK, W + "dstrike": STRUCK}
_SCRIPTS = {"superscript": SUPERSCRIPT, "subscript": SUBSCRIPT}


class Look(NamedTuple):
    style: int = 0
    is_hidden: bool = False
    # Empty unless the font draws signs in the places of letters.
    symbol_font: str = ""


def with_run_settings(look: Look, settings: Element | None) -> Look:
    if settings is None:
        return look
    style, is_hidden, font = look
    switched_on = switched_off = 0
    for setting in settings:
        tag, stated = str(setting.tag), setting.get(W + "val")
        if tag in _SWITCHES and stated in OFF:
            switched_off |= _SWITCHES[tag]
        elif tag in _SWITCHES:
            switched_on |= _SWITCHES[tag]
        elif tag == W + "vertAlign":
            switched_off |= SUPERSCRIPT | SUBSCRIPT
            switched_on |= _SCRIPTS.get(stated or "", 0)
        elif tag == W + "vanish":
            is_hidden = stated not in OFF
        elif tag == W + "rFonts" and (
            named := setting.get(W + "ascii", setting.get(W + "asciiTheme"))
        ):
            font = named if is_symbol_font(named) else ""
    return Look(style & ~switched_off | switched_on, is_hidden, font)
