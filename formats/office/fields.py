"""What the instruction of a Word field says. RTF has the same fields."""

import re

from ..spans import Span
from ..text.symbols import from_symbol_font
from ..text.tex.signs import signs
from ..text.tex.source import formula_span

_LINK = re.compile(
    r'\s*HYPERLINK\s+(?:"([^"]+)"|([^\s\\"]\S*))(?:.*?\\l\s+"([^"]+)")?', re.I | re.S
)
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{1,5})\b(?:.*?\\f\s+"?([^"\\]+))?', re.I | re.S)
# Text with a reading guide over it.
_RUBY = re.compile(r"\s*EQ .*\\s\\up.*\)[,;](.*)\)")
_FRACTION = re.compile(r"\s*EQ\s+\\f\s*\(([^(),;\\]*)[,;]([^(),;\\]*)\)\s*", re.I)
_LONGEST = 2000


def link_target(instruction: str) -> str:
    found = _LINK.match(instruction)
    if not found:
        return ""
    return (found[1] or found[2]) + (f"#{found[3]}" if found[3] else "")


def drawn_text(instruction: str) -> list[Span]:
    """These fields store no result: Word draws it from the instruction."""
    instruction = instruction[:_LONGEST]
    if found := _SYMBOL.match(instruction):
        return [Span(from_symbol_font(chr(int(found[1])), found[2] or ""))]
    if found := _RUBY.match(instruction):
        return [Span(found[1])]
    if found := _FRACTION.fullmatch(instruction):
        return [formula_span(rf"\frac{{{signs(found[1])}}}{{{signs(found[2])}}}")]
    return []
