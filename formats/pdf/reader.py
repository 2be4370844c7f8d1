"""Read a PDF, each page by the cheapest means that gets all of it."""

import threading
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import groupby

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..containers.members import DAMAGED
from ..errors import ErrorCode, ExtractionError, damaged, needs_ocr
from ..layout.document import blocks_of
from ..layout.geometry import Box
from ..layout.page import PageLayout, lay_out
from ..layout.sheet import Bookmark, Sheet
from ..model import Reading
from ..source import Options, Source
from .annotations import annotations_of
from .attachments import Attachments
from .damage import broken_streams, damaged_pages
from .fonts import is_garbled
from .layers import hide_layers_that_are_off, may_have_layers
from .links import followable_links, link_labels
from .metadata import bookmarks, opening_heading, page_tags, stated_info
from .scans import areas_for_ocr, is_bare, with_scans
from .sheets import sheet_of
from .textpage import TextPage

# PDFium is not thread-safe, and `load` may be called from threads.
_PDFIUM = threading.Lock()


@dataclass
class _PdfPage:
    layout: PageLayout = field(default_factory=PageLayout)
    is_vertical: bool = False
    is_blank: bool = False
    is_unreadable: bool = False
    is_scan: bool = False
    # Its fonts, or some of them, do not say which letters they draw.
    is_garbled: bool = False
    # The label of each address that it links to.
    links: dict[str, str] = field(default_factory=dict)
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
                pages, attachments = list[_PdfPage](), Attachments(pdf)
                for at in range(len(pdf)):
                    previous = pages[-1].layout if pages else None
                    pages.append(_read_page(pdf, at, options, has_layers, previous, attachments))
                outline = bookmarks(pdf)
                reading = Reading([], stated_info(pdf), _damage(pdf, pages, source, options))
                reading.attachments = attachments.members
        except pdfium.PdfiumError as error:
            pages = _salvage(source, options, error)
            reading = Reading([], warnings=[f"{DAMAGED}, so some of its text may be missing."])
    _read_vertical(pages, source, options)
    reading.warnings += _unread_pages(pages)
    reading.blocks = blocks_of([page.layout for page in pages], outline)
    reading.links, reading.hints = followable_links(
        [page.links for page in pages], source.url or ""
    )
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


def _read_page(
    pdf: pdfium.PdfDocument,
    index: int,
    options: Options,
    has_layers: bool,
    previous: PageLayout | None,
    attachments: Attachments,
) -> _PdfPage:
    try:
        page = pdf[index]
    except pdfium.PdfiumError:
        return _PdfPage(is_unreadable=True)
    with closing(page):
        attachments.add_pinned(page)
        if has_layers:
            hide_layers_that_are_off(page)
        text = TextPage(page, page_tags(page))
        annotations = annotations_of(pdf, page, index)
        sheet, frame = sheet_of(page, text, annotations)
        found = _PdfPage(is_vertical=text.is_vertical, is_blank=not raw.FPDFPage_CountObjects(page))
        found.links = link_labels(annotations.links, sheet.words)
        numbers, whole = text.glyph_numbers(), Box(0, sheet.width, 0, sheet.height)
        found.is_garbled = is_garbled(text.text)
        if options.ocr == "always" or found.is_garbled:
            sheet = Sheet(sheet.width, sheet.height)
            areas, found.is_vertical = [whole], False
        elif not numbers.isdisjoint(sheet.words):
            sheet.words = [word for word in sheet.words if word not in numbers]
            areas, found.is_garbled = [whole], True
        else:
            areas = areas_for_ocr(page, sheet, frame)
        found.is_scan = bool(areas) and (not sheet.words if found.is_garbled else is_bare(sheet))
        try:
            if areas and options.ocr == "never":
                raise needs_ocr()
            sheet = with_scans(page, sheet, frame, areas, options.ocr_language) if areas else sheet
        except ExtractionError as error:
            if options.ocr == "always":
                raise
            found.failure = error
        found.layout = lay_out(sheet, previous)
        return found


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
        return [f"{DAMAGED}, so some of its text may be missing or wrong."]
    return [f"{DAMAGED}, so text may be missing from some pages ({_ranges(sorted(numbers))})."]


def _unread_pages(pages: list[_PdfPage]) -> list[str]:
    """Return warnings for pages that OCR did not read. Raise if no other page has text."""
    warnings = []
    for what in dict.fromkeys(_unread_part(page) for page in pages if page.failure):
        numbers = [n for n, p in enumerate(pages, 1) if p.failure and _unread_part(p) == what]
        if failure := pages[numbers[0] - 1].failure:
            if not any(page.layout.has_text and not page.is_scan for page in pages):
                raise failure
            warnings.append(f"{what} were not read ({_ranges(numbers)}). {failure.message}")
    return warnings


def _unread_part(page: _PdfPage) -> str:
    if page.is_garbled:
        return "Texts whose fonts do not say which letters they draw"
    return "Scanned pages" if page.is_scan else "Pictures of text"


def _ranges(numbers: list[int]) -> str:
    runs = [list(run) for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0][1]}-{run[-1][1]}" if run[1:] else str(run[0][1]) for run in runs)
