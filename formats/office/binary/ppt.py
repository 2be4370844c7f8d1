"""Read a PowerPoint 97 file: each slide's title, its shapes by position, then the speaker's notes.

Structures have the names of Microsoft's [MS-PPT].
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from struct import unpack
from typing import NamedTuple

import olefile

from ...assembly import cell_text, distinct, table_blocks, unread_equations
from ...model import Block, Heading, Paragraph, PartStart, Reading, plain
from ...placement import ShapeBox, in_reading_order
from ...source import Options, Source
from ..embedded import Embedded
from ..passwords import ppt_decrypter
from .ole import ole_properties
from .ppt_text import NUMBERING, MasterStyles, ShapeText, master_styles, text_blocks, texts_of
from .records import (
    GROUP,
    HEADER_SIZE,
    MISSING,
    SHAPE,
    SHAPE_ATOM,
    OfficeRecord,
    is_hidden,
    record_at,
    records,
    shape_properties,
    word_art,
)

_EDIT, _DIRECTORY = 0x0FF5, 0x1772
_IS_ENCRYPTED = 0xF3D1C4DF
_DOCUMENT, _ENVIRONMENT, _FONT, _STRING = 0x03E8, 0x03F2, 0x0FB7, 0x0FBA
_SLIDE_LIST, _LISTED_SLIDE = 0x0FF0, 0x03F3
# The instances of a list of slides.
_SLIDES, _MASTERS, _NOTES = 0, 1, 2
_SLIDE, _SLIDE_ATOM, _DRAWING = 0x03EE, 0x03EF, 0x040C
_FOOTERS, _FOOTERS_ATOM, _OF_SLIDES, _OF_NOTES = 0x0FD9, 0x0FDA, 3, 4
# The instances of a page's typed date, its header and its footer, and the flags that show each.
_SLIDE_EDGES, _NOTES_EDGES = {0: 0x05, 2: 0x20}, {1: 0x10, 2: 0x20}
_DOCUMENT_INFO, _TAG_DATA, _OUTLINE_NUMBERING, _NUMBERING_HEADER = 0x07D0, 0x138B, 0x0FAE, 0x0FAF
_OBJECTS, _LINK, _LINK_ATOM, _OBJECT_ATOM, _OBJECT_REFERENCE = 0x409, 0xFD7, 0xFD3, 0xFC3, 0xBC1
_EMBEDDED, _AS_ICON, _EQUATION = 0, 4, 6
_TEXT_BOX, _CHILD_ANCHOR, _ANCHOR, _SHAPE_DATA = 0xF00D, 0xF00F, 0xF010, 0xF011
_OUTLINE_REFERENCE, _PLACEHOLDER = 0x0F9E, 0x0BC3
# The placeholders of a date and of a slide's number.
_DATE, _SLIDE_NUMBER = 7, 8
_TABLE_FLAGS, _LINE = 0x039F, 20
# In 576ths of an inch. The edges of one row's cells may differ by a rounding.
_EDGE_SPREAD = 4
_LARGEST_OBJECT = 100_000_000
# A file saved for two versions at once has the newer one's streams in this folder.
_DUAL = "PP97_DUALSTORAGE/"


class _Listed(NamedTuple):
    """A slide, master or page of notes. The outline, not the page, holds its placeholders' text."""

    record: OfficeRecord
    outline: list[ShapeText]


@dataclass
class _PageContext:
    styles: MasterStyles
    # The outline's texts that no shape has shown yet, by their index.
    unshown: dict[int, ShapeText]
    skipped_placeholders: range | tuple[int, ...]
    titles: list[Block] = field(default_factory=list)


def read(source: Source, options: Options) -> Reading:
    reading = Reading([], ole_properties(source.data))
    deck = _Deck(source.data, options.password, Embedded(reading, options))
    for number, slide in enumerate(deck.slides.values(), start=1):
        reading.blocks.append(PartStart(f"Slide {number}"))
        if slide.record.kind == _SLIDE:
            reading.blocks += deck.slide_blocks(slide)
        else:
            reading.warnings.append(f"Slide {number} is damaged. Get an intact copy.")
    reading.blocks += deck.master_blocks()
    reading.warnings += unread_equations(deck.equation_count)
    return reading


