"""Remove what highlighters put around code: line numbers, and bars with a copy button."""

import re
from collections import defaultdict
from itertools import islice

from turbohtml import Element, Text

from ..tree import (
    ClassIndex,
    child_elements,
    class_names,
    compact_text,
    next_element,
    outermost,
    parent_of,
    previous_element,
)

_GUTTER = re.compile(
    r"ln|lnt|[\w-]*(?:gutter|lines?-?_?(?:nos?|num(?:ber)?s?)|blob-num|ln-numbers|-nums)[\w-]*"
    r"|select-none",
    re.I,
)
_NUMBERS = re.compile(r"[\d\s.:|│]*\d[\d\s.:|│]*|")
# Forges and highlighters set code without a <pre>, and name its cells or its table so.
_CODE_NAME = re.compile(r"(?:[\w-]*[-_])?(?:code|blob|syntaxhl)")
# The id that a forge gives to a line's number.
_LINE_ANCHOR = re.compile(r"[Lln]\d+")
_LINE_HOLDERS = frozenset({"fragment", "cm-content", "CodeMirror-code"})
_BAR = re.compile(
    r"(?:[\w-]*[-_])?(?:copy|clipboard|toolbar)(?:[-_][\w-]*|Button\w*)?"
    r"|(?:[\w-]*[-_])?code[-_]*(?:block[-_]*)?(?:header|bar|lang|language|label)|lang",
    re.I,
)
_COPY = re.compile(r"(?:copy|copied|kopieren|copier|copiar|复制|コピー)(?:.{0,25})", re.I | re.S)
_LANGUAGE_NAME = re.compile(r"[\w+#-]{1,20}")


def clean_code(root: Element, classes: ClassIndex) -> None:
    for holder in classes.named(_LINE_HOLDERS):
        if holder.select_one("div.line, div.cm-line, pre.CodeMirror-line"):
            holder.tag = "pre"
    gutters = classes.matching(_GUTTER)
    named = [each for each in classes.matching(_CODE_NAME) if each.tag in ("td", "table")]
    for table in filter(None, dict.fromkeys(each.closest("table") for each in named)):
        first = table.select_one("tbody > tr > *")
        if first and _is_gutter(first):
            _unwrap_table(table, is_listing=True)
    if not root.select_one("pre"):
        return
    for table in root.select("table:has(td:first-child pre), pre table"):
        _unwrap_table(table)
    _remove_gutters(gutters + root.select("pre [style]:is([style*=user-select], [style*=padding])"))
    controls = root.select("button") + classes.matching(_BAR)
    controls = [control for control in controls if control.tag not in ("pre", "code")]
    controls = [control for control in controls if not control.select_one("pre, code")]
    for control in outermost(controls):
        _remove_bar(control)
    barred = root.select("pre div > code, pre > div ~ code, pre > span:first-child + code")
    for block in filter(None, dict.fromkeys(code.closest("pre") for code in barred)):
        _keep_only_code(block)


def _is_gutter(cell: Element) -> bool:
    parts = (cell, *cell.select("[id], [data-line-number]"))
    return any(map(_GUTTER.fullmatch, class_names(cell))) or any(
        each.attr("data-line-number") or _LINE_ANCHOR.fullmatch(each.attr("id") or "")
        for each in parts
    )


def _unwrap_table(table: Element, is_listing: bool = False) -> None:
    """Replace a table of line numbers and code, in one row or many, with just the code."""
    rows = [child_elements(row) for row in table.select("tbody > tr" if is_listing else "tr")]
    if not rows or any(len(row) < 2 or row[-1].tag != "td" for row in rows):
        return
    numbers = [cell.text for row in rows for cell in row[:-1]]
    is_listing = is_listing or len(rows) == 1 or table.closest("pre") is not None
    if not is_listing or not all(map(_NUMBERS.fullmatch, numbers)):
        return
    cells = [row[-1].extract() for row in rows]
    for cell in cells:
        cell.tag = "div"
        if len(cells) > 1 and cell.select_one("pre"):
            _keep_only_line(cell)
    table.tag = "div" if cells[0].select_one("pre") else "pre"
    table.clear()
    table.extend(cells)


def _keep_only_line(cell: Element) -> None:
    """Drop the white space around a line that has a <pre> to itself."""
    cell.text = "".join(line.text for line in cell.select("pre"))


def _remove_gutters(suspects: list[Element]) -> None:
    """Remove line numbers: groups of elements that look alike and all hold numbers.

    Some highlighters give the same class to the lines themselves, or to all the code.
    """
    alike: defaultdict[tuple[Element, str | None, str | None], list[Element]] = defaultdict(list)
    for suspect in suspects:
        parent = parent_of(suspect)
        if parent and (listing := parent.closest("pre") or (_code_beside(suspect) and parent)):
            alike[listing, suspect.attr("class"), suspect.attr("style")].append(suspect)
    for (listing, *_), group in alike.items():
        texts = [element.text.strip() for element in group]
        is_numbers = any(texts) and all(map(_NUMBERS.fullmatch, texts))
        if is_numbers and len("".join(map(compact_text, group))) < len(compact_text(listing)):
            for element in group:
                element.clear()


def _code_beside(element: Element) -> Element | None:
    for beside in filter(None, (next_element(element), previous_element(element))):
        if block := beside if beside.tag == "pre" else beside.select_one("pre"):
            return block
    return None


def _remove_bar(control: Element) -> None:
    if control.closest("pre"):
        # Inside the code, "lang" and the like are a highlighter's names for its tokens.
        if control.tag in ("button", "div") or not control.closest("code"):
            control.clear()
        return
    text = control.text.strip()
    is_label = control.tag != "button" and _LANGUAGE_NAME.fullmatch(_COPY.sub("", text).strip())
    label = text or control.attr("aria-label") or control.attr("title") or ""
    if not (is_label or _COPY.fullmatch(label)):
        return
    bar = control
    for around in islice(control.ancestors, 3):
        if around.select_one("pre"):
            block = _code_beside(bar)
            control.clear()
            # A word beside the button names the language. A file's name is content.
            if block and bar != control and _LANGUAGE_NAME.fullmatch(bar.text.strip()):
                _note_language(block, bar.text.strip())
                bar.clear()
            return
        # Within a sentence, the control's label is part of the text.
        if not isinstance(around, Element) or around.tag == "p" or len(around.text.strip()) > 80:
            return
        bar = around


def _note_language(block: Element, name: str) -> None:
    if not block.select_one("[class*=language-]") and not block.attr("data-lang"):
        block.attrs["data-lang"] = name.lower()


def _keep_only_code(block: Element) -> None:
    """Remove the bar that chat pages and blogs put inside the <pre>, beside its one <code>."""
    codes = block.select("code")
    if len(codes) != 1:
        return
    code = codes[0]
    if any(isinstance(child, Text) and child.data.strip() for child in block):
        return
    before = child_elements(block)[0]
    # A span before the code is a prompt or an anchor, unless it is one word.
    is_span = before.tag == "span" and next_element(before) == code
    if is_span and not _LANGUAGE_NAME.fullmatch(before.text.strip()):
        return
    code.extract()
    block.clear()
    block.append(code)
