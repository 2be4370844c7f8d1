"""Word's fields, which are marks among the runs: begin, instruction, separate, result, end."""

from dataclasses import dataclass

from ..spans import Span
from .fields import drawn_text, link_target


@dataclass(slots=True)
class _Field:
    instruction: str = ""
    url: str = ""
    is_showing: bool = False
    has_result: bool = False


class Fields:
    """The fields that are open at this place in the text, outermost first."""

    def __init__(self) -> None:
        self._open: list[_Field] = []

    def mark(self, kind: str | None) -> list[Span]:
        """What a field that ends here draws, if it stored no result."""
        if kind == "begin":
            self._open.append(_Field())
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
        """Nothing for the result of a field that is part of another's instruction."""
        for field in reversed(self._open):
            if not field.is_showing:
                field.instruction += span.text
                return []
            field.has_result = True
            span = span._replace(url=span.url or field.url)
        return [span]

    def close_all(self) -> None:
        self._open.clear()
