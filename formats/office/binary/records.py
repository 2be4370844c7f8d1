"""Walk the nested records of PowerPoint 97 files, and of the drawings in them and in Word's.

Structures have the names of Microsoft's [MS-PPT] and [MS-ODRAW].
"""

from collections.abc import Iterator
from struct import iter_unpack, unpack_from
from typing import NamedTuple

GROUP, SHAPE, SHAPE_ATOM = 0xF003, 0xF004, 0xF00A
_PROPERTY_TABLES = (0xF00B, 0xF122)
_WORD_ART, _VISIBILITY = 0x00C0, 0x03BF
# The flag, and the one that says that it is stated.
_HIDDEN = 0x0002_0002
HEADER_SIZE = 8


class OfficeRecord(NamedTuple):
    kind: int
    instance: int
    body: memoryview
    is_container: bool = False

    def children(self, *kinds: int) -> Iterator["OfficeRecord"]:
        return (child for child in records(self.body) if not kinds or child.kind in kinds)

    def child(self, kind: int, instance: int | None = None) -> "OfficeRecord":
        """Return the first such child, or `MISSING`."""
        found = (child for child in self.children(kind) if instance in (None, child.instance))
        return next(found, MISSING)

    def descendants(self, kind: int) -> Iterator["OfficeRecord"]:
        for child in self.children():
            if child.kind == kind:
                yield child
            elif child.is_container:
                yield from child.descendants(kind)

    def number(self, offset: int = 0, size: int = 4) -> int:
        return int.from_bytes(self.body[offset : offset + size], "little")

    def text(self) -> str:
        return str(self.body, "utf-16-le", "replace").partition("\0")[0]


# An absent record has no children, its numbers are 0 and its text is empty.
MISSING = OfficeRecord(0, 0, memoryview(b""))


def records(data: bytes | memoryview, position: int = 0) -> Iterator[OfficeRecord]:
    data = memoryview(data)
    while position + HEADER_SIZE <= len(data):
        version, kind, length = unpack_from("<HHI", data, position)
        position += HEADER_SIZE
        yield OfficeRecord(
            kind, version >> 4, data[position : position + length], version & 15 == 15
        )
        position += length


def record_at(data: bytes, position: int) -> OfficeRecord:
    return next(records(data, position), MISSING)


def code_units(stored: bytes | bytearray | memoryview) -> str:
    """Decode UTF-16 with one character for each unit, since offsets into a text count those."""
    stored = stored[: len(stored) // 2 * 2]
    text = str(stored, "utf-16-le", "surrogatepass")
    if 2 * len(text) == len(stored):
        return text
    return "".join(chr(unit) for (unit,) in iter_unpack("<H", stored))


def shape_properties(shape: OfficeRecord) -> dict[int, OfficeRecord]:
    """Return a shape's properties by their codes. A long value follows the table of codes."""
    found: dict[int, OfficeRecord] = {}
    for table in shape.children(*_PROPERTY_TABLES):
        position = 6 * min(table.instance, len(table.body) // 6)
        for index, (code, value) in enumerate(iter_unpack("<HI", table.body[:position])):
            start, length = (position, value) if code & 0x8000 else (6 * index + 2, 4)
            position += length if code & 0x8000 else 0
            found[code & 0x3FFF] = OfficeRecord(code, 0, table.body[start : start + length])
    return found


def is_hidden(properties: dict[int, OfficeRecord]) -> bool:
    return properties.get(_VISIBILITY, MISSING).number() & _HIDDEN == _HIDDEN


def word_art(properties: dict[int, OfficeRecord]) -> str:
    stated = properties.get(_WORD_ART, MISSING)
    return stated.text().replace("\r\n", "\n") if stated.kind & 0x8000 else ""
