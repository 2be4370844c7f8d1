"""Decrypt an Office file that has a password."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import Any, TypeVar

import olefile

from ..containers.archives import is_ole
from ..errors import encrypted, needs_password

# Excel and PowerPoint encrypt with these a file that is only protected from changes, and open it
# without asking.
_DEFAULT_PASSWORDS = ("VelvetSweatshop", "/01Hannes Ruescher/01")
_WORD_IS_ENCRYPTED = 1
_EXCEL_PASSWORD_RECORD, _EXCEL_WRITE_PROTECTION = b"\x2f\0", b"\x86\0\0\0"

_Opened = TypeVar("_Opened")
# Decrypts the first bytes of one of a ppt's objects, given its identifier.
Decrypter = Callable[[int, bytes], bytes]


def unlocked(data: bytes, password: str | None) -> bytes:
    """Return the Office file decrypted, or as it is if it is a ppt or is not encrypted."""
    if not is_ole(data) or not _is_encrypted(olefile.OleFileIO(BytesIO(data))):
        return data
    return _with_password(data, password, _decrypted)


def ppt_decrypter(data: bytes, password: str | None) -> Decrypter:
    """Return what decrypts a ppt's objects one by one.

    msoffcrypto's own way assumes that they are stored in the order of their identifiers.
    """
    return _with_password(data, password, _decrypter)


def _with_password(
    data: bytes, password: str | None, attempt: Callable[[Any, str], _Opened]
) -> _Opened:
    """Return what `attempt` makes of msoffcrypto's file with the first password that fits."""
    from msoffcrypto import OfficeFile
    from msoffcrypto.exceptions import DecryptionError, FileFormatError, InvalidKeyError

    try:
        for candidate in filter(None, (password, *_DEFAULT_PASSWORDS)):
            with _unlogged(), suppress(InvalidKeyError):
                return attempt(OfficeFile(BytesIO(data)), candidate)
    except (DecryptionError, FileFormatError):
        raise encrypted() from None
    raise needs_password(is_wrong=bool(password))


def _decrypted(file: Any, password: str) -> bytes:
    # `verify_password` refuses the right password of an Office 2010 file, whose SHA-1 hash is
    # padded. Without it, a wrong one still fails, since the result is not a zip.
    try:
        file.load_key(password=password)
    except ValueError:
        # The key does not suit the cipher.
        raise encrypted() from None
    file.decrypt(opened := BytesIO())
    return opened.getvalue()


def _decrypter(file: Any, password: str) -> Decrypter:
    from msoffcrypto.method.rc4_cryptoapi import DocumentRC4CryptoAPI

    file.load_key(password=password)
    key = password, file.salt, file.keySize

    def decrypt(identifier: int, stored: bytes) -> bytes:
        return DocumentRC4CryptoAPI.decrypt(*key, BytesIO(stored), len(stored), identifier).read()

    return decrypt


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
    return False
