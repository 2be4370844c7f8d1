import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf import Record, load
from sitesheaf.corpus.chunks.chunker import Chunker
from sitesheaf.corpus.markdown import without_links
from sitesheaf.formats.model import Code, Heading, Paragraph, PartStart, Table, Verbatim
from sitesheaf.formats.render import render

URL = "https://site.test/page"
CODE = [f"print({number} * value[{number}](x))" for number in range(40)]
ROWS = [["Quay", "Depth"], *([f"Quay {number}", f"{number} m"] for number in range(40))]


def cut(blocks, size, format="markdown", type="html"):
    content, parts, sections = render(blocks, format)
    record = Record(URL, type, True, content=content, parts=parts, sections=sections, url=URL)
    return Chunker(size, format == "markdown").chunks(record)


def texts(*arguments):
    return [chunk["text"] for chunk in cut(*arguments)]


def visible(text):
    return re.sub(r"\s", "", text)


def test_a_chunk_has_its_headings_and_the_nearest_anchor_above_it():
    blocks = [
        Paragraph("Before."),
        Heading("Guide", 1, anchor="guide"),
        Heading("Fees", 2, anchor="fees & dués"),
        Paragraph("Ten."),
        Heading("Weekly", 3),
        Paragraph("Sixty."),
        Heading("Tides", 2),
        Paragraph("Twice."),
    ]
    assert [(c["text"], c["headings"], c["url"]) for c in cut(blocks, 500)] == [
        ("Before.", [], URL),
        ("# Guide\n\n## Fees\n\nTen.", ["Guide", "Fees"], f"{URL}#fees%20&%20du%C3%A9s"),
        ("### Weekly\n\nSixty.", ["Guide", "Fees", "Weekly"], f"{URL}#fees%20&%20du%C3%A9s"),
        ("## Tides\n\nTwice.", ["Guide", "Tides"], f"{URL}#guide"),
    ]


def test_a_part_is_a_page_by_its_type_and_whatever_its_label():
    def blocks(label):
        return [
            PartStart(f"{label} 1"),
            Heading("Quays", 1),
            Paragraph("North."),
            PartStart(f"{label} 2"),
            Paragraph("South."),
        ]

    page, sheet = (
        cut(blocks("Seite"), 500, type="pdf")[-1],
        cut(blocks("Page"), 500, type="excel")[-1],
    )
    assert (page["url"], page["headings"]) == (f"{URL}#page=2", ["Quays"])
    assert (sheet["url"], sheet["headings"]) == (URL, [])


def test_a_section_and_a_table_run_on_over_pages():
    blocks = [PartStart("Page 1"), Heading("Quays", 1), Table(ROWS[:2])]
    blocks += [PartStart("Page 2"), PartStart("Page 3", joiner="\n"), Table(ROWS[2:3])]
    first, second = cut(blocks, 500, "markdown", "pdf")
    assert (first["part"], first["url"]) == ("Page 1", f"{URL}#page=1")
    assert (second["part"], second["url"]) == ("Page 3", f"{URL}#page=3")
    assert second["headings"] == ["Quays"]
    assert second["text"] == "| Quay | Depth |\n| --- | --- |\n| Quay 1 | 1 m |"


def test_a_slide_without_a_title_does_not_get_the_last_one():
    blocks = [PartStart("Slide 1"), Heading("Plan", 2), PartStart("Slide 2"), Paragraph("Thanks.")]
    assert [(c["part"], c["headings"]) for c in cut(blocks, 500)] == [
        ("Slide 1", ["Plan"]),
        ("Slide 2", []),
    ]


def test_code_is_cut_only_when_too_long_and_then_keeps_its_fence():
    short = "\n\n".join(CODE[:4])
    blocks = [Paragraph("Words. " * 20), Code(short, "python"), Paragraph("More. " * 20)]
    assert f"```python\n{short}\n```" in texts(blocks, 150)
    pieces = texts([Code("\n".join(CODE), "python")], 150)
    bodies = [re.fullmatch("```python\n([^`]+)\n```", piece)[1] for piece in pieces]
    assert len(pieces) > 5
    assert "\n".join(bodies).splitlines() == CODE


@pytest.mark.parametrize("format", ["markdown", "text"])
def test_a_long_table_repeats_its_header(format):
    header = "| Quay | Depth |\n| --- | --- |\n" if format == "markdown" else "Quay\tDepth\n"
    first, *rest = texts([Heading("Depths", 2), Table(ROWS)], 150, format)
    assert re.match(rf"(## )?Depths\n\n{re.escape(header)}", first)
    assert rest and all(piece.startswith(header) for piece in rest)
    rows = [row for piece in (first, *rest) for row in piece.partition(header)[2].splitlines()]
    assert [re.findall(r"\w+ \w+", row) for row in rows] == ROWS[1:]


