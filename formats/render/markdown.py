"""Render blocks as GitHub-flavoured Markdown, escaped so that harvested text is never markup."""

import re
from collections.abc import Sequence
from itertools import groupby

from ..model import Block, Code, Container, Heading, Nesting, Paragraph, Table, Verbatim, plain
from ..spans import BOLD, CODE, IMAGE, ITALIC, MEANINGFUL, NOTATION, Inline, Span, spelled_out

_LINE_MARKUP = re.compile(r"(?=#{1,6}(?:\s|$)|>|[-+](?:\s|$)|[-=|:\s]+$)|\d{1,9}(?=[.)](?:\s|$))")
_NUMBER = re.compile(r"[0-9]{1,9}[.)]")
_CLOSING_HASHES = re.compile(r"(?<!\S)#+$")

# Starting with one class of characters lets the search skip quickly over all others.
_MARKUP = re.compile(
    r"[\\`*\[\]_<&~](?:(?<=[\\`*\[\]])|(?<=_)(?:(?<![^\W_]_)|(?![^\W_]))|(?<=<)(?!\s)"
    r"|(?<=&)(?=#?\w+;|#?\w*$)|(?<=~)(?=~|$)|(?<=~~)|(?<=^~))"
)
_LINE_BREAK = re.compile("[\n\r\v\f\x85\u2028\u2029]")
_URL_MARKUP = re.compile(r"[ ()<>|\\`\t\n\r]")
_TAG_OR_LINK = re.compile(r"<(?=[A-Za-z/!?])|\](?=[(:])")
_SAFE_SCHEMES = ("http://", "https://", "mailto:", "tel:", "ftp://")
_STRESS = BOLD | ITALIC
_KINDS = CODE | IMAGE | NOTATION
_EMPHASIS = {0: "", BOLD: "**", ITALIC: "*", BOLD | ITALIC: "***"}


def render_block(block: Block) -> str:
    # By far the most common, and a class pattern is slow.
    if type(block) is Paragraph:
        return "  \n".join(map(_inert_line, _inline_lines(block.text)))
    match block:
        case Heading():
            text = " ".join(_inline_lines(block.text))
            text = _CLOSING_HASHES.sub(r"\\\g<0>", text) if text.endswith("#") else text
            return text and f"{'#' * min(block.level, 6)} {text}"
        case Code():
            fence = "`" * max(3, _longest_backticks(block.text) + 1)
            return block.text.strip() and f"{fence}{block.language}\n{block.text}\n{fence}"
        case Table():
            return _table(block.rows)
        case Verbatim():
            return block.text
    return ""


def list_marker(marker: str) -> tuple[str, str]:
    """Return a Markdown marker and a label to follow it: "b." gives ("-", "b. ")."""
    if marker == "-" or _NUMBER.fullmatch(marker):
        return marker, ""
    return "-", _inert_line(" ".join(_inline_lines(marker))) + " "


class ListNumbers:
    """Keeps each item's own number. Markdown counts on from a list's first, whatever is written.

    Changing between "1." and "1)" starts a new list, which then has a first number of its own.
    """

    def __init__(self) -> None:
        self._own: Nesting = ()
        self._written: Nesting = ()

    def written(self, nesting: Nesting) -> Nesting:
        """Return the containers to write for the next block."""
        shared = 0
        for container, earlier in zip(nesting, self._own, strict=False):
            if container is not earlier:
                break
            shared += 1
        opened = nesting[shared:]
        if opened and shared < len(self._written):
            opened = (_after(self._written[shared], opened[0]), *opened[1:])
        self._own, self._written = nesting, self._written[:shared] + opened
        return self._written


def _after(previous: Container, item: Container) -> Container:
    """Return the item with the sign that continues the previous one's list, or starts another."""
    if not (_NUMBER.fullmatch(item.marker) and _NUMBER.fullmatch(previous.marker)):
        return item
    number, sign = item.marker[:-1], previous.marker[-1]
    if int(number) != int(previous.marker[:-1]) + 1:
        sign = ")" if sign == "." else "."
    return item if item.marker[-1] == sign else Container(number + sign)


def without_header_rule(table: str) -> str:
    """Remove the header rule of a rendered table, so that its rows can continue another."""
    first, _, *rest = table.split("\n", 2)
    return "\n".join([first, *rest])


def _inert_line(line: str) -> str:
    start = _LINE_MARKUP.match(line)
    return f"{start[0]}\\{line[start.end() :]}" if start else line


def _table(rows: Sequence[Sequence[Inline]]) -> str:
    filled = [row for row in rows if any(map(str.strip, map(plain, row)))]
    if not filled:
        return ""
    # Cells past the header's width would be dropped by whatever displays the table.
    width = max(map(len, filled))
    filled[0] = [*filled[0], *[""] * (width - len(filled[0]))]
    lines = [f"| {' | '.join(map(_cell, row))} |" for row in filled]
    lines.insert(1, "|" + " --- |" * width)
    return "\n".join(lines)