class _Deck:
    def __init__(self, data: bytes, password: str | None, embedded: Embedded) -> None:
        file = olefile.OleFileIO(BytesIO(data))
        folder = _DUAL if file.exists(f"{_DUAL}PowerPoint Document") else ""
        self._stream = file.openstream(f"{folder}PowerPoint Document").read()
        user = f"{folder}Current User"
        stated = record_at(file.openstream(user).read(), 0) if file.exists(user) else MISSING
        is_encrypted = stated.number(4) == _IS_ENCRYPTED
        self._decrypt = ppt_decrypter(data, password) if is_encrypted else None
        self._offsets, document = _directory(self._stream, stated.number(8))
        self._document = self._stored(document)
        if self._document.kind != _DOCUMENT:
            raise ValueError("its list of slides is missing")
        self._embedded = embedded
        self.equation_count = 0
        self.slides, self._masters, self._notes = map(self._list, (_SLIDES, _MASTERS, _NOTES))
        self._add_numbering()
        environment, objects = self._document.child(_ENVIRONMENT), self._document.child(_OBJECTS)
        self._fonts = {font.instance: font.text() for font in environment.descendants(_FONT)}
        self._links = {
            each.child(_LINK_ATOM).number(): _url(each) for each in objects.children(_LINK)
        }
        self._objects = {atom.number(8): atom for atom in objects.descendants(_OBJECT_ATOM)}
        self._styles = {key: master_styles(each.record) for key, each in self._masters.items()}
        self._default_styles = master_styles(environment)

    def slide_blocks(self, slide: _Listed) -> list[Block]:
        styles = self._default_styles
        for master in reversed(self._masters_of(slide)):
            styles = styles | self._styles[master]
        blocks = self._page_blocks(slide, styles, (_SLIDE_NUMBER,))
        own = slide.record.child(_FOOTERS)
        footers = own if own.kind else self._document.child(_FOOTERS, _OF_SLIDES)
        blocks += _edges(footers, _SLIDE_EDGES, blocks)
        if notes := self._notes.get(slide.record.child(_SLIDE_ATOM).number(16)):
            blocks += self._page_blocks(notes, styles, (_DATE, _SLIDE_NUMBER))
            blocks += _edges(self._document.child(_FOOTERS, _OF_NOTES), _NOTES_EDGES, blocks)
        return blocks

    def master_blocks(self) -> list[Block]:
        """Return the text of the masters in use, once. Their placeholders hold only prompts."""
        showing = (s for s in self.slides.values() if s.record.child(_SLIDE_ATOM).number(20) & 1)
        used = dict.fromkeys(key for slide in showing for key in self._masters_of(slide)[:1])
        page = _PageContext(self._default_styles, {}, range(1, 256))
        shapes = (shape for key in used for shape in _shapes(self._masters[key].record))
        return distinct(self._content(shape, page, is_on_master=True) for shape in shapes)

    def _stored(self, identifier: int) -> OfficeRecord:
        start = self._offsets.get(identifier, len(self._stream))
        if not self._decrypt:
            return record_at(self._stream, start)
        header = self._decrypt(identifier, self._stream[start : start + HEADER_SIZE])
        end = start + HEADER_SIZE + int.from_bytes(header[4:], "little")
        return record_at(self._decrypt(identifier, self._stream[start:end]), 0)

    def _list(self, instance: int) -> dict[int, _Listed]:
        entries: list[tuple[OfficeRecord, list[OfficeRecord]]] = []
        for atom in self._document.child(_SLIDE_LIST, instance).children():
            if atom.kind == _LISTED_SLIDE:
                entries.append((atom, []))
            elif entries:
                entries[-1][1].append(atom)
        return {
            entry.number(12): _Listed(self._stored(entry.number()), texts_of(atoms))
            for entry, atoms in entries
        }

    def _add_numbering(self) -> None:
        """Give the outline's texts their numbering, which PowerPoint 2000 added elsewhere."""
        listed = _tagged(self._document.child(_DOCUMENT_INFO), _OUTLINE_NUMBERING)
        pairs = listed.children(_NUMBERING_HEADER), listed.children(NUMBERING)
        for header, numbering in zip(*pairs, strict=False):
            slide = self.slides.get(header.number())
            for text in slide.outline[header.instance :][:1] if slide else ():
                text.numbering = numbering

    def _masters_of(self, slide: _Listed) -> list[int]:
        """Return the slide's master, and then that one's if it is a master for titles."""
        keys: list[int] = []
        while (key := slide.record.child(_SLIDE_ATOM).number(12)) in self._masters:
            if key in keys:
                break
            keys.append(key)
            slide = self._masters[key]
        return keys

    def _page_blocks(
        self, listed: _Listed, styles: MasterStyles, skipped: tuple[int, ...]
    ) -> list[Block]:
        page = _PageContext(styles, dict(enumerate(listed.outline)), skipped)
        body = self._group(_shapes(listed.record), page)
        body += [block for text in page.unshown.values() for block in self._text(text, page)]
        return page.titles + body

    def _group(self, shapes: list[OfficeRecord], page: _PageContext) -> list[Block]:
        return in_reading_order([(_box(shape), self._content(shape, page)) for shape in shapes])

    def _content(
        self, shape: OfficeRecord, page: _PageContext, is_on_master: bool = False
    ) -> list[Block]:
        properties = shape_properties(shape.child(SHAPE) if shape.kind == GROUP else shape)
        data, box = shape.child(_SHAPE_DATA), shape.child(_TEXT_BOX)
        texts = texts_of(box.children())
        for text in texts:
            text.numbering = _tagged(data, NUMBERING)
        for reference in box.children(_OUTLINE_REFERENCE):
            texts += filter(None, [page.unshown.pop(reference.number(), None)])
        if (
            is_hidden(properties)
            or data.child(_PLACEHOLDER).number(4, 1) in page.skipped_placeholders
        ):
            return []
        if shape.kind == GROUP:
            members = list(shape.children(GROUP, SHAPE))[1:]
            is_table = properties.get(_TABLE_FLAGS, MISSING).number() & 1
            return self._table(members, page) if is_table else self._group(members, page)
        if art := word_art(properties):
            return [Paragraph(art)]
        if (reference := data.child(_OBJECT_REFERENCE)).kind:
            return self._object(self._objects.pop(reference.number(), MISSING))
        texts = [text for text in texts if not (is_on_master and text.is_outline)]
        return [block for text in texts for block in self._text(text, page)]

    def _text(self, text: ShapeText, page: _PageContext) -> list[Block]:
        blocks = text_blocks(text, page.styles, self._fonts, self._links)
        if not text.is_title:
            return blocks
        page.titles.append(Heading(cell_text(blocks), 2))
        return []

    def _table(self, members: list[OfficeRecord], page: _PageContext) -> list[Block]:
        """Return a table. It is stored as a group of boxes, with a line for each border."""
        cells = [
            (box, self._content(shape, page))
            for shape in members
            if shape.child(SHAPE_ATOM).instance != _LINE
            and (box := _box(shape))
            and min(box.width, box.height) > 0
        ]
        rows = _ranks([(box.top, box.height) for box, _ in cells])
        columns = _ranks([(box.left, box.width) for box, _ in cells])
        width = len(set(columns.values()))
        grid = [[list[Block]() for _ in range(width)] for _ in set(rows.values())]
        for box, blocks in cells:
            grid[rows[box.top]][columns[box.left]] += blocks
        return table_blocks(grid)

    def _object(self, atom: OfficeRecord) -> list[Block]:
        self.equation_count += atom.number(12) == _EQUATION
        if not atom.kind or atom.number() == _AS_ICON or atom.number(4) != _EMBEDDED:
            return []
        return self._embedded.object(partial(_unpacked, self._stored(atom.number(16))))


