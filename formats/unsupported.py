"""The formats that we recognise and cannot read, so that an error can name them."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Collection
from functools import cache
from typing import NamedTuple

from .errors import ErrorCode, ExtractionError

_AS_DOCX, _AS_XLSX, _AS_PPTX, _AS_PDF = (
    f"Save it as {kind}" for kind in ("docx", "xlsx", "pptx", "PDF")
)
_UNPACK, _DECODE, _AS_PNG = "Pack it as zip or tar", "Decode it", "Save it as PNG"
_XML = rb"(?:\s|<\?[^>]*>|<!--.*?-->)*+<"
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{60,}+\s++)*+[A-Za-z0-9+/]*+={0,2}")
_SHORTEST_BLOB = 400
# One block, with the comments and attributes that OpenSSL and bundles of certificates put above it.
_ARMOUR = (
    rb"(?:\s*+(?:#|Bag Attributes|Key Attributes|(?:subject|issuer) ?=)[^\n]*\n"
    rb"(?:[ \t]+[^\n]*\n)*+)*+\s*+---- ?-?BEGIN (?!PGP SIGNED)"
    rb"[A-Z0-9 ]*(?:KEY|CERTIFICATE|PGP|PKCS|CRL|CMS|PARAMETERS|ENCRYPTED)"
    rb"(?>.*?(?:---- ?-?END [^\n]*|\Z))"
)
_ONLY_ARMOUR = re.compile(rb"(?:%s)++\s*+" % _ARMOUR, re.S)


class Unsupported(NamedTuple):
    name: str
    advice: str = ""
    # Separated by spaces. They count only for binary data that nothing else identifies.
    extensions: str = ""
    # A regular expression that its first bytes match.
    signature: bytes = b""
    # A regular expression for the name of one of its zip members or OLE streams.
    part: str = ""

    def error(self) -> ExtractionError:
        advice = f"{self.advice}, or exclude it." if self.advice else "Exclude it."
        message = f"It is {self.name}, which sitesheaf does not read. {advice}"
        return ExtractionError(ErrorCode.UNSUPPORTED_TYPE, message)


FORMATS = (
    # Texts
    Unsupported("a Word 1 or Word 2 file", _AS_DOCX, signature=rb"[\x9b\xdb]\xa5[\x21-\x2f]\0"),
    Unsupported("a Word 5 file for the Macintosh", _AS_DOCX, signature=rb"\xfe[\x32\x34\x37]\0"),
    Unsupported("a Write or Word for DOS file", _AS_DOCX, ".wri", rb"[\x31\x32]\xbe\0\0\0\xab"),
    Unsupported(
        "a WordPerfect file", _AS_DOCX, ".wpd .wp .wp5 .wp6", rb"\xffWPC", "PerfectOffice_MAIN"
    ),
    Unsupported("a Microsoft Works file", _AS_DOCX, ".wps .xlr", part="MatOST|MN0|WksSSWorkBook"),
    Unsupported(
        "a Word Pro or Ami Pro file", _AS_DOCX, ".lwp", rb"WordPro\0|\[ver\]\s+\d\s+\[sty\]"
    ),
    Unsupported(
        "a Hangul file",
        _AS_DOCX,
        ".hwp",
        rb"HWP Document File",
        r"\x05HwpSummaryInformation|Contents/content\.hpf",
    ),
    Unsupported("a StarOffice 5 file", _AS_DOCX, part=r"Star(?:Writer|Calc|Draw)Document3?"),
    Unsupported(
        "an iWork file",
        "Export it for Office",
        ".pages .numbers .key",
        part=r"(?:[^/]+/)?Index(?:/Document\.iwa|\.zip)|index\.apxl(?:\.gz)?|buildVersionHistory\.plist",
    ),
    Unsupported("a OneNote file", _AS_PDF, ".one .onetoc2", rb"\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d"),
    # Slides and sheets
    Unsupported(
        "a PowerPoint 95 file", _AS_PPTX, part="Header|PersistentStorage Directory|Text_Content"
    ),
    Unsupported(
        "a PowerPoint 4 or older file",
        _AS_PPTX,
        signature=rb"\xed\xde\xad\x0b|\x0b\xad\xde\xed",
        part="PP40",
    ),
    Unsupported(
        "an Excel 4 or older file",
        _AS_XLSX,
        signature=rb"\x09[\0\x02\x04][\x04\x06]\0..[\x10\x20\x40\0][\0\x01]",
    ),
    Unsupported(
        "a Lotus 1-2-3 or Quattro Pro file",
        _AS_XLSX,
        ".wk1 .wk3 .wk4 .123 .wq1 .wb3 .qpw",
        rb"\0\0(?:\x02\0[\x04\x06]\x04|\x1a\0[\0-\x05]\x10)",
        "NativeContent_MAIN",
    ),
    Unsupported(
        "a SYLK or DIF sheet",
        _AS_XLSX,
        signature=rb'ID;P[^\n]*\n(?:[BCFOP];[A-Z][^\n]*\n){2}|TABLE\r?\n0,1\r?\n"',
    ),
    # Pages and drawings
    Unsupported("a PostScript file", _AS_PDF, signature=rb"\x04?%!(?:PS|\s*\n)|\xc5\xd0\xd3\xc6"),
    Unsupported("a printer's file", _AS_PDF, ".pcl .prn", rb"\x1b%-12345X|\x1bE\x1b"),
    Unsupported("an XPS file", _AS_PDF, ".xps .oxps", part=r".*\.fdseq"),
    Unsupported("a DjVu file", _AS_PDF, ".djvu .djv", rb"AT&TFORM"),
    Unsupported("a DVI file", _AS_PDF, ".dvi", rb"\xf7\x02\x01\x83\x92\xc0"),
    Unsupported("a Publisher file", _AS_PDF, ".pub", part="Quill"),
    Unsupported(
        "an InDesign file", _AS_PDF, ".indd", rb"\x06\x06\xed\xf5\xd8\x1d", r"designmap\.xml"
    ),
    Unsupported("a FrameMaker file", _AS_PDF, ".fm", rb"<(?:MIF|Maker|Book)File "),
    Unsupported(
        "a Visio drawing",
        _AS_PDF,
        ".vsd .vsdx",
        _XML + rb"VisioDocument\b",
        r"VisioDocument|visio/document\.xml",
    ),
    Unsupported(
        "a CAD drawing",
        _AS_PDF,
        ".dwg",
        rb"AC10\d\d\0|(?:999\r?\n[^\n]*\n)*\s*0\r?\nSECTION\r?\n\s*2\r?\n|ISO-10303-21;",
    ),
    Unsupported("a Microsoft Project file", _AS_PDF, ".mpp", part=r"Props(?:9|12|14)"),
    Unsupported(
        "a Kindle or Mobipocket book", "Convert it to EPUB", ".mobi .azw .azw3", rb".{60}BOOKMOBI"
    ),
    Unsupported("a Windows help file", _AS_PDF, ".chm .hlp", rb"ITSF\x03\0|\x3f\x5f\x03\0"),
    # Mail and archives
    Unsupported(
        "an Outlook data file (pst or ost)", "Export it as mbox", ".pst .ost", rb"!BDN....S[MO]"
    ),
    Unsupported("an Outlook Express mailbox", "Export it as mbox", ".dbx", rb"\xcf\xad\x12\xfe"),
    Unsupported("an MMDF mailbox", "Export it as mbox", signature=rb"\x01{4}\r?\n"),
    Unsupported("a Thunderbird index or address book", signature=rb"// <!-- <mdb:mork:"),
    Unsupported("an Outlook attachment (winmail.dat)", "Unpack it", signature=rb"\x78\x9f\x3e\x22"),
    Unsupported("a 7z archive", _UNPACK, ".7z", rb"7z\xbc\xaf\x27\x1c"),
    Unsupported("a rar archive", _UNPACK, ".rar", rb"Rar!\x1a\x07"),
    Unsupported("a cabinet archive", _UNPACK, ".cab", rb"MSCF\0\0\0\0"),
    Unsupported(
        "a Zstandard, LZ4 or compress file",
        "Unpack it",
        ".zst .lz4",
        rb"\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|\x1f\x9d[\x89-\x90]",
    ),
    Unsupported("a disk image", "Copy its files out", ".iso .dmg .vhd .vhdx .vmdk"),
    # Bytes written as text
    Unsupported(
        "a uuencoded file",
        _DECODE,
        signature=rb"\s*begin(?:-base64)? [0-7]{3,4} [^\n]+\n(?:[!-`][ -`]*|[\w+/=]{40,})\r?\n",
    ),
    Unsupported(
        "a BinHex or yEnc file",
        _DECODE,
        signature=rb"\s*(?:\(This file must be converted with BinHex|=ybegin )",
    ),
    Unsupported("a data URL", _DECODE, signature=rb"\s*data:[\w/+.;=-]*;base64,"),
    Unsupported(
        "firmware in Intel or Motorola hex",
        signature=rb"(?::[0-9A-F]{10,}\r?\n){3}|S0[0-9A-F]{2}0000[0-9A-F]+\r?\nS[1-3][0-9A-F]{8}",
    ),
    # Others
    Unsupported(
        "a database",
        "Export its tables as CSV",
        ".mdb .accdb .sqlite .dbf .parquet",
        rb"SQLite format 3\0|\0\x01\0\0Standard (?:Jet|ACE) DB|PAR1\x15",
    ),
    Unsupported(
        "a HEIF, AVIF or JPEG 2000 picture",
        _AS_PNG,
        ".heic .heif .avif .jp2",
        rb"\0\0\0.(?:ftyp(?:hei[cx]|mif1|avif)|jP  )",
    ),
    Unsupported("a Photoshop file", _AS_PNG, ".psd", rb"8BPS\0"),
    Unsupported(
        "a Windows metafile", _AS_PNG, ".wmf .emf", rb"\xd7\xcd\xc6\x9a|\x01\0\0\0.{36} EMF"
    ),
    Unsupported(
        "an XPM, XBM or Netpbm picture",
        _AS_PNG,
        ".pbm .pgm .ppm",
        rb"/\* XPM \*/|#define \w+_width \d+\s+#define \w+_height \d+\s+static [\w ]+_bits"
        rb"|P[1-6]\r?\n(?:#[^\n]*\n)*\d+ \d+\r?\n",
    ),
    Unsupported(
        "a sound or video file",
        "Transcribe it",
        ".mp3 .aac .wma .wmv .mpg",
        rb"ID3[\x02-\x04]\0|OggS\0|fLaC[\0\x80]|RIFF....(?:WAVE|AVI )|\0\0\0.ftyp|\x1a\x45\xdf\xa3",
    ),
    Unsupported(
        "a program",
        extensions=".exe .dll .msi .jar .apk .whl",
        signature=rb"MZ.[\0\x01]|\x7fELF|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe",
    ),
)
_IN_BASE64 = Unsupported("a file in base64", _DECODE)
_SPLIT_ZIP = Unsupported("a piece of a split zip", "Join the pieces")
# The end of a zip's directory, on a piece other than the first.
_LAST_PIECE = re.compile(rb"PK\x05\x06(?!\0\0).{16}\0\0", re.S)
_IN_ARMOUR = Unsupported("a key, certificate or encrypted message in PEM or PGP armour")


def refuse_by_signature(head: bytes, data: bytes) -> None:
    """Raise if the first bytes show such a format. Prose after a key or base64 is worth reading."""
    head, data = head.removeprefix(BOM_UTF8), data.removeprefix(BOM_UTF8)
    for signature, each in _signatures():
        if signature.match(head):
            raise each.error()
    if head.startswith(b"PK\x07\x08") or _LAST_PIECE.fullmatch(data[-22:]):
        raise _SPLIT_ZIP.error()
    if b"BEGIN " in head and _ONLY_ARMOUR.fullmatch(data):
        raise _IN_ARMOUR.error()
    if is_base64(head.decode("latin-1")) and is_base64(data.decode("latin-1")):
        raise _IN_BASE64.error()


def refuse_by_parts(names: Collection[str]) -> None:
    _refuse(lambda each: each.part and any(map(re.compile(each.part, re.I).fullmatch, names)))


def refuse_by_extension(extension: str) -> None:
    _refuse(lambda each: extension in each.extensions.split())


def is_base64(text: str) -> bool:
    """True for a long text that is all base64. Lists of hashes, paths or genes are not."""
    if len(text) < _SHORTEST_BLOB or not _BASE64.fullmatch(text.strip()):
        return False
    # An encoder wraps its lines at one width.
    if len(set(map(len, text.split()[:-1]))) > 1:
        return False
    return all(re.search(kind, text) for kind in ("[g-z]", "[G-Z]", "[0-9]"))


@cache
def _signatures() -> list[tuple[re.Pattern[bytes], Unsupported]]:
    return [(re.compile(each.signature, re.S), each) for each in FORMATS if each.signature]


def _refuse(is_match: Callable[[Unsupported], object]) -> None:
    if found := next(filter(is_match, FORMATS), None):
        raise found.error()
