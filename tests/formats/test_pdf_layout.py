import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.formats import load
from support.documents import SAMPLES
from support.pdf import column, page_object, pdf, rule, text_at

TEXT = [
    "The estuary dries for about three hours either side of low water, and",
    "the channel moves a little after every winter, so visiting skippers do",
    "well to read this page before they plan an arrival.",
]
FEES = [["Berth", "Vessel", "Fee"], *([f"B{n}", f"Tern {n}", str(100 + n)] for n in range(1, 7))]


def markdown(*pages, **parts):
    return load(pdf(*pages, **parts), format="markdown").content


def text(top):
    return "".join(column(72, TEXT, top))


def table(rows, top, is_ruled=True):
    edges, bottom = [72, 200, 328, 456], top - 20 * len(rows)
    drawn = [
        text_at(x + 5, top - 14 - 20 * number, cell)
        for number, row in enumerate(rows)
        for x, cell in zip(edges, row, strict=False)
    ]
    if is_ruled:
        drawn += [rule(x, top, x, bottom) for x in edges]
        drawn += [rule(edges[0], y, edges[-1], y) for y in range(top, bottom - 1, -20)]
    return "".join(drawn)


def outline(document):
    return [(section["level"], section["title"]) for section in document.sections]


@pytest.mark.parametrize("name", ["guide-tagged", "guide-untagged"])
def test_a_page_that_chromium_printed(name):
    assert load(SAMPLES / f"pdf/{name}.pdf", format="markdown").content.split("\n\n") == [
        "Harbour trust",
        "# Harbour guide",
        "The fee is $450^2 for each 40 m² of H₂O. Before you sail, see [the tide tables for the"
        " whole of the coming year and the next](https://example.com/tides).",
        "## Who may moor, and which of the boats may stay here for the whole of the winter",
        "- Boats\n  - Sailing\n    - Sloops\n  - Motor\n- Crew",
        "### Services",
        "| Service | What it covers | Fee |\n| --- | --- | --- |\n"
        "| Lift out | Crane, slings and two hands for up to one hour, with a wash | 120 |\n"
        "| Mast | Unstepping only | 55 |",
        "## Depths",
        "| Quay | Metres |  |\n| --- | --- | --- |\n|  | Low | High |\n| North | 1.2 | 4.5 |\n"
        "| South | dries |  |",
        "Soundings are taken each April, and are posted in the window of the harbour office.",
        "هذا نص عربي (قصير) في عام 2024.",
    ]


def test_a_paper_that_latex_set():
    document = load(SAMPLES / "pdf/paper.pdf")
    assert outline(document) == [(1, "1 Soundings"), (2, "1.1 Results"), (1, "2 Buoys")]
    assert "from tide_log each April.¹" in document.content
    assert "\tSpring\t\tNeap\t\nQuay\tLow\tHigh\tLow\tHigh\nNorth\t1.2\t4.5" in document.content
    assert document.content.index("harbour office.") < document.content.index("Weather permitting")


def test_a_bold_line_is_a_heading_but_a_caption_is_not():
    page = text_at(72, 700, "Tides", font="bold") + text(680)
    page += text_at(72, 600, "Figure 1: The bar", font="bold") + text(580)
    assert outline(load(pdf(page))) == [(1, "Tides")]


def test_levels_never_skip():
    sizes = {"Guide": 24, "Note on terms": 14, "Tides": 18, "Springs": 14}
    page = "".join(
        text_at(72, 700 - 100 * index, title, size) + text(675 - 100 * index)
        for index, (title, size) in enumerate(sizes.items())
    )
    assert [level for level, _ in outline(load(pdf(page)))] == [1, 2, 2, 3]


def test_bookmarks_name_headings_that_are_set_like_the_text():
    page = text_at(72, 700, "Tides") + text(686) + text_at(72, 644, "Springs") + text(630)
    place = f"/Dest [{page_object(0)} /Fit]"
    extra = [f"<< /Title (1 Tides) {place} /First 101 0 R >>", f"<< /Title (Springs) {place} >>"]
    data = pdf(page, catalog="/Outlines << /First 100 0 R >>", extra=extra)
    assert outline(load(data)) == [(1, "Tides"), (2, "Springs")]


def with_margins(bodies, header="Harbour handbook"):
    return [
        text_at(72, 760, header, 9) + body + text_at(280, 30, f"Page {number} of 3", 9)
        for number, body in enumerate(bodies, start=1)
    ]


@pytest.mark.parametrize("keep", ["main", "body", "all"])
def test_a_paragraph_runs_on_past_headers_page_numbers_and_notes(keep):
    first = "".join(column(72, TEXT[:2] * 2, 150)) + text_at(72, 70, "* Or two.", 8)
    pages = with_margins([first, text_at(72, 700, TEXT[2]), text(500)])
    document = load(pdf(*pages), keep=keep)
    blocks = document.content.split("\n\n")
    assert blocks == [
        "Harbour handbook",
        " ".join(TEXT[:2] * 2 + TEXT[2:]),
        "* Or two.",
        " ".join(TEXT),
    ]
    assert document.content[document.parts[1]["start"] :].startswith("well to read")