def _cell(cell: Inline) -> str:
    return "<br>".join(_inline_lines(cell)).replace("|", "\\|").replace("\t", " ") if cell else ""


def _inline_lines(text: Inline) -> list[str]:
    """Render running text. Return its lines that are not blank, without space at their ends."""
    written = (_escape(text) if isinstance(text, str) else _spans(text)).strip()
    if written.isprintable():
        return [written] if written else []
    return list(filter(None, map(str.strip, _LINE_BREAK.split(written))))


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text))) if "`" in text else 0


def _spans(spans: list[Span]) -> str:
    if len(spans) == 1 and not spans[0].style and not spans[0].url:
        return _escape(spans[0].text)
    pieces: list[str] = []
    run: list[Span] = []
    target, styles = "", 0
    for span in spans:
        text, style, url = span
        if style & MEANINGFUL:
            return _spans(spelled_out(spans))
        if text:
            if url and (style & IMAGE or not url.startswith(_SAFE_SCHEMES)):
                url = ""
            if url != target and run:
                _add_run(pieces, run, styles, target)
                run, styles = [], 0
            target = url
            styles |= style
            run.append(span)
    if run:
        _add_run(pieces, run, styles, target)
    return "".join(pieces)


def _add_run(pieces: list[str], run: list[Span], styles: int, url: str) -> None:
    """Render spans that all link to `url`, or to nothing. `styles` is the union of their styles."""
    if styles & _STRESS:
        inner = _emphasise(run)
    elif styles or len(run) > 1:
        inner = _literal(run)
    else:
        inner = _escape(run[0].text)
    # Code that holds "]:" would make the line a link definition, which is not displayed.
    if url and inner.strip() and "]:" not in inner.replace("\\]", ""):
        # A "!" before the bracket would turn the link into a picture.
        if pieces and pieces[-1].endswith("!"):
            pieces[-1] = pieces[-1][:-1] + "\\!"
        inner = _wrap(inner, "[", f"]({_quoted(url)})")
    elif pieces and pieces[-1][-1:] in "`*" and inner[:1] == pieces[-1][-1:]:
        inner = " " + inner
    pieces.append(inner)


def _emphasise(spans: list[Span]) -> str:
    runs = [
        (_EMPHASIS[style], _literal(list(group)))
        for style, group in groupby(spans, key=lambda span: span.style & _STRESS)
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
    """True if an emphasis mark between `outside` and `text` would be read as one."""
    if not text.strip():
        return False
    if text[0].isspace() or not outside or outside.isspace():
        return True
    return outside != "*" and (text[0].isalnum() or outside in "([)]\"',.;:!?-/")


def _literal(spans: list[Span]) -> str:
    written = pending = ""
    is_code = 0
    for text, style, url in spans:
        kind = style & _KINDS
        if kind == is_code:
            pending += text
            continue
        if pending:
            written += _code(pending) if is_code else _escape(pending)
            pending = ""
        if not kind & ~CODE:
            is_code, pending = kind, text
        elif kind & NOTATION:
            written += _inert_tex(text) if text[0] == "$" else text
        elif url.startswith(_SAFE_SCHEMES):
            written += f"![{_escape(text)}]({_quoted(url)})"
    return written + (_code(pending) if is_code else _escape(pending))


def _inert_tex(formula: str) -> str:
    """Break up tags and links in a formula with a space. A backslash would change the formula."""
    return _TAG_OR_LINK.sub(r"\g<0> ", formula).replace("`", "‘")


def _code(text: str) -> str:
    if text.isidentifier():
        return f"`{text}`"
    if not text.isprintable():
        text = _LINE_BREAK.sub(" ", text)
    if not text.strip():
        return text
    if "`" not in text:
        return _wrap(text, "`", "`")
    ticks = "`" * (_longest_backticks(text) + 1)
    return _wrap(text, f"{ticks} ", f" {ticks}")


def _wrap(text: str, opening: str, closing: str) -> str:
    """Surround the text, leaving the space at its ends outside."""
    core = text.strip()
    if len(core) == len(text):
        return f"{opening}{text}{closing}"
    start = len(text) - len(text.lstrip())
    return f"{text[:start]}{opening}{core}{closing}{text[start + len(core) :]}"


def _escape(text: str) -> str:
    return _MARKUP.sub(_backslashed, text)


def _backslashed(sign: re.Match[str]) -> str:
    return "\\" + sign[0]


def _quoted(url: str) -> str:
    return _URL_MARKUP.sub(_percent_encoded, url)


def _percent_encoded(sign: re.Match[str]) -> str:
    return f"%{ord(sign[0]):02X}"
