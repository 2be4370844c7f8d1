"""Where a table starts and ends, and how its lines fall into rows and columns."""

import pytest

from sitesheaf.formats.layout.phrases import phrases_of
from sitesheaf.formats.layout.sheet import Font, Word
from support.pdf import rule
from support.tabular import grid, passage, read, row, rows, rules, titled

BOATS = ["Boat|Length|Dues", "Heron|9.5|120", "Petrel|11.2|145", "Curlew|7.8|95"]
MORE_BOATS = ["Gannet|12.4|160", "Puffin|6.1|80", "Fulmar|10.3|130", "Tern|5.5|70"]
BUOYS = ["Buoy|Depth|Range", "Bar|4.5|3", "Spit|2.5|2"]
DEPTHS = ["Quay|1.5|2.5", "Bar|3.5|4.5", "Spit|5.5|6.5"]
COSTS = ["Item|Cost", "Fuel|120.50", "Rope|45.00", "Paint|78.25"]
LONG_NAMES = [BOATS[0], "Pride of the Western Isles|7.8|95", "Maid of the Sea|6.5|85"]
OWNERS = ["Boat|Owner|Dues", "Heron|Bob|120", "Petrel|Dan|145"]
SENTENCE = "These boats were laid up ashore for the whole winter."
NOTICE = ["Dues are paid in May.", "Ask at the office.", "Cheques are refused."]
BERTHS = ["Berth|Side|Use", *(f"{name}|North|Yachts" for name in "ABCDE")]
BERTHS += [f"{name}|South|Ferries" for name in "FGHJK"]
NOTE = [
    "All lengths are measured over the deck, without the bowsprit",
    "or the rudder, and the dues are for one season, from the first",
    "of April to the end of October.",
]

EXTENTS = {
    "columns with nothing but space between them": (titled(600, BOATS), [BOATS]),
    "three empty lines end a table": (
        rows(600, BOATS) + rows(513, MORE_BOATS),
        [BOATS, MORE_BOATS],
    ),
    "six do so between rules": (
        rules([612, 438]) + rows(600, BOATS) + rows(488, MORE_BOATS),
        [BOATS, MORE_BOATS],
    ),
    "new titles after a little space start another table": (
        titled(600, BOATS) + titled(535, BUOYS),
        [BOATS, BUOYS],
    ),
    "a line in three parts well above the titles is no row": (
        row(630, "Harbour office|Quay Street|Westport") + titled(600, BOATS),
        ["Harbour office Quay Street Westport", BOATS],
    ),
    "a short line a little way under the last row is no part of it": (
        titled(600, BOATS) + row(542, "Ann Smith"),
        [BOATS, "Ann Smith"],
    ),
    "a short line between rows is their label": (
        titled(600, [*BOATS, "Laid up", *MORE_BOATS]),
        [[*BOATS, "Laid up||", *MORE_BOATS]],
    ),
    "a line nearly as wide as the table parts two tables": (
        titled(600, [*BOATS, SENTENCE, *MORE_BOATS]),
        [BOATS, SENTENCE, MORE_BOATS],
    ),
    "it does so between rules too": (
        rules([612, 482]) + titled(600, [*BOATS, SENTENCE, *MORE_BOATS]),
        [BOATS, SENTENCE, MORE_BOATS],
    ),
    "and so do three short lines": (
        titled(600, BOATS) + passage(540, NOTICE) + rows(498, MORE_BOATS),
        [BOATS, "  \n".join(NOTICE), MORE_BOATS],
    ),
    "two grids that nearly meet are two tables": (
        grid([68, 196, 296, 360], [611, 597, 583, 569, 555])
        + rows(601, BOATS)
        + grid([68, 196, 296, 360], [550, 536, 522, 508])
        + rows(540, BUOYS),
        [BOATS, BUOYS],
    ),
    "short rules make a table of two narrow rows": (
        rules([612, 596, 580], right=148) + rows(600, ["Tide|Height", "High|4.5"], (72, 112)),
        [["Tide|Height", "High|4.5"]],
    ),
    "a long note inside the frame is no row": (
        grid([68, 196, 296, 360], [611, 597, 583, 569, 555])
        + grid([68, 360], [555, 512])
        + rows(601, BOATS)
        + passage(543, NOTE),
        [BOATS, " ".join(NOTE)],
    ),
    "labels to the left of a grid are its first column": (
        grid([196, 296, 360], [611, 597, 583, 569, 555]) + rows(601, BOATS),
        [BOATS],
    ),
    "titles between the upper ends of a grid's rules are its first row": (
        rules([597, 583, 569, 555])
        + "".join(rule(x, 611, x, 555) for x in (68, 196, 296, 360))
        + titled(601, BOATS),
        [BOATS],
    ),
    "so are titles that stand above a grid": (
        grid([68, 196, 296, 360], [597, 583, 569, 555]) + titled(601, BOATS),
        [BOATS],
    ),
}

