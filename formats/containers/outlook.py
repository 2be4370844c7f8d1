"""Rewrite an Outlook message as MIME, so that one reader serves both kinds of mail."""

from contextlib import suppress
from datetime import datetime
from email.encoders import encode_base64
from email.message import Message
from email.utils import format_datetime
from io import BytesIO

from compressed_rtf import decompress
from olefile import OleFileIO
from oxmsg.domain import constants as tags
from oxmsg.domain.encodings import encoding_from_codepage
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from ..text.characters import one_line
from ..text.decoding import decode
from .mime import header, parse_message

# The sizes of what precedes the properties of a file, of a message in it, and of anything else.
_FILE_HEADER, _EMBEDDED_HEADER, _OTHER_HEADER = 32, 24, 8
_EMBEDDED_MESSAGE = "__substg1.0_3701000D"
_RECIPIENT_FIELDS = {1: "To", 2: "Cc", 3: "Bcc"}
_UNICODE, _ANSI, _BINARY = "001F", "001E", "0102"


class _Item:
    """The properties of a message, a recipient or an attachment."""

    def __init__(self, storage: Storage, header_size: int, charset: str = "") -> None:
        self.storage, self._properties = storage, Properties(storage, header_size)
        self._streams = {stream.name.upper()[-8:]: stream.bytes_ for stream in storage.streams}
        self.charset = self.encoding(tags.PID_MESSAGE_CODEPAGE) or charset

    def data(self, tag: int, kind: str = _BINARY) -> bytes:
        return self._streams.get(f"{tag:04X}{kind}", b"")

    def text(self, *choices: int) -> str:
        """Return the first of these texts that it has."""
        for tag in choices:
            # oxmsg would read an old message that names no code page as Western, and raise on it.
            wide, narrow = self.data(tag, _UNICODE), self.data(tag, _ANSI)
            text = wide.decode("utf-16-le", "replace") or (narrow and decode(narrow, self.charset))
            if text and text.strip("\0"):
                return text.rstrip("\0")
        return ""

    def number(self, tag: int) -> int | None:
        with suppress(Exception):
            return self._properties.int_prop_value(tag)

    def date(self, tag: int) -> datetime | None:
        with suppress(Exception):
            return self._properties.date_prop_value(tag)

    def encoding(self, tag: int) -> str:
        with suppress(Exception):
            return encoding_from_codepage(self.number(tag) or 0) if self.number(tag) else ""
        return ""

    def address(self, name_tag: int, *address_tags: int) -> str:
        name, address = self.text(name_tag), self.text(*address_tags)
        # Exchange's own addresses, such as /O=ORG/CN=..., say nothing to a reader.
        if "@" not in address:
            return name
        name = f'"{name}"' if "," in name else name
        return f"{name} <{address}>" if name.strip("'") not in ("", address) else address


def as_mime(data: bytes) -> bytes:
    with OleFileIO(BytesIO(data)) as file:
        return _message(_Item(Storage.from_ole(file), _FILE_HEADER))


def _message(item: _Item) -> bytes:
    message = Message()
    for name, value in _headers(item).items():
        message[name] = one_line(value)
    message["Content-Type"] = 'multipart/mixed; boundary="=-=-="'
    message.attach(_body(item))
    for storage in item.storage.iter_attachment_storages():
        message.attach(_attachment(_Item(storage, _OTHER_HEADER, item.charset)))
    return message.as_bytes()


def _headers(item: _Item) -> dict[str, str]:
    sent = parse_message(item.text(tags.PID_TRANSPORT_MESSAGE_HEADERS).encode("utf-8", "replace"))
    sender = item.address(
        tags.PID_SENDER_NAME, tags.PID_SENDER_SMTP_ADDRESS, tags.PID_SENDER_EMAIL_ADDRESS
    )
    date = item.date(tags.PID_CLIENT_SUBMIT_TIME) or item.date(tags.PID_MESSAGE_DELIVERY_TIME)
    recipients: dict[str, list[str]] = {name: [] for name in _RECIPIENT_FIELDS.values()}
    for storage in item.storage.iter_recipient_storages():
        recipient = _Item(storage, _OTHER_HEADER, item.charset)
        field = _RECIPIENT_FIELDS.get((recipient.number(tags.PID_RECIPIENT_TYPE) or 0) & 3, "To")
        recipients[field].append(
            recipient.address(tags.PID_DISPLAY_NAME, tags.PID_SMTP_ADDRESS, tags.PID_EMAIL_ADDRESS)
        )
    return {
        "From": header(sent, "From") or sender or item.text(tags.PID_SENT_REPRESENTING_NAME),
        **{name: ", ".join(each) or header(sent, name) for name, each in recipients.items()},
        "Date": header(sent, "Date") or (format_datetime(date) if date else ""),
        "Subject": item.text(tags.PID_SUBJECT),
    }


def _body(item: _Item) -> Message:
    if html := item.data(tags.PID_HTML):
        return _part(html, "text/html", item.encoding(tags.PID_INTERNET_CODEPAGE))
    if html := item.text(tags.PID_BODY_HTML):
        return _part(html.encode("utf-8", "replace"), "text/html", "utf-8")
    text, rtf = item.text(tags.PID_BODY), item.data(tags.PID_RTF_COMPRESSED)
    if rtf and not text.strip():
        return _part(decompress(rtf), "text/rtf")
    return _part(text.encode("utf-8", "replace"), "text/plain", "utf-8")


def _attachment(item: _Item) -> Message:
    name = item.text(tags.PID_ATTACH_LONG_FILENAME, tags.PID_ATTACH_FILENAME, tags.PID_DISPLAY_NAME)
    data = item.data(tags.PID_ATTACH_DATA_BINARY)
    for storage in item.storage.storages:
        is_message = any(each.name == "__properties_version1.0" for each in storage.streams)
        if storage.name == _EMBEDDED_MESSAGE and is_message:
            data = _message(_Item(storage, _EMBEDDED_HEADER, item.charset))
            title = name.removesuffix(".msg").removesuffix(".eml").replace("/", " ")
            name = f"{title or 'message'}.eml"
    content_id = one_line(item.text(tags.PID_ATTACH_CONTENT_ID))
    # Where the body is not HTML, only this flag marks a picture that stands in it.
    is_inline = content_id and (item.number(tags.PID_ATTACH_FLAGS) or 0) & 4
    part = _part(data, "image/unknown" if is_inline else "application/octet-stream")
    disposition = "inline" if is_inline else "attachment"
    part.add_header("Content-Disposition", disposition, filename=("utf-8", "", one_line(name)))
    if content_id:
        part["Content-ID"] = f"<{content_id}>"
    return part


def _part(data: bytes, media_type: str, charset: str = "") -> Message:
    part = Message()
    part["Content-Type"] = f"{media_type}; charset={charset}" if charset else media_type
    part.set_payload(data)
    encode_base64(part)
    return part
