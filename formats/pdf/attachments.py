"""Find the files that a PDF carries: its own list of them, and those pinned to its pages."""

from contextlib import suppress
from ctypes import c_ulong
from functools import cached_property
from io import BytesIO
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..containers.members import Allowance, Member, MemberNames
from ..errors import ErrorCode, ExtractionError, damaged

# What the program that made the PDF has left in it: its settings, and its proof of origin.
_BY_PRODUCTS = (".joboptions", "Content Credentials")


class Attachments:
    def __init__(self, pdf: pdfium.PdfDocument) -> None:
        self._pdf, self._names = pdf, MemberNames()
        self._added: set[tuple[str, int]] = set()
        # All of them are held in memory, so a large PDF is allowed no more than a small one.
        self._allowance = Allowance.of(size=0, largest=0)
        self._refusal: ExtractionError | None = None
        self.members: list[Member] = []
        for index in range(pdf.count_attachments()):
            with suppress(pdfium.PdfiumError):
                self._add(pdf.get_attachment(index))

    def add_pinned(self, page: pdfium.PdfPage) -> None:
        for number in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, number)
            if found := raw.FPDFAnnot_GetFileAttachment(annotation):
                self._add(pdfium.PdfAttachment(found, self._pdf))
            raw.FPDFPage_CloseAnnot(annotation)

    def _add(self, attachment: pdfium.PdfAttachment) -> None:
        name, data, problem = attachment.get_name(), b"", None
        if name.endswith(_BY_PRODUCTS):
            return
        try:
            data = self._data(attachment)
        except pdfium.PdfiumError as error:
            problem = damaged("an attachment", error)
        except ExtractionError as error:
            problem = error
            self._refusal = error if error.code == ErrorCode.TOO_LARGE else None
        # A file that is pinned to a page may be in the list too.
        if (name, hash(data)) not in self._added:
            self._added.add((name, hash(data)))
            self.members.append(Member(self._names.add(name), len(data), data, error=problem))

    def _data(self, attachment: pdfium.PdfAttachment) -> bytes:
        # Even to learn an attachment's size is to unpack it.
        if self._refusal:
            raise self._refusal
        if raw.FPDFAttachment_GetFile(attachment, None, 0, size := c_ulong()):
            self._allowance.use(size.value)
            return bytes(attachment.get_data()) if size.value else b""
        # PDFium finds no file under the key F if its name is only under UF, as pdfattach has it.
        try:
            data = self._streams[attachment.get_name()].get_data()
        except Exception as error:
            raise damaged("an attachment", "its bytes are missing") from error
        self._allowance.use(len(data))
        return data

    @cached_property
    def _streams(self) -> dict[str, Any]:
        """The files as pdfminer finds them, by their names."""
        from pdfminer.pdfdocument import PDFDocument
        from pdfminer.pdfparser import PDFParser
        from pdfminer.pdftypes import dict_value, resolve1
        from pdfminer.utils import decode_text

        streams = {}
        # pdfminer fails in many ways on what is damaged.
        with suppress(Exception):
            self._pdf.save(copy := BytesIO(), flags=raw.FPDF_REMOVE_SECURITY)
            document = PDFDocument(PDFParser(copy))
            for number in document.xrefs[0].get_objids():
                if isinstance(found := document.getobj(number), dict) and {"EF", "UF"} <= {*found}:
                    name = decode_text(resolve1(found["UF"]))
                    streams[name] = resolve1(dict_value(found["EF"]).get("F"))
        return streams
