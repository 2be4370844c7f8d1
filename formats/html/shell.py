"""Recognise a shell: a page with little or no text until its scripts run."""

import re
from itertools import islice

from turbohtml import Element

from ..errors import ErrorCode, ExtractionError
from ..source import Source
from ..text.decoding import decoded_xml
from .page import Page, is_xhtml, parse_page, xhtml_as_html
from .regions import page_furniture
from .tree import FOOTER, HEADER, NAVIGATION

_SCRIPTS = 'script:is(:not([type]), [type=""], [type=module], [type*=javascript i])'
_WORDLESS_CONTENT = "img, iframe, frame, embed, object, video"
_MOUNTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #main, #content, main, [role=main],"
    "app-root, [ng-view], [ui-view], router-view"
)
_TEMPLATED = "[v-cloak], [ng-cloak], [ng-app]"
_PLACEHOLDER = re.compile(
    r"\W*|(?:.{0,40}\b)?(?:loading|please wait|wird geladen|chargement|cargando)"
    r"(?:\W*|\b.{0,25}(?:\.\.\.|…))"
    r"|.{0,150}\b(?:enable|activate|requires?|needs?|without) javascript\b.{0,100}",
    re.I | re.S,
)
_WRITES_TO_PAGE = re.compile(r"document\.(?:write|body\.(?:innerHTML|append|insertAdj))")
# In characters. A page with more text is worth reading without a browser.
_MAX_SHELL_TEXT = 200
# A page with less text than this shows only a title.
_TITLE_LENGTH = 40
_MAX_PARAGRAPHS = 100
_NOT_CONTENT = f"{NAVIGATION.tag}, {HEADER.tag}, {FOOTER.tag}, noscript, dialog, [hidden]"

_XHTML_ROOT = "{http://www.w3.org/1999/xhtml}html"
_SELF_CLOSED_SCRIPT = re.compile(rb"<script\b[^<>]*+(?<=/)>", re.I)


def refuse_shell(page: Page, source: Source) -> None:
    if source.can_be_rendered and is_shell(page, source):
        raise ExtractionError(ErrorCode.NEEDS_BROWSER, "The page is empty until its scripts run.")


def is_shell(page: Page, source: Source) -> bool:
    # The test removes elements, so it gets a fresh parse.
    return has_scripts(page) and not _has_prose(page) and _is_shell(parse_page(source))


def has_scripts(page: Page) -> bool:
    return page.tree.select_one(_SCRIPTS) is not None


def is_placeholder(text: str) -> bool:
    """True if the text is blank, "Loading…" or a request to enable JavaScript."""
    return bool(_PLACEHOLDER.fullmatch(text))


def browser_document(source: Source) -> tuple[str, bytes]:
    """Return the Content-Type and the body with which to hand the page to a browser."""
    if is_xhtml(source):
        data = decoded_xml(source.data, source.charset).text.encode()
        # A browser shows an error in place of XHTML that is not well formed.
        if _is_well_formed(data):
            return "application/xhtml+xml; charset=utf-8", data
    elif not (b"/1999/xhtml" in source.data[:1000] and _SELF_CLOSED_SCRIPT.search(source.data)):
        return f"text/html; charset={parse_page(source).tree.encoding}", source.data
    return "text/html; charset=utf-8", xhtml_as_html(source).text.encode()


def _has_prose(page: Page) -> bool:
    """True if the first paragraphs hold enough text. It spares most pages the slow test."""
    length = 0
    for paragraph in islice(page.tree.iter_elements(("p", "pre", "td")), _MAX_PARAGRAPHS):
        if not paragraph.closest(_NOT_CONTENT):
            length += len(paragraph.text.strip())
            if length > 2 * _MAX_SHELL_TEXT:
                return not page.tree.select_one(_TEMPLATED)
    return False


def _is_shell(page: Page) -> bool:
    body = page.tree.select_one("body")
    if body is None:
        return False
    code = " ".join(script.text for script in page.tree.select(_SCRIPTS))
    body.remove("script, style, template, noscript, svg, dialog, [hidden]")
    for element in page_furniture(body):
        element.extract()
    text = " ".join(body.text.split())
    if "{{" in text and page.tree.select_one(_TEMPLATED):
        return True
    if len(text) > _MAX_SHELL_TEXT:
        return False
    empty = [element for element in body.select("*") if _is_empty(element)]
    if is_placeholder(text) and not body.select_one(_WORDLESS_CONTENT):
        return True
    is_title_only = len(text) < _TITLE_LENGTH
    return bool(_WRITES_TO_PAGE.search(code)) or any(
        element.matches(_MOUNTS)
        or "-" in element.tag
        or (bool(name := element.attr("id")) and (is_title_only or _mentions_id(code, name)))
        for element in empty
    )


def _is_empty(element: Element) -> bool:
    can_hold = element.tag in ("div", "main", "section", "article", "ul", "tbody", "p", "table")
    is_blank = (can_hold or "-" in element.tag) and is_placeholder(element.text.strip())
    return is_blank and not element.select_one(
        "iframe, embed, object, video, img[alt]:not([alt=''])"
    )


def _mentions_id(code: str, identifier: str) -> bool:
    return bool(re.search(rf"[\"'#]{re.escape(identifier)}[\"' ]", code))


def _is_well_formed(data: bytes) -> bool:
    # Only a page that goes to a browser needs it, so other workers are spared the import.
    from lxml import etree

    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    try:
        return etree.fromstring(data, parser).tag == _XHTML_ROOT
    except etree.XMLSyntaxError:
        return False
