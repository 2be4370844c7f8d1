"""Read the properties of an OLE file, the container of Office 97, and write a stream as one."""

from io import BytesIO
from struct import pack
from typing import Any

import olefile

_SUMMARY = {"title": "title", "author": "author", "subject": "abstract", "keywords": "keywords"}
_CODECS = {65001: "utf-8", 10000: "mac-roman", 0: "cp1252"}

# Structures have the names of Microsoft's [MS-CFB].
_SECTOR = 4096
_ENTRIES_IN_HEADER = 109
_FREE, _END, _TABLE_SECTOR = -1, -2, -3
_STREAM, _ROOT = 2, 5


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


def ole_file(name: str, stream: bytes) -> bytes:
    """Return an OLE file with this one stream, padded with zeros. olefile cannot create files."""
    count = len(stream) // _SECTOR + 1
    tables = count // (_SECTOR // 4 - 1) + 2
    # The stream comes first, then the directory, then the table of sectors.
    header = olefile.MAGIC + pack("<16x5H6x", 0x3E, 4, 0xFFFE, 12, 6)
    header += pack("<9i", 1, tables, count, 0, _SECTOR, _END, 0, _END, 0)
    places = [*range(count + 1, count + 1 + tables), *[_FREE] * (_ENTRIES_IN_HEADER - tables)]
    header += pack(f"<{_ENTRIES_IN_HEADER}i", *places)
    directory = _entry("Root Entry", _ROOT, 1, _END, 0)
    directory += _entry(name, _STREAM, _FREE, 0, count * _SECTOR)
    chains = [*range(1, count), _END, _END, *[_TABLE_SECTOR] * tables]
    return b"".join(
        [
            header.ljust(_SECTOR, b"\0"),
            stream.ljust(count * _SECTOR, b"\0"),
            directory.ljust(_SECTOR, b"\0"),
            pack(f"<{len(chains)}i", *chains).ljust(tables * _SECTOR, b"\xff"),
        ]
    )


def _entry(name: str, kind: int, child: int, start: int, size: int) -> bytes:
    spelled = f"{name}\0".encode("utf-16-le")
    return pack("<64sHBB3i36xiQ", spelled, len(spelled), kind, 1, _FREE, _FREE, child, start, size)
