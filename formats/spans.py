"""Running text: spans with their styles, and the characters that stand for a style."""

from itertools import groupby
from typing import NamedTuple

from .text.superscripts import script_text

BOLD, ITALIC, CODE, IMAGE = 1, 2, 4, 8
# These change what the text means, so plain text shows them too.
SUPERSCRIPT, SUBSCRIPT, STRUCK = 16, 32, 64
MEANINGFUL = SUPERSCRIPT | SUBSCRIPT | STRUCK
# As Office files state them: in XML by name, and in the binary formats by number.
SCRIPTS_BY_NAME = {"superscript": SUPERSCRIPT, "subscript": SUBSCRIPT}
SCRIPTS_BY_NUMBER = {1: SUPERSCRIPT, 2: SUBSCRIPT}
# Our own notation, such as a formula or a check box, which no renderer escapes.
NOTATION = 128


class Span(NamedTuple):
    """A run of text in one style. With IMAGE, the text is the picture's description."""

    text: str
    style: int = 0
    url: str = ""


# Most text has no styles, and a million table cells are far cheaper as plain strings.
Inline = str | list[Span]


def check_box(is_ticked: bool) -> Span:
    return Span("[x] " if is_ticked else "[ ] ", NOTATION)


def plain(text: Inline) -> str:
    """Return the text without emphasis or pictures."""
    if isinstance(text, str):
        return text
    pieces: list[str] = []
    for piece, style, _ in text:
        if style < IMAGE:
            pieces.append(piece)
        elif style & MEANINGFUL:
            return plain(spelled_out(text))
        elif not style & IMAGE:
            pieces.append(piece)
    return "".join(pieces)


def spelled_out(spans: list[Span]) -> list[Span]:
    """Return the text with characters in place of the MEANINGFUL styles."""
    return _with_strikes(_with_scripts([span for span in spans if span.text]))


def _with_scripts(spans: list[Span]) -> list[Span]:
    scripts = SUPERSCRIPT | SUBSCRIPT
    groups = [
        (script, list(group))
        for script, group in groupby(
            spans, lambda span: 0 if span.style & (IMAGE | NOTATION) else span.style & scripts
        )
    ]
    written: list[Span] = []
    for index, (script, group) in enumerate(groups):
        text = "".join(span.text for span in group) if script else ""
        core = spelled = text.strip()
        if core:
            lead, _, trail = text.partition(core)
            before = lead or (written[-1].text if written else "")
            # A script that follows this one is set apart by its own sign.
            is_followed = index + 1 < len(groups) and not groups[index + 1][0]
            after = trail or (groups[index + 1][1][0].text if is_followed else "")
            spelled = script_text(core, bool(script & SUPERSCRIPT), before, after)
        if spelled != core:
            links = {span.url for span in group if any(map(str.isalnum, span.text))}
            url = links.pop() if len(links) == 1 else ""
            group = [Span(text.replace(core, spelled), group[0].style, url)]
        written += [Span(text, style & ~scripts, url) for text, style, url in group]
    return written


def _with_strikes(spans: list[Span]) -> list[Span]:
    groups = [list(group) for _, group in groupby(spans, lambda span: span.style & STRUCK)]
    written: list[Span] = []
    for index, group in enumerate(groups):
        is_struck = group[0].style & STRUCK
        group = [Span(text, style & ~STRUCK, url) for text, style, url in group]
        text = plain(group) if is_struck else ""
        if not text.strip():
            written += group
            continue
        before = written[-1] if written else Span("")
        after = groups[index + 1][0] if index + 1 < len(groups) else Span("")
        group = _trimmed(group)
        # The marks lie inside emphasis and a link that all the struck text has.
        fmt = group[0][1:]
        is_even = all(span[1:] == fmt for span in group) and not fmt[0] & ~(BOLD | ITALIC)
        style, url = fmt if is_even else (0, "")
        starts_in_word = is_even and before[1:] == fmt and (before.text[-1:] + text[0]).isalpha()
        ends_in_word = is_even and after[1:] == fmt and (text[-1] + after.text[:1]).isalpha()
        # Elsewhere a space keeps it from a neighbour that touches it.
        opening = "~~" if starts_in_word or before.text[-1:].strip() in "([" else " ~~"
        closing = "~~" if ends_in_word or after.text[:1].strip() in ",.;:!?)]" else "~~ "
        written += [
            Span(opening, NOTATION | style, url),
            *group,
            Span(closing, NOTATION | style, url),
        ]
    return written


def _trimmed(spans: list[Span]) -> list[Span]:
    worded = [index for index, span in enumerate(spans) if span.text.strip()]
    spans = spans[worded[0] : worded[-1] + 1]
    spans[0] = spans[0]._replace(text=spans[0].text.lstrip())
    spans[-1] = spans[-1]._replace(text=spans[-1].text.rstrip())
    return spans
