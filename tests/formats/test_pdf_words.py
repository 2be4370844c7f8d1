"""A PDF's words follow from where its glyphs stand. The tests lie close to their thresholds."""

import math

import pypdfium2
import pytest

from sitesheaf.formats import load
from sitesheaf.formats.layout.phrases import phrases_of
from sitesheaf.formats.layout.sheet import Font, Word
from sitesheaf.formats.pdf.fonts import has_fixed_pitch, is_glyph_numbers
from sitesheaf.formats.pdf.textpage import TextPage
from support.pdf import column, pdf, text_at


def read(*commands):
    return load(pdf("".join(commands))).content


def shown(operators, font="regular"):
    """Text operators at 10 points, in which a digit is 5.56 wide."""
    return f"q BT /{font} 10 Tf 72 700 Td {operators} ET Q\n"


def at(x, text, y=700, font="regular"):
    return text_at(x, y, text, 10, font)


@pytest.mark.parametrize(
    ("spacing", "expected"), [(1, "Alist of all"), (1.8, "A list of all"), (3, "A list of all")]
)
def test_a_space_made_by_letter_spacing_parts_words(spacing, expected):
    assert (
        read(shown(f"{spacing} Tc (Al) Tj 0 Tc {8.89 + spacing} 0 Td (ist of all) Tj")) == expected
    )


def test_evenly_spaced_letters_are_one_word_unless_they_reach_the_next_cell():
    assert read(shown("3 Tc (Harbour) Tj")) == "Harbour"
    assert read(shown("7 Tc (123) Tj")) == "1 2 3"


@pytest.mark.parametrize(("spacing", "expected"), [(-2.9, "have"), (-2.3, "ha ve")])
def test_a_space_that_only_kerns_is_none(spacing, expected):
    assert read(shown(f"{spacing} Tw (ha ve) Tj")) == expected


def test_a_word_that_overlaps_the_last_is_another():
    assert read(at(72, "dated"), at(92.5, "noon")) == "dated noon"


@pytest.mark.parametrize(("gap", "expected"), [(0, "sunhat"), (-5, "sunhat"), (-9, "sun hat")])
def test_a_word_goes_on_in_another_font(gap, expected):
    assert read(at(72, "sun"), at(88.12 + gap, "hat", font="bold")) == expected


def test_a_space_before_another_font_parts_words():
    assert read(shown("3 Tc (an) Tj /bold 10 Tf 0 Tc (oar) Tj")) == "an oar"


@pytest.mark.parametrize("after_rows", [1, 2], ids=["after its row", "after the page"])
def test_a_late_decimal_point_goes_into_its_figure(after_rows):
    rows = [shown("[(56) -278 (4)] TJ"), at(72, "Next line", 686)]
    rows.insert(after_rows, at(83.12, "."))
    assert read(*rows).split() == ["56.4", "Next", "line"]


LINES = ["Total 45", *(f"Line {number} off 1100" for number in range(7))]


@pytest.mark.parametrize(("right", "down"), [(0, 0), (0.4, 0), (1, 1)])
def test_text_that_is_drawn_twice_counts_once(right, down):
    twice = column(72, LINES) + column(72 + right, LINES, 700 - down)
    assert read(*twice) == read(*column(72, LINES))


def test_glyphs_that_are_each_drawn_twice_count_once():
    assert (
        read(
            *(at(x + shift, digit) for x, digit in ((72, "4"), (77.56, "5")) for shift in (0, 1.2))
        )
        == "45"
    )


def test_narrow_letters_are_no_copies():
    assert read(shown("3 Tc (Al) Tj 0 Tc 11.89 0 Td (ull) Tj")) == "A lull"


@pytest.mark.parametrize("text", ["dated 2026", "the bill", "paid on 29.01.2026 in full"])
def test_a_clipped_cell_does_not_swallow_the_next(text):
    page = pypdfium2.PdfDocument(pdf(f"q 70 697 30 13 re W n {at(72, text)} Q {at(102, '1075')}"))[
        0
    ]
    cell, figure = phrases_of(TextPage(page, {}).words()[0], [])
    assert (cell.text, round(cell.right), figure.text) == (text, 100, "1075")


def test_a_skewed_line_is_text_and_a_slanted_one_is_apart():
    def with_middle_at(degrees):
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        middle = f"BT /regular 10 Tf {cos:f} {sin:f} {-sin:f} {cos:f} 72 680 Tm (two) Tj ET\n"
        return read(at(72, "one"), middle, at(72, "three", 660)).split()

    assert with_middle_at(4) == ["one", "two", "three"]
    assert with_middle_at(8) == ["one", "three", "two"]


