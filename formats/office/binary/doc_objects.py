"""Find what a Word 97 file draws instead of storing as text: ruby, WordArt and embedded sheets."""

import re
from collections.abc import Iterator
from functools import partial
from struct import iter_unpack

from ...model import Block, Paragraph
from ...spans import Span
from ..embedded import WRAPPED, Embedded
from ..fields import drawn_text
from .doc import HIDDEN, Difference, DocFile, Floating
from .ole import ole_file
from .records import (
    GROUP,
    HEADER_SIZE,
    SHAPE,
    SHAPE_ATOM,
    OfficeRecord,
    is_hidden,
    record_at,
    records,
    shape_properties,
    word_art,
)

# The offsets in the file's header of the body's anchors, and of all drawings.
_ANCHORS, _DRAWINGS = 0x1DA, 0x22A
_ANCHOR_SIZE = 26
_LOCATION = 0x6A03
_PICTURE, _SHAPE_ANCHOR = "\x01", "\x08"
_FIELD_WITHOUT_RESULT = re.compile("\x13([^\x13\x14\x15]*)\x14?\x15")
_EMBEDDED_FIELD = re.compile("\x13\\s*EMBED [^\x13\x14\x15]*\x14([^\x13\x14\x15]*)\x15")
# In an object's ObjInfo stream.
_AS_ICON = 0x40


def drawn_differences(file: DocFile, embedded: Embedded) -> Iterator[Difference]:
    yield from _drawn_fields(file)
    # Where the data of a picture or an object is, by the offset of the character that marks it.
    locations = {
        run.start: int.from_bytes(run.properties[_LOCATION], "little")
        for run in file.runs
        if _LOCATION in run.properties
    }
    for index, blocks in (*_word_art(file, locations), *_objects(file, locations, embedded)):
        if blocks:
            yield Difference(*file.place(index), Floating(blocks))


def _drawn_fields(file: DocFile) -> Iterator[Difference]:
    """Put its text in place of each field that stores no result, such as a word with ruby."""
    for field in _FIELD_WITHOUT_RESULT.finditer(file.text):
        for span in drawn_text(field[1]):
            shown: dict[int, Span] = dict.fromkeys(range(*field.span()), HIDDEN)
            # Stand-ins are few, so a word that the instruction holds stays where it is.
            if (start := field[0].rfind(span.text)) < 0:
                shown[field.start()] = span
            else:
                for index in range(start, start + len(span.text)):
                    del shown[field.start() + index]
            yield from (Difference(*file.place(index), each) for index, each in shown.items())


def _word_art(file: DocFile, locations: dict[int, int]) -> Iterator[tuple[int, list[Block]]]:
    shapes = {members[0].child(SHAPE_ATOM).number(): members for members in _floating_shapes(file)}
    anchors = file.part(_ANCHORS)
    count = len(anchors) // (4 + _ANCHOR_SIZE)
    indexes = iter_unpack("<I", anchors[: 4 * count])
    identifiers = iter_unpack("<I22x", anchors[4 * count + 4 :][: count * _ANCHOR_SIZE])
    for (index,), (identifier,) in zip(indexes, identifiers, strict=False):
        if identifier in shapes and file.text[index : index + 1] == _SHAPE_ANCHOR:
            yield index, [block for shape in shapes[identifier] for block in _art(shape)]
    pictures = file.stream("Data") if locations else b""
    for found in re.finditer(f"(?<!{_SHAPE_ANCHOR}){_PICTURE}", file.text):
        if (start := locations.get(file.place(found.start())[0])) is not None:
            header_size = int.from_bytes(pictures[start + 4 : start + 6], "little")
            shape = record_at(pictures, start + header_size)
            yield found.start(), _art(shape) if shape.kind == SHAPE else []


def _floating_shapes(file: DocFile) -> Iterator[list[OfficeRecord]]:
    """Yield what each anchor holds: one shape, or the shapes of a group."""
    data = file.part(_DRAWINGS)
    position = HEADER_SIZE + len(record_at(data, 0).body)
    # A byte before each drawing says whether it is the body's or the headers'.
    while drawing := next(records(data, position + 1), None):
        for held in drawing.child(GROUP).children(GROUP, SHAPE):
            yield (list(held.descendants(SHAPE)) if held.kind == GROUP else []) or [held]
        position += 1 + HEADER_SIZE + len(drawing.body)


def _art(shape: OfficeRecord) -> list[Block]:
    properties = shape_properties(shape)
    text = "" if is_hidden(properties) else word_art(properties)
    return [Paragraph(text)] if text else []


def _objects(
    file: DocFile, locations: dict[int, int], embedded: Embedded
) -> Iterator[tuple[int, list[Block]]]:
    for field in _EMBEDDED_FIELD.finditer(file.text):
        # The mark that ends the instruction names the object's folder.
        folder = f"ObjectPool/_{locations.get(file.place(field.start(1) - 1)[0])}"
        is_icon = int.from_bytes(file.stream(f"{folder}/\x03ObjInfo")[:1]) & _AS_ICON
        if field[1] and not is_icon and embedded.is_new(folder):
            if book := file.stream(f"{folder}/Workbook"):
                yield field.start(1), embedded.object(partial(ole_file, "Workbook", book))
            for name in WRAPPED:
                if package := file.stream(f"{folder}/{name}"):
                    yield field.start(1), embedded.object(partial(bytes, package))
