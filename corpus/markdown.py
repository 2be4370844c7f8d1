"""Find and strip the links in Markdown."""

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
# Sought first, since a pattern that opens with a fixed character is many times quicker.
_POST_ANCHOR = re.compile(
    r"#(?:[cp]|pid|post|msg|message|reply|note|(?:issue)?comment)[_-]?\d++(?=\))"
)
_POSITION = re.compile(rf"(?:[?&]page=\d++)?{_POST_ANCHOR.pattern}")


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
    if not _POST_ANCHOR.search(text):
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
