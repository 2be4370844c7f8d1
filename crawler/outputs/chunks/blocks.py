"""Find the paragraphs, tables and code blocks of a rendered text.

The readers' blocks cannot be used, because a pipeline may have edited the text since.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .links import without_links

_LINES = re.compile(r"^[^\S\n]*+\S.*(?:\n[^\S\n]*+\S.*)*", re.M)
# A line of nothing but quotation marks parts the paragraphs of a quotation.
_MARKDOWN_LINES = re.compile(r"^[^\S\n]*+\S.*(?:\n(?![ >]*$)[^\S\n]*+\S.*)*", re.M)
_FENCE = re.compile(
    r"^(?P<nesting>(?:[ \t>]|[-*+] |\d{1,9}[.)] )*+)"
    r"(?P<fence>`{3,}+(?![^`\n]*`)|~{3,}+)(?P<language>.*)",
    re.M,
)
_MARKDOWN_HEADER = re.compile(r"[^|\n]*+\|.*\n(?=[^-\n]*+-)[ >|:-]++\n")
_TEXT_HEADER = re.compile(r"(?=\t?[^\t\n]++\t).*\n(?=[^\t\n]*+\t)")


class Block(NamedTuple):
    start: int
    end: int
    is_code: bool = False
    # What each piece must start and end with, if the block is cut: a fence, or a header row.
    opening: str = ""
    closing: str = ""


def find_blocks(text: str, is_markdown: bool) -> Iterator[Block]:
    at = 0
    while is_markdown and (opened := _FENCE.search(text, at)):
        yield from _outside_code(text, at, opened.start(), is_markdown)
        code = _code_block(text, opened)
        yield code
        at = code.end
    yield from _outside_code(text, at, len(text), is_markdown)


def _code_block(text: str, opened: re.Match[str]) -> Block:
    fence = opened["fence"]
    closer = re.compile(rf"^[ \t>]*+{fence}{fence[0]}*+(?=[ \t]*$)", re.M)
    closed = closer.search(text, opened.end())
    if closed is None:
        return Block(opened.start(), len(text), is_code=True)
    # A list's marker stands before the first piece only.
    indent = re.sub(r"[^>\t]", " ", opened["nesting"])
    opening = f"{indent}{fence}{opened['language']}\n"
    return Block(opened.start(), closed.end(), True, opening, f"\n{closed[0]}")


def _outside_code(text: str, start: int, end: int, is_markdown: bool) -> Iterator[Block]:
    lines, header = (_MARKDOWN_LINES, _MARKDOWN_HEADER) if is_markdown else (_LINES, _TEXT_HEADER)
    for found in lines.finditer(text, start, end):
        table = header.match(text, *found.span())
        opening = table[0] if table else ""
        yield Block(*found.span(), opening=without_links(opening) if is_markdown else opening)
