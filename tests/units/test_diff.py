"""The report's diffs."""

import math
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.corpus.records import Record
from sitesheaf.corpus.report.alignment import matches
from sitesheaf.corpus.report.details import changes, fair_share
from sitesheaf.corpus.report.diff import passages, word_edits
from support.handbook import prose


def shown(before, after):
    brackets = {"": "{}", "-": "[{}]", "+": "<{}>"}
    return [
        "".join(brackets[mark].format(text) for mark, text in passage.pieces)
        for passage in passages(before, after)
    ]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (
            "It costs 1,500.50 a year.",
            "It costs 1,900.50 a year.",
            ["It costs [1,500.50]<1,900.50> a year."],
        ),
        (
            "The buoy is off station.",
            "The buoy is back on station.",
            ["The buoy is [off]<back on> station."],
        ),
        ("港口今天开放", "港口明天开放", ["港口[今]<明>天开放"]),
        ("A\t105\t139", "A\t139\t173", ["A\t[105]<139>\t[139]<173>"]),
        (
            "| A | 1 |\n| B | 2 |",
            "| Z | 1 |\n| A | 2 |\n| B | 3 |",
            ["<| Z | 1 |>", "| A | [1]<2> |", "| B | [2]<3> |"],
        ),
        (
            "Berth 1 costs 5\nBerth 2 costs 6",
            "Berth 2 costs 7",
            ["[Berth 1 costs 5]", "Berth 2 costs [6]<7>"],
        ),
        (
            "Mooring\n139\nLocker\n105",
            "Mooring\n105\nLocker\n90",
            ["Mooring\n[139]<105>", "Locker\n[105]<90>"],
        ),
        ("if a:\n  b()", "if a:\nb()", ["if a:\n[  ]b()"]),
        ("One\n\nTwo", "One\nTwo", []),
    ],
)
def test_edits(before, after, expected):
    assert shown(before, after) == expected


LONG = [prose(number, 100) for number in range(4)]
EDITED = LONG[1].replace(WORD := LONG[1].split()[70], "fifty")


@pytest.mark.parametrize(
    ("before", "after", "remark"),
    [
        ([f"{LONG[0]} {LONG[1]}"], [LONG[0], EDITED], "split"),
        (LONG[:2], [f"{LONG[0]} {EDITED}"], "joined"),
        (LONG, [LONG[0], LONG[2], LONG[3], EDITED], "moved"),
    ],
)
def test_a_word_is_marked_in_a_paragraph_that_was_also_moved_or_split(before, after, remark):
    (passage,) = passages("\n\n".join(before), "\n\n".join(after))
    assert [piece for piece in passage.pieces if piece[0]] == [("-", WORD), ("+", "fifty")]
    assert passage.remark == remark


def test_an_edit_in_a_pdf_names_its_page():
    parts = [{"label": "Page 1", "start": 0}, {"label": "Page 2", "start": 5}]
    old, new = (Record("a", content=f"One\n\nCosts {n}", parts=parts) for n in (5, 6))
    assert changes(old, new, 100)["passages"][0][0] == "page 2 · line 3"


def test_edits_far_apart_in_a_long_table_are_each_shown_alone():
    old = [f"Part {number}\t{number % 7}" for number in range(50_000)]
    new = ["Extra\t1", *old[:2000], "Part 2000\t900", *old[2001:-1]]
    expected = ["<Extra\t1>", "Part 2000\t[5]<900>", "[Part 49999\t5]"]
    assert shown("\n".join(old), "\n".join(new)) == expected


@pytest.mark.parametrize("row", ["Part {}\t{}", "Berth\tNo. {}\t{}", "Berth {} costs {} a week."])
def test_a_long_list_whose_every_price_changed_is_paired_row_by_row(row):
    """Each new price is the next row's old one, and the first row is gone."""
    old = [row.format(n, 1000 + n) for n in range(300)]
    new = [row.format(n, 1001 + n) for n in range(1, 300)]
    edited = [row.format(n, f"[{1000 + n}]<{1001 + n}>") for n in range(1, 300)]
    assert shown("\n".join(old), "\n".join(new)) == [f"[{old[0]}]", *edited]


def test_edits_at_both_ends_of_a_very_long_line_are_shown():
    middle = "and so on " * 20_000
    (passage,) = shown(f"Open {middle}at 500.", f"Shut {middle}at 900.")
    assert passage.startswith("[Open]<Shut> and") and passage.endswith("at [500]<900>.")
    assert len(passage) < 200


sequences = st.builds(
    lambda items, times: items * times,
    st.lists(st.sampled_from("abcdefgh"), max_size=30),
    st.integers(1, 12),
)
texts = st.text("ab1 .|\t\n港", max_size=60)


@given(sequences, sequences)
def test_matches_are_equal_items_in_order(old, new):
    pairs = matches(old, new)
    assert all(old[i] == new[j] for i, j in pairs)
    assert all(i < k and j < m for (i, j), (k, m) in pairwise(pairs))


@given(texts, texts)
def test_the_pieces_add_up_to_both_lines(before, after):
    pieces = word_edits(before, after)
    assert "".join(text for mark, text in pieces if mark != "+") == before
    assert "".join(text for mark, text in pieces if mark != "-") == after


@given(texts, texts)
def test_no_edit_is_left_out(before, after):
    def letters(text):
        return Counter("".join(text.split()))

    pieces = [piece for passage in passages(before, after) for piece in passage.pieces]
    taken_out, put_in = ("".join(text for m, text in pieces if m == mark) for mark in "-+")
    assert letters(before + put_in) == letters(after + taken_out)


def test_edits_that_find_no_room_are_counted():
    old, new = ("\n".join(f"Part {n}\t{price}" for n in range(40)) for price in (5, 6))
    found = changes(Record("a", content=old), Record("a", content=new), 50)
    assert (found["edits"], len(found["passages"]), found["isCut"]) == (40, 6, True)


@given(st.lists(st.integers(0, 100)), st.integers(1, 500))
def test_only_the_longest_texts_are_cut_and_only_if_they_must_be(lengths, total):
    share = fair_share(lengths, total)
    assert sum(min(length, share) for length in lengths) <= total
    assert share == math.inf or sum(min(length, share + 1) for length in lengths) > total


def test_paragraphs_that_are_split_and_joined_at_once_are_one_passage():
    a, b, c, d, e = (" ".join(f"{letter}{number}" for number in range(15)) for letter in "abcde")
    (passage,) = passages(f"{a} {b} {c}\n{d}\n{e}", f"{a}\n{b} {c} {d} {e}")
    assert (passage.remark, passage.edit_count) == ("joined", 0)
