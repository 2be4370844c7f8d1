"""Code blocks: their text to the character, and their language."""

import re
from itertools import chain, islice

from turbohtml import Element, Text

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?|sourceCode (?:numberSource )?)"
    r"([\w+#.-]+)"
)
_NO_LANGUAGE = frozenset({"none", "default", "text", "plaintext"})
_NOT_CODE = "button"


def code_text(block: Element) -> str:
    block.remove(_NOT_CODE)
    for line_break in block.select("br"):
        line_break.replace_with(Text("\n"))
    # Highlighters that draw each line as a block leave no line ends in the text.
    for line in block.select("div + div, p + p, li + li"):
        above = line.previous_sibling
        if isinstance(above, Element) and not above.text.endswith("\n"):
            line.insert_before(Text("\n"))
    return block.text.replace("\xa0", " ").rstrip().lstrip("\n")


def code_language(block: Element) -> str:
    for element in chain(block.select("code")[:1], [block], islice(block.ancestors, 2)):
        if isinstance(element, Element):
            stated = element.attr("data-language") or element.attr("data-lang")
            names = f"lang-{stated}" if stated else element.attr("class") or ""
            if (match := _LANGUAGE.search(names)) and match[1] not in _NO_LANGUAGE:
                return match[1]
    return ""
