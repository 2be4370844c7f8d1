"""The document types: how each is recognised, and the reader that reads it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points, version

from .model import Reading
from .source import Options, Source

ENTRY_POINT_GROUP = "sitesheaf.readers"


@dataclass(frozen=True)
class Reader:
    type: str
    # The function, or the name of a module that has it as `read`, to be imported when needed.
    read: Callable[[Source, Options], Reading] | str
    # Each separated by spaces.
    extensions: str = ""
    media_types: str = ""
    # A regular expression that its first bytes match.
    signature: bytes = b""
    # Raise it when the same bytes give another text, and stored documents are read again.
    version: int = 1
    # The installed packages whose upgrade has the same effect.
    libraries: str = ""
    # Text has no signature, so a media type or a name decides between the text types.
    is_text: bool = False

    def function(self) -> Callable[[Source, Options], Reading]:
        return (
            import_module(self.read, __package__).read if isinstance(self.read, str) else self.read
        )

    def full_version(self) -> str:
        return " ".join([str(self.version), *map(version, self.libraries.split())])


_BUILT_IN = (
    Reader(
        "html",
        ".html.reader",
        ".html .htm .xhtml .shtml .xht",
        "text/html application/xhtml+xml",
        version=4,
        libraries="turbohtml",
        is_text=True,
    ),
    Reader(
        "pdf",
        ".pdf.reader",
        ".pdf",
        "application/pdf",
        signature=rb"(?:\xef\xbb\xbf)?[\s\0]*%PDF-",
        version=2,
        libraries="pypdfium2",
    ),
    # Zip and OLE files are recognised by what they hold; see `containers/archives.py`.
    Reader(
        "word",
        ".office.word",
        ".docx .docm .dotx .dotm .doc .dot",
        version=2,
        libraries="office-oxide",
    ),
    Reader(
        "excel",
        ".office.excel",
        ".xlsx .xlsm .xltx .xltm .xls .xlsb",
        version=2,
        libraries="python-calamine",
    ),
    Reader("pptx", ".office.slides", ".pptx .pptm .ppsx .ppsm .potx", version=2),
    Reader("ppt", ".office.binary.ppt", ".ppt .pps", version=2),
    Reader("odt", ".office.odf.text", ".odt .ott .fodt", version=2),
    Reader(
        "ods", ".office.odf.spreadsheet", ".ods .ots .fods", version=2, libraries="python-calamine"
    ),
    Reader("odp", ".office.odf.presentation", ".odp .otp .fodp", version=2),
    Reader("epub", ".containers.epub", ".epub", version=3, libraries="turbohtml"),
    Reader(
        "rtf", ".office.rtf.reader", ".rtf", signature=rb"(?:\xef\xbb\xbf)?\s*\{\\rtf", version=2
    ),
    Reader(
        "webarchive",
        ".containers.webarchive",
        ".webarchive .mhtml .mht",
        "multipart/related application/x-mimearchive",
        signature=rb"bplist00|\s*<\?xml.{0,400}<plist.{0,200}<key>WebMainResource<",
        version=3,
        libraries="turbohtml",
    ),
    # See `containers/bundles.py` for zips, mailboxes, and the tars in gzip.
    Reader(
        "archive",
        ".containers.unpacking",
        ".zip .tar .tgz .tbz2 .txz .mbox .mbx",
        "application/zip application/x-zip-compressed application/x-tar application/mbox",
        signature=rb"(?=.{0,156}\0).{257}ustar|BZh[1-9]1AY&SY|\xfd7zXZ\0",
    ),
    Reader(
        "mail",
        ".containers.mail",
        ".eml .emlx .msg",
        "message/rfc822",
        libraries="turbohtml",
        is_text=True,
    ),
    Reader(
        "image",
        ".ocr.image",
        ".png .jpg .jpeg .tif .tiff .bmp .gif .webp",
        signature=rb"\x89PNG\r\n|\xff\xd8\xff|II[*+]\0|MM\0[*+]|GIF8[79]a|RIFF....WEBP"
        rb"|BM....\0\0\0\0",
        version=2,
    ),
    Reader("text", ".plain.text", ".txt .text .log .rst", version=4, is_text=True),
    Reader(
        "markdown",
        ".plain.markdown",
        ".md .markdown .mdown .mkd",
        "text/markdown text/x-markdown",
        version=2,
        is_text=True,
    ),
    Reader(
        "csv",
        ".plain.csv",
        ".csv .tsv .tab",
        "text/csv application/csv text/tab-separated-values",
        version=2,
        is_text=True,
    ),
    Reader("json", ".plain.json", ".json .geojson .jsonld .jsonl .ndjson", version=2, is_text=True),
    Reader("xml", ".plain.xml", ".xml .rss .atom .svg .rdf .xsd", version=2, is_text=True),
    Reader(
        "notebook",
        ".plain.notebook",
        ".ipynb",
        "application/x-ipynb+json",
        libraries="turbohtml",
        is_text=True,
    ),
    Reader(
        "subtitles",
        ".plain.subtitles",
        ".srt .vtt .sbv .ass .ssa .ttml .dfxp .sami",
        "text/vtt application/x-subrip application/ttml+xml",
        is_text=True,
    ),
    # Only their first lines tell these. With endings, every "Add to calendar" link on a site would
    # count as a link to a document.
    Reader("calendar", ".plain.cards", libraries="turbohtml", is_text=True),
    Reader("contacts", ".plain.cards", libraries="turbohtml", is_text=True),
)


class BrokenReader(Exception):
    """Another package has registered a reader that cannot be loaded."""


@cache
def supplied_readers() -> tuple[Reader, ...]:
    """Return the readers that other packages register."""
    supplied = []
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        subject = f"The reader {entry_point.name} ({entry_point.value})"
        try:
            reader = entry_point.load()
        except Exception as error:
            message = f"{subject} cannot be loaded: {error!r}. Fix or uninstall its package."
            raise BrokenReader(message) from error
        if not isinstance(reader, Reader):
            raise BrokenReader(f"{subject} is not a sitesheaf.formats.Reader. Fix its package.")
        supplied.append(reader)
    return tuple(supplied)


@cache
def readers() -> dict[str, Reader]:
    """Return the readers by type. Another package's reader replaces ours of the same type."""
    return {reader.type: reader for reader in (*_BUILT_IN, *supplied_readers())}


def type_of_name(name: str) -> str | None:
    """Return the type that the ending of a file's name or a path suggests."""
    _, dot, ending = name.rpartition(".")
    return _types_by_label().get(dot + ending.lower()) if dot else None


def type_of_media(media_type: str) -> str | None:
    """Return the type for a media type, or None for one that says nothing, such as text/plain."""
    if "/" in media_type and media_type in _types_by_label():
        return _types_by_label()[media_type]
    for kind in ("json", "xml"):
        if media_type.endswith((f"/{kind}", f"+{kind}")):
            return kind
    return None


@cache
def _types_by_label() -> dict[str, str]:
    return {
        label: reader.type
        for reader in (*_BUILT_IN, *supplied_readers())
        for label in f"{reader.extensions} {reader.media_types}".lower().split()
    }


@cache
def signatures() -> dict[str, bytes]:
    """Return the signatures by type, other packages' first."""
    signed = [reader for reader in (*supplied_readers(), *_BUILT_IN) if reader.signature]
    return {reader.type: reader.signature for reader in signed}
