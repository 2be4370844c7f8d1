"""Whatever the text, a Markdown parser must give it back as text."""

import turbohtml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sitesheaf.formats.model import BOLD, CODE, ITALIC, Code, Heading, Paragraph, Span, Table
from sitesheaf.formats.render import render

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
