"""Read the events of an iCalendar file and the contacts of a vCard, without their encoded files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from quopri import decodestring
from typing import NamedTuple

from ..errors import damaged
from ..model import Block, Heading, Paragraph, Reading, plain
from ..source import Options, Source
from ..text.decoding import decode, decoded
from .markdown import fragment_blocks

# The two formats share these few rules. icalendar does not know the quoted-printable of phones'
# cards, and vobject would bring three more packages.
_LINE_END = re.compile(rb"\r++\n?")
_FOLD = re.compile(rb"\n[ \t]")
_QUOTED_PRINTABLE = re.compile(rb"^[^:\n]*QUOTED-PRINTABLE[^:\n]*:(?:.*=\n)++", re.I | re.M)
_LINE = re.compile(r'^(?:[\w-]+\.)?([\w-]+)((?:;(?:"[^"\n]*"|[^";:\n])*+)*+):(.*)', re.M)
_PARAMETER = re.compile(r';(?:([\w-]+)=)?((?:"[^"]*"|[^";])*)')
_ESCAPE = re.compile(r"\\([nN\\,;:])")
_TIME = re.compile(r"\b(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)\d\d(Z?))?\b")
_HTML = re.compile(r"</(?:a|b|p|li|div|span)>|<br ?/?>", re.I)
_BEFORE_ADDRESS = re.compile(r"<(?=[\w.+-]++@|https?://|mailto:|tel:)", re.I)
_DATA_URL = re.compile(r"data:[\w/+.-]*[;,]")

_CARDS = ("VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY", "VCARD")
_TITLES, _NOTES = ("SUMMARY", "FN"), ("DESCRIPTION", "NOTE")
# What only programs use. Some of it changes with every export.
_UNSHOWN = re.compile(
    r"UID|DTSTAMP|CREATED|LAST-MODIFIED|REV|SEQUENCE|VERSION|PRODID|CLASS|TRANSP|PRIORITY|X-.*"
)
_TIMES = {
    "DTSTART": "Start",
    "DTEND": "End",
    "DUE": "Due",
    "COMPLETED": "Completed",
    "RRULE": "Repeats",
    "RDATE": "Also on",
    "EXDATE": "Not on",
    "RECURRENCE-ID": "Instead of",
    "BDAY": "Birthday",
}
_PARTED = {"N": "Name", "ADR": "Address", "ORG": "Organization"}
_LABELS = _TIMES | _PARTED | {"TEL": "Telephone", "URL": "URL"}


class _Field(NamedTuple):
    name: str
    parameters: dict[str, str]
    value: str


def read(source: Source, options: Options) -> Reading:
    text, warnings = _unfolded(source)
    if not re.search(
        r"END:V(?:CALENDAR|CARD)", text.rstrip()[-1000:].rpartition("BEGIN:")[2], re.I
    ):
        raise damaged("a calendar or contacts", "its end is missing")
    blocks = _blocks(text, has_notes=True)
    titles = [plain(block.text) for block in blocks if isinstance(block, Heading)]
    return Reading(blocks, {"title": titles[0]} if len(set(titles)) == 1 else {}, warnings)


def invitation_blocks(source: Source, has_notes: bool) -> list[Block]:
    return _blocks(_unfolded(source)[0], has_notes)


def _unfolded(source: Source) -> tuple[str, list[str]]:
    # A line may be folded in the middle of a character, except in UTF-16.
    is_wide = b"\0" in source.data[:4]
    data = decode(source.data).encode() if is_wide else source.data
    data = _LINE_END.sub(b"\n", data)
    data = _QUOTED_PRINTABLE.sub(lambda lines: lines[0].replace(b"=\n", b""), data)
    return decoded(_FOLD.sub(b"", data), "utf-8" if is_wide else source.charset)


def _blocks(text: str, has_notes: bool) -> list[Block]:
    blocks: list[Block] = []
    # The components that are open. Alarms and time zones have fields of the same names.
    opened: list[tuple[str, list[_Field]]] = [("", [])]
    for field in _fields(text):
        if field.name == "BEGIN":
            opened.append((field.value.upper(), []))
        elif field.name != "END":
            opened[-1][1].append(field)
        elif len(opened) > 1:
            kind, fields = opened.pop()
            blocks += _card(fields, has_notes) if kind in _CARDS else []
    return blocks


def _fields(text: str) -> Iterator[_Field]:
    for name, stated, value in _LINE.findall(text):
        parameters: dict[str, str] = {}
        for key, given in _PARAMETER.findall(stated):
            # vCard 2.1 leaves out a parameter's name.
            is_encoding = given.upper() in ("BASE64", "QUOTED-PRINTABLE")
            key = "ENCODING" if is_encoding else key.upper() or "TYPE"
            parameters[key] = f"{parameters.get(key, '')},{given}".replace('"', "").strip(",")
        encoding = parameters.get("ENCODING", "").upper()
        if encoding == "QUOTED-PRINTABLE":
            value = decode(decodestring(value.encode()), parameters.get("CHARSET", ""))
        if value.strip() and encoding not in ("B", "BASE64") and not _DATA_URL.match(value):
            yield _Field(name.upper(), parameters, value.strip())


def _card(fields: list[_Field], has_notes: bool) -> list[Block]:
    blocks: list[Block] = [Heading(_text(each), 2) for each in fields if each.name in _TITLES]
    apart = (*_TITLES, *_NOTES, *(["N"] if blocks else []))
    listed = (each for each in fields if not (each.name in apart or _UNSHOWN.fullmatch(each.name)))
    start = next((each.value for each in fields if each.name == "DTSTART"), "")
    blocks.append(Paragraph("\n".join(filter(None, (_line(each, start) for each in listed)))))
    notes = [each for each in fields if each.name in _NOTES]
    notes = notes or [each for each in fields if each.name == "X-ALT-DESC"]
    for note in map(_text, notes if has_notes else ()):
        if _HTML.search(note):
            blocks += fragment_blocks(_BEFORE_ADDRESS.sub("&lt;", note).replace("\n", "<br>"))
        else:
            blocks += map(Paragraph, re.split(r"\n\s*\n", note))
    return blocks


def _line(field: _Field, start: str) -> str:
    name, parameters, _ = field
    value = re.sub(r"(?i)^(?:mailto|tel):", "", _text(field))
    if name == "DTEND" and len(value) == 8 and value != start:
        # A whole day's event states the day after its last, except from some programs.
        with suppress(ValueError, OverflowError):
            value = str(date.fromisoformat(value) - timedelta(days=1))
    if name in _TIMES:
        value = _TIME.sub(_readable_time, value)
    if parameters.get("CN", value) != value:
        value = f"{parameters['CN']} <{value}>"
    remark = (
        parameters.get("TZID") or (parameters.get("PARTSTAT") or parameters.get("TYPE", "")).lower()
    )
    label = _LABELS.get(name, name.capitalize())
    return value and f"{label}: {value}{remark and f' ({remark})'}"


def _readable_time(found: re.Match[str]) -> str:
    year, month, day, hour, minute, utc = found.groups("")
    return f"{year}-{month}-{day}{hour and f' {hour}:{minute}'}{utc and '+00:00'}"


def _text(field: _Field) -> str:
    parts = re.split(r"(?<!\\);", field.value) if field.name in _PARTED else [field.value]
    text = ", ".join(filter(None, parts)).replace("\r\n", "\n")
    return _ESCAPE.sub(lambda found: "\n" if found[1] in "nN" else found[1], text)
