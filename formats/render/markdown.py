"""Blocks as GitHub-flavoured Markdown, in which harvested text stays text."""

import re
from collections.abc import Sequence
from itertools import groupby

from ..model import (
    BOLD,
    CODE,
    IMAGE,
    ITALIC,
    Block,
    Code,
    Heading,
    Inline,
    Paragraph,
    Span,
    Table,
    Verbatim,
    plain,
)

_INLINE_MARKUP = re.compile(
    r"[\\`*\[\]]|(?<![^\W_])_|_(?![^\W_])|<(?!\s)|&(?=#?\w+;)|~(?=~|$)|(?<=~)~|&(?=#?\w*$)"
)
_LINE_MARKUP = re.compile(
    r"^(?:(?=#{1,6}(?:\s|$)|>|[-+](?:\s|$)|[-=|:\s]+$)|\d{1,9}(?=[.)](?:\s|$)))"
)
_LINE_BREAKS = re.compile(r"\s*[\n\r\v\f\x85\u2028\u2029]\s*")
_URL_MARKUP = str.maketrans({c: f"%{ord(c):02X}" for c in " ()<>|\\`\t\n\r"})
_SAFE_SCHEMES = ("http://", "https://", "mailto:", "tel:", "ftp://")
_EMPHASIS = {0: "", BOLD: "**", ITALIC: "*", BOLD | ITALIC: "***"}


def render_block(block: Block) -> str:
    match block:
        case Paragraph():
            lines = _LINE_BREAKS.split(_inline(block.text).strip())
            return "  \n".join([_LINE_MARKUP.sub(r"\g<0>\\", line) for line in lines if line])
        case Heading():
            text = _LINE_BREAKS.sub(" ", _inline(block.text).strip())
            text = re.sub(r"(?<!\S)#+$", r"\\\g<0>", text)
            return text and f"{'#' * min(block.level, 6)} {text}"
        case Code():
            fence = "`" * max(3, _longest_backticks(block.text) + 1)
            return block.text.strip() and f"{fence}{block.language}\n{block.text}\n{fence}"
        case Table():
            return _table(block.rows)
        case Verbatim():
            return block.text
    return ""


def _table(rows: Sequence[Sequence[Inline]]) -> str:
    filled = [row for row in rows if any(plain(cell).strip() for cell in row)]
    if not filled:
        return ""
    # Cells past the header's width would be dropped by whatever displays the table.
    width = max(map(len, filled))
    filled[0] = [*filled[0], *[""] * (width - len(filled[0]))]
    lines = [f"| {' | '.join(map(_cell, row))} |" for row in filled]
    lines.insert(1, "|" + " --- |" * width)
    return "\n".join(lines)


def _cell(cell: Inline) -> str:
    if not cell:
        return ""
    return _LINE_BREAKS.sub("<br>", _inline(cell).strip()).replace("|", "\\|").replace("\t", " ")


def _inline(text: Inline) -> str:
    if isinstance(text, str):
        return _escape(text)
    written = ""
    for url, group in groupby([span for span in text if span.text], key=_link_target):
        inner = _emphasise(list(group))
        # Code that holds "]:" would make the line a link definition, which is not displayed.
        if url and inner.strip() and "]:" not in inner.replace("\\]", ""):
            # A "!" before the bracket would turn the link into a picture.
            written = written[:-1] + "\\!" if written.endswith("!") else written
            inner = _wrap(inner, "[", f"]({url.translate(_URL_MARKUP)})")
        written += inner
    return written


def _link_target(span: Span) -> str:
    return span.url if not span.style & IMAGE and span.url.startswith(_SAFE_SCHEMES) else ""


def _emphasise(spans: list[Span]) -> str:
    runs = [
        (_EMPHASIS[style], _literal(list(group)))
        for style, group in groupby(spans, key=lambda span: span.style & (BOLD | ITALIC))
    ]
    pieces: list[str] = []
    for index, (mark, text) in enumerate(runs):
        before = pieces[-1][-1:] if pieces else ""
        after = runs[index + 1][1][:1] if index + 1 < len(runs) else ""
        if mark and _can_flank(before, text) and _can_flank(after, text[::-1]):
            text = _wrap(text, mark, mark)
        elif before == "`" and text.startswith("`"):
            text = " " + text
        pieces.append(text)
    return "".join(pieces)


def _can_flank(outside: str, text: str) -> bool:
    """Whether an emphasis mark between `outside` and `text` would be read as one."""
    if not text.strip():
        return False
    if text[0].isspace() or not outside or outside.isspace():
        return True
    return outside != "*" and (text[0].isalnum() or outside in "([)]\"',.;:!?-/")


def _literal(spans: list[Span]) -> str:
    pieces = []
    for style, group in groupby(spans, key=lambda span: span.style & (CODE | IMAGE)):
        if style & IMAGE:
            pieces += [_image(span) for span in group]
        else:
            text = "".join([span.text for span in group])
            pieces.append(_code(text) if style else _escape(text))
    return "".join(pieces)


def _image(span: Span) -> str:
    if not span.url.startswith(_SAFE_SCHEMES):
        return ""
    return f"![{_escape(span.text)}]({span.url.translate(_URL_MARKUP)})"


def _code(text: str) -> str:
    text = _LINE_BREAKS.sub(" ", text)
    if not text.strip():
        return text
    ticks = "`" * (_longest_backticks(text) + 1)
    padding = " " if len(ticks) > 1 else ""
    return _wrap(text, ticks + padding, padding + ticks)


def _wrap(text: str, opening: str, closing: str) -> str:
    """Surround the text, leaving the space at its ends outside."""
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    return f"{text[:start]}{opening}{text[start:end]}{closing}{text[end:]}"


def _escape(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text))) if "`" in text else 0
