"""Find and strip the links in Markdown, and make its markup harmless."""

import re

from .urls import without_signature

_TARGET = r"(?:<[^<>\n]*+>|(?:\\.|[^\s()\\]|\([^\s()]*+\))*+)"
_TITLE = r"""(?: ++(?:"[^"\n]*+"|'[^'\n]*+'))?"""
# Escapes and code spans are matched only so that no bracket inside them is. Each length of a
# run of backticks may cost a scan of its line, so long runs are not taken to open a span.
_TOKEN = re.compile(
    r"(?=[\\`!\[\]])(?:\\.|(?P<ticks>`{1,9}+)(?!`).*?(?<!`)(?P=ticks)(?!`)|`++"
    rf"|(?P<opening>!?\[)|(?P<closing>\](?P<target>\({_TARGET}{_TITLE}\))?))"
)
_DEFINITION = re.compile(rf"^ {{0,3}}\[(?!\^)[^\[\]\n]++\]: *+<?https?://\S++{_TITLE} *$\n?", re.M)

# A link's target as our renderer writes it, with no space or bracket in it.
_RENDERED_TARGET = re.compile(r"\]\([^) \n]*+\)")
_TARGET_WITH_QUERY = re.compile(r"\]\([^) ?\n]*+\?[^) \n]*+")
_POSITION = re.compile(
    r"(?:[?&]page=\d++)?#(?:[cp]|pid|post|msg|message|reply|note|(?:issue)?comment)[_-]?\d++(?=\))"
)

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


def without_link_targets(text: str) -> str:
    """Return `[label]` for each `[label](url)`. It is quick, and good enough to compare texts."""
    return _RENDERED_TARGET.sub("]", text)


def link_targets(text: str) -> list[str]:
    """Return what `without_link_targets` takes out."""
    return _RENDERED_TARGET.findall(text)


def without_link_signatures(text: str) -> str:
    """Return the text with the expiring signatures taken out of its links' targets."""
    return _TARGET_WITH_QUERY.sub(lambda link: without_signature(link[0]), text)


def without_link_positions(text: str) -> str:
    """Return the text without the places in a thread that its links lead to: `?page=2#post-15`."""
    if "](" not in text or not _POSITION.search(text):
        return text
    return _RENDERED_TARGET.sub(lambda target: _POSITION.sub("", target[0]), text)


def without_links(markdown: str) -> str:
    """Return the text with each link and picture reduced to its label.

    It reads any Markdown, such as a user's own file: code spans, escapes, titles and definitions.
    """
    if "]:" in markdown:
        markdown = _DEFINITION.sub("", markdown)
    if "](" not in markdown:
        return markdown
    pieces: list[str] = []
    # Where in `pieces` the brackets that are still open stand.
    openings: list[int] = []
    at = 0
    for token in _TOKEN.finditer(markdown):
        if token["opening"]:
            pieces += (markdown[at : token.start()], token[0])
            openings.append(len(pieces) - 1)
            at = token.end()
        elif token["closing"] and openings:
            opening = openings.pop()
            if token["target"]:
                pieces[opening] = ""
                pieces.append(markdown[at : token.start()])
                at = token.end()
    return "".join(pieces) + markdown[at:]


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
