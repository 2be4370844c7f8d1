"""Read a mail: its sender, recipients, date and subject, its body once, and its attachments."""

import mimetypes
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from io import BytesIO

from ..errors import damaged
from ..html.blocks import html_blocks
from ..html.page import parse_page
from ..html.regions import keep_regions
from ..model import Block, Paragraph, Reading
from ..readers import readers
from ..source import Options, Source
from ..text.decoding import decode
from ..unsupported import Unsupported
from .archives import is_ole
from .members import DAMAGED, Member, MemberNames
from .mime import decoded_payload, file_name, header, parse_message, root_of, source_of, subparts

_BODY_TYPES = ("text/html", "text/rtf", "text/plain")
_WITHOUT_CONTENT = re.compile(
    r"application/(?:x-)?(?:pkcs7|pgp)-signature|application/applefile|message/external-body"
)
_SEALED = re.compile(r"multipart/encrypted|application/(?:x-)?pkcs7-mime")
# The fields of a bounce, a read receipt or a complaint, which say whom it concerns and why.
_REPORT = re.compile(
    r"message/(?:global-)?(?:delivery-status|disposition-notification|feedback-report)"
)
# A uuencoded file, a part of a mail that is quoted raw, git's binary patch, or PGP's armour.
_ENCODED = re.compile(
    rb"^(?:begin(?:-base64)? [0-7]{3,4} (?P<name>[^\r\n]+)\r?\n"
    rb"(?:(?P<base64>(?:[A-Za-z0-9+/]++={0,2}\r?\n)++)====|(?:[ -`]*\r?\n)++end\b)"
    rb"|(?i:content-transfer-encoding: *base64)[ \r]*\n(?:[^\r\n]++\r*\n){0,9}+"
    rb"(?:[ \r]*+\n|[A-Za-z0-9+/=]{60,}+|(?<=\n)[A-Za-z0-9+/=]++(?=[ \r]*\n\s*--))++"
    rb"|(?:(?<=GIT binary patch\n)|(?<=GIT binary patch\r\n))"
    rb"(?:(?:\r?\n)?(?:literal|delta) \d+\r?\n(?:[A-Za-z](?:[!-~]{5})++\r?\n)++){1,2}"
    rb"|-----BEGIN PGP (?P<armour>MESSAGE|SIGNATURE|PUBLIC KEY BLOCK)-----"
    rb"[^\n]*\n(?:(?!-----)[^\n]*\n)++-----END PGP [A-Z ]+-----)",
    re.M,
)
# In pixels. A picture in the body that is narrower or lower is a logo, an icon or a banner.
_LEAST_WIDTH, _LEAST_HEIGHT = 500, 300
# Outlook's names for the pictures in a body. A reply may turn them into attachments.
_PASTED_NAME = re.compile(r"(?:image\d{3}|Outlook-[\w ]+)\.(?:png|jpe?g|gif)", re.I)
_UNSHOWN = re.compile(
    rb"<(style|script|title)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|<[^<>]*>|&nbsp;|&#160;|\xc2\xa0",
    re.I | re.S,
)
_PICTURE_TAG = re.compile(rb"<img\b[^<>]*>", re.I)
_CONTENT_ID = re.compile(rb"cid:([^\s\"'>]+)")
_WIDTH = re.compile(rb"\bwidth\s*[=:]\s*[\"']?(\d{1,5})(?![\d.]*(?:%|in|cm|em))", re.I)


