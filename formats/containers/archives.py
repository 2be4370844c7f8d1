"""Find what type a zip, OLE or gzip file holds, and limit how far it may unpack."""

import gzip
import re
import zlib
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from ..errors import ErrorCode, ExtractionError, damaged, encrypted
from ..unsupported import refuse_by_parts

GZIP_SIGNATURE = b"\x1f\x8b\x08"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

MAX_UNPACKED = 2_000_000_000
# Real documents pack at most about fifty times. Small ones may pack as they like.
MAX_RATIO = 200
_ALWAYS_UNPACKED = 100_000_000

# What reading one damaged member raises.
ZIP_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError)

_ZIP_MEDIA_TYPES = {
    "epub": rb"application/epub\+zip",
    "odt": rb"opendocument\.text|sun\.xml\.writer",
    "ods": rb"opendocument\.spreadsheet",
    "odp": rb"opendocument\.(?:presentation|graphics)",
    "word": rb"(?:wordprocessingml|ms-word)\.[\w.]+\.main",
    "pptx": rb"(?:presentationml|ms-powerpoint)\.[\w.]+\.main",
    "excel": rb"(?:spreadsheetml|ms-excel)\.[\w.]+\.main",
}
# What an OLE file holds if it is a docx, xlsx or pptx file with a password.
LOCKED = "locked"
_OLE_STREAMS = {
    "encryptedpackage": LOCKED,
    "worddocument": "word",
    "powerpoint document": "ppt",
    "pp97_dualstorage": "ppt",
    "workbook": "excel",
    "book": "excel",
    "__properties_version1.0": "mail",
}


def is_zip(data: bytes) -> bool:
    return data.startswith(b"PK")


def is_ole(data: bytes) -> bool:
    return data.startswith(OLE_SIGNATURE)


def open_zip(data: bytes) -> ZipFile:
    try:
        archive = ZipFile(BytesIO(data))
    except (BadZipFile, ValueError, NotImplementedError) as error:
        raise damaged("a zipped document", error) from error
    if is_zip(data) and _is_embedded(archive, data):
        raise damaged("a zipped document", "its directory is missing")
    unpacked = sum(member.file_size for member in archive.filelist)
    if unpacked > _unpacking_limit(data):
        raise _too_large(data)
    if any(member.flag_bits & 1 for member in archive.filelist):
        raise encrypted()
    # No document format allows another method, and zipfile unpacks those past their stated size.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in archive.filelist):
        message = "Its parts are packed in a way that documents do not use. Save it again."
        raise ExtractionError(ErrorCode.UNSUPPORTED_TYPE, message)
    return archive


def _is_embedded(archive: ZipFile, data: bytes) -> bool:
    """True if the directory that was found is an embedded zip's, as in a truncated file."""
    end_record = data.rfind(b"PK\x05\x06")
    stated_start = int.from_bytes(data[end_record + 16 : end_record + 20], "little")
    is_zip64 = stated_start == 0xFFFFFFFF
    return not is_zip64 and archive.start_dir > stated_start + 4


def stated_type(text: bytes) -> str | None:
    """Return the type for the first media type of a document that the text names."""
    found = {kind: re.search(sign, text) for kind, sign in _ZIP_MEDIA_TYPES.items()}
    offsets = {kind: match.start() for kind, match in found.items() if match}
    return min(offsets, key=offsets.__getitem__, default=None)


def zip_type(data: bytes) -> str | None:
    archive = open_zip(data)
    names = set(archive.namelist())
    for name in ("mimetype", "[Content_Types].xml", "META-INF/manifest.xml"):
        if name in names and (kind := stated_type(archive.read(name))):
            return kind
    refuse_by_parts(names)
    return "epub" if "META-INF/container.xml" in names else None


def ole_type(data: bytes) -> str | None:
    import olefile

    streams = {path[0].lower() for path in olefile.OleFileIO(BytesIO(data)).listdir()}
    kind = next((kind for stream, kind in _OLE_STREAMS.items() if stream in streams), None)
    # PowerPoint 95 gave its stream the same name, and only its other streams tell it apart.
    if kind is None or (kind == "ppt" and "pp97_dualstorage" not in streams):
        refuse_by_parts(streams)
    return kind


def gunzip(data: bytes) -> bytes:
    limit = _unpacking_limit(data)
    unpacked = BytesIO()
    try:
        with gzip.GzipFile(fileobj=BytesIO(data)) as stream:
            while piece := stream.read(1_000_000):
                unpacked.write(piece)
                if unpacked.tell() > limit:
                    raise _too_large(data)
    except (OSError, EOFError, zlib.error) as error:
        raise damaged("gzip", error) from error
    return unpacked.getvalue()


def _unpacking_limit(data: bytes) -> int:
    return min(MAX_UNPACKED, max(_ALWAYS_UNPACKED, MAX_RATIO * len(data)))


def _too_large(data: bytes) -> ExtractionError:
    message = f"Its {len(data):,} bytes unpack to over {_unpacking_limit(data):,}. Split it up."
    return ExtractionError(ErrorCode.TOO_LARGE, message)