def _edges(footers: OfficeRecord, kinds: dict[int, int], page: list[Block]) -> list[Block]:
    """Return a page's date, header and footer, unless its shapes hold them, as in later files."""
    flags = footers.child(_FOOTERS_ATOM).number(2, 2)
    shown = (kind for kind, needed in kinds.items() if flags & needed == needed)
    texts = filter(None, (footers.child(_STRING, kind).text().strip() for kind in shown))
    held = {plain(cell_text([block])).strip() for block in page}
    return [Paragraph(text) for text in texts if text not in held]


def _unpacked(stored: OfficeRecord) -> bytes:
    if not stored.instance:
        return bytes(stored.body)
    return zlib.decompressobj().decompress(stored.body[4:], _LARGEST_OBJECT)


def _directory(stream: bytes, last_edit: int) -> tuple[dict[int, int], int]:
    """Return each object's offset, and the document's identifier.

    A quick save appends what has changed, so the stream also holds old and deleted slides.
    """
    edits = list(_edits(stream, last_edit))
    offsets: dict[int, int] = {}
    for edit in reversed(edits):
        offsets.update(_entries(record_at(stream, edit.number(12))))
    return offsets, edits[0].number(16) if edits else 0


def _edits(stream: bytes, last_edit: int) -> Iterator[OfficeRecord]:
    """Yield the record of each save, the last first. Each states where the one before it is."""
    position, end = last_edit, len(stream)
    while position < end and (edit := record_at(stream, position)).kind == _EDIT:
        yield edit
        position, end = edit.number(8), position
        if not position:
            return
    # The chain is broken, but the earlier saves are still in the stream, in order.
    yield from reversed([each for each in records(stream[:end]) if each.kind == _EDIT])


