"""Set running text on the pages of a small PDF, and read it back."""

from sitesheaf.formats import load

from .pdf import pdf, text_at

TEXT = [
    "The estuary dries for about three hours either side of low water, and",
    "the channel moves a little after every winter, so visiting skippers do",
    "well to read this page before they plan an arrival.",
]
PARAGRAPH = " ".join(TEXT)


def lines(texts, top, x=72, step=14, **type_):
    return "".join(text_at(x, top - step * row, text, **type_) for row, text in enumerate(texts))


def paragraph(top, **type_):
    return lines(TEXT, top, **type_)


def coloured(colour, drawn):
    return f"q {colour} rg\n{drawn}Q\n"


def blocks(*pages, **parts):
    """Return the blocks of the Markdown."""
    return load(pdf(*pages, **parts), format="markdown", ocr="never").content.split("\n\n")
