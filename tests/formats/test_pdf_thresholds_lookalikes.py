"""What stands in columns or in frames and is no table: prose, contents, charts and plans."""

import pytest

from support.pdf import rule, text_at
from support.tabular import grid, passage, read, row, rows, titled

LEFT = [
    "The estuary dries for about three",
    "hours either side of low water, and",
    "the channel moves every winter.",
]
RIGHT = [
    "Visiting skippers do well to call",
    "the office on the radio before they",
    "plan an arrival in the dark hours.",
]
TIDES = ["Tide|Height", "High|4.5", "Low|0.8"]
DUES = ["Boat|Dues", "Heron|120", "Petrel|145"]
CONTENTS = [
    "Entering the port|3",
    "Berths and moorings|7",
    "Dues and charges|12",
    "Fuel and water|15",
]
CAREER = [
    "Ann has run the harbour office for ten",
    "years, in which time the number of boats",
    "has doubled and the quay was rebuilt in",
    "stone. Before that she was the mate of a",
    "coaster that carried timber and grain to",
    "the islands, and then for three seasons",
    "the master of the ferry. She has taught",
    "navigation at the evening school since",
    "she came ashore, and sits on the board",
    "of the lifeboat station, whose accounts",
    "she keeps. Her guide to the estuary is",
    "now in its fourth edition and is carried",
    "by most of the boats that call here.",
]


def has_table(page):
    return any(isinstance(block, list) for block in read(page))


def test_narrow_columns_of_prose_are_read_in_turn():
    assert read(passage(600, LEFT) + passage(600, RIGHT, 300)) == [" ".join(LEFT), " ".join(RIGHT)]


def test_prose_in_which_most_lines_start_with_a_name_stays_out_of_the_table_beside_it():
    names = [
        "The ferry sails each morning for",
        "Clare Island, and on Sundays for",
        "the outer isles if the sea allows.",
    ]
    page = passage(600, names) + titled(597, DUES, (300, 400), 12)
    assert read(page) == [" ".join(names), DUES]


def test_a_cv_with_two_columns_of_prose_is_read_column_by_column():
    page = (
        text_at(72, 660, "Ann Smith", 20, "bold")
        + text_at(72, 620, "Profile", 13, "bold")
        + passage(600, LEFT)
        + text_at(300, 620, "Career", 13, "bold")
        + passage(600, CAREER, 300)
    )
    assert read(page) == [
        "# Ann Smith",
        "## Profile",
        " ".join(LEFT),
        "## Career",
        " ".join(CAREER),
    ]


def test_a_tall_column_of_prose_stays_out_of_the_table_that_is_level_with_its_lines():
    page = passage(600, CAREER) + titled(600, DUES, (300, 400), 12)
    assert read(page) == [" ".join(CAREER), DUES]


def test_tables_in_two_short_columns_of_the_page_stay_apart():
    left = passage(600, LEFT) + titled(552, TIDES, (72, 180), 12)
    right = passage(600, RIGHT, 300) + titled(552, DUES, (300, 400), 12)
    assert read(left + right) == [" ".join(LEFT), TIDES, " ".join(RIGHT), DUES]


def test_a_paragraph_with_an_address_under_it_stays_out_of_the_table_beside_it():
    address = ["Ann Smith", "Harbour Office", "Quay Street", "Westport"]
    page = passage(600, LEFT) + passage(550, address) + titled(597, DUES, (300, 400), 12)
    assert read(page) == [" ".join(LEFT), "  \n".join(address), DUES]


def test_short_titles_with_rising_page_numbers_are_contents():
    assert read(rows(600, CONTENTS, (72, 300))) == ["  \n".join(CONTENTS).replace("|", " ")]


def test_the_same_titles_with_falling_numbers_are_a_table():
    counts = ["Entering the port|15", "Berths and moorings|12", "Dues and charges|7"]
    assert read(rows(600, counts, (72, 300))) == [counts]


@pytest.mark.parametrize(("length", "is_table"), [(8, True), (50, False)], ids=["tick", "plot"])
def test_a_long_slanting_line_makes_a_chart_of_a_grid(length, is_table):
    page = grid([68, 168, 268], [640, 600, 560]) + rows(615, ["May|June", "120|145"], step=40)
    assert has_table(page + rule(110, 570, 110 + length, 570 + length)) == is_table


@pytest.mark.parametrize(("height", "is_table"), [(30, True), (200, False)], ids=["row", "panels"])
def test_three_tall_frames_side_by_side_are_no_row(height, is_table):
    page = grid([68, 196, 296, 396], [615, 615 - height]) + row(600, "Boats|Berths|Dues")
    assert has_table(page) == is_table


def test_frames_around_a_page_of_text_are_no_table():
    frames = grid([68, 196, 560], [720, 700, 90]) + rows(
        706, ["Harbour news|Spring", "People"], step=20
    )
    text = [" ".join(CAREER[at : at + 2]) for at in range(0, 12, 2)] * 8
    assert not has_table(frames + passage(666, text, 200))


@pytest.mark.parametrize(("strokes", "is_table"), [(100, True), (1500, False)], ids=["key", "plan"])
def test_the_rooms_of_a_detailed_plan_are_no_table(strokes, is_table):
    rooms = grid([68, 196, 296], [700, 620, 540])
    rooms += rows(675, ["Office", "|Store", "Hall", "|Yard"], step=40)
    places = ((70 + 12 * (at % 40), 500 - 5 * (at // 40)) for at in range(strokes))
    assert has_table(rooms + "".join(rule(x, y, x + 6, y) for x, y in places)) == is_table
