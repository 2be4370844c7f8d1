"""The binary formats of Word and PowerPoint 97 to 2003, through office-oxide."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any, Literal

import olefile

from ..assembly import MAX_SPAN, Lists, cell_text, distinct, spans_of, table_blocks
from ..errors import encrypted
from ..model import BOLD, ITALIC, Block, Heading, Paragraph, PartStart, Reading, Span, plain
from ..source import Options, Source

Node = dict[str, Any]
_SUMMARY = {"title": "title", "author": "author", "subject": "abstract", "keywords": "keywords"}
_PROMPT = re.compile(r"Click to edit .{,30}|(?:Second|Third|Fourth|Fifth) level")
_CODECS = {65001: "utf-8", 10000: "mac-roman", 0: "cp1252"}


def read(source: Source, options: Options) -> Reading:
    blocks: list[Block] = []
    for number, slide in enumerate(_sections(source.data, "ppt"), start=1):
        notes = slide.get("speaker_notes") or []
        notes = [Paragraph(notes)] if isinstance(notes, str) else _blocks(notes)
        notes = [note for note in notes if not _PROMPT.fullmatch(plain(cell_text([note])))]
        body = (
            _blocks(slide.get("elements", []))
            + _edges([slide], "header")
            + _edges([slide], "footer")
        )
        blocks += [PartStart(f"Slide {number}"), *body, *notes]
    return Reading(blocks, ole_properties(source.data))


def read_doc(source: Source) -> Reading:
    sections = _sections(source.data, "doc")
    body = [block for section in sections for block in _blocks(section.get("elements", []))]
    blocks = _edges(sections, "header") + body + _edges(sections, "footer")
    return Reading(blocks, ole_properties(source.data))


def unread_equations(count: int) -> list[str]:
    warning = (
        f"Equations that are embedded objects were not read ({count}). "
        "Convert them in Word, and save it as docx."
    )
    return [warning] if count else []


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


def _edges(sections: list[Node], side: str) -> list[Block]:
    edges = (edge for section in sections for name, edge in section.items() if name.endswith(side))
    return distinct(_blocks(edge.get("content", [])) for edge in edges if edge)


def _blocks(nodes: list[Node]) -> list[Block]:
    blocks: list[Block] = []
    for node in nodes:
        match node["type"]:
            case "paragraph":
                blocks.append(Paragraph(_spans(node)))
            case "heading":
                blocks.append(Heading(_spans(node), node.get("level", 1)))
            case "list":
                blocks += _list(node, Lists(), 0)
            case "table":
                blocks += table_blocks(_grid(node.get("rows", [])))
            case _ if isinstance(node.get("content"), list):
                blocks += _blocks(node["content"])
    return blocks


def _spans(node: Node) -> list[Span]:
    return [
        Span(
            run.get("text", "\n" * (run["type"] == "line_break")),
            BOLD * run.get("bold", False) | ITALIC * run.get("italic", False),
            run.get("hyperlink") or "",
        )
        for run in node.get("content", [])
    ]


def _list(node: Node, lists: Lists, level: int) -> Iterator[Block]:
    for number, item in enumerate(node.get("items", []), start=node.get("start_number") or 1):
        for block in _blocks(item.get("content", [])):
            is_text = isinstance(block, Paragraph)
            label = f"{number}." * node.get("ordered", False)
            yield lists.item(spans_of(block.text), level, label) if is_text else block
        if item.get("nested"):
            yield from _list(item["nested"], lists, level + 1)


def _grid(rows: list[Node]) -> list[list[list[Block]]]:
    grid = []
    covered_until: dict[int, int] = {}
    for number, row in enumerate(rows):
        cells: list[list[Block]] = []
        for cell in row.get("cells", []):
            while covered_until.get(len(cells), 0) > number:
                cells.append([])
            columns = range(len(cells), len(cells) + min(cell.get("col_span", 1), MAX_SPAN))
            covered_until.update(dict.fromkeys(columns, number + int(cell.get("row_span", 1))))
            cells += [_blocks(cell.get("content", [])), *([] for _ in columns[1:])]
        grid.append(cells)
    return grid
