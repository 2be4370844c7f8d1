"""Read all the text nodes of an XML file. Nothing outside the file is ever read."""

import html
import re

from ..errors import ErrorCode, ExtractionError
from ..html.spacing import Run, collapsed
from ..model import Block, Paragraph, Reading
from ..source import Options, Source
from ..spans import STRUCK, SUBSCRIPT, SUPERSCRIPT, Inline
from ..text.decoding import decoded_xml
from ..text.tex.xml import MATH, mathml_span
from ..unsupported import is_base64
from ..xml_elements import Element, local_name, parse_tree

_DECLARATION = re.compile(r"\s*<\?xml[^>]*\?>")
# These style part of a word, as in H<sub>2</sub>O.
_INSIDE_WORDS = {
    **dict.fromkeys("b i u em strong italic bold sc span tspan".split(), 0),
    **dict.fromkeys(("sup", "superscript"), SUPERSCRIPT),
    **dict.fromkeys(("sub", "subscript", "inf"), SUBSCRIPT),
    **dict.fromkeys(("strike", "del"), STRUCK),
}
# Where RSS and Atom say when the feed last changed.
_MODIFIED = ("channel/lastBuildDate", "{http://www.w3.org/2005/Atom}updated")


def read(source: Source, options: Options) -> Reading:
    text, warnings = decoded_xml(source.data, source.charset)
    root = parsed(text)
    blocks: list[Block] = []
    pending = [root]
    while pending:
        element = pending.pop()
        if element.tag == MATH:
            blocks.append(Paragraph([mathml_span(element, is_display=True)]))
        elif not len(element) and is_base64(element.text or ""):
            continue
        elif (element.text or "").strip() or any((child.tail or "").strip() for child in element):
            blocks.append(Paragraph(_paragraph(element)))
        else:
            pending += reversed(element)
    modified = next(filter(None, map(root.findtext, _MODIFIED)), None)
    return Reading(blocks, {"modified_at": modified}, warnings)


def parsed(text: str) -> Element:
    """Return the root element, without comments and processing instructions."""
    text = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text, count=1)
    data = _with_html_entities(text).rstrip("\x1a").encode()
    try:
        return parse_tree(data)
    except ValueError as fault:
        message = f"It is not well-formed XML: {fault}. Fix it."
        raise ExtractionError(ErrorCode.CORRUPT, message) from None


def _with_html_entities(text: str) -> str:
    """Resolve the entities that an outside DTD would define, which are nearly always HTML's."""
    if "<!DOCTYPE" not in text:
        return text
    own = {"amp", "lt", "gt", "quot", "apos", *re.findall(r"<!ENTITY\s+(\w+)", text)}
    return re.sub(
        r"&([A-Za-z]\w*);", lambda name: name[0] if name[1] in own else html.unescape(name[0]), text
    )


def _paragraph(element: Element) -> Inline:
    if not len(element):
        return " ".join((element.text or "").split())
    return collapsed(_running_text(element, 0))


def _running_text(element: Element, style: int) -> list[Run]:
    if element.tag == MATH:
        return [mathml_span(element)]
    # A journal article gives one formula as MathML, as TeX and as a picture.
    if local_name(element) == "alternatives" and (math := element.find(MATH)) is not None:
        return [mathml_span(math)]
    runs: list[Run] = [(element.text, style, "")] if element.text else []
    for child in element:
        own = _INSIDE_WORDS.get(local_name(child))
        tail: list[Run] = [(child.tail, style, "")] if child.tail else []
        for piece in filter(None, (_running_text(child, style | (own or 0)), tail)):
            before, after = runs[-1][0][-1:] if runs else "", piece[0][0][:1]
            if own is None and before not in "([“‘\"'" and after not in ".,;:!?)]”’\"'":
                runs.append((" ", style, ""))
            runs += piece
    return runs
