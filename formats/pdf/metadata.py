"""Read what a PDF states beside its text: its properties, bookmarks and structure tags."""

import ctypes
import re
from codecs import utf_16_le_decode
from contextlib import suppress
from itertools import count, takewhile
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..layout.sheet import Bookmark, Tag
from ..model import Block, Heading, Paragraph, PartStart, plain
from . import lowlevel as fast
from . import tolerances as tol
from .fonts import normal_letters

# What programs write when the author gave nothing.
_PLACEHOLDER = re.compile(
    r"\(?(?:untitled|anonymous|unspecified|unknown|none|null|no title|title|unbenannt|sans titre"
    r"|sin título|senza titolo|无标题|無題)"
    r"(?:[ _-]?(?:document|presentation|spreadsheet))?[ _-]?\d*\)?"
    r"|(?:document|dokument|presentation|slide) ?\d+|book\d|powerpoint presentation|about:blank",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(
    r"Microsoft (?:Word|PowerPoint|Excel) - .*\.\w{3,4}"
    r"|\S*\.(?:docx?|pptx?|xlsx?|od[tps]|rtf|dvi|tex|indd|qx[dp]|pdf|ps|html?)",
    re.IGNORECASE,
)

_HEADING_LEVELS = {"Title": 1, **{f"H{level}": level for level in range(1, 7)}}
_PARAGRAPHS = {"P", "H", "LI", "TD", "TH", "Caption", "TOCI", "BlockQuote", *_HEADING_LEVELS}
_RoleBuffer = ctypes.c_char * 64


def stated_info(pdf: pdfium.PdfDocument) -> dict[str, object]:
    def stated(key: str) -> str:
        with suppress(UnicodeError):
            value = pdf.get_metadata_value(key).strip()
            return "" if _PLACEHOLDER.fullmatch(value) else value
        return ""

    title = stated("Title")
    return {
        "title": "" if _FILE_NAME.fullmatch(title) else title,
        "author": stated("Author"),
        "abstract": stated("Subject"),
        "keywords": stated("Keywords"),
        "source": stated("Creator") or stated("Producer"),
        "date": stated("CreationDate"),
        "modified_at": stated("ModDate"),
    }


def opening_heading(blocks: list[Block]) -> str:
    """Return the heading that opens the first page, unless it is one of several at its level."""
    page = list(takewhile(lambda block: not isinstance(block, PartStart), blocks[1:]))
    highest = [block for block in page if isinstance(block, Heading) and block.level == 1]
    if len(highest) != 1:
        return ""
    above = takewhile(lambda block: block is not highest[0], page)
    is_first = all(
        isinstance(b, Paragraph) and len(plain(b.text)) < tol.LONGEST_MASTHEAD for b in above
    )
    return plain(highest[0].text) if is_first else ""


def bookmarks(pdf: pdfium.PdfDocument) -> list[Bookmark]:
    found = []
    for item in pdf.get_toc():
        destination = item.get_dest()
        index = destination.get_index() if destination else None
        if index is not None:
            with suppress(UnicodeError):
                found.append(Bookmark(normal_letters(item.get_title()), item.level + 1, index))
    return found


def page_tags(page: pdfium.PdfPage) -> dict[int, Tag]:
    """Return the tags of a tagged PDF's page, by the id of the marked content."""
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
            tag = _child_tag(outer, _role(element), next(numbers))
            for index in range(fast.count_children(element)):
                if child := fast.child_at(element, index):
                    pending.append((child, tag))
                elif (mark := fast.child_content(element, index)) >= 0:
                    tags[mark] = tag
    finally:
        raw.FPDF_StructTree_Close(tree)
    return tags


def _role(element: Any) -> str:
    buffer = _RoleBuffer()
    length = fast.element_type(element, buffer, ctypes.c_ulong(len(buffer)))
    return utf_16_le_decode(buffer.raw[:length], "replace")[0].rstrip("\0")


def _child_tag(outer: Tag, role: str, number: int) -> Tag:
    if role == "Table":
        return Tag(number, table=number)
    if role == "TR":
        return outer._replace(row=number)
    if role in ("TD", "TH"):
        return outer._replace(paragraph=number, cell=number)
    if role in _HEADING_LEVELS:
        return outer._replace(paragraph=number, heading_level=_HEADING_LEVELS[role])
    return outer._replace(paragraph=number) if role in _PARAGRAPHS else outer
