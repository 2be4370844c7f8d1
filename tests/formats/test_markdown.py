"""Whatever the text, a Markdown parser must give it back as text."""

import turbohtml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sitesheaf.formats.model import Code, Container, Heading, Paragraph, PartStart, Table
from sitesheaf.formats.render import render
from sitesheaf.formats.spans import BOLD, CODE, ITALIC, STRUCK, Span
from sitesheaf.formats.text.tex.source import formula_span

texts = st.text("ab1 *_`[]()<>#!&;|\\~-+=.:\n", max_size=14)
spans = st.builds(
    Span,
    texts,
    st.sampled_from([0, 0, BOLD, ITALIC, CODE, BOLD | ITALIC]),
    st.sampled_from(["", "", "https://example.com/a_(b)"]),
)
inlines = st.lists(spans, max_size=4)


def displayed(*blocks):
    markdown = render(blocks, "markdown").content
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return turbohtml.parse(parser.render(markdown))


def squeezed(text):
    return "".join(text.split())


@settings(max_examples=600)
@given(inlines, st.sampled_from([Paragraph, lambda text: Heading(text, 2)]))
def test_running_text_survives(inline, block):
    assert squeezed(displayed(block(inline)).text) == squeezed("".join(s.text for s in inline))


@given(texts.filter(str.strip))
def test_code_survives_to_the_character(text):
    assert displayed(Code(text)).select_one("pre").text == text + "\n"


@given(st.lists(texts.map("x{}".format), min_size=2, max_size=4))
def test_cells_stay_in_their_columns(cells):
    shown = displayed(Table([["head"], cells])).select("td")
    assert [squeezed(cell.text) for cell in shown] == list(map(squeezed, cells))
    assert render([Table([cells])], "text")[0].count("\t") == len(cells) - 1


@settings(max_examples=600)
@given(
    st.lists(st.builds(Span, texts, st.sampled_from([0, BOLD, STRUCK, STRUCK | BOLD])), max_size=4)
)
def test_struck_text_is_displayed_as_struck(inline):
    struck = "".join(span.text for span in inline if span.style & STRUCK)
    assert squeezed("".join(s.text for s in displayed(Paragraph(inline)).select("s"))) == squeezed(
        struck
    )


@given(texts)
def test_a_formula_never_becomes_a_tag_or_a_link(text):
    formula = formula_span(f"{text}<b>[a](b){text}")
    assert not displayed(Paragraph([formula, Span("<i>", CODE)])).select("a, b, i, img")


def test_a_block_runs_on_across_a_page_break():
    item = (Container("b."),)
    blocks = [Paragraph("one", item), PartStart("2", joiner=" "), Paragraph("two", item)]
    blocks += [Table([["a"]]), PartStart("3", joiner="\n"), Table([["b"]])]
    content, parts, _ = render(blocks, "markdown")
    assert content == "- b. one two\n\n| a |\n| --- |\n| b |"
    assert [content[part["start"] :][:3] for part in parts] == ["two", "| b"]
