"""A PDF's bookmarks, and the links on its pages."""

import ctypes
from bisect import bisect_left, bisect_right
from contextlib import suppress
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..layout.geometry import Box
from ..layout.sheet import Bookmark, Word
from .frame import Frame
from .glyphs import normal_letters


def bookmarks(pdf: pdfium.PdfDocument) -> list[Bookmark]:
    found = []
    for item in pdf.get_toc():
        destination = item.get_dest()
        index = destination.get_index() if destination else None
        if index is not None:
            with suppress(UnicodeError):
                found.append(Bookmark(normal_letters(item.get_title()), item.level + 1, index))
    return found


def add_links(
    pdf: pdfium.PdfDocument, page: pdfium.PdfPage, frame: Frame, words: list[Word]
) -> None:
    """Give each word the address outside the document that a click on it opens."""
    position, link = ctypes.c_int(), raw.FPDF_LINK()
    from_top: list[Word] = []
    while raw.FPDFLink_Enumerate(page, position, link):
        if not (url := _address(pdf, link)):
            continue
        from_top = from_top or sorted(words, key=lambda word: word.middle_y)
        for area in _areas(link, frame):
            first = bisect_left(from_top, area.top, key=lambda word: word.middle_y)
            last = bisect_right(from_top, area.bottom, key=lambda word: word.middle_y)
            for word in from_top[first:last]:
                shared = min(word.right, area.right) - max(word.left, area.left)
                if shared > 0.5 * min(word.width, area.width):
                    word.url = url


def _address(pdf: pdfium.PdfDocument, link: Any) -> str:
    action = raw.FPDFLink_GetAction(link)
    if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
        return ""
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(pdf, action, None, 0))
    raw.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer))
    return buffer.value.decode(errors="replace").strip()


def _areas(link: Any, frame: Frame) -> list[Box]:
    """A link that wraps has an area for each line."""
    areas, quad, box = [], raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    for index in range(raw.FPDFLink_CountQuadPoints(link)):
        raw.FPDFLink_GetQuadPoints(link, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        areas.append(frame.box(min(xs), min(ys), max(xs), max(ys)))
    raw.FPDFLink_GetAnnotRect(link, box)
    return areas or [frame.box(box.left, box.bottom, box.right, box.top)]
