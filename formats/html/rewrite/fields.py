"""Show the values of a form that holds a record, as a tracker's does for those who may edit it."""

import re
from itertools import islice

from turbohtml import Element

from ..tree import previous_element

_TEXT_TYPES = frozenset("text number date datetime-local time month url email tel".split())
_FILLED = "input[value]:not([type=hidden], [value='']), select:has(option[selected])"
_SECRET = re.compile(r"pass|token|secret|key(?!word)|captcha|csrf", re.I)
_FEWEST_VALUES = 2
_MOST_WRAPPERS = 3


def show_values(root: Element) -> None:
    """Replace each field of a record with its value. A search or a choice of language is none."""
    labelled: list[Element] = []
    for field in filter(_value, root.select(_FILLED)):
        form = field.closest("form")
        if form and form.select_one("input[type=password]"):
            continue
        if _is_beside_title(field):
            _show(field)
        elif _is_saved(field, form) and _has_label(field, form):
            labelled.append(field)
    for field in labelled if len(labelled) >= _FEWEST_VALUES else ():
        _show(field)


def _is_saved(field: Element, form: Element | None) -> bool:
    """True if the field is posted, or only shown. A search's or a filter's is neither."""
    is_posted = form is not None and (form.attr("method") or "").lower() == "post"
    return is_posted or field.matches("[readonly], [disabled]")


def _value(field: Element) -> str:
    if _SECRET.search(f"{field.attr('name') or ''} {field.attr('id') or ''}"):
        return ""
    if field.tag == "input":
        is_text = (field.attr("type") or "text").lower() in _TEXT_TYPES
        return (field.attr("value") or "").strip() if is_text else ""
    chosen = field.select("option[selected]:not([disabled], [value=''], [value='-1'])")
    return ", ".join(option.text.strip() for option in chosen)


def _is_beside_title(field: Element) -> bool:
    """True if it is in a cell that follows its name, or in a column with a title."""
    cell = field.closest("td, dd")
    if cell is None or cell.select_one("table, form"):
        return False
    before, table = previous_element(cell), cell.closest("table")
    return bool((before and before.text.strip()) or (table and table.select_one("thead th")))


def _has_label(field: Element, form: Element | None) -> bool:
    wrappers = (each for each in islice(field.ancestors, _MOST_WRAPPERS) if type(each) is Element)
    before = (
        each for each in map(previous_element, (field, *wrappers)) if each and each.text.strip()
    )
    if field.closest("label") or ((name := next(before, None)) and name.tag in ("label", "small")):
        return True
    labels = form.select("label[for]") if form else []
    return any(label.attr("for") == field.attr("id") for label in labels)


def _show(field: Element) -> None:
    value = _value(field)
    # A label's words never join their neighbours'.
    field.tag = "label"
    field.text = f" {value}"
