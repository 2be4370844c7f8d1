"""Where paragraphs, lists and code start and end, and the order in which they are read."""

import pytest

from sitesheaf.formats.layout.sheet import Rule, evened_sizes, merged_rules
from support.pdf import rule, text_at
from support.typeset import PARAGRAPH, TEXT, blocks, lines, paragraph

# Its last line is as long as the others.
FULL = [*TEXT[:2], "well to read this page before they plan an arrival in the dark hours."]
OPEN = [*TEXT[:2], "well to read this page before they plan an arrival, and to call on the"]


def dot(x, y, width=4, height=4):
    """Draw an ellipse with its middle there."""
    left, right, low, high = x - width / 2, x + width / 2, y - height / 2, y + height / 2
    return (
        f"{left} {y} m {left} {high} {x} {high} v {right} {high} {right} {y} v"
        f" {right} {low} {x} {low} v {left} {low} {left} {y} v f\n"
    )


def code(x, y, text="make install"):
    return text_at(x, y, text, font="code")


PAGES = {
    "a little space starts a paragraph": (
        lines(FULL, 600) + paragraph(553),
        [" ".join(FULL), PARAGRAPH],
    ),
    "so does an indent of one em": (
        lines(FULL, 600) + text_at(84, 558, TEXT[0]) + lines(TEXT[1:], 544),
        [" ".join(FULL), PARAGRAPH],
    ),
    "so does an indent that moves a line's middle by half an em": (
        text_at(72, 600, "Tides run hard here.") + text_at(84, 586, "Tides run hard now."),
        ["Tides run hard here.", "Tides run hard now."],
    ),
    "so does a smaller font": (
        lines(FULL, 600) + paragraph(559, size=10.5, step=12),
        [" ".join(FULL), PARAGRAPH],
    ),
    "a line that is set far to the right is not an indent": (
        lines(FULL, 600) + text_at(144, 558, "Ann Smith"),
        [" ".join([*FULL, "Ann Smith"])],
    ),
    "a sentence goes on over a wider step": (
        lines(OPEN, 600) + text_at(72, 551, "radio."),
        [" ".join([*OPEN, "radio."])],
    ),
    "but not over an empty line": (
        lines(OPEN, 600) + text_at(72, 542, "radio."),
        [" ".join(OPEN), "radio."],
    ),
    "a line that ends well short of the edge was broken": (
        lines(
            [TEXT[0], "the channel moves a little after one of the winter gales,", "In May"], 600
        ),
        [f"{TEXT[0]} the channel moves a little after one of the winter gales,  \nIn May"],
    ),
    "one long line among a few sets the edge": (
        lines([TEXT[0], "then (a) the buoys,", *["and (b) the marks,"] * 4], 600),
        [f"{TEXT[0]} then (a) the buoys," + "  \nand (b) the marks," * 4],
    ),
    "two short lines with capitals are an address": (
        lines(["Ann Smith", "12 Quay Street"], 600),
        ["Ann Smith  \n12 Quay Street"],
    ),
    "two long ones are a sentence": (
        lines([TEXT[0], "Ann Smith knows it."], 600),
        [f"{TEXT[0]} Ann Smith knows it."],
    ),
    "code close under a full line": (
        lines(OPEN, 600) + code(72, 552),
        [" ".join(OPEN), "```\nmake install\n```"],
    ),
    "a monospaced word that is wrapped onto its own line": (
        lines(OPEN, 600) + code(72, 558, "radio"),
        [" ".join([*OPEN, "radio"])],
    ),
    "much code with a little text": (
        text_at(72, 600, "Build it like this:") + code(72, 570, "make install " * 4 + "test"),
        ["Build it like this:", "```\n" + "make install " * 4 + "test\n```"],
    ),
    "an item a little to the right is nested": (
        text_at(72, 600, "• Boats") + text_at(84, 586, "• Sloops"),
        ["- Boats\n  - Sloops"],
    ),
    "an item in the next column is not": (
        text_at(72, 586, "• Boats") + text_at(200, 600, "• Crew"),
        ["- Boats\n- Crew"],
    ),
    "nor is a paragraph far to the right": (
        text_at(72, 600, "• Boats") + text_at(150, 560, "Ann Smith"),
        ["- Boats", "Ann Smith"],
    ),
    "nor one that starts under the bullet": (
        text_at(72, 600, "• Boats") + text_at(74, 570, "Ann Smith"),
        ["- Boats", "Ann Smith"],
    ),
    "a small, lowered figure is a subscript": (
        text_at(72, 600, "H") + text_at(80.7, 598, "2", 8) + text_at(85.2, 600, "O"),
        ["H₂O"],
    ),
    "a dot before a line is its bullet": (dot(66.5, 604) + text_at(72, 600, "Boats"), ["- Boats"]),
    "a dot far before it is not": (dot(45, 604) + text_at(72, 600, "Boats"), ["Boats"]),
    "nor is an oval": (dot(64, 604, 3, 2.5) + text_at(72, 600, "Boats"), ["Boats"]),
}


@pytest.mark.parametrize(("page", "expected"), PAGES.values(), ids=PAGES)
def test_the_blocks_of_a_page(page, expected):
    assert blocks(page) == expected


