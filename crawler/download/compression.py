"""Undo Content-Encoding within a limit. Scrapy's own decoders accept a stream that was cut."""

import sys
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPTED = "gzip, deflate, br, zstd"
# A decoder copies the input that it has not used, so it is fed in small pieces.
_PIECE = 16_384
_DAMAGE = (EOFError, OSError, zlib.error, brotli.error, zstd.ZstdError)


class DamagedEncoding(Exception):
    pass


def decompress(body: bytes, codings: Sequence[str], limit: int) -> bytes:
    """Return the decoded body, or just over `limit` bytes of it if there are more."""
    for coding in codings:
        # Servers put all sorts in this header, such as "utf-8" and "none".
        if coding in _DECODERS and body:
            try:
                body = _DECODERS[coding](body, limit + 1)
            except _DAMAGE as error:
                message = f"Its {coding} stream is damaged or cut short. Try again later."
                raise DamagedEncoding(message) from error
            if len(body) > limit:
                break
    return body


def decompressed_head(start: bytes, codings: Sequence[str], size: int) -> bytes:
    """Return as much of the first `size` bytes as the start of a body holds."""
    for attempt in (size, size // 16):
        try:
            return decompress(start, codings, attempt)[:size]
        except DamagedEncoding:
            continue
    return b""


def _gunzip(body: bytes, most: int) -> bytes:
    return _members(body, most, b"\x1f\x8b", lambda: zlib.decompressobj(16 + zlib.MAX_WBITS))


def _inflate(body: bytes, most: int) -> bytes:
    # The standard says zlib's framing, but some servers send the bare stream.
    is_framed = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
    decoder = zlib.decompressobj(zlib.MAX_WBITS if is_framed else -zlib.MAX_WBITS)
    data = decoder.decompress(body, most)
    if len(data) < most and not decoder.eof:
        raise EOFError
    return data


def _unbrotli(body: bytes, most: int) -> bytes:
    decoder = brotli.Decompressor()
    data = decoder.process(body, output_buffer_limit=most)
    if len(data) < most and not decoder.is_finished():
        raise EOFError
    return data


def _unzstd(body: bytes, most: int) -> bytes:
    return _members(body, most, b"\x28\xb5\x2f\xfd", zstd.ZstdDecompressor)


_DECODERS: dict[str, Callable[[bytes, int], bytes]] = {
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}


def _members(body: bytes, most: int, magic: bytes, new_decoder: Callable[[], Any]) -> bytes:
    """Decode streams that follow one another. Like browsers, ignore other trailing bytes."""
    data, position = bytearray(), 0
    while not position or body.startswith(magic, position):
        decoder = new_decoder()
        while not decoder.eof:
            if not (piece := body[position : position + _PIECE]):
                raise EOFError
            data += decoder.decompress(piece, most - len(data))
            if len(data) >= most:
                return bytes(data)
            position += len(piece) - len(decoder.unused_data)
    return bytes(data)
