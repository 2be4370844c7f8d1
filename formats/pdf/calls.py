"""The PDFium functions that are called for each word or point, without ctypes' argument checks.

The checks cost more than the calls. So pass only ints, handles and `byref` results to these.
"""

import ctypes
from typing import Any

from pypdfium2 import raw


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    copy = type(function)(ctypes.cast(function, ctypes.c_void_p).value)
    copy.restype = result
    return copy


# These two give addresses, which compare and hash as pointers do not.
text_object_at = _unchecked(raw.FPDFText_GetTextObject, ctypes.c_void_p)
font_of = _unchecked(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
loose_box = _unchecked(raw.FPDFText_GetLooseCharBox)
segment_at = _unchecked(raw.FPDFPath_GetPathSegment, raw.FPDF_PATHSEGMENT)
segment_type = _unchecked(raw.FPDFPathSegment_GetType)
segment_point = _unchecked(raw.FPDFPathSegment_GetPoint)