@dataclass
class _Parts:
    """A message's parts, by what a mail program does with them."""

    bodies: list[Message] = field(default_factory=list)
    files: list[Message] = field(default_factory=list)
    invitations: list[Message] = field(default_factory=list)
    is_sealed: bool = False

    def add(self, part: Message) -> None:
        kind, parts = part.get_content_type(), subparts(part)
        if _SEALED.fullmatch(kind):
            self.is_sealed = True
        elif kind == "multipart/alternative" and parts:
            self._add_alternatives(parts)
        elif kind == "multipart/related" and parts:
            self.add(root := root_of(part))
            for other in parts:
                if other is not root and other.get_content_type() != "text/css":
                    self.add(other)
        elif kind.startswith("multipart/") and parts:
            for each in parts:
                self.add(each)
        elif kind.startswith("multipart/"):
            # Its boundary is missing.
            self.bodies.append(part)
        elif _REPORT.fullmatch(kind):
            self.bodies += (_report(parse_message(_forwarded(part, each))) for each in parts)
        elif kind == "text/plain" and not _is_file(part):
            self._add_text(part)
        elif kind == "text/calendar" and not _is_file(part):
            self.invitations.append(part)
        elif kind in _BODY_TYPES and not _is_file(part):
            self.bodies.append(part)
        elif not _WITHOUT_CONTENT.fullmatch(kind):
            self.files.append(part)

    def _add_text(self, part: Message) -> None:
        """Add a plain body, without the files and the ciphers that are encoded within it."""
        data = decoded_payload(part)
        if not _ENCODED.search(data):
            self.bodies.append(part)
            return
        for found in _ENCODED.finditer(data):
            self.is_sealed |= found["armour"] == b"MESSAGE"
            if found["name"]:
                self.files.append(file := Message())
                file.add_header("Content-Disposition", "attachment", filename=decode(found["name"]))
                file["Content-Type"] = "application/octet-stream"
                file["Content-Transfer-Encoding"] = "base64" if found["base64"] else "x-uuencode"
                file.set_payload((found["base64"] or found[0]).decode("ascii", "surrogateescape"))
        self.bodies.append(rest := Message())
        rest["Content-Type"] = header(part, "Content-Type")
        rest.set_payload(_ENCODED.sub(b"", data).decode("ascii", "surrogateescape"))

    def _add_alternatives(self, alternatives: list[Message]) -> None:
        """Take the richest form of the body that has text, and the files of every form."""
        forms = [_Parts() for _ in alternatives]
        for form, alternative in zip(forms, alternatives, strict=True):
            form.add(alternative)
        self.is_sealed |= any(form.is_sealed for form in forms)
        self.bodies += max(reversed(forms), key=lambda form: form._richness()).bodies
        self.invitations += (each for form in forms for each in form.invitations)
        # A form that is not a body, such as AMP, repeats the body.
        has_body = any(form.bodies for form in forms)
        self.files += (
            file
            for form in forms
            for file in form.files
            if file_name(file) or form.bodies or not has_body
        )

    def _richness(self) -> int:
        kinds = {body.get_content_type() for body in self.bodies if _has_words(body)}
        return len(kinds) + ("text/html" in kinds)


def read(source: Source, options: Options) -> Reading:
    data = source.data
    if is_ole(data):
        from .outlook import as_mime

        data = as_mime(data)
    message, parts = parse_message(data), _Parts()
    if message.get_content_type() == "message/partial":
        raise Unsupported("one piece of a mail that was split", "Join the pieces").error()
    parts.add(message)
    sender, subject, date = header(message, "From"), header(message, "Subject"), _date(message)
    fields = {"From": sender} | {name: header(message, name) for name in ("To", "Cc", "Bcc")}
    fields |= {"Date": date.isoformat(" ", "minutes") if date else header(message, "Date")}
    lines = [f"{name}: {value}" for name, value in (fields | {"Subject": subject}).items() if value]
    reading = Reading([Paragraph("\n".join(lines))])
    for body in parts.bodies:
        reading.blocks += _body_blocks(body, options)
    for invitation in parts.invitations:
        from ..plain.cards import invitation_blocks

        # Its notes repeat the body, but Outlook says only here when and where to meet.
        has_body = any(map(_has_words, parts.bodies))
        reading.blocks += invitation_blocks(source_of(invitation), has_notes=not has_body)
    reading.attachments = list(_attachments(parts)) if parts.files else []
    reading.properties = {
        "title": subject,
        "author": _author(sender),
        "date": date and date.isoformat(),
    }
    if parts.is_sealed:
        reading.warnings.append("Its body is sealed with S/MIME or PGP, and was not read.")
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
        reading.warnings.append(f"{DAMAGED} or cut short, so text or attachments may be missing.")
    return reading


def _report(fields: Message) -> Message:
    """Return a report's fields, which the parser took for a message's headers, as a plain body."""
    lines = "".join(f"{name}: {header(fields, name)}\n" for name in dict.fromkeys(fields.keys()))
    return parse_message(
        b"Content-Type: text/plain\n\n%b\n%b" % (lines.encode(), decoded_payload(fields))
    )


def _author(sender: str) -> str:
    # A decoded name may hold a comma without quotes, at which `parseaddr` would split it.
    name = sender.partition("<")[0].strip('" ') if sender.endswith(">") else ""
    return name or next(filter(None, parseaddr(sender)), sender)


def _is_file(part: Message) -> bool:
    return part.get_content_disposition() == "attachment" or bool(file_name(part))


