"""Read Markdown: as it is when Markdown is asked for, and otherwise without its markup."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

import turbohtml
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from ..assembly import cell_text
from ..html.blocks import html_blocks
from ..html.page import Page
from ..html.rewrite import rewrite
from ..html.rewrite.disclosure import HIDDEN
from ..model import Block, Heading, Paragraph, Reading, Section, Verbatim, plain
from ..properties import named_properties
from ..source import Options, Source
from ..text.characters import one_line, printable
from ..text.decoding import decoded
from ..text.tex.source import DELIMITED, is_tex
from .text import opening_properties

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(\w+ ?[:=].*?)\n(?:\1|\.\.\.)(?:\n|$)", re.S)
_FIELD = re.compile(r"^(\w+) ?[:=] *[\"'\[]?([^|>\s].*?)[\"'\]]? *$", re.M)
_FIELD_NAMES = {"description": "abstract", "tags": "keywords", "lang": "language"} | {
    name: name for name in ("title", "author", "date", "keywords")
}
_FIELD_NAMES |= dict.fromkeys(
    ("lastmod", "modified", "updated", "last_modified_at", "last_updated", "lastUpdated"),
    "modified_at",
)
# Past its default of 20, markdown-it drops nested text without a word.
_PARSER = MarkdownIt("commonmark", {"maxNesting": 200}).enable(["table", "strikethrough"])


def _formula(state: StateInline, is_silent: bool) -> bool:
    """Keep TeX between dollar signs from being read as escapes and emphasis."""
    found = state.src[state.pos] == "$" and DELIMITED.match(state.src, state.pos, state.posMax)
    if not found or not is_tex(found):
        return False
    if not is_silent:
        state.push("text", "", 0).content = found[0]
    state.pos = found.end()
    return True


_PARSER.inline.ruler.before("escape", "formula", _formula)


def read(source: Source, options: Options) -> Reading:
    text, warnings = decoded(source.data, source.charset)
    text = printable(re.sub("\r\n?", "\n", text))
    front = _FRONT_MATTER.match(text)
    start = front.end() if front else 0
    tokens = _PARSER.parse(text[start:], environment := {})
    markup = _PARSER.renderer.render(tokens, _PARSER.options, environment)
    blocks = fragment_blocks(markup, source.url)
    fields = _FIELD.findall(front[2]) if front else []
    stated = {_FIELD_NAMES[name]: value for name, value in fields if name in _FIELD_NAMES}
    properties = opening_of(blocks) | named_properties(source.name) | stated
    if options.format == "markdown":
        sections = list(_sections(tokens, text, start))
        return Reading([Verbatim(text, sections=sections)], properties, warnings)
    return Reading(blocks, properties, warnings)


def markdown_blocks(text: str) -> list[Block]:
    return fragment_blocks(_PARSER.render(text))


def fragment_blocks(markup: str, url: str = "") -> list[Block]:
    """Return all that a piece of HTML shows."""
    page = Page(turbohtml.parse(markup), url)
    bodies = page.tree.select("body")
    for body in bodies:
        rewrite(page, body)
        body.remove(HIDDEN)
    blocks = html_blocks(bodies, page)
    # Whatever displays the file gives its headings ids of its own.
    return [
        replace(block, anchor=None) if isinstance(block, Heading) else block for block in blocks
    ]


def _sections(tokens: list[Token], text: str, start: int) -> Iterator[Section]:
    """Yield a section for each heading. `start` is where the text that was parsed begins."""
    line_starts = list(
        accumulate((len(line) + 1 for line in text[start:].split("\n")), initial=start)
    )
    for opening, content in pairwise(tokens):
        if opening.type == "heading_open" and opening.map:
            markup = _PARSER.renderer.render([content], _PARSER.options, {})
            heading = turbohtml.parse(markup)
            spans = cell_text(html_blocks(heading.select("body"), Page(heading, "")))
            if title := one_line(plain(spans)):
                level, offset = int(opening.tag[1]), line_starts[opening.map[0]]
                yield Section(title=title, level=level, anchor=None, start=offset)


def opening_of(blocks: list[Block]) -> dict[str, object]:
    worded = [block for block in blocks[:200] if plain(cell_text([block])).strip()]
    headings = [block for block in worded if isinstance(block, Heading) and block.level == 1]
    paragraphs = [block for block in worded if isinstance(block, Paragraph)]
    title = plain(cell_text((headings or worded)[:1])).strip().partition("\n")[0]
    return opening_properties(title, plain(cell_text(paragraphs[:1])))
