"""Render blocks as plain text or Markdown, and note where each part and section starts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..model import (
    QUOTE,
    Block,
    Code,
    Heading,
    Inline,
    Nesting,
    Paragraph,
    Part,
    PartStart,
    Section,
    Table,
    Verbatim,
    plain,
)
from ..source import Format
from ..text.characters import one_line, printable
from . import markdown

_CELL_BREAKS = re.compile("[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


class Rendered(NamedTuple):
    content: str
    parts: list[Part]
    sections: list[Section]


def render(blocks: Iterable[Block], format: Format) -> Rendered:
    is_markdown = format == "markdown"
    render_block = markdown.render_block if is_markdown else _plain_block
    pieces: list[str] = []
    parts: list[Part] = []
    sections: list[Section] = []
    unplaced: list[str] = []
    length = 0
    previous: Block | None = None
    joiner: str | None = None
    numbers = markdown.ListNumbers()
    for block in blocks:
        if isinstance(block, PartStart):
            unplaced.append(printable(block.label))
            joiner = block.joiner
            continue
        piece = printable(render_block(block))
        if not piece or (piece.isspace() and not isinstance(block, Verbatim)):
            continue
        before = previous.nesting if previous else ()
        if is_markdown and (block.nesting or before):
            nesting = numbers.written(block.nesting)
            block = block if nesting == block.nesting else replace(block, nesting=nesting)
        if type(block) is not type(previous):
            joiner = None
        elif joiner is not None and is_markdown and isinstance(block, Table):
            piece = markdown.without_header_rule(piece)
        elif joiner is not None and is_markdown and isinstance(block, Code):
            # The last block's closing fence moves to the end of this one.
            (opened, _, fence), rest = pieces[-1].rpartition("\n"), piece.partition("\n")[2]
            if piece.rpartition("\n")[2] == fence.lstrip("> "):
                length -= len(pieces[-1]) - len(opened)
                pieces[-1], piece = opened, rest
            else:
                joiner = None
        # In plain text, indenting code or a row would change it.
        if block.nesting and (is_markdown or not isinstance(block, Code | Table)):
            if is_markdown and _starts_with_label(block, before):
                piece = "\n" + piece
            is_mid_line = joiner is not None and not joiner.endswith("\n")
            piece = _nest(piece, block.nesting, before, is_markdown, is_mid_line)
        gap = _gap(previous, block, is_markdown) if previous else ""
        gap, joiner = gap if joiner is None else joiner, None
        if unplaced:
            parts += [Part(label=label, start=length + len(gap)) for label in unplaced]
            unplaced.clear()
        if isinstance(block, Heading):
            sections.append(_section(block, length + len(gap)))
        elif isinstance(block, Verbatim):
            sections += [_moved(section, length + len(gap)) for section in block.sections]
        pieces += (gap, piece)
        length += len(gap) + len(piece)
        previous = block
    parts += [Part(label=label, start=length) for label in unplaced]
    return Rendered("".join(pieces), parts, sections)


def _plain_block(block: Block) -> str:
    if isinstance(block, Table):
        return "\n".join(filter(None, map(_plain_row, block.rows)))
    if isinstance(block, Code | Verbatim):
        return block.text
    return "" if isinstance(block, PartStart) else plain(block.text).strip()


def _plain_row(cells: Sequence[Inline]) -> str:
    """Join cells with tabs, making their own tabs and line ends spaces. "" if all are empty."""
    texts = [cell if type(cell) is str else plain(cell) for cell in cells]
    whole = "".join(texts)
    if not whole or whole.isspace():
        return ""
    if _CELL_BREAKS.search(whole):
        texts = [_CELL_BREAKS.sub(" ", text) for text in texts]
    return "\t".join(texts)


def _section(heading: Heading, start: int) -> Section:
    title = one_line(plain(heading.text))
    return Section(title=title, level=heading.level, anchor=heading.anchor, start=start)


def _moved(section: Section, distance: int) -> Section:
    return {**section, "start": section["start"] + distance}


def _starts_with_label(block: Block, before: Nesting) -> bool:
    """True if a label such as "b." would stand on the line that opens a fence, table or heading."""
    if isinstance(block, Paragraph):
        return False
    opened = (container for container in block.nesting if container not in before)
    return any(markdown.list_marker(item.marker)[1] for item in opened if item.marker != QUOTE)


def _nest(
    piece: str, nesting: Nesting, before: Nesting, is_markdown: bool, is_mid_line: bool = False
) -> str:
    """Put each container's marker before its first line, and its indent before the others."""
    first = rest = ""
    for container in nesting:
        if container.marker != QUOTE:
            marker, label = container.marker, ""
            if is_markdown:
                marker, label = markdown.list_marker(marker)
            indent = " " * (len(marker) + 1)
            first += indent if container in before else f"{marker} {label}"
            rest += indent
        elif is_markdown:
            first += "> "
            rest += "> "
    if "\n" not in piece:
        return piece if is_mid_line else first + piece
    head, *tail = piece.split("\n")
    head = head if is_mid_line else first + head
    return "\n".join([head, *(rest + line if line else rest.rstrip() for line in tail)])


def _gap(previous: Block, block: Block, is_markdown: bool) -> str:
    before, now = previous.nesting, block.nesting
    if not (before and now):
        return "\n\n"
    starts_item = now and now[-1].marker != QUOTE and now[-1] not in before
    if starts_item and before and before[-1].marker != QUOTE and isinstance(previous, Paragraph):
        # In Markdown only a bullet or a 1 may start a list right under a line of text.
        starts_list = len(now) > len(before)
        marker, _ = markdown.list_marker(now[-1].marker)
        if not (is_markdown and starts_list and marker not in ("-", "1.")):
            return "\n"
    shared = tuple(container for container in now if container in before)
    return f"\n{_nest('', shared, shared, is_markdown).rstrip()}\n"
