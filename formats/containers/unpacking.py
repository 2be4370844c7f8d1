"""Take the members out of a zip, a tar or a mailbox, one at a time, and never onto a path."""

import re
import stat
import tarfile
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from io import BytesIO
from pathlib import PurePosixPath
from shutil import copyfileobj
from typing import IO, Any, Self, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipExtFile, ZipFile, ZipInfo
from zlib import crc32

from ..errors import ErrorCode, ExtractionError, damaged, needs_password
from ..hints import PageFlag
from ..loading import with_data, without_gzip
from ..model import Paragraph, Reading
from ..source import Options, Source
from ..text.decoding import decode
from .bundles import (
    BOUNDARY,
    MESSAGE_START,
    SPLIT_MARK,
    STREAM_DAMAGE,
    Packing,
    open_bytes,
    open_stream,
    packing_of,
)
from .members import Allowance, Member, MemberNames, too_large

_DAMAGE = (*STREAM_DAMAGE, BadZipFile, tarfile.TarError, ValueError)
_PIECE_SIZE = 64_000
_LONGEST_HEADER = 1_000_000
# In bzip2, this many bytes may unpack to 90 MB.
_SIP = 64
# `git archive` writes its commit into a zip's comment, and into a tar's first header.
_COMMIT = re.compile(rb"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_AES = 99
_UNICODE_PATH = b"up"
_LONGEST_BOUNDARY = 1000
_END_OF_HEADERS = re.compile(rb"\r?\n\r?\n")
_MESSAGE_ID = re.compile(rb"^message-id:\s*<?([^\s<>]+)", re.I | re.M)
# Thunderbird sets the bit 8, and keeps the message until the folder is compacted.
_DELETED = re.compile(rb"^X-Mozilla-Status: [0-9a-f]{3}[89a-f]", re.I | re.M)
_IDENTIFYING = re.compile(rb"^(?:from|date|subject):[^\r\n]*", re.I | re.M)
# A mailbox quotes the lines of a message that would start another.
_QUOTED_FROM = re.compile(rb"\n>(>*From )")


def read(source: Source, options: Options) -> Reading:
    """Return an archive's own text, which is a zip's comment, and the names of its members."""
    reading, comment = Reading([]), b""
    if (packing := _packing(source)) is Packing.ZIP:
        with open_bytes(source) as file:
            comment = _open_zip(file).comment
    elif packing is Packing.TAR:
        with open_stream(source) as stream, _open_tar(_Rationed(stream)) as archive:
            comment = archive.pax_headers.get("comment", "").encode(errors="surrogateescape")
    if _COMMIT.fullmatch(comment):
        reading.hints.flags = PageFlag.VIEW
    elif comment.isascii() or b"\0" not in comment:
        reading.blocks.append(Paragraph(decode(comment)))
    if not source.is_unpacked:
        listed = members_of(source, Allowance.of(source.size, largest=0))
        reading.members = [member.name for member in listed]
    return reading


def members_of(
    source: Source, allowance: Allowance, password: str | None = None
) -> Generator[Member]:
    """Yield an archive's members. Raises ExtractionError where it is damaged, or too large."""
    names = MemberNames()
    try:
        if packing_of(source) is None:
            source = without_gzip(with_data(source), Options())
        packing = _packing(source)
        with open_bytes(source) if packing is Packing.ZIP else open_stream(source) as file:
            if packing is Packing.ZIP:
                members = _zip_members(file, allowance, password)
            elif packing is Packing.TAR:
                members = _tar_members(file, allowance)
            elif packing is Packing.MAILBOX:
                members = _messages(file, allowance)
            else:
                members = _only_member(file, allowance, source)
            for member in members:
                member.name = names.add(member.name)
                yield member
    except _DAMAGE as error:
        raise damaged("an archive", error) from error


def _packing(source: Source) -> Packing:
    if (packing := packing_of(source)) is None:
        raise damaged("an archive", "it is no zip, tar or mailbox")
    return packing


def _open_zip(file: IO[bytes]) -> ZipFile:
    archive = ZipFile(file)
    # In a zip that is cut short, the directory of a zip inside it may be found instead.
    if min((each.header_offset for each in archive.filelist), default=0) not in (
        0,
        len(SPLIT_MARK),
    ):
        raise BadZipFile("its directory is missing")
    return archive


def _zip_members(file: IO[bytes], allowance: Allowance, password: str | None) -> Iterator[Member]:
    archive = _open_zip(file)
    files = [
        each
        for each in archive.filelist
        if not (_zip_name(each).endswith(("/", "\\")) or stat.S_ISLNK(each.external_attr >> 16))
    ]
    # No member unpacks to more than it states, so a zip can be refused before any is unpacked.
    allowance.use(sum(min(each.file_size, allowance.largest) for each in files), len(files))
    for info in files:
        member = Member(_zip_name(info), info.file_size)
        try:
            member.data = _zip_data(archive, info, allowance.largest, password)
        except ExtractionError as error:
            member.error = error
        yield member


def _zip_name(info: ZipInfo) -> str:
    """Return a name from what the entry states. A guess at its code page would not be stable."""
    if info.flag_bits & _UTF8_NAME:
        return info.filename
    stored = info.orig_filename.partition("\0")[0].encode("cp437")
    # Windows' archivers add the name in UTF-8, after a checksum of the name that it stands for.
    before, mark, rest = info.extra.partition(b"\1" + crc32(stored).to_bytes(4, "little"))
    size = int.from_bytes(before[-2:], "little") - len(mark)
    added = rest[:size] if mark and before[-4:-2] == _UNICODE_PATH else b""
    # macOS and many libraries write UTF-8 without saying so.
    with suppress(UnicodeError):
        return (added or stored).decode()
    # In East Asian code pages, a backslash may be half a character, and not start a hidden name.
    return re.sub(rb"(?<=[\x81-\xfe])\\(?=\.)", b"%5C", stored).decode("cp437")


def _zip_data(archive: ZipFile, info: ZipInfo, largest: int, password: str | None) -> bytes:
    if info.file_size > largest:
        raise too_large(largest)
    try:
        with archive.open(info, pwd=password.encode() if password else None) as file:
            # Without a size, all that the stream holds would be inflated before it is cut.
            if info.compress_type in (ZIP_STORED, ZIP_DEFLATED):
                return file.read(info.file_size + 1)
            # `zipfile` lets bzip2 and LZMA unpack all that it reads, whatever the stated size.
            cast("ZipExtFile", file).MIN_READ_SIZE = _SIP
            copyfileobj(file, data := BytesIO(), _SIP)
            return data.getvalue()
    except (*_DAMAGE, RuntimeError) as error:
        if info.flag_bits & _ENCRYPTED:
            if info.compress_type != _AES:
                raise needs_password(is_wrong=bool(password)) from None
            message = "It is encrypted. Its cipher, AES, is not read. Unpack it."
            raise ExtractionError(ErrorCode.PASSWORD_REQUIRED, message) from None
        if isinstance(error, NotImplementedError):
            message = (
                f"It is packed by a method ({info.compress_type}) that is not read. Unpack it."
            )
            raise ExtractionError(ErrorCode.UNSUPPORTED_TYPE, message) from None
        raise damaged("a member of a zip", error) from None


class _StrictTarInfo(tarfile.TarInfo):
    """Raises for a header that is cut or damaged, which `tarfile` takes for the archive's end."""

    @classmethod
    def fromtarfile(cls, tarfile: Any) -> Self:
        start = tarfile.fileobj.tell()
        try:
            return super().fromtarfile(tarfile)
        except Exception as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise EOFError(f"{error} at byte {start:,}") from None


class _Rationed:
    """A stream that gives only so many bytes, since `tarfile` loads a header of any size."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.ration, self.last_read = stream, _LONGEST_HEADER, b""
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable

    def read(self, size: int) -> bytes:
        if not 0 <= size <= self.ration:
            raise EOFError(f"a header is over {_LONGEST_HEADER:,} bytes long")
        self.ration -= size
        data = self._stream.read(size)
        self.last_read = data[: tarfile.BLOCKSIZE]
        return data


def _open_tar(stream: _Rationed) -> tarfile.TarFile:
    return tarfile.TarFile(fileobj=cast("Any", stream), tarinfo=_StrictTarInfo, encoding="utf-8")


def _tar_name(info: tarfile.TarInfo, header: bytes) -> str:
    name = info.name.encode(errors="surrogateescape")
    # GNU's incremental backups have a time where `tarfile` expects the name's first folders.
    if header[257:265] == tarfile.GNU_MAGIC and (time := header[345:500].partition(b"\0")[0]):
        name = name.removeprefix(time + b"/")
    try:
        return name.decode()
    except UnicodeDecodeError:
        return name.decode("latin-1")


def _tar_members(stream: IO[bytes], allowance: Allowance) -> Iterator[Member]:
    counted = 0
    with _open_tar(rationed := _Rationed(stream)) as archive:
        while info := archive.next():
            # It would otherwise remember every header.
            archive.members.clear()  # pyright: ignore[reportAttributeAccessIssue]
            archive.pax_headers = {}
            # A member that is passed over is decompressed all the same.
            allowance.use(max(info.size, archive.offset - counted))
            counted, rationed.ration = archive.offset, _LONGEST_HEADER
            if not info.isfile() or (file := archive.extractfile(info)) is None:
                continue
            member = Member(_tar_name(info, rationed.last_read), info.size)
            if info.size > allowance.largest:
                member.error = too_large(allowance.largest)
            else:
                rationed.ration += info.size
                member.data = file.read()
                rationed.ration = _LONGEST_HEADER
            yield member
    # A blanked header looks like the end. Reading on also checks the compression's checksum.
    while piece := stream.read(_PIECE_SIZE):
        allowance.use(len(piece), 0)
        if b"ustar" in piece:
            raise EOFError("it has more members after a stretch of zeros")


def _only_member(stream: IO[bytes], allowance: Allowance, source: Source) -> Iterator[Member]:
    member, data = Member(PurePosixPath(source.name).stem, 0), bytearray()
    while piece := stream.read(_PIECE_SIZE):
        allowance.use(len(piece), 0)
        if len(data) + len(piece) > allowance.largest:
            member.error = too_large(allowance.largest)
            break
        data += piece
    else:
        member.data, member.size = bytes(data), len(data)
    yield member


def _messages(stream: IO[bytes], allowance: Allowance) -> Iterator[Member]:
    """Split a mailbox.

    `mailbox.mbox` needs a file on disk, and splits a message at any line that starts with "From ".
    """
    # The headers give the name, so they are kept even of a message that is too large.
    most_kept = max(allowance.largest, _LONGEST_HEADER)
    data, size, ending = None, 0, b""
    for piece in _mailbox_pieces(stream):
        if piece is None:
            if data is not None:
                yield from _message(data, size, allowance)
            data, size = bytearray(), 0
            continue
        allowance.use(len(piece), 0)
        size, ending = size + len(piece), (ending + piece)[-_LONGEST_BOUNDARY:]
        if data is not None and len(data) <= most_kept:
            data += piece
    if data is not None:
        line = ending[ending.rfind(b"\n", 0, -1) + 1 :]
        may_be_cut = not line.endswith(b"\n") or bool(MESSAGE_START.match(line))
        yield from (
            replace(last, may_be_cut=may_be_cut) for last in _message(data, size, allowance)
        )


def _mailbox_pieces(stream: IO[bytes]) -> Iterator[bytes | None]:
    """Yield a mailbox's bytes, with None in place of each line that starts a message."""
    rest = b"\n"
    while rest:
        text, done = rest + (piece := stream.read(_PIECE_SIZE)), 0
        for found in BOUNDARY.finditer(text):
            yield text[done : found.start() + 1]
            yield None
            done = found.end()
        # A boundary may lie across two pieces.
        end = max(done, len(text) - _LONGEST_BOUNDARY) if piece else len(text)
        yield text[done:end]
        rest = text[end:]


def _message(data: bytearray, size: int, allowance: Allowance) -> Iterator[Member]:
    """Yield a message unless it is deleted, named by its id, which stays when others move."""
    allowance.use(0)
    end = _END_OF_HEADERS.search(data)
    headers = bytes(data[: end.start() if end else None])
    if _DELETED.search(headers):
        return
    if found := _MESSAGE_ID.search(headers):
        name = re.sub(r"^\.|[^\w.@+=$-]", "_", found[1][:200].decode("ascii", "replace"))
    else:
        name = blake2b(b"".join(_IDENTIFYING.findall(headers)), digest_size=8).hexdigest()
    member = Member(f"{name}.eml", size, media_type="message/rfc822")
    if size > allowance.largest:
        member.error = too_large(allowance.largest)
    else:
        # Whether a blank line ends it depends on whether another message follows.
        member.data = _QUOTED_FROM.sub(rb"\n\1", bytes(data).rstrip(b"\r\n") + b"\n")
        member.size = len(member.data)
    yield member
