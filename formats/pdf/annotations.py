"""Read what lies over a PDF's page: links, form fields, typed-on notes and strike-outs."""

import ctypes
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..layout.sheet import Word
from .textpage import TextPage

# Left, bottom, right and top, in the PDF's own coordinates.
Area = tuple[float, float, float, float]

_FILLED_IN = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX)
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TO_FILES = (raw.PDFACTION_REMOTEGOTO, raw.PDFACTION_LAUNCH)


@dataclass
class Annotations:
    # Each address, and its area: one for each line, if it wraps.
    links: list[tuple[str, list[Area]]] = field(default_factory=list)
    # Each tick box or radio button, and whether it is chosen.
    boxes: list[tuple[Area, bool]] = field(default_factory=list)
    struck: list[Area] = field(default_factory=list)
    # The values of fields and the text of notes, by their angle.
    words: dict[int, list[Word]] = field(default_factory=dict)
    is_form: bool = False


def annotations_of(pdf: pdfium.PdfDocument, page: pdfium.PdfPage, index: int) -> Annotations:
    """Read the page's annotations. Those that bear text are then no longer in the document."""
    found, has_text = Annotations(list(_links(pdf, page))), False
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind != raw.FPDF_ANNOT_LINK:
            has_text |= _add(found, pdf, annotation, kind)
        raw.FPDFPage_CloseAnnot(annotation)
    if has_text:
        found.words = _shown_words(pdf, page, index)
    return found


def _add(found: Annotations, pdf: pdfium.PdfDocument, annotation: Any, kind: int) -> bool:
    """Add what the annotation states, and return whether it shows text that has yet to be read."""
    role = raw.FPDFAnnot_GetFormFieldType(pdf.formenv, annotation) if pdf.formenv else None
    is_seen = not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN
    if is_seen and role in _TICKED:
        found.boxes.append((_area(annotation), _is_chosen(pdf, annotation)))
    if not is_seen or role in _TICKED:
        # This keeps it from being flattened. A tick is drawn as a letter of a symbol font.
        raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
        return False
    if kind == raw.FPDF_ANNOT_STRIKEOUT:
        quad, areas = raw.FS_QUADPOINTSF(), []
        for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
            areas.append(_bounds(quad))
        found.struck += areas or [_area(annotation)]
    found.is_form |= role in _FILLED_IN
    return kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)


def _is_chosen(pdf: pdfium.PdfDocument, annotation: Any) -> bool:
    """True if the box shows any state but "Off". One that names no state has its field's value."""
    buffer = (ctypes.c_ushort * 64)()
    size = raw.FPDFAnnot_GetStringValue(annotation, b"AS", buffer, ctypes.sizeof(buffer))
    if size > ctypes.sizeof(ctypes.c_ushort):
        return bytes(buffer)[:size].decode("utf-16-le", "replace") != "Off\0"
    return bool(raw.FPDFAnnot_IsChecked(pdf.formenv, annotation))


def _shown_words(
    pdf: pdfium.PdfDocument, page: pdfium.PdfPage, index: int
) -> dict[int, list[Word]]:
    """Return the words of the annotations, which flattening adds to the page as its last object.

    Nothing else is taken from the flattened page: it has lost the box and fonts that it inherited.
    """
    if raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) != raw.FLATTEN_SUCCESS:
        return {}
    with closing(pdf[index]) as flat:
        items = [raw.FPDFPage_GetObject(flat, at) for at in range(raw.FPDFPage_CountObjects(flat))]
        if not items or raw.FPDFPageObj_GetType(items[-1]) != raw.FPDF_PAGEOBJ_FORM:
            return {}
        for item in items[:-1]:
            raw.FPDFPageObj_SetIsActive(item, False)
        return TextPage(flat, {}, page.get_bbox()).words()


def _links(pdf: pdfium.PdfDocument, page: pdfium.PdfPage) -> Iterator[tuple[str, list[Area]]]:
    position, link = ctypes.c_int(), raw.FPDF_LINK()
    quad, box = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, link):
        if address := _address(pdf, raw.FPDFLink_GetAction(link)):
            areas = []
            for index in range(raw.FPDFLink_CountQuadPoints(link)):
                raw.FPDFLink_GetQuadPoints(link, index, quad)
                areas.append(_bounds(quad))
            raw.FPDFLink_GetAnnotRect(link, box)
            yield address, areas or [_ordered(box)]


def _address(pdf: pdfium.PdfDocument, action: Any) -> str:
    """Return the URL or the other file that the action opens, or ""."""
    kind = raw.FPDFAction_GetType(action) if action else None
    if kind == raw.PDFACTION_URI:
        buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(pdf, action, None, 0))
        raw.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer))
    elif kind in _TO_FILES:
        buffer = ctypes.create_string_buffer(raw.FPDFAction_GetFilePath(action, None, 0))
        raw.FPDFAction_GetFilePath(action, buffer, len(buffer))
    else:
        return ""
    return buffer.value.decode(errors="replace").strip()


def _area(annotation: Any) -> Area:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    return _ordered(box)


def _ordered(box: Any) -> Area:
    (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
    return left, bottom, right, top


def _bounds(quad: Any) -> Area:
    xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
    return min(xs), min(ys), max(xs), max(ys)
