"""The `extract` action: the elements that a CSS selector or an XPath expression matches."""

from html import escape
from typing import Any

import turbohtml
from cssselect import SelectorError
from lxml import etree
from parsel import Selector

from ..errors import ErrorCode, ExtractionError
from ..render import render
from ..source import Source
from .blocks import html_blocks
from .page import Page, parse_page
from .rewrite import rewrite
from .shell import refuse_shell

# A formula or a grid is recognised by its outermost element, so these keep their own tag.
_MAY_BE_WIDGET = frozenset({"div", "span", "math", "mjx-container", "table"})
_RAW_TEXT = frozenset({"script", "style", "title", "textarea", "pre"})


def check_query(query: str, is_css: bool) -> None:
    """Raise ValueError if it is not valid CSS or XPath."""
    sample = Selector(text="<p></p>")
    try:
        sample.css(query) if is_css else sample.xpath(query)
    except SelectorError as error:
        raise ValueError(f"it is not valid CSS ({error})") from None


def select_elements(source: Source, css: str | None, xpath: str | None) -> list[dict[str, Any]]:
    page = parse_page(source)
    refuse_shell(page, source)
    document = Selector(text=page.tree.to_source() or "<html/>", type="html")
    try:
        matches = document.css(css) if css else document.xpath(xpath or "")
    except ValueError as error:
        raise ExtractionError(ErrorCode.BAD_OPTION, str(error)) from error
    return [_describe(match, page) for match in matches]


def _describe(match: Selector, page: Page) -> dict[str, Any]:
    element = match.root
    if not etree.iselement(element) or not isinstance(element.tag, str):
        # `::text`, `@href` and `count(…)` match values, not elements.
        return {"text": match.get(), "html": escape(match.get(), quote=False), "attributes": {}}
    outer = match.get()
    # lxml escapes ">" in attribute values, and writes no end tag for an empty element.
    inner = outer[outer.index(">") + 1 :].removesuffix(f"</{element.tag}>")
    if element.tag in _RAW_TEXT:
        text = "".join(element.itertext()).strip("\n")
    else:
        markup = outer if element.tag in _MAY_BE_WIDGET else inner
        fragment = turbohtml.parse_fragment(markup, "tr" if element.tag == "tr" else "template")
        rewrite(page, fragment)
        text = render(html_blocks([fragment], page), "text").content
    return {"text": text, "html": inner, "attributes": dict(element.attrib)}
