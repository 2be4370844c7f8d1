"""Code in a PDF comes out as it was typed."""

import pytest

from sitesheaf.formats import load
from sitesheaf.formats.layout.code import code_text
from sitesheaf.formats.layout.lines import line_of
from sitesheaf.formats.layout.phrases import phrase_of
from sitesheaf.formats.layout.sheet import Font, Word
from support.pdf import column, pdf, text_at

INTRO = text_at(72, 740, "Set the router up again with these commands, as its administrator:")


def code(lines, x=72, top=700):
    """In Courier at 10 points, whose characters are 6 wide, with 14 from line to line."""
    return "".join(column(x, lines, top, size=10, font="code"))


def markdown(*pages, **more):
    return load(pdf(*pages, **more), format="markdown").content


def blocks(content):
    return [block.strip("\n") for block in content.split("```")[1::2]]


def test_code_on_a_grid_gains_no_spaces():
    drawn, cell = "", 0
    for token in ["dpkg", "-", "reconfigure", " ", "--", "force"]:
        glue = 1.2 * len(token) / (len(token) + 1)
        letters = f" {-100 * glue:f} ".join(f"({letter})" for letter in token.strip())
        drawn += f"BT /code 10 Tf {72 + 7.2 * cell + glue:f} 700 Td [{letters}] TJ ET\n"
        cell += len(token)
    assert blocks(markdown(INTRO + drawn)) == ["dpkg-reconfigure --force"]


def test_code_in_a_bold_font_of_unknown_name_is_no_heading():
    font = f"<< /Subtype /Type1 /BaseFont /Odd-Bold /FirstChar 32 /Widths [{'600 ' * 95}] >>"
    fonts = f"/Font << /code {font} /regular << /Subtype /Type1 /BaseFont /Helvetica >> >>"
    page = INTRO + code(["Package: eg-tools"]) + INTRO.replace("740", "676")
    assert blocks(markdown(page, resources=fonts)) == ["Package: eg-tools"]


@pytest.mark.parametrize(
    ("shift", "indent"),
    [(0, 0), (24, 4), (26, 0), (180, 0)],
    ids=["level", "indented", "another margin", "a far margin"],
)
def test_code_is_one_block_across_pages(shift, indent):
    data = pdf(INTRO + code(["if ready:", "go()"], top=100), code(["stop()", "rest()"], 72 + shift))
    document = load(data, format="markdown")
    rest = [" " * indent + line for line in ("stop()", "rest()")]
    assert blocks(document.content) == ["\n".join(["if ready:", "go()", *rest])]
    assert document.content[document.parts[1]["start"] :].startswith(rest[0])
    assert f"go()\n{rest[0]}" in load(data).content


def test_a_note_that_code_continues_does_not_part_it():
    first = (
        INTRO + code(["one()", "two()"], top=140) + text_at(400, 108, "(continues on next page)", 8)
    )
    assert blocks(markdown(first, code(["three()"]))) == ["one()\ntwo()\nthree()"]


@pytest.mark.parametrize(("lines_down", "count"), [(2, 1), (1.25, 1), (2.2, 2)])
def test_a_gap_of_whole_lines_is_blank_and_any_other_parts_blocks(lines_down, count):
    page = INTRO + code(["a()", "b()", "c()"]) + code(["d()"], top=672 - 14 * lines_down)
    assert len(blocks(markdown(page))) == count


@pytest.mark.parametrize(
    ("printed", "typed"),
    [
        (["--deadline=", "˓→10"], "--deadline=10"),
        (["Czech,␣", ",→Danish"], "Czech, Danish"),
        (["mips ←-", "sparc"], "mips sparc"),
        (["non- ←↩", "free"], "non-free"),
    ],
)
def test_a_line_that_the_typesetter_broke_is_whole(printed, typed):
    font = Font(10, is_monospaced=True)
    words = [
        Word(0, 6 * len(text), 12 * row, 12 * row + 10, text, font)
        for row, text in enumerate(printed)
    ]
    assert code_text([line_of([phrase_of([word], 0)]) for word in words]) == typed
