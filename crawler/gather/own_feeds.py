"""Recognise the feeds that earlier runs of `files` wrote, whatever they are called."""

import gzip
import re
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

_HEAD_SIZE = 16_000
# A feed starts with a record's first fields. Its source must be a path, so that a harvest's feed
# is still read as a document.
_JSON_START = re.compile(rb'\[?\s*\{\s*"source": "/[^\n]*?",\s*"type": [^,]+,\s*"success": ')
_CSV_START = re.compile(
    rb"(?:\xef\xbb\xbf)?source.type.success.error\.code.error\.message.change\b[^\n]*\n\"?/"
)
_SHEET_TEXTS = re.compile(rb"<t[^>]*>([^<]*)</t>")
_FIRST_COLUMNS = [b"source", b"type", b"success", b"error.code", b"error.message", b"change"]


def is_own_feed(path: Path) -> bool:
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    # Opening a named pipe would wait for ever.
    if ending not in (".json", ".jsonl", ".jl", ".csv", ".xlsx", ".parquet") or not path.is_file():
        return False
    try:
        if ending == ".xlsx":
            return _is_own_workbook(path)
        if ending == ".parquet":
            return _is_own_parquet(path)
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            head = file.read(_HEAD_SIZE)
    except (OSError, EOFError, BadZipFile, RuntimeError, zlib.error):
        # Reading it as a document will name the fault.
        return False
    return bool((_CSV_START if ending == ".csv" else _JSON_START).match(head))


def _is_own_workbook(path: Path) -> bool:
    with ZipFile(path) as archive:
        for name in {"xl/sharedStrings.xml", "xl/worksheets/sheet1.xml"} & set(archive.namelist()):
            with archive.open(name) as member:
                texts = _SHEET_TEXTS.findall(member.read(_HEAD_SIZE))
            if texts[: len(_FIRST_COLUMNS)] == _FIRST_COLUMNS:
                return any(text.startswith(b"/") for text in texts)
    return False


def _is_own_parquet(path: Path) -> bool:
    """True if the file's footer names a record's columns."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 8))
        length = int.from_bytes(file.read(4), "little")
        file.seek(max(0, path.stat().st_size - 8 - length))
        footer = file.read(_HEAD_SIZE)
    return all(name in footer for name in (b"parent_url", b"file_path", b"fetched_at"))
