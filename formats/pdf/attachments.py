"""Find the files that a PDF carries: its own list of them, and those pinned to its pages."""

from contextlib import suppress

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..containers.members import Member, MemberNames
from ..errors import damaged

# What the program that made the PDF has left in it: its settings, and its proof of origin.
_BY_PRODUCTS = (".joboptions", "Content Credentials")


class Attachments:
    def __init__(self, pdf: pdfium.PdfDocument) -> None:
        self._pdf, self._names = pdf, MemberNames()
        self._added: set[tuple[str, int]] = set()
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
            data = bytes(attachment.get_data())
        except pdfium.PdfiumError as error:
            problem = damaged("an attachment", error)
        # A file that is pinned to a page may be in the list too.
        if (name, hash(data)) not in self._added:
            self._added.add((name, hash(data)))
            self.members.append(Member(self._names.add(name), len(data), data, error=problem))