def test_a_list_is_nested_only_so_deep():
    page = "".join(text_at(72 + 15 * n, 600 - 14 * n, "• Boats") for n in range(11))
    depths = [line.index("-") // 2 for line in blocks(page)[0].splitlines()]
    assert depths == [0, 1, 2, 3, 4, 5, 6, 7, 8, 8, 8]


def test_small_print_under_the_text_waits_for_the_end_of_the_sentence():
    first = lines(OPEN, 400) + text_at(72, 300, "Or by day.", 10.5)
    expected = [" ".join([*OPEN, "radio."]), "Or by day."]
    assert blocks(first, text_at(72, 600, "radio.")) == expected


def test_small_print_well_below_a_caption_is_a_footnote_and_no_part_of_it():
    left = lines(OPEN, 600, size=8, step=10) + text_at(72, 500, "Figure 1: The bar", 6)
    page = left + text_at(72, 485, "Or by day.", 6) + text_at(400, 600, "Buoys are lit.", 8)
    assert blocks(page)[1:] == ["Figure 1: The bar", "Buoys are lit.", "Or by day."]


def test_a_page_with_hundreds_of_passages_has_no_footnotes():
    def stack(x, top, word, size):
        return lines([word] * 110, top, x=x, step=3, size=size)

    page = paragraph(770, size=2, step=2.4) + stack(72, 750, "Buoy.", 2) + stack(72, 400, "Lit.", 1)
    found = blocks(page + text_at(400, 400, "End.", 2))
    assert found.index("Lit.") < found.index("End.")


def grid(rows, top):
    edges = [72, 200, 328]
    drawn = [rule(x, top, x, top - 20 * len(rows)) for x in edges]
    drawn += [rule(72, top - 20 * n, 328, top - 20 * n) for n in range(len(rows) + 1)]
    for x, cells in zip(edges, zip(*rows, strict=True), strict=False):
        drawn.append(lines(cells, top - 14, x=x + 5, step=20))
    return "".join(drawn)


QUAYS = [["Quay", "Use"], *([quay, "Fish"] for quay in ("North", "South", "East", "West", "Old"))]


@pytest.mark.parametrize(("top", "tables"), [(400, 1), (650, 2)], ids=["low", "high"])
def test_a_table_goes_on_only_from_the_lower_half_of_its_page(top, tables):
    assert len(blocks(grid(QUAYS[:3], top), grid(QUAYS[:1] + QUAYS[3:], 600))) == tables


def test_only_a_few_rows_can_be_a_repeated_header():
    [table] = blocks(grid(QUAYS, 300), grid(QUAYS, 600))
    assert (table.count("Quay"), table.count("West")) == (1, 2)


LEFT = [
    "The estuary dries for three hours",
    "either side of low water, and so",
    "skippers do well to read the page.",
]
RIGHT = [
    "The channel moves each winter",
    "and its buoys are moved in May,",
    "so the chart is often out of date.",
]


def test_a_title_in_the_side_margin_is_read_before_the_text_that_is_level_with_it():
    page = lines(LEFT, 600, x=200) + lines(RIGHT, 500, x=200) + text_at(72, 498, "Buoys", 18)
    assert blocks(page) == [" ".join(LEFT), "# Buoys", " ".join(RIGHT)]


def test_what_is_drawn_last_is_read_where_it_stands():
    page = text_at(72, 600, "First.") + text_at(72, 550, "Third.") + text_at(90, 575, "Second.")
    assert blocks(page) == ["First.", "Second.", "Third."]


@pytest.mark.parametrize(
    ("others", "order"),
    [(0, ["First.", "Second.", "Third."]), (620, ["First.", "Third.", "Second."])],
    ids=["page", "map"],
)
def test_a_line_is_put_between_two_others_unless_the_page_is_crowded(others, order):
    page = text_at(72, 600, "First.") + text_at(72, 566, "Third.") + text_at(72, 583, "Second.")
    page += lines(["buoy"] * others, 700, x=400, step=1, size=1)
    assert [word for word in " ".join(blocks(page)).split() if word in order] == order


def in_columns(top, indent=0):
    """Draw two columns line by line, each line right across the page."""
    return "".join(
        text_at(72, top - 14 * row, left) + text_at(280 + indent * (not row), top - 14 * row, right)
        for row, (left, right) in enumerate(zip(LEFT, RIGHT, strict=True))
    )


def test_a_word_at_the_right_edge_of_a_column_stays_in_that_column():
    last = "As all the local skippers know."
    page = in_columns(600) + text_at(236, 558, "Ann") + text_at(280, 558, last)
    assert " ".join(blocks(page)).split() == " ".join([*LEFT, "Ann", *RIGHT, last]).split()


def test_columns_that_are_drawn_line_by_line_may_start_with_an_indent():
    assert blocks(in_columns(600, indent=18)) == [" ".join(LEFT), " ".join(RIGHT)]


def test_the_labels_of_a_map_stay_in_the_order_of_drawing():
    labels = [f"Buoy{number}" for number in range(130)]
    assert blocks(lines(labels, 130, step=-4, size=2)) == labels


RULES = {
    "pieces that nearly touch": ([Rule(9, 0, 20), Rule(9, 22, 40)], [Rule(9, 0, 40)]),
    "pieces with a gap": ([Rule(9, 0, 20), Rule(9, 24, 40)], None),
    "pieces that are nearly in line": ([Rule(9, 0, 20), Rule(10, 20, 40)], [Rule(9, 0, 40)]),
    "a double rule": ([Rule(9, 0, 40), Rule(11, 0, 40)], None),
    "the side of a low cell": ([Rule(9, 0, 6)], None),
    "a speck": ([Rule(9, 0, 3)], []),
}


@pytest.mark.parametrize(("pieces", "merged"), RULES.values(), ids=RULES)
def test_rules_are_merged_or_left_as_they_are(pieces, merged):
    assert merged_rules(pieces) == (pieces if merged is None else merged)


def test_a_heading_on_a_scan_keeps_its_size_while_the_text_is_evened_out():
    assert evened_sizes([9.5, 11, 12, 12.4], usual=10) == [10, 10, 12, 12]
