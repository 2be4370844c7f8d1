"""Decide a document's type: from its bytes, then its media type, then its name."""

import codecs
import re
from functools import cache
from typing import Literal

from .containers.archives import (
    GZIP_SIGNATURE,
    LOCKED,
    OLE_SIGNATURE,
    ole_type,
    stated_type,
    zip_type,
)
from .containers.bundles import packing_of
from .errors import ErrorCode, ExtractionError
from .readers import readers, signatures, supplied_readers, type_of_media, type_of_name
from .source import Source
from .unsupported import refuse_by_extension, refuse_by_signature

BodyKind = Literal["page", "document", "unreadable"]

HEAD_SIZE = 4096

_CONTAINERS = {"zip": rb"PK\x03\x04", "ole": OLE_SIGNATURE, "gzip": GZIP_SIGNATURE}
_PROLOG = r"(?:\s+|<\?[^>]*>|<!--.*?-->)*+"
_WHOLE_PAGE = re.compile(_PROLOG + r"<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S)
_PAGE_FRAGMENT = re.compile(
    _PROLOG + r"<(?:title|meta|link|script|style|h[1-6]|p|div|table|ul|a|br|main|article)[\s>/]",
    re.I | re.S,
)
# Apple Mail puts the message's length first.
_HEADERS = re.compile(r"\s*(?:\d+ *\n)?(?:[\w-]+:[^\n]*\n(?:[ \t]+\S[^\n]*\n)*)+")
# Servers' signatures and spam reports may fill many kilobytes before any usual header.
_LONGEST_HEADERS = 64_000
_MACHINE_HEADER = re.compile(
    r"^(?:(?:message-id|return-path):\s*<|mime-version:\s*1\.0|content-type:\s*multipart/"
    r"|content-transfer-encoding:|delivered-to:|dkim-signature:|received:\s+from\s\S+\s+\()",
    re.I | re.M,
)
_PAGE_HEADER = re.compile(r"^content-type:\s*(?:multipart/related|text/html)", re.I | re.M)
_ADDRESS_HEADER = re.compile(r"^(?:from:.*@|to:|cc:|received:)", re.I | re.M)
_ROOT = _PROLOG + r"<(?:\w+:)?"
# Flat OpenDocument and flat OPC state their media types, as their zips do.
_FLAT_PACKAGE = re.compile(
    _ROOT + r"(?:document\s[^>]*opendocument:xmlns:office:|package\s[^>]*/2006/xmlPackage)", re.S
)
_PART_TYPE = re.compile(rb"(?::mimetype|:contentType)=[\"']([^\"']*)")
_TIME = r"\d+:\d\d:\d\d[,.]\d+"
_DIALECTS = {
    kind: re.compile(opening, re.S)
    for kind, opening in {
        "word": _ROOT + r"wordDocument\s[^>]*/word/2003/wordml",
        "excel": _ROOT + r"Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet",
        "notebook": r'\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor|worksheets)"',
        "calendar": r"\s*(?i:BEGIN:VCALENDAR)[ \t]*[\r\n]",
        "contacts": r"\s*(?i:BEGIN:VCARD)[ \t]*[\r\n]",
        "subtitles": rf"\s*(?:WEBVTT(?:[ \t][^\n]*)?\r?\n|(?:\d+\s+)?{_TIME} --> {_TIME}"
        rf"|{_TIME},{_TIME}\r?\n[^\d\s]|\[Script Info\]|(?i:<sami>)"
        r"|\{\d+\}\{\d+\}[^\n]+\n\s*\{\d+\}\{\d+\})"
        rf"|{_ROOT}tt\s[^>]*/ns/ttml",
    }.items()
}
_NOT_TEXT = bytes([*range(0x00, 0x09), *range(0x0E, 0x1A), *range(0x1C, 0x20)])


def detect(source: Source, password: str | None = None) -> str:
    head = source.data[:HEAD_SIZE]
    declared = type_of_media(source.media_type)
    named = type_of_name(source.extension)
    signed = _signature(head)
    if signed in (None, "zip", "ole") and (supplied := _supplied_type(head, declared, named)):
        return supplied
    if signed in (None, *_CONTAINERS, "archive") and packing_of(source):
        return "archive"
    if signed in ("zip", "ole"):
        if held := (zip_type if signed == "zip" else ole_type)(source.data):
            return _locked_type(source, named, password) if held == LOCKED else held
        raise _unreadable(source, named)
    if signed:
        return signed
    text = _as_text(head)
    if text is not None and (mime := _mime_type(source, text, declared, named)):
        return mime
    if text is not None and _WHOLE_PAGE.match(text):
        return "html"
    if "pdf" in (declared, named) and b"%PDF-" in head[:1024]:
        return "pdf"
    refuse_by_signature(head, source.data)
    if text is None:
        raise _unreadable(source, named or declared)
    if kind := _dialect(source, text):
        return kind
    if declared == "html" and named and "<" not in text:
        declared = None
    for kind in (declared, named):
        if kind and readers()[kind].is_text:
            return kind
    if _PAGE_FRAGMENT.match(text):
        return "html"
    if source.extension == ".xls" and "\t" in text:
        # Web applications export tab-separated text under this name.
        return "csv"
    if (claimed := named or declared) and not text.startswith("<?xml"):
        raise _unreadable(source, claimed)
    return _unlabelled_type(source, text.lstrip())


def sniff(head: bytes, media_type: str) -> BodyKind:
    """Classify a download by its first bytes, so that the right size limit applies."""
    if _signature(head) or b"%PDF-" in head[:1024]:
        return "document"
    text = _as_text(head[:HEAD_SIZE])
    if text is None:
        # Only the name, which is not known here, may tell another package's type.
        return "document" if supplied_readers() else "unreadable"
    is_page = type_of_media(media_type) == "html" or _WHOLE_PAGE.match(text)
    return "page" if is_page else "document"


def _signature(head: bytes) -> str | None:
    for kind, signature in _signatures():
        if signature.match(head):
            return kind
    return None


@cache
def _signatures() -> list[tuple[str, re.Pattern[bytes]]]:
    return [(kind, re.compile(sign, re.S)) for kind, sign in (signatures() | _CONTAINERS).items()]


def _supplied_type(head: bytes, *labels: str | None) -> str | None:
    """Return the label that names another package's type, if that type has no signature."""
    unsigned = {reader.type for reader in supplied_readers() if not reader.signature}
    kind = next((label for label in labels if label in unsigned), None)
    return None if kind and _WHOLE_PAGE.match(_as_text(head) or "") else kind


def _as_text(head: bytes) -> str | None:
    """Decode the first bytes well enough to see markup. Return None for binary data."""
    wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = head.decode("utf-16" if wide else "utf-8-sig", "replace")
    narrow = text.encode() if wide else head
    controls = len(narrow) - len(narrow.translate(None, _NOT_TEXT))
    return None if controls > 1 + len(text) // 50 else text


def _mime_type(source: Source, text: str, *labels: str | None) -> str | None:
    """Tell mail from a saved page. A memo that only starts with "From:" and "To:" is neither."""
    if not (found := _HEADERS.match(text)):
        return None
    headers = (_HEADERS.match(_as_text(source.data[:_LONGEST_HEADERS]) or "") or found)[0]
    if "webarchive" in labels:
        return "webarchive"
    if "mail" in labels or not _MACHINE_HEADER.search(headers):
        return None
    is_page = _PAGE_HEADER.search(headers) and not _ADDRESS_HEADER.search(headers)
    return "webarchive" if is_page else "mail"


def _locked_type(source: Source, named: str | None, password: str | None) -> str:
    """Return an encrypted Office file's type: by its name, or else by decrypting it."""
    if named in ("word", "excel", "pptx", "ppt"):
        return "pptx" if named == "ppt" else named
    from .office.passwords import unlocked

    if kind := zip_type(unlocked(source.data, password)):
        return kind
    raise _unreadable(source, named)


def _dialect(source: Source, text: str) -> str | None:
    """Return the type of a text that has a reader of its own, though it may be XML or JSON too."""
    if _FLAT_PACKAGE.match(text):
        # UTF-16 has a zero byte beside each letter.
        stated = _PART_TYPE.findall(source.data.replace(b"\0", b""))
        return stated_type(b" ".join(stated))
    kind = next((kind for kind, opening in _DIALECTS.items() if opening.match(text)), None)
    if kind == "notebook" and source.extension != ".ipynb":
        is_notebook = b'"nbformat"' in source.data and b'"cell_type"' in source.data
        return kind if is_notebook and source.extension not in (".jsonl", ".ndjson") else None
    return kind


def _unlabelled_type(source: Source, text: str) -> str:
    if text.startswith("<?xml"):
        return "xml"
    is_json = re.match(r'\{\s*["}]|\[\s*[\[{"\]]', text) and source.data.rstrip()[-1:] in b"]}"
    return "json" if is_json else "text"


def _unreadable(source: Source, claimed: str | None) -> ExtractionError:
    if claimed:
        return ExtractionError(
            ErrorCode.CORRUPT,
            f"It is labelled {claimed}, but its bytes are not {claimed}. Get an intact copy.",
        )
    refuse_by_extension(source.extension)
    label = source.extension or source.media_type or "unknown"
    return ExtractionError(
        ErrorCode.UNSUPPORTED_TYPE,
        f"Its type ({label}) is not one that sitesheaf reads. Convert it, or exclude it.",
    )
