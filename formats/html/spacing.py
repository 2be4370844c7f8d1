"""Collapse white space as a browser does, also where it spans two styles."""

import re

from ..model import IMAGE, Span

# Stands for <br> until the white space of the source has been collapsed. Parsed text has no NUL.
BREAK = "\0"
# Raw text, its style and its link.
Run = tuple[str, int, str]

_SPACE = re.compile(r"[^\S\u3000]+")
_span = tuple.__new__


def collapsed(runs: list[Run]) -> list[Span]:
    spans: list[Span] = []
    after_space = True
    for text, style, url in runs:
        if "  " in text or not text.isprintable():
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


def _single_spaced(raw: str) -> str:
    # The ideographic space is part of the text.
    text = _SPACE.sub(" ", raw) if "\u3000" in raw else " ".join(f"<{raw}>".split())[1:-1]
    if BREAK in text:
        return text.replace(f" {BREAK}", BREAK).replace(f"{BREAK} ", BREAK).replace(BREAK, "\n")
    return text
