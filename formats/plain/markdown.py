"""Markdown: as it is when Markdown is asked for, and otherwise without its markup."""

import re

import turbohtml
from markdown_it import MarkdownIt

from ..assembly import cell_text
from ..decoding import decoded
from ..html.blocks import html_blocks
from ..html.page import Page
from ..model import Block, Heading, Paragraph, Reading, Verbatim, plain
from ..names import named_properties
from ..source import Options, Source
from .text import opening_properties

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(\w+ ?[:=].*?)\n(?:\1|\.\.\.)(?:\n|$)", re.S)
_FIELD = re.compile(r"^(\w+) ?[:=] *[\"'\[]?([^|>\s].*?)[\"'\]]? *$", re.M)
_FIELD_NAMES = {"description": "abstract", "tags": "keywords", "lang": "language"} | {
    name: name for name in ("title", "author", "date", "keywords")
}
# Past its default of 20, markdown-it drops nested text without a word.
_PARSER = MarkdownIt("commonmark", {"maxNesting": 200}).enable(["table", "strikethrough"])


def read(source: Source, options: Options) -> Reading:
    text, warnings = decoded(source.data, source.charset)
    text = re.sub("\r\n?", "\n", text)
    front = _FRONT_MATTER.match(text)
    tree = turbohtml.parse(_PARSER.render(text[front.end() :] if front else text))
    tree.remove("script, style")
    blocks = html_blocks(tree.select("body"), Page(tree, source.url))
    fields = _FIELD.findall(front[2]) if front else []
    stated = {_FIELD_NAMES[name]: value for name, value in fields if name in _FIELD_NAMES}
    properties = _opening(blocks) | named_properties(source.name) | stated
    return Reading(
        [Verbatim(text)] if options.format == "markdown" else blocks, properties, warnings
    )


def _opening(blocks: list[Block]) -> dict[str, object]:
    worded = [block for block in blocks[:200] if plain(cell_text([block])).strip()]
    headings = [block for block in worded if isinstance(block, Heading) and block.level == 1]
    paragraphs = [block for block in worded if isinstance(block, Paragraph)]
    title = plain(cell_text((headings or worded)[:1])).strip().partition("\n")[0]
    return opening_properties(title, plain(cell_text(paragraphs[:1])))
