"""Read the binary formats of Word 6 to 2003, through office-oxide."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import olefile

from ..assembly import MAX_SPAN, Lists, distinct, labelled, table_blocks, unread_equations
from ..errors import ExtractionError
from ..model import Block, Heading, Paragraph, Reading
from ..source import Options
from ..spans import BOLD, ITALIC, SCRIPTS_BY_NAME, STRUCK, Span
from ..text.symbols import from_symbol_font
from .binary.doc import Difference, DocFile, Floating, Labels, letters, list_labels, put_stand_ins
from .binary.doc_encoding import as_western, recoded
from .binary.doc_objects import drawn_differences
from .binary.ole import ole_properties
from .embedded import Embedded

Node = dict[str, Any]
_SWITCHES = {"bold": BOLD, "italic": ITALIC, "strikethrough": STRUCK}


def read_doc(data: bytes, options: Options) -> Reading:
    from office_oxide import Document

    reading = Reading([], ole_properties(data))
    try:
        file = DocFile(data)
        stand_ins = put_stand_ins(file, _drawn(file, reading, options))
        walker = _OxideWalker(stand_ins, list_labels(file))
        data = file.saved() if stand_ins else data
    except ExtractionError:
        raise
    except Exception:
        # Word 6 lays these structures out differently, and its text may still be read.
        data, codec = as_western(data)
        walker = _OxideWalker({}, {}, codec)
        reading.warnings += ["Its styles were not read, so symbols may be wrong. Save it as docx."]
    tree: Any = Document.from_bytes(data, "doc").to_ir()
    sections = tree["sections"]
    body = [block for section in sections for block in walker.blocks(section.get("elements", []))]
    reading.blocks = walker.edges(sections, "header") + body + walker.edges(sections, "footer")
    streams = olefile.OleFileIO(BytesIO(data)).listdir()
    reading.warnings += unread_equations(sum(path[-1] == "Equation Native" for path in streams))
    return reading


def _drawn(file: DocFile, reading: Reading, options: Options) -> Iterator[Difference]:
    """Yield what the file draws. Damage there must not cost its styles, which hide text."""
    try:
        yield from drawn_differences(file, Embedded(reading, options))
    except ExtractionError:
        raise
    except Exception:
        reading.warnings.append("Some of its drawings or objects are damaged, and were not read.")


class _OxideWalker:
    """Turns office-oxide's tree into blocks, with the stand-ins and labels read from the file."""

    def __init__(
        self, stand_ins: dict[str, Span | Floating], labels: Labels, codec: str = ""
    ) -> None:
        self._codec = codec
        self._floating: list[Block] = []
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
                case _ if node.get("marker") == "comment":
                    pass
                case _ if isinstance(node.get("content"), list):
                    blocks += self.blocks(node["content"])
            blocks += self._anchored()
        return blocks

    def _anchored(self) -> list[Block]:
        """Return the blocks that are anchored in the text that was read since the last call."""
        blocks, self._floating = self._floating, []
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
        text = recoded(text, self._codec) if self._codec else text
        style = SCRIPTS_BY_NAME.get(run.get("vertical_align") or "", 0)
        style |= sum(flag for name, flag in _SWITCHES.items() if run.get(name))
        url = run.get("hyperlink") or ""
        if not self._stand_ins:
            return [Span(from_symbol_font(text, run.get("font_name") or ""), style, url)]
        pieces = re.split(f"([{''.join(self._stand_ins)}])", text)
        spans: list[Span] = []
        for shown in (self._stand_ins.get(piece) or Span(piece) for piece in pieces):
            if isinstance(shown, Floating):
                self._floating += shown.blocks
            elif shown.text:
                spans.append(Span(shown.text, style | shown.style, url))
        return spans

    def _list(self, node: Node, level: int) -> Iterator[Block]:
        for number, item in enumerate(node.get("items", []), start=node.get("start_number") or 1):
            label = f"{number}." * node.get("ordered", False)
            for part in item.get("content", []):
                is_text = part["type"] == "paragraph"
                yield from (
                    [self._paragraph(part, (level, label))] if is_text else self.blocks([part])
                )
                yield from self._anchored()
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
