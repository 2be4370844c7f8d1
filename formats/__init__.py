"""Bytes in, Document out. Nothing here knows of Scrapy, the network or state."""

from .errors import ExtractionError
from .loading import load
from .model import Document

__all__ = ["Document", "ExtractionError", "load"]
