"""White space as a browser shows it: collapsed, and between elements that stand apart."""

import re

from turbohtml import Comment, Element, Node, Text

from ..spans import IMAGE, Span

# Stands for <br> until the white space of the source has been collapsed. Parsed text has no NUL.
BREAK = "\0"
# A whole run, which ends the line unless a line has just ended.
OWN_LINE = "\0\0\0"
# Raw text, its style and its link.
Run = tuple[str, int, str]

_SPACE = re.compile(r"[^\S\u3000]+")
_FORMATTING = frozenset("b strong i em u mark font ins wbr abbr var dfn bdi nobr".split())
_DRAWN_AS_BLOCK = re.compile(r"display: ?(?:block|flex|grid)|(?<!\S)(?:d-)?(?:block|flex)(?!\S)")
# The spans of Word, Google Docs and LibreOffice, and a search's highlights.
_RUN_STYLE = re.compile(r"font-|color|mso-|letter-spacing|highlight|lang=|(?<!\S)[cT]\d+(?!\S)")
_span = tuple.__new__


def collapsed(runs: list[Run]) -> list[Span]:
    spans: list[Span] = []
    after_space = True
    for text, style, url in runs:
        if "  " in text or not text.isprintable():
            if text is OWN_LINE:
                _end_line(spans)
                after_space = True
                continue
            text = _single_spaced(text)
        if after_space and text[:1] == " ":
            text = text[1:]
        if text:
            # This is the innermost loop of a harvest, and Span's own constructor is twice as slow.
            spans.append(_span(Span, (text, style, url)))
            if not style & IMAGE:
                after_space = text[-1] in " \n"
    if spans and after_space:
        text, style, url = spans[-1]
        spans[-1] = _span(Span, (text.rstrip(), style, url))
    return spans


def _end_line(spans: list[Span]) -> None:
    if spans and not spans[-1].text.endswith("\n"):
        spans[-1] = spans[-1]._replace(text=spans[-1].text.rstrip())
        spans.append(Span("\n"))


def _single_spaced(raw: str) -> str:
    # The ideographic space is part of the text.
    text = _SPACE.sub(" ", raw) if "\u3000" in raw else " ".join(f"<{raw}>".split())[1:-1]
    if BREAK in text:
        return text.replace(f" {BREAK}", BREAK).replace(f"{BREAK} ", BREAK).replace(BREAK, "\n")
    return text


def are_apart(before: str, node: Text) -> bool:
    """True if CSS probably separates this text from the letter or digit before it.

    The style sheet is not at hand, so `<span>Price</span><span>12</span>` is judged by its markup.
    """
    opened, closed = _edges(node)
    last, first = before[-1], node.data[0]
    if not opened and not closed:
        return False
    if any(_DRAWN_AS_BLOCK.search(_styling(element)) for element in opened + closed):
        return True
    is_boxed = [not all(map(_only_formats, side)) for side in (opened, closed)]
    if last.isdigit() and first.isdigit():
        # Word processors cut a number into runs wherever it was edited.
        are_runs = all(_RUN_STYLE.search(_styling(element)) for element in opened + closed)
        return any(is_boxed) or bool(opened and closed and not are_runs)
    if not (opened and closed and any(is_boxed)):
        return False
    links = [{element.attr("href") for element in side} - {None} for side in (opened, closed)]
    if all(links):
        return links[0] != links[1]
    # Headings are animated letter by letter, each in an element of its own.
    are_words = len(before.strip()) > 1 and len(node.data.strip()) > 1
    if first.isupper():
        return not last.isupper() or are_words
    return last.islower() and first.isdigit()


def _edges(node: Text) -> tuple[list[Element], list[Element]]:
    """Return the elements that open, and those that close, since the previous text."""
    opened: list[Element] = []
    closed: list[Element] = []
    inner: Node = node
    while (previous := _previous(inner)) is None and isinstance(parent := inner.parent, Element):
        opened.append(parent)
        inner = parent
    while isinstance(previous, Element):
        closed.append(previous)
        previous = previous[-1] if len(previous) else None
    return opened, closed


def _previous(node: Node) -> Node | None:
    return next((other for other in node.previous_siblings if type(other) is not Comment), None)


def _styling(element: Element) -> str:
    language = "lang=" if element.attr("lang") else ""
    return f"{element.attr('style') or ''} {element.attr('class') or ''} {language}"


def _only_formats(element: Element) -> bool:
    if element.tag == "span":
        return bool(_RUN_STYLE.search(_styling(element)))
    return element.tag in _FORMATTING
