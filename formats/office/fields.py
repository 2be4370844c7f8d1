"""Interpret Word's fields, such as HYPERLINK and SYMBOL. RTF has the same ones.

A field is a sequence among the runs: begin, instruction, separate, result, end.
"""

import re
from dataclasses import dataclass

from ..spans import Span
from ..text.symbols import from_symbol_font
from ..text.tex.mathml import signs
from ..text.tex.source import formula_span

_LINK = re.compile(
    r'\s*HYPERLINK\s+(?:"([^"]+)"|([^\s\\"]\S*))(?:.*?\\l\s+"([^"]+)")?', re.I | re.S
)
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{1,5})\b(?:.*?\\f\s+"?([^"\\]+))?', re.I | re.S)
# Text with a reading guide over it.
_RUBY = re.compile(r"\s*EQ .*\\s\\up.*\)[,;](.*)\)")
_FRACTION = re.compile(r"\s*EQ\s+\\f\s*\(([^(),;\\]*)[,;]([^(),;\\]*)\)\s*", re.I)
_LONGEST_INSTRUCTION = 2000


@dataclass(slots=True)
class _OpenField:
    instruction: str = ""
    url: str = ""
    is_showing: bool = False
    has_result: bool = False


def link_target(instruction: str) -> str:
    found = _LINK.match(instruction)
    if not found:
        return ""
    return (found[1] or found[2]) + (f"#{found[3]}" if found[3] else "")


def drawn_text(instruction: str) -> list[Span]:
    """Return the text of a SYMBOL or EQ field. These store no result, since Word draws it."""
    instruction = instruction[:_LONGEST_INSTRUCTION]
    if found := _SYMBOL.match(instruction):
        return [Span(from_symbol_font(chr(int(found[1])), found[2] or ""))]
    if found := _RUBY.match(instruction):
        return [Span(found[1])]
    if found := _FRACTION.fullmatch(instruction):
        return [formula_span(rf"\frac{{{signs(found[1])}}}{{{signs(found[2])}}}")]
    return []


class Fields:
    """The fields that are open at this point in the text, outermost first."""

    def __init__(self) -> None:
        self._open: list[_OpenField] = []

    def mark(self, kind: str | None) -> list[Span]:
        """Handle a begin, separate or end. Return the text of a field that ends with no result."""
        if kind == "begin":
            self._open.append(_OpenField())
        elif kind == "separate" and self._open:
            field = self._open[-1]
            field.is_showing, field.url = True, link_target(field.instruction)
        elif kind == "end" and self._open:
            field = self._open.pop()
            return [] if field.has_result else drawn_text(field.instruction)
        return []

    def instruct(self, text: str) -> None:
        if self._open:
            self._open[-1].instruction += text

    def shown(self, span: Span) -> list[Span]:
        """Return the span with its field's link, or nothing if it is part of an instruction."""
        for field in reversed(self._open):
            if not field.is_showing:
                field.instruction += span.text
                return []
            field.has_result = True
            span = span._replace(url=span.url or field.url)
        return [span]

    def close_all(self) -> None:
        self._open.clear()
