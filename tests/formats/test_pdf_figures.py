"""Figures that look like something else, and must stay as they are."""

from itertools import pairwise

import pytest

from sitesheaf.formats.layout.phrases import phrase_of
from sitesheaf.formats.layout.sheet import Font, Word
from sitesheaf.formats.layout.tables.table import table_of
from support.pdf import rule, text_at
from support.typeset import blocks, lines, paragraph

CUSTOMERS = ("Ames", "Birch", "Cole", "Dunn")


def table(rows, top=700, xs=(72, 200, 400)):
    return "".join(
        text_at(x, top - 16 * at, text)
        for at, row in enumerate(rows)
        for x, text in zip(xs, row, strict=True)
    )


@pytest.mark.parametrize(
    ("usual", "other"), [("120.00", "95.00"), ("1,200", "950"), ("120.00 kr", "95.00 kr")]
)
def test_each_invoice_keeps_its_total_also_if_another_has_the_same(usual, other):
    totals = [usual, usual, other, usual]
    pages = [
        text_at(72, 600, f"Rope for {name}.") + text_at(72, 60, "Total") + text_at(400, 60, total)
        for name, total in zip(CUSTOMERS, totals, strict=True)
    ]
    assert blocks(*pages)[1::2] == [f"Total {total}" for total in totals]


def in_margin(draw):
    """Return the text of four pages, each with what `draw` makes of its index."""
    pages = (text_at(72, 500, f"Rope for {name}.") + draw(at) for at, name in enumerate(CUSTOMERS))
    return " ".join(blocks(*pages))


@pytest.mark.parametrize(
    ("label", "place", "first"),
    [
        ("Purchase order number:", (400, 60), 301),
        ("Invoice no.", (72, 46), 301),
        ("Invoice no.", (400, 60), 1),
    ],
)
def test_a_number_beside_or_under_its_label_stays(label, place, first):
    text = in_margin(lambda at: text_at(72, 60, label) + text_at(*place, str(first + at)))
    assert [word for word in text.split() if word.isdecimal()] == [
        str(first + at) for at in range(4)
    ]


def test_a_footer_whose_figures_never_change_is_kept_once():
    footer = text_at(72, 60, "Handbook version 2.10") + text_at(400, 60, "Issued 01.03.26")
    assert in_margin(lambda _: footer).count("Handbook") == 1


def test_pages_from_the_middle_of_a_document_lose_their_numbers():
    assert "40" not in in_margin(lambda at: text_at(300, 40, f"{11 + at} / 40"))


def test_repeated_titles_may_be_figures():
    def page(start):
        debts = [[f"Boat {at}", f"{at}.25", "4.50"] for at in range(start, start + 38)]
        return table([["Debtor", "0-30", "31-60"], *debts])

    (found,) = blocks(page(10), page(50))
    assert found.count("Debtor") == 1


def test_the_bare_page_numbers_of_an_article_from_a_journal_are_left_out():
    texts = [f"Rope for {name}." for name in CUSTOMERS]
    pages = [
        text_at(72, 600, text) + text_at(300, 40, str(171 + at)) for at, text in enumerate(texts)
    ]
    assert blocks(*pages) == texts


def test_a_record_that_opens_two_pages_is_no_repeated_header():
    def page(start):
        sales = [["01/03/2026", f"Sale {at}", f"{at}.25"] for at in range(start, start + 38)]
        return table([["01/03/2026", "Day ticket", "4.50"], *sales])

    assert "".join(blocks(page(10), page(50))).count("| Day ticket | 4.50 |") == 2


def test_a_figure_keeps_its_suffix():
    sums = ["110.00", "120.00", "130.00 CR", "140.00"]
    rows = [["Name", "Details", "Balance"], *zip(CUSTOMERS, ["Payment"] * 4, sums, strict=True)]
    assert "| Cole | Payment | 130.00 CR |" in blocks(table(rows))[0].splitlines()


def test_a_heading_just_above_a_table_is_not_the_start_of_its_first_cell():
    rows = table([name, "Rope", "4.50"] for name in CUSTOMERS)
    found = blocks(text_at(72, 715, "Debts", 15, font="bold") + rows + paragraph(500))
    assert (found[0], found[1].splitlines()[0]) == ("# Debts", "| Ames | Rope | 4.50 |")


def test_a_numbered_heading_between_two_rules_is_not_a_row():
    rows = table([name, "Rope", "4.50"] for name in CUSTOMERS)
    heading = text_at(72, 730, "9.6", 16) + text_at(200, 730, "Debts", 16)
    rules = rule(68, 750, 450, 750) + rule(68, 640, 450, 640)
    assert blocks(rules + heading + rows)[-1].startswith("| Ames | Rope | 4.50 |")


def test_code_keeps_its_indents_over_three_pages():
    # Four characters of Courier at 10 points.
    indent = 24
    pages = [
        lines([text] * 3, 300, x=72 + shift, font="code", size=10)
        for text, shift in (("a = 1", indent), ("b = 2", indent), ("c = 3", 0))
    ]
    code = blocks(paragraph(600) + pages[0], *pages[1:])[1].splitlines()
    assert code[1:-1] == ["    a = 1"] * 3 + ["    b = 2"] * 3 + ["c = 3"] * 3


def test_one_coloured_square_does_not_make_tick_boxes_a_legend():
    page = "q 0 .2 .6 rg 72 740 9 9 re B Q\n" + text_at(88, 741, "Payment", 10)
    for at, label in enumerate(["Cash", "Cheque", "Card"]):
        page += f"72 {700 - 20 * at} 9 9 re S\n" + text_at(88, 701 - 20 * at, label, 10)
    text = " ".join(blocks(page + text_at(73.5, 681, "X", 10))).replace("\\", "")
    assert ("[ ] Cash" in text, "[x] Cheque" in text) == (True, True)


def test_a_tick_that_is_typed_too_low_is_not_struck_by_its_box():
    page = "180 699 9 9 re S\n" + text_at(181, 695, "X", 10) + text_at(196, 700, "Cheque", 10)
    assert "~~" not in blocks(page)[0]


def test_the_empty_cells_of_shaded_rows_are_no_bars_of_a_chart():
    xs = (72, 112, 162, 222, 292)
    full = ["01/03", "Chain", "1,004.50", "1,009.25"]
    rows = [["Date", "Details", "Paid out", "Paid in"], *[["", "Chain", "", "9.25"]] * 14]
    rows[2], rows[4], rows[6] = ["", *full[1:]], [*full[:2], "", full[3]], [*full[:3], ""]
    shades = "".join(
        f"q .9 g {left} {696 - 16 * at} {right - left} 16 re f Q\n"
        for at in (2, 4, 6)
        for left, right in pairwise(xs)
    )
    assert "| 01/03 | Chain | 1,004.50 |  |" in blocks(shades + table(rows, xs=xs[:-1]))[0]


def test_a_table_in_hebrew_starts_on_the_right():
    def cell(text, left):
        return [phrase_of([Word(left, left + 20, 0, 10, text, Font(10))], 0)]

    found = table_of([[cell("מחיר", 0), cell("פריט", 50)]], [])
    assert found.texts == [["פריט", "מחיר"]]