def test_chinese_is_cut_after_its_sentences_and_thai_keeps_its_vowels():
    assert all(text.endswith("。") for text in texts([Paragraph("港口全天开放，欢迎。" * 50)], 64))
    assert all(text.startswith("ท") for text in texts([Paragraph("ที่" * 300)], 50))


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("See [the *fees*](https://a.test/x_(y)) and ![a map](m.png 'Map').", None),
        ("[![Logo](l.png)](<https://a.test/a b>) [`a[0](b)`](u) [1]", "Logo `a[0](b)` [1]"),
        (r"`` `[a](b)` `` \[not\](a link) a](b)", r"`` `[a](b)` `` \[not\](a link) a](b)"),
        ("[a][1]\n[1]: https://a.test/\n[^2]: A note", "[a][1]\n[^2]: A note"),
    ],
)
def test_link_targets_are_left_out(markdown, text):
    assert without_links(markdown) == (text or "See the *fees* and a map.")


def test_what_only_looks_like_a_link_stays():
    assert texts([Paragraph(CODE[0])], 100, "text") == [CODE[0]]
    assert texts([Verbatim(CODE[0])], 100, "markdown", "text") == [CODE[0]]


def test_code_in_a_list_is_code():
    page = f"<ul><li><pre>{'<br>'.join(CODE)}</pre></ul>".encode()
    document = load(page, type="html", format="markdown")
    chunks = Chunker(200, True).chunks(Record("/a.html", content=document.content))
    assert all(chunk["text"].count("```") == 2 for chunk in chunks)
    assert re.findall("print.*", "".join(chunk["text"] for chunk in chunks)) == CODE
    assert chunks[0]["url"] == "file:///a.html"


def test_equal_passages_have_different_ids():
    chunks = cut([Paragraph("The same words.")] * 5, 20)
    assert len({chunk["id"] for chunk in chunks}) == 5


def test_an_inserted_paragraph_changes_only_the_ids_near_it():
    chance = random.Random(1)

    def paragraph():
        return Paragraph(f"{chance.random()} {'word ' * chance.randint(5, 90)}end.")

    blocks = [paragraph() for _ in range(200)]
    before = {chunk["id"] for chunk in cut(blocks, 1000)}
    counts = [
        len({c["id"] for c in cut([*blocks[:at], paragraph(), *blocks[at:]], 1000)} - before)
        for at in range(0, 200, 4)
    ]
    assert min(counts) == 1
    assert sum(count <= 3 for count in counts) >= 0.9 * len(counts)


WORDS = st.text("ab .,\n港。ั\u200d", max_size=150)
PROSE = st.one_of(
    st.builds(Paragraph, WORDS),
    st.builds(Heading, WORDS, st.integers(1, 3)),
    st.builds(PartStart, st.just("Page 1")),
)
FRAMED = st.builds(Code, WORDS) | st.builds(Table, st.lists(st.lists(WORDS, max_size=3)))
FORMATS = st.sampled_from(["text", "markdown"])


@given(st.lists(PROSE), st.integers(1, 200), FORMATS)
def test_prose_is_in_the_chunks_exactly_once(blocks, size, format):
    pieces = texts(blocks, size, format)
    assert all(0 < len(piece.strip()) <= len(piece) <= size for piece in pieces)
    assert visible("".join(pieces)) == visible(render(blocks, format).content)


@given(st.lists(PROSE | FRAMED), st.integers(1, 200), FORMATS)
def test_no_chunk_is_too_long_and_no_text_is_lost(blocks, size, format):
    pieces = texts(blocks, size, format)
    assert all(0 < len(piece) <= size for piece in pieces)
    kept = iter("".join(pieces))
    assert all(character in kept for character in visible(render(blocks, format).content))


@given(
    st.lists(st.sampled_from([*"a|\t\n >-", "```", "~~~", "\n| --- |\n", "\n\n", "word"])),
    st.lists(st.integers(0, 60), max_size=3),
    st.integers(1, 40),
    st.booleans(),
)
def test_any_text_that_a_pipeline_returns_can_be_cut(pieces, starts, size, is_markdown):
    parts = [{"label": "Page 1", "start": start} for start in starts]
    record = Record(URL, content="".join(pieces), parts=parts)
    chunks = [chunk["text"] for chunk in Chunker(size, is_markdown).chunks(record)]
    assert all(0 < len(text) <= size for text in chunks)
    kept = iter("".join(chunks))
    assert all(character in kept for character in visible(record.content))
