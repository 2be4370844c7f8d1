"""Show the values of a form that holds a record, as a tracker's does for those who may edit it."""

import re
from collections import defaultdict
from itertools import islice

from turbohtml import Element

from ..tree import previous_element

_TEXT_TYPES = frozenset("text number date datetime-local time month url email tel".split())
_FILLED = "input[value]:not([type=hidden], [value='']), select:has(option[selected])"
# Sought in all that names a field.
_SECRET = re.compile(
    r"pass(?!enger|age)|pwd|token|secret|key(?!word|board)|captcha|[cx]srf|nonce|credential"
    r"|kennwort|one-time|(?<![a-z])(?:pw|pin|t?otp|2fa|mfa|cv[cv]|cc-\w+|ssn|iban)(?![a-z])",
    re.I,
)
_NAMING_ATTRIBUTES = "name id class autocomplete placeholder aria-label".split()
# A private feed's or a hook's address.
_SECRET_IN_ADDRESS = re.compile(r"(?i)://[^/@\s]+@|[?&][\w-]*(?:token|key|secret|sig|auth)[\w-]*=")
# What a site fills in about its visitor, in a box for comments or for a newsletter.
_VISITOR = re.compile(
    r"(?i)(?:.*[-_\[])?(?:author|(?:user|first|last)?_?name|e?-?mail|url|website)\]?"
)
_SIGN_IN = "input[type=password], input[autocomplete~=username]"
_ONLY_SHOWN = "[readonly], [disabled]"
_FEWEST_VALUES = 2
_MOST_WRAPPERS = 3


def show_values(root: Element) -> None:
    """Replace each field of a record with its value. Search boxes and the like stay."""
    groups = defaultdict[Element, list[Element]](list)
    for field in filter(_value, root.select(_FILLED)):
        groups[field.closest("form") or field.closest("table") or root].append(field)
    if not groups:
        return
    labels = {label.attr("for"): label for label in root.select("label[for]")}
    in_cells: list[Element] = []
    labelled: list[Element] = []
    for group, fields in groups.items():
        if group.select_one(_SIGN_IN) or all(map(_is_about_visitor, fields)):
            continue
        has_titles = group.select_one("thead th") is not None
        for field in fields:
            cell = _cell(field)
            title = cell and previous_element(cell)
            label = labels.get(field.attr("id")) or _label_beside(field)
            # A label around a list of choices has their words too.
            names = (next(iter(each.stripped_strings), "") for each in (title, label) if each)
            if any(map(_SECRET.search, names)):
                continue
            if cell and (has_titles or (title and title.text.strip())):
                if group.tag != "form" or _is_saved(field, group):
                    in_cells.append(field)
            elif label and _is_saved(field, group):
                labelled.append(field)
    for field in in_cells + (labelled if len(labelled) >= _FEWEST_VALUES else []):
        _show(field)


def _is_saved(field: Element, group: Element) -> bool:
    """True if the field is posted, or only shown. A search's or a filter's is neither."""
    return (group.attr("method") or "").lower() == "post" or field.matches(_ONLY_SHOWN)


def _is_about_visitor(field: Element) -> bool:
    return bool(_VISITOR.fullmatch(field.attr("name") or "")) and not field.matches(_ONLY_SHOWN)


def _value(field: Element) -> str:
    if _SECRET.search(" ".join(filter(None, map(field.attr, _NAMING_ATTRIBUTES)))):
        return ""
    if field.tag == "input":
        is_text = (field.attr("type") or "text").lower() in _TEXT_TYPES
        value = (field.attr("value") or "").strip()
        # Markup is there to be copied, as a player's "Embed" code is.
        is_fact = not value.startswith("<") and not _SECRET_IN_ADDRESS.search(value)
        return value if is_text and is_fact else ""
    chosen = field.select("option[selected]:not([disabled], [value=''], [value='-1'])")
    return ", ".join(option.text.strip() for option in chosen)


def _cell(field: Element) -> Element | None:
    """Return the cell that the field is in, unless it only lays out the page."""
    cell = field.closest("td, dd")
    return None if cell is None or cell.select_one("table, form") else cell


def _label_beside(field: Element) -> Element | None:
    if label := field.closest("label"):
        return label
    wrappers = (each for each in islice(field.ancestors, _MOST_WRAPPERS) if type(each) is Element)
    before = map(previous_element, (field, *wrappers))
    name = next((each for each in before if each and each.text.strip()), None)
    return name if name and name.tag in ("label", "small") else None


def _show(field: Element) -> None:
    value = _value(field)
    # A label's words never join their neighbours'.
    field.tag = "label"
    field.text = f" {value}"
