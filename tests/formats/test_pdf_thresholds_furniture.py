"""What is taken for a header, a footer, a page number or a watermark, and what stays text."""

import pytest

from support.pdf import text_at
from support.typeset import PARAGRAPH, TEXT, blocks, coloured, lines, paragraph

HEADER = "Harbour handbook"


def read(*extras):
    """Return the text of pages that each have a paragraph and one of the extras."""
    return "\n\n".join(blocks(*(paragraph(400) + extra for extra in extras)))


def header(y=760, text=HEADER, size=9):
    return text_at(72, y, text, size)


COPIES = {
    "a header": ([header()] * 2, 1),
    "a line below the margin": ([header(560)] * 2, 2),
    "a header that moves a little": ([header(760), header(758)], 1),
    "lines at different heights": ([header(760), header(756)], 2),
    "a header that some pages lack": ([header(), "", "", header()], 1),
    "a line that recurs much later": ([header(), *[""] * 5, header()], 2),
    "a header close above the text": (
        [
            header(760, size=12) + text_at(72, 736, text)
            for text in ("Fuel is sold.", "Ice is not.")
        ],
        1,
    ),
    "a line that starts the text": (
        [
            header(760, size=12) + text_at(72, 746, text)
            for text in ("Fuel is sold.", "Ice is not.")
        ],
        2,
    ),
    "a header beside a chapter's name": (
        [header() + text_at(400, 760, name, 9) for name in ("Tides and buoys", "Fees and berths")],
        1,
    ),
    "the fifth line from the top": (
        [lines(["Trust", "Quay", "Town", "County", HEADER], 770, step=20, size=9)] * 2,
        2,
    ),
    "a large header on every page": ([header(750, size=18)] * 3, 1),
    "a title that some slides share": ([header(750, size=18)] * 3 + [""] * 2, 3),
    "a huge stamp on a third of the pages": ([header(550, size=48), "", ""] * 2, 1),
    "a large faint stamp": ([coloured("0.85 0.85 0.85", header(550, size=24))] * 2, 1),
    "a large title in black": ([header(550, size=24)] * 2, 2),
}


@pytest.mark.parametrize(("extras", "copies"), COPIES.values(), ids=COPIES)
def test_only_furniture_is_kept_once(extras, copies):
    assert read(*extras).count(HEADER) == copies


@pytest.mark.parametrize(
    ("form", "first", "is_kept"),
    [("{}", 901, False), ("{}", 1501, True), ("Invoice {}", 7, True)],
)
def test_a_number_that_rises_by_the_page(form, first, is_kept):
    texts = [form.format(first + index) for index in range(3)]
    content = read(*(text_at(280, 30, text, 9) for text in texts))
    assert [text in content for text in texts] == [is_kept] * 3


@pytest.mark.parametrize(
    ("text", "first", "copies"),
    [
        ("The harbour handbook {}", 1, 1),
        ("The harbour handbook {}", 3, 1),
        ("The harbour handbook | {}", 171, 1),
        ("The harbour bill for berth {}", 5, 3),
    ],
)
def test_a_running_title_is_kept_once_if_its_number_is_the_pages(text, first, copies):
    pages = (header(text=text.format(first + n)) for n in range(3))
    assert read(*pages).count("The harbour") == copies


@pytest.mark.parametrize(
    ("y", "is_footer"), [(40, True), (120, False)], ids=["in the margin", "above it"]
)
def test_a_sentence_runs_on_past_a_line_that_is_set_off_in_the_margin(y, is_footer):
    first = lines(TEXT[:2], y + 46) + text_at(72, y, HEADER)
    found = blocks(first, text_at(72, 500, TEXT[2]))
    assert found == ([PARAGRAPH, HEADER] if is_footer else [" ".join(TEXT[:2]), HEADER, TEXT[2]])


def test_a_footer_is_no_copy_of_a_line_with_another_figure():
    footer = text_at(72, 30, "Balance -4.50", 9)
    assert "Balance -4.50" in read(footer + text_at(72, 300, "Balance 450"), footer)
