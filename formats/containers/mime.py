"""Parse MIME, in which both mail and saved pages are written."""

import codecs
import re
from copy import copy
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import collapse_rfc2231_value
from quopri import decodestring

from ..source import Source
from ..text.characters import one_line
from ..text.decoding import decode

# A character may be split between two encoded words, so a run of them is decoded as one.
_ENCODED_WORD = r"=\?[^?\s]+\?[bq]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?: *{_ENCODED_WORD})*", re.I)
_UP_TO_MIME_HEADER = re.compile(
    rb"(?:[^\r\n]++\r?\n){1,2000}(?=content-t(?:ype|ransfer-encoding):)", re.I
)
_LONGEST_HEADER, _LONGEST_PARAMETERS = 100_000, 4000
# Browsers refuse these charsets, and so does `decode`.
_ONLY_IN_MAIL = re.compile(
    r"(?:unicode-1-1-)?utf-7|iso-2022-kr|hz-gb-2312|(?:cp|ibm)(?:437|850|852)"
)
_EMLX_LENGTH = re.compile(rb"\d+ *\n")
_PADDED_BREAK = re.compile(rb"=[ \t]+(?=[\r\n])")
_TITLE_LINES = re.compile(rb"(?:(?![!-9;-~]+:)[^\n]*+\n){1,5}(?=[\w-]+:)")
_STRAY_LINE = re.compile(rb"\n(?![ \t]|[!-9;-~]+:|\Z)")


class _ShortHeaders(Compat32):
    """Cuts endless headers, which the standard library parses in quadratic time."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        has_parameters = name.lower().startswith("content-")
        return name, value[: _LONGEST_PARAMETERS if has_parameters else _LONGEST_HEADER]


_POLICY = _ShortHeaders()


def parse_message(data: bytes) -> Message:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = decode(data).encode()
    # Apple Mail's emlx has the message's length before it, and a list of its flags after it.
    if length := _EMLX_LENGTH.match(data):
        message, flags, _ = data[length.end() :].rpartition(b"<?xml")
        data = message if flags and data.rstrip().endswith(b"</plist>") else data[length.end() :]
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    # Windows doubles the CR of what is written as text, which would end the headers at once.
    if data[:1000].partition(b"\n")[0].endswith(b"\r\r"):
        data = data.replace(b"\r\r\n", b"\r\n")
    if (title := _TITLE_LINES.match(data)) and _UP_TO_MIME_HEADER.match(data, title.end()):
        data = data[title.end() :]
    # The parser ends the headers at a line that is none, and all the MIME after it would be text.
    if found := _UP_TO_MIME_HEADER.match(data):
        data = _STRAY_LINE.sub(b"\n ", found[0]) + data[found.end() :]
    return message_from_bytes(data, policy=_POLICY)


def header(message: Message, name: str) -> str:
    """Return a header as a mail program shows it, or ""."""
    values = (value for key, value in message.raw_items() if key.lower() == name.lower())
    return ", ".join(_shown(value, message) for value in values)


def file_name(part: Message) -> str:
    # The standard library would replace the bytes of a name that is not encoded.
    plain = Message()
    for key, value in part.raw_items():
        if key.lower() in ("content-disposition", "content-type"):
            plain[key] = _text(value, part)
    name = plain.get_param("filename", header="content-disposition") or plain.get_param("name")
    return _shown(collapse_rfc2231_value(name), part) if name else ""


def source_of(part: Message) -> Source:
    """Return a part's decoded bytes, with what its headers say of them."""
    data, charset = decoded_payload(part), part.get_content_charset("")
    # Programs that do not know a text's encoding call it ASCII.
    charset = "" if charset == "us-ascii" else charset
    if part.get_content_maintype() == "text" and _ONLY_IN_MAIL.fullmatch(charset):
        data, charset = _decode(data, charset).encode("utf-8", "replace"), "utf-8"
    return Source(data, file_name(part), media_type=part.get_content_type(), charset=charset)


def subparts(part: Message) -> list[Message]:
    payload = part.get_payload() if part.is_multipart() else []
    return [each for each in payload if isinstance(each, Message)]


def root_of(related: Message) -> Message:
    """Return the part of a multipart/related that the others belong to."""
    parts, start = subparts(related), related.get_param("start")
    named = (part for part in parts if start and header(part, "Content-ID").strip("<>") in start)
    return next((part for part in named if header(part, "Content-ID")), parts[0])


def decoded_payload(part: Message) -> bytes:
    encoding = "Content-Transfer-Encoding"
    # The standard library allows no spaces after the encoding's name, or after a soft line break.
    stated, part = header(part, encoding).lower(), copy(part)
    del part[encoding]
    if stated != "quoted-printable":
        part[encoding] = stated
    data = part.get_payload(decode=True)
    data = data if isinstance(data, bytes) else b""
    return decodestring(_PADDED_BREAK.sub(b"=", data)) if stated == "quoted-printable" else data


def _shown(value: str, message: Message) -> str:
    return one_line(_ENCODED_WORDS.sub(_decoded_words, one_line(_text(value, message))))


def _decoded_words(found: re.Match[str]) -> str:
    try:
        pieces = decode_header(found[0])
    except HeaderParseError:
        return found[0]
    return "".join(
        _decode(piece, charset or "") if isinstance(piece, bytes) else piece
        for piece, charset in pieces
    )


def _decode(data: bytes, charset: str) -> str:
    is_known = _ONLY_IN_MAIL.fullmatch(charset)
    return data.decode(charset, "replace") if is_known else decode(data, charset)


def _text(value: str, message: Message) -> str:
    """Decode a header that holds raw bytes: as UTF-8, or else like the message's body."""
    if value.isascii():
        return value
    raw = value.encode("utf-8", "surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return decode(raw, next(filter(None, message.get_charsets()), ""))
