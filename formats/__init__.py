"""Bytes in, Document out. Nothing here imports Scrapy, opens a connection or keeps state."""

from typing import TYPE_CHECKING, Any

from .errors import ExtractionError
from .model import Code, Document, Heading, Paragraph, PartStart, Reading, Table
from .readers import Reader
from .source import Options, Source

if TYPE_CHECKING:
    from .loading import load

__all__ = [
    "Code",
    "Document",
    "ExtractionError",
    "Heading",
    "Options",
    "Paragraph",
    "PartStart",
    "Reader",
    "Reading",
    "Source",
    "Table",
    "load",
]


def __getattr__(name: str) -> Any:
    # What only reads a state imports this package too, and needs no detection or renderer.
    if name != "load":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .loading import load

    return load
