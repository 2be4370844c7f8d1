"""Hand a page to a browser so that it reads the same characters and elements as we do."""

import re

from lxml import etree

from ..decoding import decoded_xml
from ..source import Source
from .page import is_xhtml, parse_page, xhtml_as_html

_XHTML_ROOT = "{http://www.w3.org/1999/xhtml}html"
_SELF_CLOSED_SCRIPT = re.compile(rb"<script\b[^<>]*+(?<=/)>", re.I)


def browser_document(source: Source) -> tuple[str, bytes]:
    """Its Content-Type and its body."""
    if is_xhtml(source):
        data = decoded_xml(source.data, source.charset).text.encode()
        # A browser shows an error in place of XHTML that is not well formed.
        if _is_well_formed(data):
            return "application/xhtml+xml; charset=utf-8", data
    elif not (b"/1999/xhtml" in source.data[:1000] and _SELF_CLOSED_SCRIPT.search(source.data)):
        return f"text/html; charset={parse_page(source).tree.encoding}", source.data
    return "text/html; charset=utf-8", xhtml_as_html(source).text.encode()


def _is_well_formed(data: bytes) -> bool:
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    try:
        return etree.fromstring(data, parser).tag == _XHTML_ROOT
    except etree.XMLSyntaxError:
        return False