def _entries(directory: OfficeRecord) -> Iterator[tuple[int, int]]:
    position = 0
    while directory.kind == _DIRECTORY and position < len(directory.body):
        count, first = divmod(directory.number(position), 1 << 20)
        for index in range(min(count, (len(directory.body) - position) // 4 - 1)):
            yield first + index, directory.number(position + 4 + 4 * index)
        position += 4 + 4 * count


def _tagged(holder: OfficeRecord, kind: int) -> OfficeRecord:
    """Return a record from the tags in which later versions keep what they added."""
    found = (each for data in holder.descendants(_TAG_DATA) for each in data.children(kind))
    return next(found, MISSING)


def _url(link: OfficeRecord) -> str:
    target, place = link.child(_STRING, 1).text(), link.child(_STRING, 3).text()
    return f"{target}#{place}" if target and place else target


def _shapes(page: OfficeRecord) -> list[OfficeRecord]:
    tree = next(page.child(_DRAWING).descendants(GROUP), MISSING)
    return list(tree.children(GROUP, SHAPE))


def _box(shape: OfficeRecord) -> ShapeBox | None:
    """Return the shape's box. A group's is held by its first member."""
    own = shape.child(SHAPE) if shape.kind == GROUP else shape
    for anchor in own.children(_ANCHOR, _CHILD_ANCHOR):
        if len(anchor.body) == 16:
            left, top, right, bottom = unpack("<4i", anchor.body)
        elif len(anchor.body) == 8:
            top, left, right, bottom = unpack("<4h", anchor.body)
        else:
            continue
        return ShapeBox(left, top, right - left, bottom - top)
    return None


def _ranks(cells: list[tuple[float, float]]) -> dict[float, int]:
    """Number the cells' edges in order. Those that nearly coincide get one number."""
    # A row that grows to fit its text may be stored with next to no height.
    spread = min([_EDGE_SPREAD, *(size / 2 for _, size in cells)])
    ranks: dict[float, int] = {}
    rank, last = -1, float("-inf")
    for edge, _ in sorted(cells):
        rank += edge - last > spread
        ranks[edge], last = rank, edge
    return ranks
