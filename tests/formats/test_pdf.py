import os
from io import BytesIO
from pathlib import Path

import pypdfium2
import pytest

from sitesheaf.formats import ExtractionError, load
from support.documents import PROSE, SAMPLES, saved, scan
from support.pdf import pdf, text_at

LEFT = [f"the left column goes on in line {name}" for name in "abcde"]
RIGHT = [f"the right column goes on in row {name}" for name in "abcde"]


def column(x, lines, top=700):
    return [text_at(x, top - 14 * row, line) for row, line in enumerate(lines)]


@pytest.mark.parametrize(
    "drawn",
    [
        column(72, LEFT) + column(330, RIGHT),
        column(330, RIGHT) + column(72, LEFT),
        [line for pair in zip(column(72, LEFT), column(330, RIGHT), strict=True) for line in pair],
    ],
    ids=["in order", "right first", "line by line"],
)
def test_columns_are_read_in_order_however_they_are_drawn(drawn):
    assert load(pdf("".join(drawn))).content.split() == " ".join(LEFT + RIGHT).split()


def test_a_table_drawn_by_columns_keeps_its_rows():
    rows = [[f"{letter}{number}" for letter in "abcd"] for number in range(5)]
    drawn = [column(72 + 100 * x, cells) for x, cells in enumerate(zip(*rows, strict=True))]
    content = load(pdf("".join(line for lines in drawn for line in lines))).content
    assert content == "\n".join("\t".join(row) for row in rows)


def test_structure_and_hyphens():
    lines = [
        "A well-known harbour needs a light-",
        "house on its wall, and is a well-",
        "known sight.",
    ]
    drawn = [text_at(72, 740, "Lights", 24), *column(72, lines), text_at(72, 620, "• Red")]
    assert load(pdf("".join(drawn)), format="markdown").content == (
        "# Lights\n\nA well-known harbour needs a lighthouse on its wall,"
        " and is a well-known sight.\n\n- Red"
    )


def test_a_filled_form_has_its_values_beside_their_labels():
    field = (
        "<< /Type /Annot /Subtype /Widget /FT /Tx /T (boat) /V (Petrel) /F 4"
        " /Rect [104 695 250 713] /DA (/F1 12 Tf 0 g) >>"
    )
    form = f"/AcroForm << /Fields [{field}] /DR << /Font << /F1 3 0 R >> >> >>"
    data = pdf("".join(column(72, ["Boat:", "Thanks"])), annotations=field, catalog=form)
    assert load(data).content.split() == ["Boat:", "Petrel", "Thanks"]


def test_arabic_is_in_reading_order():
    assert "السلام عليكم ورحمة الله، لا أحد في عام 2024" in load(SAMPLES / "arabic.pdf").content


def test_a_password_opens_it():
    assert load(SAMPLES / "locked.pdf", password="anchor").content == "Under lock"
    for password in (None, "wrong"):
        with pytest.raises(ExtractionError) as raised:
            load(SAMPLES / "locked.pdf", password=password)
        assert raised.value.code == "password_required"


def test_properties():
    info = "/Title (T) /Author (A) /Subject (S) /Producer (P) /Keywords (a; b)"
    Path("tides 2021.pdf").write_bytes(pdf("Text", info=info))
    os.utime("tides 2021.pdf", (1e9, 1e9))
    found = load("tides 2021.pdf").properties
    names = ("title", "author", "abstract", "source", "keywords", "publish_at", "year")
    assert [found[name] for name in names] == ["T", "A", "S", "P", ["a", "b"], 10**9, "2021"]


def text_then_scan():
    document = pypdfium2.PdfDocument(pdf("Typed l1I0O"))
    document.import_pages(pypdfium2.PdfDocument(saved(scan(), "PDF", resolution=200)))
    document.save(file := BytesIO())
    return file.getvalue()


def test_only_the_scanned_page_goes_through_ocr():
    assert load(text_then_scan()).content.split() == ["Typed", "l1I0O", *" ".join(PROSE).split()]


def test_without_ocr_a_scan_is_never_silently_empty():
    mixed = load(text_then_scan(), ocr="never")
    assert mixed.content == "Typed l1I0O"
    assert "Scanned pages were not read (2)" in mixed.warnings[0]
    with pytest.raises(ExtractionError, match="Only OCR"):
        load(saved(scan(), "PDF"), ocr="never")