def phrases(texts, gaps):
    """The phrases of words that are given from left to right, with the gaps between them in ems."""
    words, left = [], 0
    for text, gap in zip(texts, [0, *gaps], strict=True):
        left += 10 * gap
        words.append(Word(left, left := left + 5 * len(text), 0, 10, text, Font(10)))
    return [phrase.text for phrase in phrases_of(words, [])]


def test_a_title_in_spaced_letters_is_words():
    letters = "Vi n s a u Ve r re".split()
    assert phrases(letters, [0.25, 0.25, 0.5, 0.25, 0.5, 0.2, 0.25]) == ["Vins au Verre"]
    assert phrases("CAFÉS", [0.3] * 4) == ["CAFÉS"]


@pytest.mark.parametrize(("signs", "gap"), [("abcde", 0.3), ("x+y=z", 0.3), ("NESWX", 0.7)])
def test_other_single_letters_stay_apart(signs, gap):
    assert phrases(signs, [gap] * 4) == [" ".join(signs)]


@pytest.mark.parametrize(
    ("from_left", "gaps", "expected"),
    [
        ("שקל 1 2 . 5 מחיר", [0.3, 0, 0, 0, 0.3], ["מחיר 12.5 שקל"]),
        ("العام % 12.5 بزيادة", [0.3, 0, 0.3], ["بزيادة 12.5% العام"]),
        ("בחודש Widget Pro 3 יחידות", [0.3] * 4, ["יחידות Widget Pro 3 בחודש"]),
        ("שקל 20 10 מחיר", [0.3] * 3, ["מחיר 10 20 שקל"]),
        ("Widget 3 יחידות", [3, 3], ["יחידות", "3", "Widget"]),
        ("They always said עולם שלום in 2024", [0.3] * 6, ["They always said שלום עולם in 2024"]),
    ],
)
def test_figures_and_names_keep_their_order_in_either_direction(from_left, gaps, expected):
    assert phrases(from_left.split(), gaps) == expected


@pytest.mark.parametrize(
    ("end", "start", "expected"),
    [
        ("https://example.org/berth-", "fees", "https://example.org/berth-fees"),
        ("office@port-", "example.org", "office@port-example.org"),
        ("--dry-", "run", "--dry-run"),
        ("/usr/share/common-", "licenses", "/usr/share/common-licenses"),
        ("/usr/share/har-", "bour", "/usr/share/harbour"),
        ("light-", "house", "lighthouse"),
    ],
)
def test_a_real_hyphen_stays_at_the_end_of_a_line(end, start, expected):
    lines = [f"The harbour has a long line that ends in {end}", f"{start} and goes on."]
    assert expected in read(*column(72, lines)).split()


def test_a_document_that_breaks_no_words_keeps_its_hyphens():
    lines = ["a well-known sight is a well-", *["known sight, which is a well-"] * 2]
    lines += ["known sight, and fit for long-", "stay visitors."]
    assert "long-stay" in read(*column(72, lines))


def unmapped(text, shift):
    """A page with a line in a font that gives only the numbers of its glyphs."""
    codes = "".join(f"{ord(letter) - shift:04x}" for letter in text)
    font = (
        "<< /Type /Font /Subtype /Type0 /BaseFont /Arial /Encoding /Identity-H /DescendantFonts"
        " [<< /Type /Font /Subtype /CIDFontType2 /BaseFont /Arial /DW 500 /CIDSystemInfo"
        " << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>] >>"
    )
    page = at(72, "Plain text", 740) + shown(f"<{codes}> Tj", "code")
    return pdf(
        page,
        resources=f"/Font << /code {font} /regular << /Subtype /Type1 /BaseFont /Helvetica >> >>",
    )


def test_glyph_numbers_are_not_given_as_text():
    document = load(unmapped("The orchard opens", 29), ocr="never")
    assert document.content == "Plain text"
    assert "fonts do not say which letters they draw" in document.warnings[0]


def test_codes_that_are_the_letters_are_text():
    document = load(unmapped("The orchard opens at dusk", 0), ocr="never")
    assert (document.content.split()[2:], document.warnings) == (
        "The orchard opens at dusk".split(),
        [],
    )


def test_a_few_signs_are_no_glyph_numbers():
    assert not is_glyph_numbers("lllqqq")


@pytest.mark.parametrize(
    ("widths", "expected"),
    [((0.6, 0.6), True), ((0.5, 0.5), False), ((1, 1), False), ((0.57, 0.6), False)],
)
def test_equal_widths_show_a_monospaced_font(widths, expected):
    assert has_fixed_pitch(dict(zip("im", widths, strict=True))) == expected
