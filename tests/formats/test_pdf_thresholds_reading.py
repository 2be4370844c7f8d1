"""What a PDF's glyphs are read as: words, note marks, watermarks, lines and code."""

import pypdfium2
import pytest

from sitesheaf.formats import load
from sitesheaf.formats.layout.code import code_text
from sitesheaf.formats.layout.document import blocks_of
from sitesheaf.formats.layout.hyphens import hyphenated_words
from sitesheaf.formats.layout.lines import grouped_as_drawn, line_of
from sitesheaf.formats.layout.page import lay_out
from sitesheaf.formats.layout.phrases import phrase_of
from sitesheaf.formats.layout.sheet import Font, Sheet, Word
from sitesheaf.formats.model import Paragraph, plain
from sitesheaf.formats.pdf.annotations import annotations_of
from sitesheaf.formats.pdf.fonts import is_garbled
from sitesheaf.formats.pdf.sheets import sheet_of
from sitesheaf.formats.pdf.textpage import TextPage
from support.pdf import pdf, text_at
from support.typeset import TEXT, blocks, coloured, lines, paragraph

PLAIN, CODE = Font(10), Font(10, is_monospaced=True)


def sheet(drawn, **parts):
    document = pypdfium2.PdfDocument(pdf(drawn, **parts))
    page = document[0]
    return sheet_of(page, TextPage(page, {}), annotations_of(document, page, 0))[0]


def word(text, left=0, top=0, font=PLAIN, pitch=6):
    return Word(left, left + pitch * len(text), top, top + font.size, text, font)


def line(*words):
    return line_of([phrase_of(list(words), 0)])


# The font's size, the gap between the words and the rule's length.
UNDERSCORES = {
    "a short rule between words is an underscore": (10, 5, 5, "sun_hat"),
    "so it is in small print": (6, 3, 3, "sun_hat"),
    "one that stops short of the next word is not": (10, 5, 3.5, "sun hat"),
    "nor is one that is nearly an em long": (8, 7, 7, "sun hat"),
    "nor is a blank to fill in between large words": (20, 12, 12, "sun hat"),
}


@pytest.mark.parametrize(("size", "gap", "length", "text"), UNDERSCORES.values(), ids=UNDERSCORES)
def test_drawn_underscores(size, gap, length, text):
    end = 72 + 1.612 * size
    drawn = text_at(72, 700, "sun", size) + f"{end} 699.8 {length} 0.4 re f\n"
    assert load(pdf(drawn + text_at(end + gap, 700, "hat", size))).content == text


def test_short_words_stay_apart_though_half_of_their_gaps_are_spaces():
    drawn = "BT /regular 10 Tf 72 700 Td 2 Tc (Ia) Tj 10.34 0 Td (mu) Tj 15.89 0 Td (p) Tj ET\n"
    assert load(pdf(drawn)).content == "I am up"


def stream(content):
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"


def in_drawn_font(text, size=10):
    """Return a page in a Type 3 font of 10 points, which states the size that is given.

    Its "a" is short, its "b" is tall, its "c" is a long dash and its "1" is raised.
    """
    inks = {"a": (5, 0, 5), "b": (5, 0, 7.4), "c": (20, 2, 3), "one": (4, 3.5, 7.4)}
    glyphs = [
        f"{wide} 0 0 {low} {wide} {high} d1 0 {low} {wide} {high - low} re f"
        for wide, low, high in inks.values()
    ]
    names = " ".join(f"/{name} {100 + index} 0 R" for index, name in enumerate(inks))
    font = (
        f"<< /Subtype /Type3 /FontMatrix [{1 / size} 0 0 {1 / size} 0 0] /FontBBox [0 -2 20 8]"
        f" /CharProcs << {names} >> /Encoding << /Differences [49 /one 97 /a /b /c] >>"
        f" /FirstChar 49 /LastChar 99 /Widths [4 {'0 ' * 47} 5 5 20] >>"
    )
    return {
        "drawn": lines(text.split(), 700, size=size),
        "resources": f"/Font << /regular {font} >>",
        "extra": list(map(stream, glyphs)),
    }


