"""Read a Word document with its tracked changes accepted: headers, body, notes, then footers."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from ..assembly import (
    MAX_SPAN,
    Lists,
    distinct,
    labelled,
    note_blocks,
    table_blocks,
    unread_equations,
    with_code_joined,
)
from ..containers.archives import is_ole, is_zip
from ..model import QUOTE, Block, Code, Container, Heading, Paragraph, Reading
from ..source import Options, Source
from ..spans import Span, plain
from ..text.symbols import from_symbol_font
from ..text.tex.omml import M, equation_span
from ..xml_elements import Element, first_child, integer, local_name
from .drawing import drawing_blocks
from .embedded import Embedded, Surroundings
from .fields import Fields, drawn_text, link_target
from .inserts import drawn_picture, legacy_picture, object_blocks
from .package import ALTERNATIVES, A, OpcPackage, OpcPart, R, W
from .passwords import unlocked
from .word_styles import OFF, Numbering, RunFormat, WordStyles, value

_UNSEEN = frozenset(W + name for name in "del moveFrom pPr rPr sdtPr sdtEndPr rt".split())
_CHARACTERS = {
    W + "tab": "\t",
    W + "ptab": "\t",
    W + "br": "\n",
    W + "cr": "\n",
    W + "noBreakHyphen": "-",
}
_HEX_CODE = re.compile("[0-9A-Fa-f]{1,4}")
_FLOATING = (W + "drawing", W + "pict", W + "object")
_WITHOUT_PICTURES = (W + "hdr", W + "ftr", W + "object")
_NOTE_REFERENCES = (W + "footnoteReference", W + "endnoteReference")

# A note's kind and its id.
_NoteKey = tuple[str, str | None]


@dataclass
class _DocumentContext:
    """What all parts of one document have in common."""

    styles: WordStyles
    numbering: Numbering
    # Returns the mark, such as "[1]", for a reference to a note.
    note_mark: Callable[[Element], str]
    embedded: Embedded
    # Counting the text is slow, and only pictures need it.
    page: Callable[[], Surroundings]


def read(source: Source, options: Options) -> Reading:
    data = unlocked(source.data, options.password)
    if is_ole(data):
        from .legacy import read_doc

        return read_doc(data, options)
    package = OpcPackage(data if is_zip(data) else _packed(source))
    main, reading = package.main, Reading([], package.properties, package.warnings)
    notes = _Notes(main)
    embedded, page = Embedded(reading, options), cache(lambda: _page(main.xml))
    shared = _DocumentContext(WordStyles(main), Numbering(main), notes.mark, embedded, page)
    body = _PartWalker(main, shared).blocks(main.xml)
    headers, footers = (_edges(main, side, shared) for side in ("header", "footer"))
    reading.blocks = [*headers, *body, *notes.blocks(shared), *footers]
    objects = (each.get("ProgID", "") for each in main.xml.iter("{*}OLEObject"))
    reading.warnings += unread_equations(sum(kind.startswith("Equation.") for kind in objects))
    if notes.are_missing:
        package.warn("Some of its notes are missing")
    return embedded.finished()


def _packed(source: Source) -> bytes:
    from .flat import is_flat_opc, opc_package, root_of
    from .wordml import docx_of

    root = root_of(source)
    return opc_package(root) if is_flat_opc(root) else docx_of(root)


def _page(document: Element) -> Surroundings:
    """Return what surrounds a picture, as far as that is known without laying out the pages."""
    size = next(document.iter(W + "pgSz"), None)
    width, height = (0 if size is None else integer(size.get(W + side)) / 20 for side in "wh")
    return Surroundings.flowing(
        width * height, (text.text or "" for text in document.iter(W + "t"))
    )


class _Notes:
    """Footnotes and endnotes, numbered together in the order in which the text refers to them."""

    def __init__(self, document: OpcPart) -> None:
        self._parts = {kind: list(document.related(f"{kind}s")) for kind in ("footnote", "endnote")}
        self._referred: list[tuple[OpcPart, Element]] = []
        self._marked: set[_NoteKey] = set()
        self.are_missing = False

    @cached_property
    def _notes(self) -> dict[_NoteKey, tuple[OpcPart, Element]]:
        # Most documents have these parts, though they have no notes.
        return {
            (kind, note.get(W + "id")): (part, note)
            for kind, parts in self._parts.items()
            for part in parts
            for note in part.xml
        }

    def mark(self, reference: Element) -> str:
        key = local_name(reference).removesuffix("Reference"), reference.get(W + "id")
        self.are_missing |= key not in self._notes
        if key in self._marked or key not in self._notes:
            return ""
        self._marked.add(key)
        self._referred.append(self._notes[key])
        return f"[{len(self._referred)}]"

    def blocks(self, shared: _DocumentContext) -> Iterator[Block]:
        for number, (part, note) in enumerate(self._referred, start=1):
            yield from note_blocks(f"[{number}]", _PartWalker(part, shared).blocks(note))


def _edges(main: OpcPart, side: str, shared: _DocumentContext) -> list[Block]:
    identifiers = dict.fromkeys(used.get(R + "id") for used in main.xml.iter(f"{W}{side}Reference"))
    parts = filter(None, map(main.part, identifiers))
    return distinct(_PartWalker(part, shared).blocks(part.xml) for part in parts)


class _PartWalker:
    def __init__(self, part: OpcPart, shared: _DocumentContext) -> None:
        self._part = part
        self._shared = shared
        self._fields = Fields()
        marks = [mark.get(W + "fldCharType") for mark in part.xml.iter(W + "fldChar")]
        self._has_unclosed_field = marks.count("begin") > marks.count("end")

    def blocks(self, container: Element) -> list[Block]:
        blocks: list[Block] = []
        lists = Lists()
        spans: list[Span] = []
        for element in _find(container, W + "p", W + "tbl", W + "altChunk"):
            if element.tag == W + "tbl":
                blocks += self._table(element)
            elif element.tag == W + "altChunk":
                chunk = self._part.part(element.get(R + "id"))
                blocks += self._shared.embedded.inserted(chunk.name, chunk.read) if chunk else []
            else:
                floating: list[Block] = []
                settings = first_child(element, W + "pPr")
                fmt = self._shared.styles.paragraph_format(settings)
                self._inline(element, spans, floating, fmt, "")
                # A field that never ends would swallow the rest of the document.
                if self._has_unclosed_field:
                    self._fields.close_all()
                # With its end mark deleted, a paragraph runs on into the next.
                if not _is_deleted(settings, "rPr"):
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
            if not _is_deleted(row, "trPr"):
                cells: list[list[Block]] = _blanks(row, "trPr", "gridBefore", 0)
                for cell in _find(row, W + "tc"):
                    cells += [self.blocks(cell), *_blanks(cell, "tcPr", "gridSpan", 1)]
                rows.append(cells)
        return table_blocks(rows)

    def _inline(
        self, parent: Element, spans: list[Span], floating: list[Block], fmt: RunFormat, url: str
    ) -> None:
        fields = self._fields
        for element in parent[:1] if parent.tag == ALTERNATIVES else parent:
            tag = element.tag
            if tag == W + "r":
                own = self._shared.styles.run_format(fmt, element)
                self._inline(element, spans, floating, own, url)
            elif tag == W + "t" and not (fmt.is_hidden and parent.tag == W + "r"):
                text = element.text or ""
                text = from_symbol_font(text, fmt.symbol_font) if fmt.symbol_font else text
                spans += fields.shown(Span(text, fmt.style, url))
            elif tag == W + "instrText":
                fields.instruct(element.text or "")
            elif tag == W + "fldChar":
                # The mark that begins a form field holds its value.
                self._inline(element, spans, floating, fmt, url)
                drawn = fields.mark(element.get(W + "fldCharType"))
                if not fmt.is_hidden:
                    spans += [each for one in drawn for each in fields.shown(one)]
            elif tag in _UNSEEN or (fmt.is_hidden and parent.tag == W + "r"):
                continue
            elif tag in _FLOATING:
                floating += self._floating(element)
            elif tag == W + "hyperlink":
                self._inline(element, spans, floating, fmt, self._link(element))
            elif tag == W + "fldSimple":
                instruction, length = element.get(W + "instr", ""), len(spans)
                self._inline(element, spans, floating, fmt, link_target(instruction) or url)
                spans += drawn_text(instruction) if len(spans) == length else []
            elif tag == M + "oMath":
                spans += [] if fmt.is_hidden else _equation(element)
            elif text := self._special_text(element):
                style = fmt.style if tag == W + "sym" else 0
                spans += fields.shown(Span(text, style, url))
            else:
                self._inline(element, spans, floating, fmt, url)

    def _link(self, link: Element) -> str:
        url, anchor = self._part.url(link.get(R + "id")), link.get(W + "anchor")
        return f"{url}#{anchor}" if url and anchor else url

    def _special_text(self, element: Element) -> str:
        tag = element.tag
        if tag in _NOTE_REFERENCES:
            return self._shared.note_mark(element)
        if tag == W + "ddList":
            entries = [entry.get(W + "val", "") for entry in element.iterfind(W + "listEntry")]
            return "".join(entries[integer(value(element, "result")) :][:1])
        if tag == W + "checkBox":
            state = value(element, "checked")
            state = value(element, "default") if state is None else state
            return "☐" if state is None or state in OFF else "☒"
        if tag == W + "sym" and _HEX_CODE.fullmatch(code := element.get(W + "char", "")):
            return from_symbol_font(chr(int(code, 16)), element.get(W + "font", ""))
        return _CHARACTERS.get(str(tag), "")

    def _floating(self, element: Element) -> Iterator[Block]:
        for child in element[:1] if element.tag == ALTERNATIVES else element:
            name = local_name(child)
            if name == "txbxContent":
                yield from self.blocks(child)
            elif name == "textpath":
                yield Paragraph(child.get("string", ""))
            elif name in ("OLEObject", "objectEmbed"):
                yield from object_blocks(child, self._part, self._shared.embedded)
            elif name in ("pic", "imagedata"):
                yield from self._picture(child)
            elif name in ("relIds", "chart", "txBody"):
                yield from drawing_blocks(child, self._part)
            elif len(child):
                yield from self._floating(child)

    def _picture(self, element: Element) -> list[Block]:
        holders = list(element.iterancestors())
        # A header's picture is stationery, and an object's only stands for the object.
        if any(holder.tag in _WITHOUT_PICTURES for holder in holders):
            return []
        if local_name(element) == "imagedata":
            picture = legacy_picture(element, self._part)
            is_behind = "z-index:-" in holders[0].get("style", "")
        else:
            sizes = [
                element.find(f"*/{A}xfrm/{A}ext"),
                *(each.find("{*}extent") for each in holders),
            ]
            size = next((size for size in sizes if size is not None), element)
            width, height = integer(size.get("cx")), integer(size.get("cy"))
            picture = drawn_picture(element, self._part, width, height)
            is_behind = any(holder.get("behindDoc") in ("1", "true") for holder in holders)
        page = self._shared.page
        return self._shared.embedded.picture(
            picture, page if is_behind else lambda: page().around()
        )


def _find(parent: Element, *tags: str) -> Iterator[Element]:
    """Yield the children with these tags, also inside content controls and other wrappers."""
    for child in parent[:1] if parent.tag == ALTERNATIVES else parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _find(child, *tags)


def _is_deleted(owner: Element | None, settings: str) -> bool:
    return value(first_child(owner, W + settings), "del") is not None


def _blanks(owner: Element, settings: str, name: str, own: int) -> list[list[Block]]:
    span = integer(value(first_child(owner, W + settings), name))
    return [[] for _ in range(min(span, MAX_SPAN) - own)]


def _equation(equation: Element) -> list[Span]:
    """Return an equation's spans, on a new line if it follows another in the same display."""
    follows_another = (before := equation.getprevious()) is not None and before.tag == equation.tag
    return [Span("\n" * follows_another), equation_span(equation)]