CELLS = {
    "figures that are two spaces apart are two cells": (rows(600, DEPTHS, (72, 200, 220)), DEPTHS),
    "so are monospaced figures a space and a half apart": (
        rows(600, DEPTHS, (72, 200, 227), font="code") + rules([597]),
        DEPTHS,
    ),
    "and monospaced words less than three spaces apart": (
        rows(600, ["Tide|Bar", "High|Open", "Half|Rough"], (72, 111), font="code")
        + rules([597, 569]),
        ["Tide|Bar", "High|Open", "Half|Rough"],
    ),
    "a dot in a column of its own is no bullet for the next cell": (
        rows(600, ["Heron|•|Ann", "Petrel|•|Bob", "Tern|•|Dan"], (72, 200, 250)),
        ["Heron|•|Ann", "Petrel|•|Bob", "Tern|•|Dan"],
    ),
    "dots that lead to figures are left out": (
        titled(600, [COSTS[0], *(cells.replace("|", f" {'.' * 32}|") for cells in COSTS[1:])]),
        COSTS,
    ),
    "single-spaced lines of words are a row each": (
        titled(600, BERTHS[:4], step=12),
        BERTHS[:4],
    ),
    "rules between the rows hold the lines of a cell together": (
        rules([611, 597, 569, 541])
        + titled(601, ["Boat|Crew", "Heron|Ann", "|Bob", "Petrel|Carol", "|Dan"]),
        ["Boat|Crew", "Heron|Ann Bob", "Petrel|Carol Dan"],
    ),
    "five full lines between two rules of a grid are five rows": (
        grid([68, 196, 296, 360], [611, 597, 527, 457]) + titled(601, BERTHS),
        BERTHS,
    ),
    "lines that are plainly closer than the rows are one cell": (
        titled(600, ["Boat|Crew|Dues", "Heron|Ann|120", "Petrel|Bob|145"], step=15)
        + row(558, "|Carol")
        + row(543, "Curlew|Dan|95"),
        ["Boat|Crew|Dues", "Heron|Ann|120", "Petrel|Bob Carol|145", "Curlew|Dan|95"],
    ),
    "full lines need be only a point closer": (
        titled(600, OWNERS, step=13)
        + rows(561, ["Pride of the Western|Trustees of the Old|95", "Isles|Harbour"], step=12),
        [*OWNERS, "Pride of the Western Isles|Trustees of the Old Harbour|95"],
    ),
    "a label a double line under a full cell is a row of its own": (
        titled(600, [*LONG_NAMES[:2], "Visitors", *MORE_BOATS], step=20),
        [*LONG_NAMES[:2], "Visitors||", *MORE_BOATS],
    ),
    "so is one that would have fitted on the line above": (
        titled(600, [*LONG_NAMES, "Visitors", *MORE_BOATS]),
        [*LONG_NAMES, "Visitors||", *MORE_BOATS],
    ),
    "a label stays whole though one of its words starts near a column": (
        titled(600, [*BOATS, "Boats from Ireland", *MORE_BOATS], (72, 123.9, 300), 18),
        [*BOATS, "Boats from Ireland||", *MORE_BOATS],
    ),
}


@pytest.mark.parametrize(("page", "expected"), EXTENTS.values(), ids=EXTENTS)
def test_where_a_table_starts_and_ends(page, expected):
    assert read(page) == expected


@pytest.mark.parametrize(("page", "expected"), CELLS.values(), ids=CELLS)
def test_the_cells_of_a_table(page, expected):
    assert read(page) == [expected]


def test_a_last_row_alone_on_the_next_page_belongs_to_the_table():
    assert read(titled(130, BOATS), row(700, MORE_BOATS[0])) == [[*BOATS, MORE_BOATS[0]]]


def test_a_line_in_the_same_columns_after_two_paragraphs_is_no_row():
    second = passage(700, NOTE) + passage(655, NOTE) + row(600, "Signed|Ann Smith|Clerk")
    note = " ".join(NOTE)
    assert read(titled(130, BOATS), second) == [BOATS, note, note, "Signed Ann Smith Clerk"]


def test_a_line_that_misses_the_columns_on_the_next_page_is_no_row():
    second = row(700, "Signed|Ann Smith|Clerk", (74.2, 202.2, 302.2))
    assert read(titled(130, BOATS), second) == [BOATS, "Signed Ann Smith Clerk"]


def test_two_cells_that_end_a_point_past_the_line_below_are_no_justified_line():
    places = {"Gannet": (0, 30, 0), "Ann": (80, 101, 0), "Harbourmaster": (0, 100, 12)}
    words = [
        Word(left, right, top, top + 10, text, Font(10))
        for text, (left, right, top) in places.items()
    ]
    assert [phrase.text for phrase in phrases_of(words, [])] == list(places)