def test_a_digit_whose_glyph_is_raised_is_a_note_mark_on_its_line():
    base, mark = sheet(**in_drawn_font("abba1")).words
    assert (base.text, mark.text) == ("abba", "1")
    assert mark.is_level_with(base)
    parts = in_drawn_font("abba1")
    assert blocks(parts.pop("drawn"), **parts) == ["abba¹"]


@pytest.mark.parametrize(
    "text", ["abaab", "abaab " * 12 + "ccccc " * 12], ids=["alone", "above rows of dashes"]
)
def test_a_font_that_states_no_size_is_as_large_as_its_letters(text):
    first = sheet(**in_drawn_font(text, size=1)).words[0]
    assert first.font.size == pytest.approx(10, abs=1)


def test_tiny_print_keeps_its_stated_size():
    assert sheet(text_at(72, 700, "WWW", 3)).words[0].font.size == 3


@pytest.mark.parametrize(("text", "expected"), [("fees\ue000\ue001", True), ("fees\ue000", False)])
def test_a_page_with_many_unknown_glyphs_is_garbled(text, expected):
    assert is_garbled(text) == expected


def test_a_page_that_starts_downwards_is_vertical_despite_a_table_below():
    fonts = " ".join(
        f"/{way} << /Subtype /Type0 /BaseFont /Arial /Encoding /UniJIS-UCS2-{way} /DescendantFonts"
        " [<< /Subtype /CIDFontType0 /BaseFont /Arial /CIDSystemInfo"
        " << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>] >>"
        for way in "HV"
    )
    # PDFium drops a line without ink, and there may be no Japanese font to draw it in.
    codes = ("東京都港" * 10 + "W").encode("utf-16-be").hex()
    starts = [("V", 500 - 20 * at, 750) for at in range(4)]
    starts += [("H", 72, 300 - 20 * at) for at in range(6)]
    drawn = "".join(f"BT /{way} 10 Tf {x} {y} Td <{codes}> Tj ET\n" for way, x, y in starts)
    data = pdf(drawn, resources=f"/Font << {fonts} >>")
    page = pypdfium2.PdfDocument(data)[0]
    assert TextPage(page, {}).is_vertical


@pytest.mark.parametrize(("count", "insets"), [(1, 0), (3, 1)], ids=["labels", "a passage"])
def test_much_turned_text_is_laid_out_by_itself(count, insets):
    turned = f"q 0 1 -1 0 612 0 cm {lines(TEXT * count, 400, x=40)} Q\n"
    assert len(sheet(lines(TEXT * 5, 750) + turned).insets) == insets


LARGE = text_at(150, 582, "DRAFT", 32)
TILES = [text_at(72, y, "COPY") for y in (700, 586, 400, 300)]
PALE_ROWS = lines(["no data"] * 25, 500)
WATERMARKS = {
    "a large pale word across the text is a watermark": (coloured("0.8 0.8 0.8", LARGE), True),
    "so is a translucent one": (f"q /thin gs {LARGE} Q\n", True),
    "a nearly opaque one is text": (f"q /thick gs {LARGE} Q\n", False),
    "so is a white one": (coloured("1 1 1", LARGE), False),
    "a small pale word is a watermark if tiled": (coloured("0.8 0.8 0.8", "".join(TILES)), True),
    "but not if it is there twice": (coloured("0.8 0.8 0.8", "".join(TILES[:2])), False),
    "many pale rows are text though the last strays": (
        coloured("0.8 0.8 0.8", PALE_ROWS + text_at(72, 586, "no data")),
        False,
    ),
}


