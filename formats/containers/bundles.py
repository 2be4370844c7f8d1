"""Recognise archives and mailboxes from their first bytes, without loading them."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import Enum, auto
from io import BytesIO
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from ..readers import type_of_media, type_of_name
from ..source import Source
from .archives import GZIP_SIGNATURE

# What reading a damaged stream raises.
STREAM_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError)
# It starts a zip that was allowed to be split, even if one piece was enough.
SPLIT_MARK = b"PK\x07\x08"
# The line that starts each message of a mailbox. Thunderbird may leave out the sender and the time.
MESSAGE_START = re.compile(
    rb"(?:\xef\xbb\xbf)?From (?:[^\n]{0,500}\b\d\d?:\d\d\b[^\n]{0,40}|-? ?\r?)\n"
)
_HEADER = re.compile(rb">?[\w-]{1,200}:")
BOUNDARY = re.compile(rb"\n%b(?=%b)" % (MESSAGE_START.pattern, _HEADER.pattern))

_HEAD_SIZE = 1024
_LARGEST_MAIL = 100_000_000
_DECOMPRESSORS: dict[bytes, Any] = {
    GZIP_SIGNATURE: gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
_COMPRESSED = tuple(_DECOMPRESSORS)
# A zip with one of these is a single document.
_DOCUMENT_PART = re.compile(
    r"mimetype|\[Content_Types\]\.xml|META-INF/(?:manifest|container)\.xml", re.I
)
# A zip with one of these is a program or a program's own file, unless its name says otherwise.
_PROGRAM_PART = re.compile(
    r"META-INF/MANIFEST\.MF|AndroidManifest\.xml|[^/]+\.dist-info/WHEEL|Index/Document\.iwa"
    r"|index\.(?:xml|apxl)(?:\.gz)?|Payload/[^/]+\.app/.*"
)
_NAME = re.compile(r"\.(?:tar|mbox)\.(?:gz|bz2|xz)$", re.I)


class Packing(Enum):
    ZIP = auto()
    TAR = auto()
    MAILBOX = auto()
    # One file in bzip2 or xz.
    SINGLE = auto()


def packing_of(source: Source) -> Packing | None:
    """Return how an archive holds its members, or None if it is no archive."""
    with open_bytes(source) as file:
        head = file.read(_HEAD_SIZE)
        if head.removeprefix(SPLIT_MARK).startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return Packing.ZIP if _is_plain_zip(file, source) else None
    if not head.startswith(_COMPRESSED):
        return _stream_packing(head, source)
    try:
        with open_stream(source) as stream:
            found = _stream_packing(stream.read(_HEAD_SIZE), source)
    except STREAM_DAMAGE:
        found = None
    # A gzipped file is read as the file that it holds.
    return found or (None if head.startswith(GZIP_SIGNATURE) else Packing.SINGLE)


def may_hold_members(name: str) -> bool:
    """True if a name ends like an archive's, a mailbox's or a mail's."""
    return type_of_name(name) in ("archive", "mail") or bool(_NAME.search(name))


def open_bytes(source: Source) -> IO[bytes]:
    return Path(source.path).open("rb") if source.path else BytesIO(source.data)


@contextmanager
def open_stream(source: Source) -> Iterator[IO[bytes]]:
    """Open the bytes, without any compression that covers all of them."""
    with ExitStack() as stack:
        file = stack.enter_context(open_bytes(source))
        head = file.read(_HEAD_SIZE)
        file.seek(0)
        for signature, decompressed in _DECOMPRESSORS.items():
            if head.startswith(signature):
                file = stack.enter_context(decompressed(file))
        yield file


def _stream_packing(head: bytes, source: Source) -> Packing | None:
    if head[257:262] == b"ustar" and b"\0" in head[:157]:
        return Packing.TAR
    head = head.lstrip(b"\r\n")
    if (start := MESSAGE_START.match(head)) and _HEADER.match(head, start.end()):
        # Some programs keep that line when they save one message.
        if type_of_name(source.name) == "mail":
            with open_stream(source) as stream:
                if not BOUNDARY.search(stream.read(_LARGEST_MAIL).lstrip()):
                    return None
        return Packing.MAILBOX
    # The oldest form of tar has no signature.
    is_old_tar = source.extension == ".tar" and re.fullmatch(rb"[ 0-7]{6}\0 ", head[148:156])
    return Packing.TAR if is_old_tar else None


def _is_plain_zip(file: IO[bytes], source: Source) -> bool:
    label = type_of_name(source.name) or type_of_media(source.media_type)
    if label not in (None, "archive", "html"):
        return False
    try:
        names = ZipFile(file).namelist()
    except (BadZipFile, ValueError, NotImplementedError):
        return label == "archive"
    if any(map(_DOCUMENT_PART.fullmatch, names)):
        return False
    return source.extension == ".zip" or not any(map(_PROGRAM_PART.fullmatch, names))
