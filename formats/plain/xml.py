"""All the text nodes of an XML file. Nothing outside the file is ever read."""

import html
import re
from typing import Any

from lxml import etree

from ..decoding import decoded_xml
from ..errors import ExtractionError
from ..model import Block, Paragraph, Reading
from ..source import Options, Source

_DECLARATION = re.compile(r"\s*<\?xml[^>]*\?>")
# These style part of a word, as in H<sub>2</sub>O.
_INSIDE_WORDS = frozenset("sub sup b i u em strong italic bold sc span tspan".split())
_LIMITS = re.compile("amplification|excessive depth|too big|resource limit|entity loop", re.I)


class _NothingOutside(etree.Resolver):
    def resolve(self, system_url: str | None, public_id: str | None, context: Any, /) -> Any:
        return self.resolve_string("", context)


def read(source: Source, options: Options) -> Reading:
    text, warnings = decoded_xml(source.data, source.charset)
    root = _parse(text)
    etree.strip_elements(root, etree.Comment, etree.ProcessingInstruction, with_tail=False)
    blocks: list[Block] = []
    pending = [root]
    while pending:
        element = pending.pop()
        if (element.text or "").strip() or any((child.tail or "").strip() for child in element):
            blocks.append(Paragraph(" ".join(_running_text(element).split())))
        else:
            pending += reversed(element)
    return Reading(blocks, warnings=warnings)


def _parse(text: str) -> etree._Element:
    text = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text, count=1)
    parser = etree.XMLParser(resolve_entities=True, no_network=True, recover=True, huge_tree=True)
    parser.resolvers.add(_NothingOutside())
    root = etree.fromstring(_with_html_entities(text).rstrip("\x1a").encode(), parser)
    for fault in parser.error_log.filter_from_fatals():
        if _LIMITS.search(fault.message):
            raise ExtractionError("too_large", "Its entities or its nesting go past the limit.")
        message = f"It is not well-formed XML: {fault.message} (line {fault.line}). Mend it."
        raise ExtractionError("corrupt", message)
    return root


def _with_html_entities(text: str) -> str:
    """Entities that an outside DTD would define are nearly always HTML's."""
    if "<!DOCTYPE" not in text:
        return text
    own = {"amp", "lt", "gt", "quot", "apos", *re.findall(r"<!ENTITY\s+(\w+)", text)}
    return re.sub(
        r"&([A-Za-z]\w*);", lambda name: name[0] if name[1] in own else html.unescape(name[0]), text
    )


def _running_text(element: etree._Element) -> str:
    pieces = [element.text or ""]
    for child in element:
        is_apart = str(child.tag).rpartition("}")[2] not in _INSIDE_WORDS
        for piece in filter(None, (_running_text(child), child.tail)):
            if is_apart and pieces[-1][-1:] not in "([“‘\"'" and piece[0] not in ".,;:!?)]”’\"'":
                pieces.append(" ")
            pieces.append(piece)
    return "".join(pieces)
