"""Make harmless the markup in a text that we did not render ourselves."""

import re

# What would start a tag, or make a link or a picture, with any backslashes before it.
_ACTIVE = re.compile(r"(?<!\\)(\\*+)(<(?=[A-Za-z/!?])|\](?=[(:]))")
# An address of a usual kind, or a relative one.
_HARMLESS_TARGET = r"(?:(?i:https?|mailto|tel|ftp):|[^\s:&\\/?#)]*+[\s/?#)])"
_LIVE = re.compile(
    r"<(?=[A-Za-z/!?])(?!https?://[^\s<>]*+>)"
    rf"|\](?=[(:])(?!.\s*+<?{_HARMLESS_TARGET})"
)
_CODE_OR_LIVE = re.compile(
    rf"\\.|(?P<ticks>`{{1,9}}+)(?!`).*?(?<!`)(?P=ticks)(?!`)|`++|(?P<live>{_LIVE.pattern})"
)


def as_text(text: str) -> str:
    """Return the text with a backslash before all that would start a tag, a link or a picture."""
    return _ACTIVE.sub(r"\1\1\\\2", text)


def without_live_markup(markdown: str) -> str:
    """Return someone else's Markdown with its HTML, and its links to scripts, made text.

    Its code, its other links and all the rest stay as they are.
    """
    if not _LIVE.search(markdown):
        return markdown
    # Importing it takes a while, and few corpora have such a file.
    from markdown_it import MarkdownIt

    lines = re.split(r"(?<=\n)", markdown)
    tokens = MarkdownIt("commonmark", {"html": False}).parse(markdown)
    spans = (token.map for token in tokens if token.type in ("fence", "code_block"))
    in_code = {number for span in spans if span for number in range(*span)}
    written = "".join(
        line if number in in_code else _CODE_OR_LIVE.sub(_escaped_unless_code, line)
        for number, line in enumerate(lines)
    )
    # Backticks can be paired otherwise than they seem to be, so a real parser has the last word.
    parser = MarkdownIt("commonmark").enable("table")
    parser.validateLink = lambda url: True
    parts = (part for token in parser.parse(written) for part in (token, *(token.children or ())))
    for part in parts:
        target = str(part.attrGet("href") or part.attrGet("src") or "")
        if part.type.startswith("html") or not re.match(_HARMLESS_TARGET, f"{target} "):
            return as_text(markdown)
    return written


def _escaped_unless_code(found: re.Match[str]) -> str:
    return f"\\{found[0]}" if found["live"] else found[0]
