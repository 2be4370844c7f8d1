"""Generated statements, invoices and reports, whose every word and cell is known."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.tables.documents import KINDS, OTHER_KINDS, Table, as_table, document
from benchmarks.tables.scoring import score
from benchmarks.tables.typesetter import typeset
from sitesheaf.formats import load
from support.pdf import pdf, text_at


@pytest.mark.parametrize("seed", range(60))
def test_each_figure_keeps_its_row_and_column(seed):
    page = document(seed)
    assert score(load(typeset(page, seed), format="markdown").content, page.truth).misses == []


def words(texts):
    return Counter(word for text in texts for word in text.split() if word.strip(".…"))


@settings(max_examples=80)
@given(st.integers(0, 10**6))
def test_each_word_and_figure_is_in_the_text_once(seed):
    page = document(seed, KINDS + OTHER_KINDS)
    tables = [as_table(block) for block in page.blocks if not isinstance(block, str)]
    cells = [cell for table in tables for row in table.rows for cell in row]
    wanted = words([page.title, *cells, *(b for b in page.blocks if isinstance(b, str))])
    read = load(typeset(page, seed))
    wanted += words(["Harbour records"] * (len(read.parts) > 1))
    found = words([read.content])
    assert wanted - found == {}
    # Titles that are repeated on a later page may be kept.
    titles = (row for t in page.blocks if isinstance(t, Table) for row in t.rows[: t.header_height])
    assert (found - wanted).keys() <= words(cell for row in titles for cell in row).keys()


@pytest.mark.parametrize(
    "own",
    [
        "Invoice no. INV-204{}",
        "Invoice number 204{}",
        "204{}",
        "Statement for 0{}/03/2026",
        "2026-03-0{}",
        "Harbour Supplies, order no. {}",
        "Page {0}, ref. 7{0}",
        "#30{}",
        "30{}",
        "1{}/2026",
        "2026-01{}",
        "RE-10{}",
        "Invoice - 30{}",
        "Invoice 1023{}, page 1 of 1",
        "Purchase order number 30{}",
        "{} March 2026, daily takings",
    ],
)
def test_a_number_of_its_own_in_the_margin_is_not_taken_for_the_pages(own):
    texts = [own.format(number) for number in range(1, 5)]
    pages = [
        text_at(72, 760, "Harbour Supplies Ltd", 9)
        + text_at(400, 760, text, 9)
        + text_at(72, 600, f"Rope for {name}.")
        for text, name in zip(texts, ("Ames", "Birch", "Cole", "Dunn"), strict=True)
    ]
    content = load(pdf(*pages)).content
    assert [text for text in texts if not re.search(rf"{re.escape(text)}\b", content)] == []
    assert content.count("Harbour Supplies Ltd") == 1
