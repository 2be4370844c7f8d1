"""Read a PDF, each page by the cheapest means that gets all of it."""

import threading
from contextlib import closing, suppress
from dataclasses import dataclass, field

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..assembly import cell_text
from ..errors import ExtractionError, needs_ocr
from ..model import Block, PartStart, Reading, plain
from ..source import Options, Source
from . import scans
from .geometry import Line
from .glyphs import is_garbled
from .order import in_reading_order
from .structure import Structure
from .textpage import TextPage

# PDFium is not thread-safe, and `load` may be called from threads.
_PDFIUM = threading.Lock()
_FILLED_IN = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX)


@dataclass
class _Page:
    """Lines that have yet to be given structure, or finished blocks."""

    runs: list[list[Line]] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    is_vertical: bool = False
    failure: ExtractionError | None = None


def read(source: Source, options: Options) -> Reading:
    with _PDFIUM:
        try:
            with pdfium.PdfDocument(source.data, password=options.password) as pdf:
                if pdf.get_formtype() != raw.FORMTYPE_NONE:
                    pdf.init_forms()
                pages = [_read_page(pdf, index, options) for index in range(len(pdf))]
                reading = Reading([], _properties(pdf))
        except pdfium.PdfiumError as error:
            pages = _salvage(source, options, error)
            reading = Reading([], warnings=["It is damaged, so some of its text may be missing."])
    _read_vertical(pages, source, options)
    structure = Structure(line for page in pages for run in page.runs for line in run)
    for number, page in enumerate(pages, start=1):
        reading.blocks += [
            PartStart(f"Page {number}"),
            *(page.blocks or structure.blocks(page.runs)),
        ]
    reading.warnings += _unread_pages(pages)
    reading.is_partial = options.ocr != "never" and any(page.failure for page in pages)
    reading.properties["modified"] = source.modified
    return reading


def stated_properties(source: Source) -> dict[str, object]:
    """Without reading a page, which for a scan would take long."""
    with _PDFIUM:
        try:
            with pdfium.PdfDocument(source.data) as pdf:
                return _properties(pdf) | {"modified": source.modified}
        except pdfium.PdfiumError as error:
            _salvage(source, Options(), error)
            return {}


def _read_page(pdf: pdfium.PdfDocument, index: int, options: Options) -> _Page:
    page, is_form = _page_with_fields(pdf, index)
    with closing(page):
        text = TextPage(page)
        lines = [] if is_garbled(text.text) else text.lines()
        runs = in_reading_order(lines, is_form)
        found = _Page(runs, is_vertical=text.is_vertical)
        if options.ocr == "always" or scans.needs_ocr(page, text.text):
            try:
                _add_scan(found, page, options, len(text.text) if lines else 0)
            except ExtractionError as error:
                if options.ocr == "always":
                    raise
                found.failure = error
        return found


def _add_scan(found: _Page, page: pdfium.PdfPage, options: Options, known_length: int) -> None:
    if options.ocr == "never":
        raise needs_ocr()
    blocks = scans.read_scan(page, options.ocr_language)
    # A title over a photograph is already known exactly.
    if options.ocr == "always" or len(plain(cell_text(blocks))) > 1.3 * known_length:
        found.blocks, found.is_vertical = blocks, False


def _page_with_fields(pdf: pdfium.PdfDocument, index: int) -> tuple[pdfium.PdfPage, bool]:
    """The page with its form values and typed-on notes drawn in, and whether it is a form."""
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


def _read_vertical(pages: list[_Page], source: Source, options: Options) -> None:
    if indexes := [index for index, page in enumerate(pages) if page.is_vertical]:
        from .miner import mined_pages

        # Should it fail, PDFium's lines are all there, if out of order.
        with suppress(Exception):
            mined = mined_pages(source.data, options.password, set(indexes))
            for index, blocks in zip(indexes, mined, strict=True):
                pages[index].blocks = blocks


def _salvage(source: Source, options: Options, error: pdfium.PdfiumError) -> list[_Page]:
    if error.err_code == raw.FPDF_ERR_PASSWORD:
        cure = "The given password is wrong." if options.password else "Pass its password."
        raise ExtractionError("password_required", f"The PDF is encrypted. {cure}") from error
    if error.err_code == raw.FPDF_ERR_SECURITY:
        message = "The PDF is encrypted by a scheme that takes no password. Save an open copy."
        raise ExtractionError("password_required", message) from error
    from .miner import mined_pages

    pages = [_Page(blocks=blocks) for blocks in mined_pages(source.data, options.password)]
    if not any(page.blocks for page in pages):
        raise error
    return pages


def _unread_pages(pages: list[_Page]) -> list[str]:
    """The text of the other pages is worth having; a scan with none has failed."""
    failed = {number: page.failure for number, page in enumerate(pages, start=1) if page.failure}
    if not failed:
        return []
    failure = next(iter(failed.values()))
    if not any(page.runs and not page.failure for page in pages):
        raise failure
    return [f"Scanned pages were not read ({', '.join(map(str, failed))}). {failure.message}"]


def _properties(pdf: pdfium.PdfDocument) -> dict[str, object]:
    def stated(key: str) -> str:
        with suppress(UnicodeError):
            return pdf.get_metadata_value(key)
        return ""

    return {
        "title": stated("Title"),
        "author": stated("Author"),
        "abstract": stated("Subject"),
        "keywords": stated("Keywords"),
        "source": stated("Creator") or stated("Producer"),
        "date": stated("CreationDate"),
    }
