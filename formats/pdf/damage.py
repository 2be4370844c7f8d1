"""Find the pages whose content is damaged. PDFium shows what it can of them, and says nothing."""

import base64
import re
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from io import BytesIO

import pypdfium2 as pdfium
from pypdfium2 import raw

_STREAM_START = re.compile(rb">>\s*stream(?:\r\n|\n|\r)")
_OBJECT_NUMBER = re.compile(rb"(\d+)\s+\d+\s+$")
_FLATE = re.compile(rb"/Filter\s*\[?\s*(/ASCII85Decode\s*)?/FlateDecode")
_HOLDS_NO_TEXT = re.compile(
    rb"/(?:Image|Length1|Type1C|CIDFontType0C|OpenType|EmbeddedFile|XML|N \d)\b(?!B|C|I)"
)
_CHUNK = 1 << 20
# No page's content is this long, so the rest of such a stream goes unchecked.
_MOST_CHUNKS = 64


def damaged_pages(
    pdf: pdfium.PdfDocument, data: bytes, password: str | None, blank: Collection[int]
) -> list[int]:
    """Their numbers. `blank` has those of the pages that show nothing, perhaps for that reason."""
    readable = data
    if raw.FPDF_GetSecurityHandlerRevision(pdf) >= 0:
        pdf.save(copy := BytesIO(), flags=raw.FPDF_REMOVE_SECURITY)
        readable = copy.getvalue()
    # Of an object that was saved again, the last version counts.
    broken = {number for number, is_whole in dict(_streams(readable)).items() if not is_whole}
    if not broken and not blank:
        return []
    from .miner import content_objects

    # pdfminer fails in many ways on what is damaged.
    with suppress(Exception):
        pages = list(content_objects(data, password))
        if len(pages) == len(pdf):
            return [
                n for n, own in enumerate(pages, 1) if own is None or not broken.isdisjoint(own)
            ]
    return sorted(blank) or list(range(1, len(pdf) + 1))


def _streams(data: bytes) -> Iterator[tuple[int, bool]]:
    """The number of each packed stream that may hold text, and whether it unpacks."""
    position = 0
    while found := _STREAM_START.search(data, position):
        opening = data.rfind(b"obj", position, found.start())
        end = data.find(b"endstream", found.end())
        position = end = len(data) if end < 0 else end
        dictionary = data[opening : found.start()]
        number = _OBJECT_NUMBER.search(data[max(0, opening - 24) : opening])
        flate = _FLATE.search(dictionary)
        if number and flate and not _HOLDS_NO_TEXT.search(dictionary):
            yield int(number[1]), _unpacks(data[found.end() : end], bool(flate[1]))


def _unpacks(packed: bytes, is_ascii85: bool) -> bool:
    try:
        if is_ascii85:
            packed = base64.a85decode(packed.partition(b"~")[0])
        # Some programs leave out the stream's end or its checksum, and lose nothing by it.
        is_flushed = not packed.strip() or packed.rstrip(b"\r\n").endswith(b"\0\0\xff\xff")
        return is_flushed or _ends(packed) or _lacks_only_checksum(packed)
    except ValueError:
        return False


def _lacks_only_checksum(packed: bytes) -> bool:
    stream = zlib.decompressobj(-zlib.MAX_WBITS)
    with suppress(zlib.error):
        stream.decompress(packed[2:], _CHUNK * _MOST_CHUNKS)
    return stream.eof and len(stream.unused_data.strip(b"\r\n\0")) == 0


def _ends(packed: bytes) -> bool:
    stream = zlib.decompressobj()
    try:
        for _ in range(_MOST_CHUNKS):
            if len(stream.decompress(packed, _CHUNK)) < _CHUNK:
                return stream.eof
            packed = stream.unconsumed_tail
    except zlib.error:
        return False
    return True
