"""Read a PDF."""

import pypdfium2 as pdfium

from ..errors import ExtractionError
from ..model import Block, Paragraph, PartStart, Reading
from ..source import Options, Source


def read(source: Source, options: Options) -> Reading:
    with _open(source, options.password) as pdf:
        blocks: list[Block] = []
        found_text = False
        for number, page in enumerate(pdf, start=1):
            text = page.get_textpage().get_text_range().replace("\r\n", "\n")
            found_text = found_text or bool(text.strip())
            blocks += [PartStart(f"Page {number}"), Paragraph(text.replace("\ufffe", ""))]
            page.close()
        if not found_text:
            raise ExtractionError("missing_dependency", "It has no text layer, and needs OCR.")
        return Reading(blocks, _properties(pdf))


def _open(source: Source, password: str | None) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(source.data, password=password)
    except pdfium.PdfiumError as error:
        if error.err_code != pdfium.raw.FPDF_ERR_PASSWORD:
            raise
        cure = "The given password is wrong." if password else "Pass its password."
        raise ExtractionError("password_required", f"The PDF is encrypted. {cure}") from error


def _properties(pdf: pdfium.PdfDocument) -> dict[str, object]:
    info = pdf.get_metadata_dict()
    return {
        "title": info["Title"],
        "author": info["Author"],
        "abstract": info["Subject"],
        "keywords": info["Keywords"],
        "source": info["Creator"] or info["Producer"],
        "date": info["CreationDate"],
    }
