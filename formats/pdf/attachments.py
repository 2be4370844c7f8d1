"""Find the files that a PDF carries: its own list of them, and those pinned to its pages."""

from contextlib import suppress
from ctypes import c_ulong

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..containers.members import Allowance, Member, MemberNames
from ..errors import ExtractionError, damaged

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
            problem = self._refusal = error
        # A file that is pinned to a page may be in the list too.
        if (name, hash(data)) not in self._added:
            self._added.add((name, hash(data)))
            self.members.append(Member(self._names.add(name), len(data), data, error=problem))

    def _data(self, attachment: pdfium.PdfAttachment) -> bytes:
        # Even to learn an attachment's size is to unpack it.
        if self._refusal:
            raise self._refusal
        raw.FPDFAttachment_GetFile(attachment, None, 0, size := c_ulong())
        self._allowance.use(size.value)
        return bytes(attachment.get_data())