def test_a_word_that_is_broken_over_the_page_is_whole():
    first = "".join(
        column(72, [TEXT[0], "the channel moves after every winter, so visiting skip-"])
    )
    assert "visiting skippers do well." in markdown(first, text_at(72, 700, "pers do well."))


def test_a_number_that_only_happens_to_count_the_pages_stays():
    pages = [text_at(72, 760, f"Invoice {1000 + n}") + text(500) for n in range(3)]
    assert re.findall(r"Invoice \d+", markdown(*pages)) == [f"Invoice {1000 + n}" for n in range(3)]


def test_a_sum_in_the_footer_stays():
    footers = [
        text_at(72, 30, "Carried forward") + text_at(400, 30, sum_) for sum_ in ("45", "980")
    ]
    content = markdown(*(text(500) + footer for footer in footers))
    assert (content.count("Carried forward"), re.findall(r"\d+", content)) == (1, ["45", "980"])


@pytest.mark.parametrize("matrix", ["0.7 0.7 -0.7 0.7", "1 0 0 1"], ids=["slanted", "level"])
def test_a_watermark_appears_once_and_apart(matrix):
    mark = f"q 0.85 g BT /bold 60 Tf {matrix} 150 470 Tm (DRAFT) Tj ET Q\n"
    page = text_at(72, 500, TEXT[0]) + mark + "".join(column(72, TEXT[1:], 486))
    assert markdown(page, page).split("\n\n") == [" ".join(TEXT), "DRAFT", " ".join(TEXT)]


@pytest.mark.parametrize("is_ruled", [True, False])
@pytest.mark.parametrize("header", [[], FEES[:1]], ids=["no header", "header again"])
def test_a_table_runs_on_over_the_page(is_ruled, header):
    pages = table(FEES[:4], 160, is_ruled), table(header + FEES[4:], 720, is_ruled)
    document = load(pdf(*pages))
    assert document.content == "\n".join(map("\t".join, FEES))
    assert document.content[document.parts[1]["start"] :].startswith("B4")
    assert markdown(*pages).count("| --- | --- | --- |") == 1


def test_a_table_with_another_header_is_another_table():
    other = [["Quay", "Use", "Depth"], ["North", "Fish", "4"], ["South", "Fuel", "3"]]
    assert markdown(table(FEES, 220), table(other, 720)).count("| --- | --- | --- |") == 2


@pytest.mark.parametrize(
    "rows",
    [
        [["Arriving by night", "3"], ["Mooring and fees", "7"], ["Leaving the estuary", "12"]],
        [["1.", "Call the office"], ["2.", "Wait outside"], ["3.", "Follow the pilot"]],
    ],
    ids=["contents", "list"],
)
def test_what_only_looks_like_a_table(rows):
    assert "|" not in markdown(table(rows, 600, is_ruled=False))


def test_lists_side_by_side_are_no_table():
    left = column(72, ["• Open all the year", "round, in any weather", "• Fuel and water"])
    right = column(330, ["• A crane for boats of", "up to twenty tons", "• Hot showers"])
    assert markdown("".join(left + right)).splitlines() == [
        "- Open all the year round, in any weather",
        "- Fuel and water",
        "- A crane for boats of up to twenty tons",
        "- Hot showers",
    ]


def test_a_column_that_is_empty_on_one_page_does_not_end_the_table():
    rest = [["B7", "", "107"], ["B8", "", "108"]]
    content = load(pdf(table(FEES, 220), table(rest, 720))).content
    assert content == "\n".join(map("\t".join, FEES + rest))


def test_a_chart_is_no_table():
    bars = "".join(f"0.5 g {90 + 128 * n} 460 40 {30 + 37 * n} re f 0 g\n" for n in range(3))
    line = "72 470 m 200 590 l 456 500 l S\n"
    assert "|" not in markdown(bars + line + table(FEES, 600))


def test_code_keeps_its_spaces():
    code = [text_at(72, 600, "if tide:", font="code"), text_at(100.8, 586, "x  = 1", font="code")]
    assert markdown(text(700) + "".join(code)).endswith("```\nif tide:\n    x  = 1\n```")


PLACED = st.tuples(
    st.sampled_from([72, 90, 200, 330, 450]),
    st.integers(0, 14),
    st.sampled_from([8, 12, 20]),
    st.sampled_from(["regular", "bold", "code"]),
    st.sampled_from(["", "• ", "1. ", "Table 1 ", "12 ", "and so on with "]),
)


# PDFium takes a text that is drawn over another for an imitation of bold.
PAGE = st.lists(PLACED, min_size=1, max_size=25, unique_by=lambda placed: placed[:2])


@given(st.lists(PAGE, min_size=1, max_size=2), st.booleans())
def test_no_word_is_lost_or_given_twice(pages, is_ruled):
    rules = table([[""] * 3] * 8, 620) if is_ruled else ""
    words, drawn = [], []
    for placed in pages:
        drawn.append(rules)
        for x, row, size, font, start in placed:
            words.append(f"w{len(words)}z")
            drawn[-1] += text_at(x, 600 - 14 * row, start + words[-1], size, font)
    assert Counter(re.findall(r"w\d+z", load(pdf(*drawn)).content)) == Counter(words)
