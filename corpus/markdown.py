"""Leave the targets of links and pictures out of Markdown, and keep their text."""

import re

_TARGET = r"(?:<[^<>\n]*+>|(?:\\.|[^\s()\\]|\([^\s()]*+\))*+)"
_TITLE = r"""(?: ++(?:"[^"\n]*+"|'[^'\n]*+'))?"""
# Escapes and code spans are matched only so that no bracket inside them is. Each length of a
# run of backticks may cost a scan of its line, so long runs are not taken to open a span.
_TOKEN = re.compile(
    r"(?=[\\`!\[\]])(?:\\.|(?P<ticks>`{1,9}+)(?!`).*?(?<!`)(?P=ticks)(?!`)|`++"
    rf"|(?P<opening>!?\[)|(?P<closing>\](?P<target>\({_TARGET}{_TITLE}\))?))"
)
_DEFINITION = re.compile(rf"^ {{0,3}}\[(?!\^)[^\[\]\n]++\]: *+<?https?://\S++{_TITLE} *$\n?", re.M)


def without_links(markdown: str) -> str:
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
