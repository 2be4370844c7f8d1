"""pdfminer.six, for what PDFium cannot do: vertical writing, and damaged files."""

import logging
from collections.abc import Collection, Iterator
from io import BytesIO

from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTContainer, LTTextBox, LTTextBoxVertical
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import PDFObjRef, PDFStream, dict_value, resolve1

from ..model import Block, Paragraph
from .fonts import normal_letters

logging.getLogger("pdfminer").setLevel(logging.ERROR)
_LAYOUT = LAParams(detect_vertical=True, all_texts=True)


def mined_pages(
    data: bytes, password: str | None, indexes: Collection[int] | None = None
) -> Iterator[list[Block]]:
    for page in extract_pages(BytesIO(data), password or "", indexes, laparams=_LAYOUT):
        boxes = list(_text_boxes(page))
        if any(isinstance(box, LTTextBoxVertical) for box in boxes):
            boxes = _in_tiers(boxes)
        yield [Paragraph(normal_letters(box.get_text())) for box in boxes]


def content_objects(data: bytes, password: str | None) -> Iterator[set[int] | None]:
    """Yield the numbers of the streams that each page draws, or None if one of them is missing."""
    for page in PDFPage.get_pages(BytesIO(data), password=password or ""):
        stated = page.attrs.get("Contents", [])
        contents = listed if isinstance(listed := resolve1(stated), list) else [stated]
        if not all(isinstance(resolve1(content), PDFStream) for content in contents):
            yield None
            continue
        forms = dict_value(dict_value(page.resources).get("XObject")).values()
        yield {item.objid for item in (*contents, *forms) if isinstance(item, PDFObjRef)}


def _text_boxes(container: LTContainer) -> Iterator[LTTextBox]:
    for item in container:
        if isinstance(item, LTTextBox):
            yield item
        elif isinstance(item, LTContainer):
            yield from _text_boxes(item)


def _in_tiers(boxes: list[LTTextBox]) -> list[LTTextBox]:
    """Sort boxes of vertical text into tiers from the top, each from right to left."""
    tiers: list[list[LTTextBox]] = []
    floor = float("inf")
    for box in sorted(boxes, key=lambda box: -box.y1):
        if box.y1 <= floor:
            tiers.append([])
        tiers[-1].append(box)
        floor = min(floor, box.y0)
    return [box for tier in tiers for box in sorted(tier, key=lambda box: -box.x1)]
