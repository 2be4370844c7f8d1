import os
from pathlib import Path

import pytest

from sitesheaf.formats import ExtractionError, load
from support.documents import SAMPLES
from support.pdf import column, pdf, text_at

LEFT = [f"the left column goes on in line {name}" for name in "abcde"]
RIGHT = [f"the right column goes on in row {name}" for name in "abcde"]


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
        " /Rect [104 695 250 713] /DA (/regular 12 Tf 0 g) >>"
    )
    form = f"/AcroForm << /Fields [{field}] /DR << /Font 3 0 R >> >>"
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


def test_the_time_of_the_last_change():
    assert load(pdf("Text", info="/ModDate (D:20240309120000+01'00')")).modified_at == (
        "2024-03-09T12:00:00+01:00"
    )
    assert load(pdf("Text", info="/CreationDate (D:20240309)")).modified_at is None


@pytest.mark.parametrize(
    "title", ["untitled", r"\(anonymous\)", "Microsoft Word - a b.doc", "a.dvi"]
)
def test_a_placeholder_title_gives_way_to_the_heading_or_the_name(title):
    body = "".join(column(72, LEFT))
    for page, expected in ((text_at(72, 740, "Tides", 24) + body, "Tides"), (body, "notes")):
        Path("notes.pdf").write_bytes(pdf(page, info=f"/Title ({title})"))
        assert load("notes.pdf").properties["title"] == expected


def test_text_outside_the_page_is_left_out():
    assert load(pdf(text_at(72, 700, "Shown") + text_at(700, 700, "Cut off"))).content == "Shown"


def test_a_layer_that_is_switched_off_is_left_out():
    hidden_form = text_at(72, 600, "In a hidden form")
    data = pdf(
        f"{text_at(72, 700, 'Plain')}/OC /on BDC {text_at(72, 660, 'Shown')} EMC"
        f" /OC /off BDC {text_at(72, 630, 'Hidden')} EMC /form Do\n",
        catalog="/OCProperties << /OCGs [100 0 R 101 0 R] /D << /OFF [101 0 R] >> >>",
        resources="/Properties << /on 100 0 R /off 101 0 R >> /XObject << /form 102 0 R >>",
        extra=[
            "<< /Type /OCG /Name (English) >>",
            "<< /Type /OCG /Name (French) >>",
            f"<< /Subtype /Form /BBox [0 0 612 792] /OC 101 0 R /Length {len(hidden_form)} >>\n"
            f"stream\n{hidden_form}\nendstream",
        ],
    )
    assert load(data).content.split() == ["Plain", "Shown"]


def packed_pages():
    pages = [[f"Line {line} of sheet {name}" for line in range(30)] for name in "ABC"]
    return pdf(*("".join(column(72, lines)) for lines in pages), packed=True)


def with_stream_spoilt(data, number, place):
    start = data.index(b"stream\n", data.index(b"\n%d 0 obj" % number)) + len("stream\n") + place
    return data[:start] + bytes(8) + data[start + 8 :]


@pytest.mark.parametrize("place", [0, 40, 120])
def test_a_damaged_stream_names_its_page(place):
    assert load(packed_pages()).warnings == []
    document = load(with_stream_spoilt(packed_pages(), 8, place))
    assert "Line 29 of sheet C" in document.content
    assert document.warnings == ["It is damaged, so text may be missing from some pages (2)."]


def test_a_damaged_font_is_no_clean_reading():
    data = (SAMPLES / "pdf/guide-untagged.pdf").read_bytes()
    place = data.index(b"/Length1") + 2000
    (warning,) = load(data[:place] + bytes(8) + data[place + 8 :], ocr="never").warnings
    assert warning == "It is damaged, so some of its text may be missing or wrong."


def test_a_missing_stream_names_its_page_and_a_blank_page_is_no_damage():
    assert load(pdf("Text", "\n")).warnings == []
    data = packed_pages().replace(b"/Contents 10 0 R", b"/Contents 77 0 R")
    assert "(3)" in load(data).warnings[0]


def test_with_all_its_text_lost_it_is_corrupt():
    with pytest.raises(ExtractionError) as raised:
        load(with_stream_spoilt(pdf("Some text", packed=True), 6, 0))
    assert raised.value.code == "corrupt"
