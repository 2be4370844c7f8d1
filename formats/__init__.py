"""Bytes in, Document out. Nothing here imports Scrapy, opens a connection or keeps state."""

from .errors import ExtractionError
from .loading import load
from .model import Code, Document, Heading, Paragraph, PartStart, Reading, Table
from .readers import Reader
from .source import Options, Source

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
