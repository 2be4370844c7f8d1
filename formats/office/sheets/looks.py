"""How a cell's format and font change what its value says. calamine tells neither."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ...spans import Inline, Span
from ...text.symbols import from_symbol_font, is_symbol_font
from .number_formats import number_format
from .values import cell_value

# Gives a cell's text from its stored value.
Show = Callable[[object], Inline]
# For the rows that have such cells, in order: the row's index, and each such cell's column.
RowLooks = Iterator[tuple[int, Sequence[tuple[int, Show]]]]


class Font(NamedTuple):
    style: int = 0
    name: str = ""

    @property
    def changes_meaning(self) -> bool:
        return bool(self.style) or is_symbol_font(self.name)


def cell_show(code: str, font: Font) -> Show | None:
    """None if the stored value says it all."""
    write = number_format(code)

    def formatted(value: object) -> str:
        if write and (type(value) is float or type(value) is int):
            return write(value)
        return cell_value(value)

    if font.changes_meaning:
        return lambda value: _spans([(formatted(value), font)])
    return formatted if write else None


def runs_show(runs: Sequence[tuple[str, Font]]) -> Show | None:
    """For a text whose parts have fonts of their own."""
    if not any(font.changes_meaning for _, font in runs):
        return None
    return constant_show(_spans(runs))


def constant_show(text: Inline) -> Show:
    return lambda _: text


def _spans(runs: Iterable[tuple[str, Font]]) -> list[Span]:
    return [Span(from_symbol_font(text, font.name), font.style) for text, font in runs]
