"""Decrypt an Office or OpenDocument file that has a password."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO

import olefile

from ..errors import encrypted, needs_password
from .binary.ole import is_ole
from .binary.records import record_at

# Excel and PowerPoint encrypt with these a file that is only protected from changes, and open it
# without asking.
_DEFAULT_PASSWORDS = ("VelvetSweatshop", "/01Hannes Ruescher/01")
_WORD_IS_ENCRYPTED = 1
_EXCEL_PASSWORD_RECORD, _EXCEL_WRITE_PROTECTION = b"\x2f\0", b"\x86\0\0\0"
_POWERPOINT_IS_ENCRYPTED = 0xF3D1C4DF


def unlocked(data: bytes, password: str | None) -> bytes:
    """Return the Office file decrypted, or as it is if it is not encrypted."""
    if not is_ole(data) or not _is_encrypted(olefile.OleFileIO(BytesIO(data))):
        return data
    from msoffcrypto import OfficeFile
    from msoffcrypto.exceptions import DecryptionError, FileFormatError, InvalidKeyError

    try:
        for candidate in filter(None, (password, *_DEFAULT_PASSWORDS)):
            file, opened = OfficeFile(BytesIO(data)), BytesIO()
            # The binary formats always check the password.
            checked = {"verify_password": True} if file.format == "ooxml" else {}
            with _unlogged(), suppress(InvalidKeyError):
                file.load_key(password=candidate, **checked)
                file.decrypt(opened)
                return opened.getvalue()
    except (DecryptionError, FileFormatError):
        raise encrypted() from None
    raise needs_password(is_wrong=bool(password))


@contextmanager
def _unlogged() -> Iterator[None]:
    """Keep keys out of the log. msoffcrypto writes them at the level DEBUG, Scrapy's default.

    It also writes to the root logger, which gives that a handler if it has none.
    """

    def is_from_elsewhere(record: logging.LogRecord) -> bool:
        return "msoffcrypto" not in record.pathname

    logging.getLogger("msoffcrypto").setLevel(logging.WARNING)
    root, handler = logging.getLogger(), logging.NullHandler()
    root.addFilter(is_from_elsewhere)
    root.addHandler(handler)
    try:
        yield
    finally:
        root.removeHandler(handler)
        root.removeFilter(is_from_elsewhere)


def _is_encrypted(file: olefile.OleFileIO) -> bool:
    """Tell from the first bytes of a stream, since importing msoffcrypto takes longer."""

    def stream(*names: str) -> bytes:
        return next((file.openstream(name).read(64) for name in names if file.exists(name)), b"")

    if file.exists("EncryptedPackage"):
        return True
    if header := stream("WordDocument"):
        return bool(header[11] & _WORD_IS_ENCRYPTED)
    if book := stream("Workbook", "Book"):
        after_first = book[4 + book[2] :].removeprefix(_EXCEL_WRITE_PROTECTION)
        return after_first.startswith(_EXCEL_PASSWORD_RECORD)
    return record_at(stream("Current User"), 0).number(4) == _POWERPOINT_IS_ENCRYPTED
