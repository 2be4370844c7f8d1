"""A parsed page and the address that its links are relative to."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote

import turbohtml
from ada_url import join_url, normalize_url

from ..source import Source

# In XHTML <script/> is complete; to an HTML parser it swallows the rest of the page.
_SELF_CLOSED = re.compile(
    rb"<(?=[^<>]*+(?<=/)>)(?!(?:br|hr|img|input|link|meta|col|area|base|wbr)\b)"
    rb"([a-z][\w:-]*+)(\s[^<>]*)?/>"
)
_PLAIN_ANCHOR = re.compile(r"[\w.-]+", re.A)


@dataclass(slots=True)
class Page:
    tree: turbohtml.Document
    base: str
    _resolved: dict[str, str] = field(default_factory=dict)

    def absolute(self, reference: str | None) -> str:
        """The URL that a browser would go to; empty if there is none."""
        if reference is None:
            return ""
        if (url := self._resolved.get(reference)) is None:
            # A page links to many anchors of few pages.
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
        """Browsers send a query in the page's own encoding."""
        try:
            return quote(query[0], "?&=%+/:;,", self.tree.encoding, "xmlcharrefreplace")
        except LookupError:
            return query[0]


def parse_page(source: Source) -> Page:
    data = source.data
    if b"<?xml" in data[:100] or b"/1999/xhtml" in data[:1000] or "xhtml" in source.media_type:
        data = _SELF_CLOSED.sub(rb"<\1\2></\1>", data)
    try:
        tree = _parse(data, source.charset or None)
    except LookupError:
        # Browsers ignore a charset that does not exist.
        tree = _parse(data, None)
    page = Page(tree, source.url)
    if base := tree.select_one("base[href]"):
        return Page(tree, page.absolute(base.attr("href")) or source.url)
    return page


def _parse(data: bytes, charset: str | None) -> turbohtml.Document:
    return turbohtml.parse(data, encoding=charset, detect_encoding=True, positions=False)


def check_selector(selector: str) -> None:
    """Raise ValueError if it is not valid CSS."""
    turbohtml.parse("").select(selector)
