"""Parse a page as a browser does, and resolve the URLs in it."""

import re
from dataclasses import dataclass, field
from html import escape
from urllib.parse import quote

import turbohtml
from ada_url import join_url, normalize_url
from turbohtml import Element, Node

from ..source import Source
from ..text.decoding import Decoded, decoded_xml, guess_warnings
from .tree import ClassIndex

# In XHTML <script/> is complete; to an HTML parser it swallows the rest of the page.
_VOID = r"(?:br|hr|img|input|link|meta|col|area|base|wbr)\b"
_SELF_CLOSED = re.compile(rf"<(?=[^<>]*+(?<=/)>)(?!{_VOID})([a-z][\w:-]*+)(\s[^<>]*)?/>")
_VOID_BYTES = re.compile(_VOID.encode())
_SELF_CLOSED_BYTES = re.compile(_SELF_CLOSED.pattern.encode())
# To an HTML parser CDATA is a comment, except in scripts and styles, where it is left as it is.
_CDATA = re.compile(
    r"<(script|style)\b[^<>]*(?<!/)>.*?(?:</\1|$)|<!\[CDATA\[(.*?)(?:\]\]>|$)", re.S
)
_PLAIN_ANCHOR = re.compile(r"[\w.-]+", re.A)


@dataclass(slots=True)
class Page:
    tree: turbohtml.Document
    base: str
    warnings: list[str] = field(default_factory=list)
    # True if a script of the page turns the TeX in its text into formulas.
    typesets_tex: bool = False
    _resolved: dict[str, str] = field(default_factory=dict)
    _classes: ClassIndex | None = None

    @property
    def classes(self) -> ClassIndex:
        """The index of the class names that the page had when this was first used."""
        if self._classes is None:
            self._classes = ClassIndex(self.tree)
        return self._classes

    def absolute(self, reference: str | None) -> str:
        """Return the URL that a browser would go to, or "" if there is none."""
        if reference is None:
            return ""
        if (url := self._resolved.get(reference)) is None:
            # Many links differ only in their anchor, so the rest is resolved once.
            address, mark, anchor = reference.partition("#")
            is_plain = _PLAIN_ANCHOR.fullmatch(anchor) and not address[-1:].isspace()
            if is_plain and (url := self.absolute(address)):
                url = url.partition("#")[0] + mark + anchor
            else:
                url = self._resolve(reference)
            self._resolved[reference] = url
        return url

    def _resolve(self, reference: str) -> str:
        if not reference.isascii() and not (self.tree.encoding or "UTF").startswith("UTF"):
            reference = re.sub(r"\?[^#]*", self._encode_query, reference, count=1)
        try:
            return join_url(self.base, reference) if self.base else normalize_url(reference)
        except ValueError:
            return ""

    def _encode_query(self, query: re.Match[str]) -> str:
        """Percent-encode a query in the page's own encoding, as browsers do."""
        try:
            return quote(query[0], "?&=%+/:;,", self.tree.encoding, "xmlcharrefreplace")
        except LookupError:
            return query[0]


def parse_page(source: Source) -> Page:
    if is_xhtml(source):
        text, warnings = xhtml_as_html(source)
        tree = parse_text(text)
    else:
        tree, warnings = _parse_html(source)
    attach_shadow_roots(tree)
    page = Page(tree, source.url, warnings)
    if base := tree.select_one("base[href]"):
        return Page(tree, page.absolute(base.attr("href")) or source.url, warnings)
    return page


def parse_text(markup: str) -> turbohtml.Document:
    return turbohtml.parse(markup, positions=False, allow_declarative_shadow_roots=False)


def is_xhtml(source: Source) -> bool:
    """True if XML's rules apply, under which a <meta charset> is ignored."""
    if source.media_type:
        return "xml" in source.media_type
    if source.extension in (".html", ".htm"):
        return False
    return source.extension in (".xhtml", ".xht") or b"<?xml" in source.data[:100]


def xhtml_as_html(source: Source) -> Decoded:
    """Rewrite XHTML for an HTML parser: `<script/>` becomes `<script></script>`."""
    text, warnings = decoded_xml(source.data, source.charset)
    if "<![CDATA[" in text:
        text = _CDATA.sub(lambda found: found[0] if found[1] else escape(found[2]), text)
    return Decoded(_SELF_CLOSED.sub(r"<\1\2></\1>", text), warnings)


def check_selector(selector: str) -> None:
    """Raise ValueError if it is not valid CSS."""
    turbohtml.parse("").select(selector)


def attach_shadow_roots(tree: turbohtml.Document | Element) -> None:
    """Fill each host with its shadow root, and put its own children in the root's slots."""
    for template in reversed(tree.select("template[shadowrootmode], template[shadowroot]")):
        host = template.parent
        if not isinstance(host, Element):
            continue
        template.extract()
        slotted: dict[str, list[Node]] = {}
        for child in host:
            name = child.attr("slot") if isinstance(child, Element) else None
            slotted.setdefault(name or "", []).append(child)
        host.clear()
        for slot in template.select("slot:not([data-filled])"):
            nodes = slotted.pop(slot.attr("name") or "", [])
            if any(isinstance(node, Element) or node.text.strip() for node in nodes):
                slot.clear()
                slot.extend(nodes)
            slot.attrs["data-filled"] = ""
        host.extend([node for fragment in template for node in fragment])


def _parse_html(source: Source) -> tuple[turbohtml.Document, list[str]]:
    data = source.data
    if (b"<?xml" in data[:100] or b"/1999/xhtml" in data[:1000]) and _closes_elements(data):
        data = _SELF_CLOSED_BYTES.sub(rb"<\1\2></\1>", data)
    try:
        tree = _parse(data, source.charset or None)
    except LookupError:
        # Browsers ignore a charset that does not exist.
        tree = _parse(data, None)
    is_guessed = tree.encoding_confidence == "tentative"
    return tree, guess_warnings(tree.encoding, data) if is_guessed else []


def _closes_elements(data: bytes) -> bool:
    """True if any `/>` ends a non-void element. Far quicker than matching every tag."""
    pieces = data.split(b"/>")[:-1]
    return not all(_VOID_BYTES.match(piece, piece.rfind(b"<") + 1) for piece in pieces)


def _parse(data: bytes, charset: str | None) -> turbohtml.Document:
    return turbohtml.parse(
        data,
        encoding=charset,
        detect_encoding=True,
        positions=False,
        allow_declarative_shadow_roots=False,
    )
