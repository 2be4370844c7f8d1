"""The structure that a tagged PDF states for the marked content of a page."""

import ctypes
from itertools import count
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..layout.sheet import Tag

_HEADING_LEVELS = {"Title": 1, **{f"H{level}": level for level in range(1, 7)}}
_PARAGRAPHS = {"P", "H", "LI", "TD", "TH", "Caption", "TOCI", "BlockQuote", *_HEADING_LEVELS}


def page_tags(page: pdfium.PdfPage) -> dict[int, Tag]:
    """By the id of the marked content."""
    tree = raw.FPDF_StructTree_GetForPage(page)
    if not tree:
        return {}
    tags: dict[int, Tag] = {}
    numbers = count(1)
    try:
        roots = range(raw.FPDF_StructTree_CountChildren(tree))
        pending = [(raw.FPDF_StructTree_GetChildAtIndex(tree, index), Tag(0)) for index in roots]
        while pending:
            element, outer = pending.pop()
            if not element:
                continue
            tag = _within(outer, _role(element), next(numbers))
            for index in range(raw.FPDF_StructElement_CountChildren(element)):
                if child := raw.FPDF_StructElement_GetChildAtIndex(element, index):
                    pending.append((child, tag))
                elif (mark := raw.FPDF_StructElement_GetChildMarkedContentID(element, index)) >= 0:
                    tags[mark] = tag
    finally:
        raw.FPDF_StructTree_Close(tree)
    return tags


def _role(element: Any) -> str:
    buffer = ctypes.create_string_buffer(64)
    length = raw.FPDF_StructElement_GetType(element, buffer, len(buffer))
    return buffer.raw[:length].decode("utf-16-le", "replace").rstrip("\0")


def _within(outer: Tag, role: str, number: int) -> Tag:
    if role == "Table":
        return Tag(number, table=number)
    if role == "TR":
        return outer._replace(row=number)
    if role in ("TD", "TH"):
        return outer._replace(paragraph=number, cell=number)
    if role in _HEADING_LEVELS:
        return outer._replace(paragraph=number, heading_level=_HEADING_LEVELS[role])
    return outer._replace(paragraph=number) if role in _PARAGRAPHS else outer
