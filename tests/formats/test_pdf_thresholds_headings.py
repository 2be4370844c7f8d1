"""Lines that are only just headings, and lines that only just are not."""

import pytest

from sitesheaf.formats import load
from support.pdf import page_object, pdf, text_at
from support.typeset import PARAGRAPH, TEXT, blocks, coloured, lines, paragraph

SENTENCE = "Call the office on channel twelve before you enter."


def outline(*pages, **parts):
    sections = load(pdf(*pages, **parts)).sections
    return [(section["level"], section["title"]) for section in sections]


def bookmarks(*titles):
    place = f"/Dest [{page_object(0)} /Fit]"
    extra = [
        f"<< /Title ({title}) {place} {f'/Next {number} 0 R' * (title != titles[-1])} >>"
        for number, title in enumerate(titles, start=101)
    ]
    return {"catalog": "/Outlines << /First 100 0 R >>", "extra": extra}


def among_text(drawn):
    """Return a page with room for a heading above y = 500."""
    return paragraph(700) + drawn + paragraph(480) + paragraph(420)


HEADINGS = {
    "a sixth larger": (text_at(72, 500, "Tides", 14), "Tides"),
    "large, with a small letter": (text_at(72, 500, "iPhone charts", 22), "iPhone charts"),
    "a sentence as large as a title": (text_at(72, 500, SENTENCE, 17), SENTENCE),
    "coloured": (coloured("0 0 0.45", text_at(72, 500, "Tides")), "Tides"),
    "in capitals": (text_at(72, 500, "TIDE TABLES"), "TIDE TABLES"),
    "with a date in it": (
        text_at(72, 500, "Minutes of 3 March 2024", 14),
        "Minutes of 3 March 2024",
    ),
    "a bold date": (text_at(72, 500, "3 March 2024", 14, "bold"), "3 March 2024"),
    "widely spaced": (
        lines(["Tides and", "Currents"], 530, step=30, size=18),
        "Tides and Currents",
    ),
}


@pytest.mark.parametrize(("drawn", "title"), HEADINGS.values(), ids=HEADINGS)
def test_a_heading(drawn, title):
    assert outline(among_text(drawn)) == [(1, title)]


NO_HEADINGS = {
    "a little larger": text_at(72, 500, "Tides", 13),
    "a sentence a sixth larger": text_at(72, 500, SENTENCE, 14),
    "nearly black": coloured("0.1 0.1 0.1", text_at(72, 500, "Tides")),
    "an abbreviation": text_at(72, 500, "RNLI"),
    "a date": text_at(72, 500, "3 March 2024", 14),
    "a warning's label": text_at(72, 500, "Warning", font="bold"),
    "an address": text_at(72, 500, "www.example.com", font="bold"),
    "the start of a sentence": text_at(72, 500, "Dear skipper,", font="bold"),
    "a bold label far above the text": text_at(72, 545, "Tides", font="bold"),
    "a bold label that reaches into the text": text_at(72, 486, "Tides", font="bold"),
    "a pull quote": lines(TEXT, 560, x=10, step=24, size=19.5),
    "a long summary": lines([*TEXT[:2] * 2, "well to call"], 590, step=18, size=15),
}


@pytest.mark.parametrize("drawn", NO_HEADINGS.values(), ids=NO_HEADINGS)
def test_no_heading(drawn):
    assert outline(among_text(drawn)) == []


def test_two_headings_of_one_size_stay_two():
    page = among_text(lines(["Tides", "Currents"], 550, step=48, size=18))
    assert outline(page) == [(1, "Tides"), (1, "Currents")]


@pytest.mark.parametrize(
    ("paragraphs", "titles"),
    [(1, ["Harbour guide"]), (4, ["Harbour guide", "Ann Smith"])],
    ids=["cover", "first page of text"],
)
def test_only_a_cover_has_no_heading_but_its_title(paragraphs, titles):
    first = text_at(72, 680, "Harbour guide", 24) + text_at(72, 630, "Ann Smith", 16)
    first += "".join(paragraph(600 - 60 * index) for index in range(paragraphs))
    assert [title for _, title in outline(first, paragraph(500), paragraph(400))] == titles


def test_levels_stop_where_those_of_markdown_do():
    page = "".join(
        text_at(72, 700 - 85 * index, f"Part {letter} now", 28 - 2 * index)
        + paragraph(680 - 85 * index)
        for index, letter in enumerate("abcdefg")
    )
    assert [level for level, _ in outline(page)] == [1, 2, 3, 4, 5, 6, 6]


@pytest.mark.parametrize(
    ("others", "found"),
    [(["scan1"], [(1, "Tides")]), (["scan1", "scan2"], [])],
    ids=["a half", "a third"],
)
def test_bookmarks_count_if_enough_of_them_name_a_line(others, found):
    assert outline(among_text(text_at(72, 500, "Tides")), **bookmarks("Tides", *others)) == found


def test_a_bookmark_that_quotes_a_whole_paragraph_makes_no_heading():
    texts = [*TEXT[:2] * 2, TEXT[2]]
    page = lines(texts, 600) + paragraph(500)
    assert blocks(page, **bookmarks(" ".join(texts))) == [" ".join(texts), PARAGRAPH]
