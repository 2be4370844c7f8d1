"""Leave out what lies in a layer that is switched off.

PDFium does not report a layer's state, but obeys it when it draws. So each layer is drawn alone.
"""

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from . import tolerances as tol
from .lowlevel import count_marks, mark_at, mark_name, object_at, object_type

_NAME_SIZE = ctypes.c_ulong(256)
_NameBuffer = ctypes.c_char * _NAME_SIZE.value
_LAYER_MARK = "OC\0".encode("utf-16-le")


class _LayerObject(NamedTuple):
    item: Any
    # The forms that it lies in, outermost first.
    forms: tuple[Any, ...]


def may_have_layers(data: bytes) -> bool:
    """True if the catalogue names layers, or may be packed in an object stream."""
    return b"/OCProperties" in data or b"/ObjStm" in data


def hide_layers_that_are_off(page: pdfium.PdfPage) -> None:
    everything: list[Any] = []
    layers: dict[object, list[_LayerObject]] = defaultdict(list)
    top = [object_at(page.raw, at) for at in range(raw.FPDFPage_CountObjects(page))]
    for layer, member in _members(top, (), (), everything):
        layers[layer].append(member)
    if not layers:
        return
    _set_active(everything, False)
    hidden = [
        member.item
        for members in islice(layers.values(), tol.MOST_LAYERS)
        if not _shows(page, members[: tol.FIRST_LAYER_TEXTS]) and not _shows(page, members)
        for member in members
    ]
    _set_active(everything, True)
    _set_active(hidden, False)


def _members(
    items: list[Any], outer: tuple[object, ...], forms: tuple[Any, ...], everything: list[Any]
) -> Iterator[tuple[object, _LayerObject]]:
    """Yield each text object with its layer. Any form may be in a layer, so each counts as one."""
    everything += items
    for item in items:
        kind = object_type(item)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            count = raw.FPDFFormObj_CountObjects(item)
            inner = [raw.FPDFFormObj_GetObject(item, index) for index in range(count)]
            yield from _members(inner, (*outer, len(everything)), (*forms, item), everything)
        elif kind == raw.FPDF_PAGEOBJ_TEXT and (layer := outer + _layer_names(item)):
            # The text that OCR laid over a scan is never drawn.
            mode = raw.FPDFTextObj_GetTextRenderMode(item)
            if mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE:
                yield layer, _LayerObject(item, forms)


def _layer_names(item: Any) -> tuple[object, ...]:
    names = []
    for index in range(count_marks(item)):
        mark, buffer = mark_at(item, index), _NameBuffer()
        mark_name(mark, buffer, _NAME_SIZE, ctypes.byref(length := ctypes.c_ulong()))
        if buffer.raw.startswith(_LAYER_MARK):
            text = ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort))
            is_named = raw.FPDFPageObjMark_GetParamStringValue(
                mark, b"Name", text, _NAME_SIZE, length
            )
            names.append(bytes(buffer) if is_named else ctypes.addressof(mark.contents))
    return tuple(names)


def _shows(page: pdfium.PdfPage, members: list[_LayerObject]) -> bool:
    items = [item for member in members for item in (member.item, *member.forms)]
    _set_active(items, True)
    scale = tol.LAYER_PROBE / max(page.get_size())
    bitmap = page.render(scale, fill_color=(0, 0, 0, 0), draw_annots=False, may_draw_forms=False)  # pyright: ignore[reportArgumentType]
    _set_active(items, False)
    pixels = bytes(bitmap.buffer)
    return pixels != bytes(len(pixels))


def _set_active(items: list[Any], is_active: bool) -> None:
    for item in items:
        raw.FPDFPageObj_SetIsActive(item, is_active)
