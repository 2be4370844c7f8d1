"""The properties that a PDF states."""

import re
from contextlib import suppress
from itertools import takewhile

import pypdfium2 as pdfium

from ..model import Block, Heading, Paragraph, PartStart, plain

# What programs write when the author gave nothing.
_PLACEHOLDER = re.compile(
    r"\(?(?:untitled|anonymous|unspecified|unknown|none|null|no title|title|unbenannt|sans titre"
    r"|sin título|senza titolo|无标题|無題)"
    r"(?:[ _-]?(?:document|presentation|spreadsheet))?[ _-]?\d*\)?"
    r"|(?:document|dokument|presentation|slide) ?\d+|book\d|powerpoint presentation|about:blank",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(
    r"Microsoft (?:Word|PowerPoint|Excel) - .*\.\w{3,4}"
    r"|\S*\.(?:docx?|pptx?|xlsx?|od[tps]|rtf|dvi|tex|indd|qx[dp]|pdf|ps|html?)",
    re.IGNORECASE,
)
_LONGEST_MASTHEAD = 100


def stated_info(pdf: pdfium.PdfDocument) -> dict[str, object]:
    def stated(key: str) -> str:
        with suppress(UnicodeError):
            value = pdf.get_metadata_value(key).strip()
            return "" if _PLACEHOLDER.fullmatch(value) else value
        return ""

    title = stated("Title")
    return {
        "title": "" if _FILE_NAME.fullmatch(title) else title,
        "author": stated("Author"),
        "abstract": stated("Subject"),
        "keywords": stated("Keywords"),
        "source": stated("Creator") or stated("Producer"),
        "date": stated("CreationDate"),
        "modified_at": stated("ModDate"),
    }


def opening_heading(blocks: list[Block]) -> str:
    """The heading that opens the first page, unless it is only the first of several sections."""
    page = list(takewhile(lambda block: not isinstance(block, PartStart), blocks[1:]))
    highest = [block for block in page if isinstance(block, Heading) and block.level == 1]
    if len(highest) != 1:
        return ""
    above = takewhile(lambda block: block is not highest[0], page)
    is_first = all(
        isinstance(b, Paragraph) and len(plain(b.text)) < _LONGEST_MASTHEAD for b in above
    )
    return plain(highest[0].text) if is_first else ""
