"""Find damaged streams, which PDFium reads in part without reporting an error."""

import base64
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

import pypdfium2 as pdfium
from pypdfium2 import raw

from . import tolerances as tol

_STREAM_START = re.compile(rb">>\s*stream(?:\r\n|\n|\r)")
_OBJECT_NUMBER = re.compile(rb"(\d+)\s+\d+\s+$")
_FLATE = re.compile(rb"/Filter\s*\[?\s*(/ASCII85Decode\s*)?/FlateDecode")
# Pictures, attachments, metadata and colour profiles. Text depends on all else, fonts included.
_NOT_FOR_TEXT = re.compile(rb"/(?:Image|EmbeddedFile|Metadata|N [134])\b")
_MEGABYTE = 1 << 20


def broken_streams(pdf: pdfium.PdfDocument, data: bytes) -> set[int]:
    """Return the numbers of the objects that the text needs and that do not unpack."""
    if raw.FPDF_GetSecurityHandlerRevision(pdf) >= 0:
        pdf.save(decrypted := BytesIO(), flags=raw.FPDF_REMOVE_SECURITY)
        data = decrypted.getvalue()
    # Of an object that was saved again, the last version counts.
    return {number for number, is_whole in dict(_streams(data)).items() if not is_whole}


def damaged_pages(data: bytes, password: str | None, broken: set[int]) -> list[int]:
    """Return the numbers of the pages that draw a broken stream, or one that is missing."""
    from .miner import content_objects

    numbers = []
    # pdfminer fails in many ways on what is damaged.
    with suppress(Exception):
        for number, drawn in enumerate(content_objects(data, password), start=1):
            if drawn is None or not broken.isdisjoint(drawn):
                numbers.append(number)
    return numbers


def _streams(data: bytes) -> Iterator[tuple[int, bool]]:
    """Yield the number of each packed stream that the text may need, and whether it unpacks."""
    position = 0
    while found := _STREAM_START.search(data, position):
        opening = data.rfind(b"obj", position, found.start())
        end = data.find(b"endstream", found.end())
        position = end = len(data) if end < 0 else end
        if opening < 0:
            continue
        dictionary = data[opening : found.start()]
        number = _OBJECT_NUMBER.search(data[max(0, opening - 24) : opening])
        flate = _FLATE.search(dictionary)
        if number and flate and (b"/ObjStm" in dictionary or not _NOT_FOR_TEXT.search(dictionary)):
            yield int(number[1]), _unpacks(data[found.end() : end], bool(flate[1]))


def _unpacks(packed: bytes, is_ascii85: bool) -> bool:
    try:
        if is_ascii85:
            packed = base64.a85decode(packed.partition(b"~")[0].strip().removeprefix(b"<"))
        if not packed.strip():
            return True
        stream = zlib.decompressobj()
        rest = packed
        for _ in range(tol.LONGEST_STREAM):
            if len(stream.decompress(rest, _MEGABYTE)) < _MEGABYTE:
                return stream.eof or _lacks_only_its_end(packed)
            rest = stream.unconsumed_tail
    except (ValueError, zlib.error):
        return False
    return True


def _lacks_only_its_end(packed: bytes) -> bool:
    """True if only the last block or the checksum is missing, which loses no data."""
    if packed.rstrip(b"\r\n").endswith(b"\0\0\xff\xff"):
        return True
    stream = zlib.decompressobj(-zlib.MAX_WBITS)
    stream.decompress(packed[2:], _MEGABYTE * tol.LONGEST_STREAM)
    return stream.eof
