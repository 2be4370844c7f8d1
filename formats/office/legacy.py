"""Read the binary formats of Word and PowerPoint 97 to 2003, through office-oxide."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any, Literal

import olefile

from ..assembly import (
    MAX_SPAN,
    Lists,
    cell_text,
    distinct,
    labelled,
    table_blocks,
    unread_equations,
)
from ..errors import encrypted
from ..model import Block, Heading, Paragraph, PartStart, Reading
from ..placement import ShapeBox, in_reading_order
from ..source import Options, Source
from ..spans import BOLD, ITALIC, STRUCK, SUBSCRIPT, SUPERSCRIPT, Span, plain
from ..text.symbols import from_symbol_font
from .binary.doc import DocFile, Labels, letters, list_labels, put_stand_ins
from .binary.ppt import Shapes

Node = dict[str, Any]
_SUMMARY = {"title": "title", "author": "author", "subject": "abstract", "keywords": "keywords"}
_PROMPT = re.compile(r"Click to edit .{,30}|(?:Second|Third|Fourth|Fifth) level")
_SWITCHES = {"bold": BOLD, "italic": ITALIC, "strikethrough": STRUCK}
_SCRIPTS = {"superscript": SUPERSCRIPT, "subscript": SUBSCRIPT}
_CODECS = {65001: "utf-8", 10000: "mac-roman", 0: "cp1252"}


def read(source: Source, options: Options) -> Reading:
    slides, shapes = _sections(source.data, "ppt"), Shapes(source.data)
    walker = _OxideWalker({}, {})
    blocks: list[Block] = []
    for number, slide in enumerate(slides, start=1):
        notes = slide.get("speaker_notes") or []
        notes = [Paragraph(notes)] if isinstance(notes, str) else walker.blocks(notes)
        notes = [note for note in notes if not _PROMPT.fullmatch(plain(cell_text([note])))]
        body = _by_position(walker.blocks(slide.get("elements", [])), shapes)
        edges = walker.edges([slide], "header") + walker.edges([slide], "footer")
        blocks += [PartStart(f"Slide {number}"), *body, *edges, *notes]
    return Reading(blocks, ole_properties(source.data))


def _by_position(blocks: list[Block], shapes: Shapes) -> list[Block]:
    """Order a slide's blocks, title first. One with no known position follows the one before it."""
    boxes = shapes.boxes([plain(cell_text([block])) for block in blocks])
    leading: list[Block] = []
    placed: list[tuple[ShapeBox | None, list[Block]]] = []
    for block, box in zip(blocks, boxes, strict=True):
        if isinstance(block, Heading) and not leading:
            leading.append(block)
        elif box and not (placed and box == placed[-1][0]):
            placed.append((box, [block]))
        else:
            (placed[-1][1] if placed else leading).append(block)
    return leading + in_reading_order(placed)


def read_doc(source: Source) -> Reading:
    data, warnings = source.data, list[str]()
    try:
        file = DocFile(data)
        stand_ins = put_stand_ins(file)
        walker = _OxideWalker(stand_ins, list_labels(file))
        data = file.saved() if stand_ins else data
    except Exception:
        # Word 6 lays these structures out differently, and its text may still be read.
        walker = _OxideWalker({}, {})
        warnings.append("Its styles were not read, so symbols may be wrong. Save it as docx.")
    sections = _sections(data, "doc")
    body = [block for section in sections for block in walker.blocks(section.get("elements", []))]
    blocks = walker.edges(sections, "header") + body + walker.edges(sections, "footer")
    streams = olefile.OleFileIO(BytesIO(data)).listdir()
    warnings += unread_equations(sum(path[-1] == "Equation Native" for path in streams))
    return Reading(blocks, ole_properties(source.data), warnings)


def ole_properties(data: bytes) -> dict[str, object]:
    try:
        summary: Any = olefile.OleFileIO(BytesIO(data)).get_metadata()
        page = (summary.codepage or 0) & 0xFFFF
        properties: dict[str, object] = {
            "date": summary.create_time,
            "modified_at": summary.last_saved_time,
        }
        for name, ours in _SUMMARY.items():
            value, codec = getattr(summary, name), _CODECS.get(page, f"cp{page}")
            properties[ours] = value.decode(codec, "replace") if type(value) is bytes else value
        return properties
    except Exception:
        # Damaged properties are no reason to lose the text.
        return {}


