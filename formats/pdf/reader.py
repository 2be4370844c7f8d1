"""Read a PDF, each page by the cheapest means that gets all of it."""

import threading
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import groupby

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..errors import ErrorCode, ExtractionError, damaged, needs_ocr
from ..layout.document import blocks_of
from ..layout.geometry import Box
from ..layout.page import PageLayout, lay_out
from ..layout.sheet import Bookmark, Sheet
from ..model import Reading
from ..source import Options, Source
from .damage import broken_streams, damaged_pages
from .fonts import is_garbled
from .layers import hide_layers_that_are_off, may_have_layers
from .metadata import bookmarks, opening_heading, page_tags, stated_info
from .scans import areas_for_ocr, is_bare, with_scans
from .sheets import sheet_of
from .textpage import TextPage

# PDFium is not thread-safe, and `load` may be called from threads.
_PDFIUM = threading.Lock()
_FILLED_IN = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX)


@dataclass
class _PdfPage:
    layout: PageLayout = field(default_factory=PageLayout)
    is_vertical: bool = False
    is_blank: bool = False
    is_unreadable: bool = False
    is_scan: bool = False
    # Why it did not get the OCR that it needs.
    failure: ExtractionError | None = None


def read(source: Source, options: Options) -> Reading:
    outline: list[Bookmark] = []
    with _PDFIUM:
        try:
            with pdfium.PdfDocument(source.data, password=options.password) as pdf:
                if pdf.get_formtype() != raw.FORMTYPE_NONE:
                    pdf.init_forms()
                has_layers = may_have_layers(source.data)
                pages = [_read_page(pdf, at, options, has_layers) for at in range(len(pdf))]
                outline = bookmarks(pdf)
                reading = Reading([], stated_info(pdf), _damage(pdf, pages, source, options))
        except pdfium.PdfiumError as error:
            pages = _salvage(source, options, error)
            reading = Reading([], warnings=["It is damaged, so some of its text may be missing."])
    _read_vertical(pages, source, options)
    reading.warnings += _unread_pages(pages)
    reading.blocks = blocks_of([page.layout for page in pages], outline)
    reading.is_partial = options.ocr != "never" and any(page.failure for page in pages)
    reading.properties["title"] = reading.properties.get("title") or opening_heading(reading.blocks)
    reading.properties["modified"] = source.modified
    return reading


def stated_properties(source: Source) -> dict[str, object]:
    """Return the PDF's properties without reading a page, which for a scan would take long."""
    with _PDFIUM:
        try:
            with pdfium.PdfDocument(source.data) as pdf:
                return stated_info(pdf) | {"modified": source.modified}
        except pdfium.PdfiumError as error:
            _salvage(source, Options(), error)
            return {}


def _read_page(pdf: pdfium.PdfDocument, index: int, options: Options, has_layers: bool) -> _PdfPage:
    try:
        page, is_form = _page_with_fields(pdf, index)
    except pdfium.PdfiumError:
        return _PdfPage(is_unreadable=True)
    with closing(page):
        if has_layers:
            hide_layers_that_are_off(page)
        text = TextPage(page, page_tags(page))
        sheet, frame = sheet_of(pdf, page, text)
        sheet.is_form = is_form
        found = _PdfPage(is_vertical=text.is_vertical, is_blank=not raw.FPDFPage_CountObjects(page))
        if options.ocr == "always" or is_garbled("".join(text.text.split())):
            sheet = Sheet(sheet.width, sheet.height)
            areas, found.is_vertical = [Box(0, sheet.width, 0, sheet.height)], False
        else:
            areas = areas_for_ocr(page, sheet, frame)
        found.is_scan = bool(areas) and is_bare(sheet)
        try:
            if areas and options.ocr == "never":
                raise needs_ocr()
            sheet = with_scans(page, sheet, frame, areas, options.ocr_language) if areas else sheet
        except ExtractionError as error:
            if options.ocr == "always":
                raise
            found.failure = error
        found.layout = lay_out(sheet)
        return found


def _page_with_fields(pdf: pdfium.PdfDocument, index: int) -> tuple[pdfium.PdfPage, bool]:
    """Return the page with its form values and typed notes drawn in, and whether it is a form."""
    page, kinds, is_form = pdf[index], set(), False
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kinds.add(raw.FPDFAnnot_GetSubtype(annotation))
        if pdf.formenv:
            is_form |= raw.FPDFAnnot_GetFormFieldType(pdf.formenv, annotation) in _FILLED_IN
        raw.FPDFPage_CloseAnnot(annotation)
    if kinds & {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT}:
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        page.close()
        page = pdf[index]
    return page, is_form


def _read_vertical(pages: list[_PdfPage], source: Source, options: Options) -> None:
    if indexes := [index for index, page in enumerate(pages) if page.is_vertical]:
        from .miner import mined_pages

        # If pdfminer fails, keep PDFium's lines: they are complete, though out of order.
        with suppress(Exception):
            mined = mined_pages(source.data, options.password, set(indexes))
            for index, blocks in zip(indexes, mined, strict=True):
                pages[index].layout = PageLayout(blocks=blocks)


def _salvage(source: Source, options: Options, error: pdfium.PdfiumError) -> list[_PdfPage]:
    if error.err_code == raw.FPDF_ERR_PASSWORD:
        cure = "The given password is wrong." if options.password else "Pass its password."
        raise ExtractionError(
            ErrorCode.PASSWORD_REQUIRED, f"The PDF is encrypted. {cure}"
        ) from error
    if error.err_code == raw.FPDF_ERR_SECURITY:
        message = "The PDF is encrypted by a scheme that takes no password. Save an open copy."
        raise ExtractionError(ErrorCode.PASSWORD_REQUIRED, message) from error
    from .miner import mined_pages

    mined = mined_pages(source.data, options.password)
    pages = [_PdfPage(PageLayout(blocks=blocks)) for blocks in mined]
    if not any(page.layout.has_text for page in pages):
        raise error
    return pages


def _damage(
    pdf: pdfium.PdfDocument, pages: list[_PdfPage], source: Source, options: Options
) -> list[str]:
    numbers = {number for number, page in enumerate(pages, start=1) if page.is_unreadable}
    if len(numbers) == len(pages):
        raise pdfium.PdfiumError("Failed to load any page.")
    broken = broken_streams(pdf, source.data)
    # A page may be blank because its stream is missing.
    if broken or any(page.is_blank for page in pages):
        numbers.update(damaged_pages(source.data, options.password, broken))
    if not numbers and not broken:
        return []
    if not any(page.layout.has_text or page.failure for page in pages):
        raise damaged("pdf", "its content cannot be unpacked")
    if not numbers:
        return ["It is damaged, so some of its text may be missing or wrong."]
    return [f"It is damaged, so text may be missing from some pages ({_ranges(sorted(numbers))})."]


def _unread_pages(pages: list[_PdfPage]) -> list[str]:
    """Return warnings for pages that OCR did not read. Raise if no other page has text."""
    warnings = []
    for is_scan, what in ((True, "Scanned pages"), (False, "Pictures of text")):
        numbers = [n for n, page in enumerate(pages, 1) if page.failure and page.is_scan == is_scan]
        if numbers and (failure := pages[numbers[0] - 1].failure):
            if not any(page.layout.has_text and not page.is_scan for page in pages):
                raise failure
            warnings.append(f"{what} were not read ({_ranges(numbers)}). {failure.message}")
    return warnings


def _ranges(numbers: list[int]) -> str:
    runs = [list(run) for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0][1]}-{run[-1][1]}" if run[1:] else str(run[0][1]) for run in runs)
