"""The document types, and the names and media types that suggest each."""

from typing import Literal, get_args

DocumentType = Literal[
    "html", "pdf", "word", "excel", "pptx", "ppt", "odt", "ods", "odp", "rtf", "epub",
    "webarchive", "image", "text", "markdown", "csv", "json", "xml",
]  # fmt: skip
TYPES: tuple[str, ...] = get_args(DocumentType)

EXTENSIONS = {
    "html": ".html .htm .xhtml .shtml .xht",
    "pdf": ".pdf",
    "word": ".docx .docm .dotx .dotm .doc .dot",
    "excel": ".xlsx .xlsm .xltx .xltm .xls .xlsb",
    "pptx": ".pptx .pptm .ppsx .ppsm .potx",
    "ppt": ".ppt .pps",
    "odt": ".odt .ott",
    "ods": ".ods .ots",
    "odp": ".odp .otp",
    "rtf": ".rtf",
    "epub": ".epub",
    "webarchive": ".webarchive",
    "image": ".png .jpg .jpeg .tif .tiff .bmp .gif .webp",
    "text": ".txt .text .log .rst",
    "markdown": ".md .markdown .mdown .mkd",
    "csv": ".csv .tsv .tab",
    "json": ".json .geojson .jsonld .jsonl .ndjson",
    "xml": ".xml .rss .atom .svg .rdf .xsd",
}
BY_EXTENSION = {ending: kind for kind, endings in EXTENSIONS.items() for ending in endings.split()}
# These have no signature, so a media type or a name decides between them.
TEXT_TYPES = frozenset({"html", "text", "markdown", "csv", "json", "xml"})

_BY_MEDIA_TYPE = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/pdf": "pdf",
    "text/markdown": "markdown",
    "text/x-markdown": "markdown",
    "text/csv": "csv",
    "application/csv": "csv",
    "text/tab-separated-values": "csv",
}


def type_of_media(media_type: str) -> str | None:
    """None for media types that servers give to anything, such as text/plain."""
    if media_type in _BY_MEDIA_TYPE:
        return _BY_MEDIA_TYPE[media_type]
    return next(
        (kind for kind in ("json", "xml") if media_type.endswith((f"/{kind}", f"+{kind}"))), None
    )