def _has_words(body: Message) -> bool:
    data = decoded_payload(body)
    if body.get_content_subtype() == "html":
        data = _UNSHOWN.sub(b"", re.split(rb"(?i)</head>", data, maxsplit=1)[-1])
    return bool(data.strip())


def _date(message: Message) -> datetime | None:
    try:
        return parsedate_to_datetime(header(message, "Date"))
    except (ValueError, OverflowError):
        return None


def _body_blocks(body: Message, options: Options) -> list[Block]:
    source = source_of(body)
    if body.get_content_maintype() == "multipart" and re.search(
        rb"(?im)^content-type:", source.data
    ):
        raise damaged("mail", "the boundary between its parts is wrong")
    if source.media_type == "text/html":
        page = parse_page(source)
        # A mail has no navigation to leave out, and the user's selectors are meant for a site.
        return html_blocks(keep_regions(page, Options()), page)
    if source.media_type == "text/rtf":
        return readers()["rtf"].function()(source, options).blocks
    text = re.sub("\r\n?", "\n", decode(source.data, source.charset))
    if str(body.get_param("format")).lower() == "flowed":
        text = _unwrapped(text, deletes_space=str(body.get_param("delsp")).lower() == "yes")
    return [Paragraph(paragraph) for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]


def _unwrapped(text: str, deletes_space: bool) -> str:
    """Join the lines of `format=flowed`, in which a space at a line's end continues it."""
    pieces: list[str] = []
    open_quote = None
    for line in text.split("\n"):
        quote = line[: len(line) - len(line.lstrip(">"))]
        said = line.removeprefix(quote).removeprefix(" ")
        # An answer never continues what it quotes, even if that ends with a space.
        if quote == open_quote and said not in ("", "-- "):
            pieces[-1] = pieces[-1][:-1] if deletes_space else pieces[-1]
            pieces.append(said)
        else:
            pieces.append(f"\n{line if quote else said}")
        open_quote = quote if said.endswith(" ") and said.strip() and said != "-- " else None
    return "".join(pieces)[1:]


def _attachments(parts: _Parts) -> Iterator[Member]:
    names, shown = MemberNames(), _shown_widths(parts.bodies)
    for part in parts.files:
        source = source_of(part)
        data, name, kind = source.data, source.name, source.media_type
        if inner := subparts(part):
            kind = "message/rfc822"
            try:
                data = _forwarded(part, inner[0])
            except ValueError as error:
                yield Member(names.add(name or "message.eml"), 0, error=damaged("mail", error))
                continue
            title = name or header(parse_message(data), "Subject").replace("/", " ")[:100]
            name = f"{title.removesuffix('.eml') or 'message'}.eml"
        # A subject may start with a dot, which would mark a hidden file.
        name = re.sub(r"^\.", "_", name) if name.endswith(".eml") else name
        if data and not _is_decoration(part, data, shown):
            name = names.add(name or f"attachment{mimetypes.guess_extension(kind) or ''}")
            yield Member(name, len(data), data, kind, source.charset)


def _forwarded(part: Message, inner: Message) -> bytes:
    # The standard forbids to encode a forwarded message, so the parser has not decoded it.
    if header(part, "Content-Transfer-Encoding").lower() == "base64" and not inner.keys():
        return b64decode(str(inner.get_payload()) + "==")
    return inner.as_bytes(policy=inner.policy.clone(max_line_length=None))


def _shown_widths(bodies: list[Message]) -> dict[str, int | None]:
    """Return the ids of the pictures that the body shows, each with its width if it states one."""
    tags = (tag for body in bodies for tag in _PICTURE_TAG.findall(decoded_payload(body)))
    return {
        found[1].decode("latin-1"): int(width[1]) if (width := _WIDTH.search(tag)) else None
        for tag in tags
        if (found := _CONTENT_ID.search(tag))
    }


def _is_decoration(part: Message, data: bytes, shown: dict[str, int | None]) -> bool:
    """True for a picture within the body that is too small to be a scan or a screenshot."""
    content_id = header(part, "Content-ID").strip("<>")
    is_attached = part.get_content_disposition() == "attachment" or not (
        content_id or part.get_content_disposition()
    )
    is_shown = content_id in shown or _PASTED_NAME.fullmatch(file_name(part))
    if not is_shown and (is_attached or part.get_content_maintype() != "image"):
        return False
    from PIL import Image

    with suppress(Exception), Image.open(BytesIO(data)) as picture:
        width = min(picture.width, shown.get(content_id) or picture.width)
        return width < _LEAST_WIDTH or picture.height < _LEAST_HEIGHT
    return True
