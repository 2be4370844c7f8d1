"""Running text as Markdown, in which harvested text stays text."""

import re
from itertools import groupby

from ..spans import BOLD, CODE, IMAGE, ITALIC, MEANINGFUL, NOTATION, Inline, Span, spelled_out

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


def inline_lines(text: Inline) -> list[str]:
    """The lines that are not blank, without space at their ends."""
    written = (_escape(text) if isinstance(text, str) else _spans(text)).strip()
    if written.isprintable():
        return [written] if written else []
    return list(filter(None, map(str.strip, _LINE_BREAK.split(written))))


def longest_backticks(text: str) -> int:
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
    """A run's spans all link to the same place, or to none, and have `styles` between them."""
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
    """Whether an emphasis mark between `outside` and `text` would be read as one."""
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
    """TeX is not escaped, so a space, which means nothing to TeX, breaks up tags and links."""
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
    ticks = "`" * (longest_backticks(text) + 1)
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
