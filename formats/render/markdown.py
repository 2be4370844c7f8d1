"""Blocks as GitHub-flavoured Markdown."""

import re
from collections.abc import Sequence

from ..model import Block, Code, Heading, Inline, Paragraph, Table, Verbatim, plain
from .inline import inline_lines, longest_backticks

_LINE_MARKUP = re.compile(r"(?=#{1,6}(?:\s|$)|>|[-+](?:\s|$)|[-=|:\s]+$)|\d{1,9}(?=[.)](?:\s|$))")
_NUMBER = re.compile(r"[0-9]{1,9}[.)]")
_CLOSING_HASHES = re.compile(r"(?<!\S)#+$")


def render_block(block: Block) -> str:
    # By far the most common, and a class pattern is slow.
    if type(block) is Paragraph:
        return "  \n".join(map(_inert_line, inline_lines(block.text)))
    match block:
        case Heading():
            text = " ".join(inline_lines(block.text))
            text = _CLOSING_HASHES.sub(r"\\\g<0>", text) if text.endswith("#") else text
            return text and f"{'#' * min(block.level, 6)} {text}"
        case Code():
            fence = "`" * max(3, longest_backticks(block.text) + 1)
            return block.text.strip() and f"{fence}{block.language}\n{block.text}\n{fence}"
        case Table():
            return _table(block.rows)
        case Verbatim():
            return block.text
    return ""


def list_marker(marker: str) -> tuple[str, str]:
    """Markdown's own marker, and the label to follow it. Markdown numbers only with digits."""
    if marker == "-" or _NUMBER.fullmatch(marker):
        return marker, ""
    return "-", _inert_line(" ".join(inline_lines(marker))) + " "


def _inert_line(line: str) -> str:
    start = _LINE_MARKUP.match(line)
    return f"{start[0]}\\{line[start.end() :]}" if start else line


def _table(rows: Sequence[Sequence[Inline]]) -> str:
    filled = [row for row in rows if any(map(str.strip, map(plain, row)))]
    if not filled:
        return ""
    # Cells past the header's width would be dropped by whatever displays the table.
    width = max(map(len, filled))
    filled[0] = [*filled[0], *[""] * (width - len(filled[0]))]
    lines = [f"| {' | '.join(map(_cell, row))} |" for row in filled]
    lines.insert(1, "|" + " --- |" * width)
    return "\n".join(lines)


def without_header_rule(table: str) -> str:
    """The rows of a rendered table, to follow those of another."""
    first, _, *rest = table.split("\n", 2)
    return "\n".join([first, *rest])


def _cell(cell: Inline) -> str:
    return "<br>".join(inline_lines(cell)).replace("|", "\\|").replace("\t", " ") if cell else ""