def _sections(data: bytes, extension: Literal["doc", "ppt"]) -> list[Node]:
    from office_oxide import Document

    try:
        tree: Any = Document.from_bytes(data, extension).to_ir()
    except Exception as error:
        if "encrypt" in str(error).lower() or "password" in str(error).lower():
            raise encrypted() from error
        raise
    return tree["sections"]


class _OxideWalker:
    """Turns office-oxide's tree into blocks, with the stand-ins and labels read from the file."""

    def __init__(self, stand_ins: dict[str, Span], labels: Labels) -> None:
        self._stand_ins = stand_ins
        self._labels = labels
        self._lists = Lists()

    def edges(self, sections: list[Node], side: str) -> list[Block]:
        edges = (edge for each in sections for name, edge in each.items() if name.endswith(side))
        return distinct(self.blocks(edge.get("content", [])) for edge in edges if edge)

    def blocks(self, nodes: list[Node]) -> list[Block]:
        blocks: list[Block] = []
        for node in nodes:
            match node["type"]:
                case "paragraph":
                    blocks.append(self._paragraph(node, None))
                case "heading":
                    _, label = self._item(node, None) or (0, "")
                    blocks.append(Heading(labelled(label, self._spans(node)), node.get("level", 1)))
                case "list":
                    blocks += self._list(node, 0)
                case "table":
                    blocks += table_blocks(self._grid(node.get("rows", [])))
                case _ if isinstance(node.get("content"), list):
                    blocks += self.blocks(node["content"])
        return blocks

    def _paragraph(self, node: Node, guessed: tuple[int, str] | None) -> Paragraph:
        if item := self._item(node, guessed):
            return self._lists.item(self._spans(node), *item)
        self._lists.end()
        return Paragraph(self._spans(node))

    def _item(self, node: Node, guessed: tuple[int, str] | None) -> tuple[int, str] | None:
        """Return a list item's level and label. Prefer the file's: office-oxide only guesses."""
        text = "".join(run.get("text", "") for run in node.get("content", []))
        key = letters(text)
        stated = self._labels.get(key) if key else None
        return stated.popleft() if stated else guessed

    def _spans(self, node: Node) -> list[Span]:
        return [span for run in node.get("content", []) for span in self._run(run)]

    def _run(self, run: Node) -> list[Span]:
        text = run.get("text", "\n" * (run["type"] == "line_break"))
        style = _SCRIPTS.get(run.get("vertical_align") or "", 0)
        style |= sum(flag for name, flag in _SWITCHES.items() if run.get(name))
        url = run.get("hyperlink") or ""
        if not self._stand_ins:
            return [Span(from_symbol_font(text, run.get("font_name") or ""), style, url)]
        pieces = re.split(f"([{''.join(self._stand_ins)}])", text)
        shown = (self._stand_ins.get(piece) or Span(piece) for piece in pieces)
        return [Span(span.text, style | span.style, url) for span in shown if span.text]

    def _list(self, node: Node, level: int) -> Iterator[Block]:
        for number, item in enumerate(node.get("items", []), start=node.get("start_number") or 1):
            label = f"{number}." * node.get("ordered", False)
            for part in item.get("content", []):
                is_text = part["type"] == "paragraph"
                yield from (
                    [self._paragraph(part, (level, label))] if is_text else self.blocks([part])
                )
            if item.get("nested"):
                yield from self._list(item["nested"], level + 1)

    def _grid(self, rows: list[Node]) -> list[list[list[Block]]]:
        grid = []
        covered_until: dict[int, int] = {}
        for number, row in enumerate(rows):
            cells: list[list[Block]] = []
            for cell in row.get("cells", []):
                while covered_until.get(len(cells), 0) > number:
                    cells.append([])
                columns = range(len(cells), len(cells) + min(cell.get("col_span", 1), MAX_SPAN))
                covered_until.update(dict.fromkeys(columns, number + int(cell.get("row_span", 1))))
                cells += [self.blocks(cell.get("content", [])), *([] for _ in columns[1:])]
            grid.append(cells)
        return grid
