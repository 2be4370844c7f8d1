"""Walk the paragraphs and tables of one part of a Word document, with its changes accepted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..assembly import MAX_SPAN, Lists, labelled, table_blocks, with_code_joined
from ..model import BOLD, ITALIC, QUOTE, Block, Code, Container, Heading, Paragraph, Span, plain
from .drawing import drawing_blocks
from .equations import equation_text
from .package import ALTERNATIVES, Element, M, Part, R, W, integer, local_name
from .word_styles import Numbering, Styles, value

_UNSEEN = frozenset(W + name for name in "del moveFrom pPr rPr sdtPr sdtEndPr rt".split())
_CHARACTERS = {W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n"} | {
    W + "noBreakHyphen": "-"
}
_FLOATING = (W + "drawing", W + "pict", W + "object")
_NOTE_REFERENCES = (W + "footnoteReference", W + "endnoteReference")
_OFF = ("0", "false", "off")
# The Symbol font's letters, which Word stores by their place in it.
_GREEK = dict(zip("abgdezhqiklmnxoprstufcyw", "αβγδεζηθικλμνξοπρστυφχψω", strict=True))


@dataclass
class Shared:
    """What all parts of one document have in common."""

    styles: Styles
    numbering: Numbering
    # Gives the mark for a reference to a note.
    note_mark: Callable[[Element], str]
    # Reads another file that stands in the text.
    read_chunk: Callable[[Part], list[Block]]


class Body:
    def __init__(self, part: Part, shared: Shared) -> None:
        self._part = part
        self._shared = shared

    def blocks(self, container: Element) -> list[Block]:
        blocks: list[Block] = []
        lists = Lists()
        spans: list[Span] = []
        for element in _find(container, W + "p", W + "tbl", W + "altChunk"):
            if element.tag == W + "tbl":
                blocks += self._table(element)
            elif element.tag == W + "altChunk":
                chunk = self._part.part(element.get(R + "id"))
                blocks += self._shared.read_chunk(chunk) if chunk else []
            else:
                floating: list[Block] = []
                self._inline(element, spans, floating)
                settings = element.find(W + "pPr")
                # With its end mark deleted, a paragraph runs on into the next.
                if settings is None or settings.find(f"{W}rPr/{W}del") is None:
                    blocks.append(self._paragraph(spans, settings, lists))
                    spans = []
                blocks += floating
        return with_code_joined([*blocks, Paragraph(spans)] if spans else blocks)

    def _paragraph(self, spans: list[Span], settings: Element | None, lists: Lists) -> Block:
        role = self._shared.styles.role(settings)
        label = self._shared.numbering.next_label(role)
        if role.is_code:
            return Code(plain(spans))
        if not plain(spans).strip():
            return Paragraph("")
        if label is not None and not role.heading:
            return lists.item(spans, role.level, label)
        lists.end()
        if role.heading:
            return Heading(labelled(label or "", spans), role.heading)
        return Paragraph(spans, (Container(QUOTE),) if role.is_quote else ())

    def _table(self, table: Element) -> list[Block]:
        rows = []
        for row in _find(table, W + "tr"):
            if row.find(f"{W}trPr/{W}del") is None:
                cells: list[list[Block]] = _blanks(row.find(W + "trPr"), "gridBefore", 0)
                for cell in _find(row, W + "tc"):
                    cells += [self.blocks(cell), *_blanks(cell.find(W + "tcPr"), "gridSpan", 1)]
                rows.append(cells)
        return table_blocks(rows)

    def _inline(
        self,
        parent: Element,
        spans: list[Span],
        floating: list[Block],
        style: int = 0,
        url: str = "",
    ) -> None:
        for element in parent[:1] if parent.tag == ALTERNATIVES else parent:
            tag = element.tag
            if tag == W + "t":
                spans.append(Span(element.text or "", style, url))
            elif tag == W + "r":
                if (own := _run_style(element)) is not None:
                    self._inline(element, spans, floating, own, url)
            elif tag in _FLOATING:
                floating += self._floating(element)
            elif tag == W + "hyperlink":
                self._inline(element, spans, floating, style, self._part.url(element.get(R + "id")))
            elif text := self._special_text(element):
                spans.append(Span(text, 0, url))
            elif tag not in _UNSEEN:
                self._inline(element, spans, floating, style, url)

    def _special_text(self, element: Element) -> str:
        tag = element.tag
        if tag in _NOTE_REFERENCES:
            return self._shared.note_mark(element)
        if tag == M + "oMath":
            return equation_text(element)
        if tag == W + "ddList":
            entries = [entry.get(W + "val", "") for entry in element.iterfind(W + "listEntry")]
            return "".join(entries[integer(value(element, "result")) :][:1])
        if tag == W + "checkBox":
            state = value(element, "checked")
            return (
                "☐"
                if (value(element, "default") or "0" if state is None else state) in _OFF
                else "☒"
            )
        if tag == W + "sym" and element.get(W + "font") == "Symbol":
            letter = chr(int(element.get(W + "char", "20")[-2:], 16))
            greek = _GREEK.get(letter.lower(), "")
            return greek.upper() if letter.isupper() else greek
        return _CHARACTERS.get(str(tag), "")

    def _floating(self, element: Element) -> Iterator[Block]:
        for child in element[:1] if element.tag == ALTERNATIVES else element:
            name = local_name(child)
            if name == "txbxContent":
                yield from self.blocks(child)
            elif name == "textpath":
                yield Paragraph(child.get("string", ""))
            elif name in ("relIds", "chart", "txBody"):
                yield from drawing_blocks(child, self._part)
            else:
                yield from self._floating(child)


def _find(parent: Element, *tags: str) -> Iterator[Element]:
    """The children with these tags, also inside content controls and other wrappers."""
    for child in parent[:1] if parent.tag == ALTERNATIVES else parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _find(child, *tags)


def _blanks(settings: Element | None, name: str, own: int) -> list[list[Block]]:
    return [[] for _ in range(min(integer(value(settings, name)), MAX_SPAN) - own)]


def _run_style(run: Element) -> int | None:
    """None if the run is hidden."""
    if not len(run) or run[0].tag != W + "rPr":
        return 0
    switched_on = {str(setting.tag) for setting in run[0] if setting.get(W + "val") not in _OFF}
    if W + "vanish" in switched_on:
        return None
    return BOLD * (W + "b" in switched_on) | ITALIC * (W + "i" in switched_on)