@pytest.mark.parametrize(("drawn", "expected"), WATERMARKS.values(), ids=WATERMARKS)
def test_watermarks(drawn, expected):
    states = "/ExtGState << /thin << /ca 0.3 >> /thick << /ca 0.8 >> >>"
    assert bool(sheet(paragraph(600) + drawn, resources=states).watermarks) == expected


@pytest.mark.parametrize(("right", "is_linked"), [(84, True), (77, False)])
def test_a_word_is_linked_if_most_of_it_is_in_the_link(right, is_linked):
    link = (
        f"<< /Subtype /Link /Rect [40 695 {right} 710] /A << /S /URI /URI (https://a.test/) >> >>"
    )
    (sun,) = sheet(text_at(72, 700, "sun", 10), annotations=link).words
    assert bool(sun.url) == is_linked


@pytest.mark.parametrize(("count", "title"), [(1, "Arrival"), (2, "")])
def test_a_heading_is_the_title_below_a_masthead_but_not_below_a_paragraph(count, title):
    page = lines(TEXT[:count], 700) + text_at(72, 640, "Arrival", 20, "bold") + paragraph(610)
    assert load(pdf(page)).properties.get("title", "") == title


def test_a_cross_in_tiny_print_ticks_its_box():
    labels = text_at(135, 700, "Yes", 10) + text_at(195, 700, "No", 10)
    page = labels + "120 699 9 9 re S 180 699 9 9 re S\n" + text_at(183, 702, "X", 4.5)
    assert " ".join(blocks(page)).split()[-2:] == ["[x]", "No"]


EMPTY_LINES = {
    "a double step in code is an empty line": ([0, 12, 36], "a\nb\n\nc"),
    "so it is if every step is double": ([0, 24, 48], "a\n\nb\n\nc"),
    "loosely set code has none": ([0, 18, 36], "a\nb\nc"),
}


@pytest.mark.parametrize(("tops", "typed"), EMPTY_LINES.values(), ids=EMPTY_LINES)
def test_empty_lines(tops, typed):
    rows = [line(word(text, 0, top, CODE)) for text, top in zip("abc", tops, strict=True)]
    assert code_text(rows) == typed


def test_a_vast_gap_in_code_is_not_written_out_in_full():
    cells = 300
    near, far = word("a", 0, 0, CODE), word("b", 6 * cells, 0, CODE)
    assert len(code_text([line(near, far)])) < cells
    assert len(code_text([line(near), line(word("b", 6 * cells, 12, CODE))])) < cells


def test_a_run_of_letters_that_is_too_long_for_a_word_is_no_compound():
    run = "acgt" * 15
    rows = [line(word(f"/data/genes/{run}-")), line(word("tail", top=12))]
    assert f"{run}-tail" not in hyphenated_words(rows)


def test_a_short_line_of_japanese_was_broken_since_the_next_could_have_filled_it():
    texts = [
        "港の水路は冬ごとに少しずつ動くので注意を",
        "入港の前にこの案内を読むこと",
        "港務所は朝に開く",
    ]
    words = [word(text, 72, 300 + 14 * row, pitch=10) for row, text in enumerate(texts)]
    found = blocks_of([lay_out(Sheet(612, 792, words), None)], [])
    text = "\n".join(plain(block.text) for block in found if isinstance(block, Paragraph))
    assert text.split() == [texts[0] + texts[1], texts[2]]


@pytest.mark.parametrize(("first", "count"), [("Figure 1: Tides", 2), ("See", 1)])
def test_captions_side_by_side_are_lines_of_their_own(first, count):
    phrases = [phrase_of([word(first)], 0), phrase_of([word("Figure 2: Winds", 200)], 1)]
    assert len(grouped_as_drawn(phrases)) == count


@pytest.mark.parametrize(("prose", "is_formula"), [("Bounds", False), ("if", True)])
def test_a_line_with_one_symbol_is_in_the_font_of_its_text(prose, is_formula):
    symbol = word("xyz", 40, font=Font(10, is_mathematical=True))
    assert (line(word(prose), symbol).font != PLAIN) == is_formula
