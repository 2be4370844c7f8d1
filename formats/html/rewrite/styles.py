"""The little CSS that changes what text means: strikes, scripts, kept white space, symbol fonts."""

import re
from collections.abc import Iterator
from functools import lru_cache

from turbohtml import Element, Text

from ...text.symbols import from_symbol_font, is_symbol_font
from ..tree import ClassIndex, class_names

_DECLARATION = re.compile(
    r"(?<![\w-])(?:text-decoration(?:-line)?\s*:[^;}]{0,60}?(line-through)"
    r"|vertical-align\s*:\s*(super|sub)\b"
    r"|white-space\s*:\s*(pre-wrap|pre-line|pre|break-spaces)"
    r"|list-style(?:-type)?\s*:\s*((?:lower|upper)-(?:alpha|latin|roman))"
    r"|font-family\s*:\s*[\"']?(symbol|wingdings(?: ?[23])?|webdings)[\"']?\s*(?=[;,}]|$))",
    re.I,
)
# A style sheet may be megabytes, so it is searched for these before it is read around them.
_SHEET_WORDS = ("line-through", "vertical-align:s", "vertical-align: s", "Symbol;", "Wingdings")
_SHEET_WORDS += ("white-space:p", "white-space: p")
_CLASS_RULE = re.compile(r"\s*(?:[a-z]+)?\.([\w-]+)\s*")
_CLASS_VALUES = {
    **dict.fromkeys(("whitespace-pre", "white-space-pre"), "pre"),
    **dict.fromkeys(("whitespace-pre-wrap", "whitespace-pre-line"), "pre-wrap"),
    **dict.fromkeys(("superscript", "align-super"), "super"),
    **dict.fromkeys(("subscript", "align-sub"), "sub"),
    **{"loweralpha": "lower-alpha", "lowerroman": "lower-roman"},
    **{"upperalpha": "upper-alpha", "upperroman": "upper-roman"},
}
_STRUCK = re.compile(
    r"(?!tag-|category-)(?:[\w-]*[-_])?(?:line-?through|strike-?(?:through|out))"
    r"|(?:(?:ql|text|[\w-]*price)[-_]+)?strike",
    re.I,
)
_OLD_PRICE = re.compile(
    r"(?:[\w-]*[-_])?(?:(?:old|was|compare[-_]?at)[-_]*price|price[-_]*(?:old|was|compare(?:[-_]?at)?))",
    re.I,
)
_LIST_TYPES = {"lower-roman": "i", "upper-roman": "I", "lower": "a", "upper": "A"}
_STRUCTURE = "p, h1, h2, h3, h4, h5, h6, ul, ol, table, pre"


def apply_styles(root: Element, classes: ClassIndex, style_sheet: str) -> None:
    styled: list[tuple[Element, str]] = []
    for element in root.select("[style], font[face]"):
        face = element.attr("face")
        style = f"font-family:{face}" if face else element.attr("style") or ""
        styled += [(element, value) for value in _values(style)]
    by_class = _CLASS_VALUES | dict(_class_rules(style_sheet))
    for element in classes.named(by_class):
        styled += [(element, by_class[name]) for name in class_names(element) if name in by_class]
    struck = classes.matching(_STRUCK)
    prices = classes.matching(_OLD_PRICE)
    struck += [price for price in prices if re.fullmatch(r"\D{0,20}\d.{0,20}", price.text.strip())]
    styled += [(element, "line-through") for element in struck]
    # Prism's themes keep the white space of any code that has a language.
    styled += [(code, "pre") for code in root.select('code[class*="language-"]:not(pre *)')]
    for element, value in dict.fromkeys(styled):
        _apply(element, value)


@lru_cache(1000)
def _values(style: str) -> list[str]:
    return [found[found.lastindex or 0].lower() for found in _DECLARATION.finditer(style)]


def _class_rules(sheet: str) -> Iterator[tuple[str, str]]:
    """Yield the class and value of each single-class rule, as word processors write them."""
    for word in _SHEET_WORDS:
        end = 0
        while (found := sheet.find(word, end)) >= 0:
            start = sheet.rfind("{", end, found)
            previous = max(sheet.rfind("}", end, max(start, 0)) + 1, end)
            end = sheet.find("}", found) + 1 or len(sheet)
            if start < 0:
                continue
            for selector in sheet[previous:start].rpartition("*/")[2].split(","):
                if rule := _CLASS_RULE.fullmatch(selector):
                    yield from ((rule[1], value) for value in _values(sheet[start:end]))


def _apply(element: Element, value: str) -> None:
    if value.startswith(("lower", "upper")):
        element.attrs["type"] = _LIST_TYPES.get(value) or _LIST_TYPES[value[:5]]
    elif not element.text.strip():
        return
    elif value == "line-through":
        cells = element.select("td, th") if element.tag in ("table", "tbody", "tr") else []
        is_list = element.tag in ("ol", "ul")
        for holder in cells or (element.select("li") if is_list else [element]):
            holder.wrap_children(Element("s"))
    elif value in ("super", "sub"):
        if element.tag in ("span", "a", "small", "font", "i", "em", "b"):
            element.wrap_children(Element(value[:3]))
    elif is_symbol_font(value):
        for text in _texts(element):
            # Word names the font of the space after a bullet on a span inside the bullet's.
            if text.parent == element or not _has_own_font(text):
                text.data = from_symbol_font(text.data, value)
    elif not element.closest("pre, textarea"):
        _keep_white_space(element, value)


def _has_own_font(text: Text) -> bool:
    parent = text.parent
    return isinstance(parent, Element) and parent.matches("[style*=font], [face]")


def _texts(element: Element) -> list[Text]:
    return [node for node in element.descendants if isinstance(node, Text)]


def _keep_white_space(element: Element, value: str) -> None:
    has_lines = "\n" in element.text.strip()
    style = element.attr("style") or ""
    is_code = value == "pre" or "monospace" in style or element.matches("code, [class*=code]")
    if is_code and not element.select_one(_STRUCTURE):
        if has_lines or element.select_one("br, div + div"):
            element.wrap_children(Element("pre"))
    elif has_lines:
        for text in _texts(element):
            parent = text.parent
            is_prose = isinstance(parent, Element) and not parent.closest("pre")
            if "\n" in text.data and is_prose:
                first, *lines = text.data.split("\n")
                parts = [part for line in lines for part in (Element("br"), Text(line))]
                text.replace_with(Text(first), *parts)
