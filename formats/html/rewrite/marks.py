"""Turn check boxes, emoji pictures, and ticks and crosses drawn as icons into text."""

import re
from itertools import islice

from turbohtml import Element, Text

from ..tree import ClassIndex, class_names, next_element, previous_element

# The walk writes this element as "[x]" or "[ ]".
CHECK_BOX = "check-box-mark"

_BOXES = "input[type=checkbox], [role=checkbox], li[data-checked], li[data-list$=checked]"
# A check box that opens a menu, with CSS alone, is not content.
_SWITCH = re.compile("toggle|menu|nav|drawer|collaps|accordion|tab|trigger|hack|hidden", re.I)
_DRAWN_BOXES = frozenset({"checkbox-on", "checkbox-off", "fa-check-square-o", "fa-square-o"})
_ICON = re.compile(
    r"(?:fa|bi|glyphicon|icon|icons|dashicons|lucide|octicon|mdi|ti|feather|ion|ri)-+(?:circle-)?"
    r"(?:(?P<tick>check|checkmark|tick|ok|yes)|times|xmark|x|cross|close|remove|no)"
    r"(?:-(?:circle|lg|alt|mark|fill|line|o))*"
)
_YES_OR_NO = re.compile(
    r"(?:not |un)?(?:included|available|supported)|excluded|yes|no|ja|nein|oui|non"
    r"|[✓✔✅✗✘✕❌]\ufe0f?",
    re.I,
)
_EMOJI = frozenset({"emoji", "wp-smiley", "twemoji", "emojione"})


def mark_pictures(root: Element, classes: ClassIndex) -> None:
    """Replace emoji and icons with text. Must run before `<title>` and `<noscript>` go."""
    for picture in classes.named(_EMOJI):
        if picture.tag == "img" and not (text := picture.attr("alt") or "").isascii():
            _replace_with_text(picture, text)
    for element in root.select("svg > title, noscript > img"):
        holder = element.parent
        if not isinstance(holder, Element):
            continue
        if element.tag == "title" and not holder.attr("aria-label"):
            holder.attrs["aria-label"] = element.text
        elif element.tag == "img" and (lazy := previous_element(holder)) and lazy.tag == "img":
            lazy.attrs.setdefault("data-src", element.attr("src") or "")
    for icon in root.select("li :is(img[alt], svg[aria-label], i[aria-label])"):
        label = (icon.attr("alt") or icon.attr("aria-label") or "").strip()
        if _YES_OR_NO.fullmatch(label) and not icon.closest("a, button"):
            _replace_with_text(icon, f" {label} ")
    by_holder: dict[Element | None, list[Element]] = {}
    for icon in classes.matching(_ICON):
        holder = icon.closest("td, li, [role=cell], [role=gridcell], a, button")
        by_holder.setdefault(holder, []).append(icon)
    for holder, icons in by_holder.items():
        if holder and holder.tag not in ("a", "button"):
            _mark_icons(holder, [icon for icon in icons if not icon.text.strip()])


def _mark_icons(holder: Element, icons: list[Element]) -> None:
    has_words = bool(holder.text.strip())
    is_statement = has_words and not holder.select_one("a, button, .sr-only")
    for icon in icons:
        is_tick = any(found and found["tick"] for found in map(_ICON.fullmatch, class_names(icon)))
        if holder.tag != "li" and not has_words:
            _replace_with_text(icon, _label(icon) or ("✓" if is_tick else "✗"))
        # Before words a tick is only a bullet, but a cross denies them.
        elif is_statement and not is_tick:
            _replace_with_text(icon, " ✗ ")


def picture_labels(cell: Element) -> str:
    """Return the labels of the icons in a cell that has no words."""
    icons = cell.select("img, svg, [aria-label], [title]")
    labels = [_label(icon) for icon in icons] or [_label(cell)]
    return " ".join(dict.fromkeys(filter(None, labels)))


def _label(icon: Element) -> str:
    label = icon.attr("aria-label") or icon.attr("alt") or icon.attr("title") or ""
    return " ".join(label.split())


def _replace_with_text(element: Element, text: str) -> None:
    element.tag = "span"
    element.text = text


def mark_check_boxes(root: Element, classes: ClassIndex) -> None:
    for box in root.select(_BOXES):
        if box.tag == "li":
            if not box.select_one("input[type=checkbox]"):
                state = box.attr("data-checked") or box.attr("data-list")
                _mark(box, state in ("true", "checked"))
        elif box.tag != "input":
            if not box.select_one("input[type=checkbox]"):
                _mark(box, box.attr("aria-checked") == "true")
        elif not _is_switch(box):
            _mark(box, box.attr("checked") is not None)
    for box in classes.named(_DRAWN_BOXES):
        _mark(box, box.has_class("checkbox-on") or box.has_class("fa-check-square-o"))
    for tasks in classes.named(["inline-task-list"]):
        for item in tasks.select("li[data-inline-task-id]"):
            _mark(item, item.has_class("checked"))


def _is_switch(box: Element) -> bool:
    if box.attr("disabled") is not None:
        return False
    if box.matches("[aria-controls], [aria-haspopup], [aria-hidden=true], [role=button], [hidden]"):
        return True
    if _SWITCH.search(f"{box.attr('class') or ''} {box.attr('id') or ''}"):
        return True
    label = next_element(box)
    opened = label and label.tag == "label" and next_element(label)
    opens_block = opened and opened.tag in ("div", "ul", "section", "p")
    return not box.attr("name") and bool(opens_block or box.closest("nav"))


def _mark(box: Element, is_ticked: bool) -> None:
    """Put the mark right before its words, which may start in a paragraph after the box."""
    mark = Element(CHECK_BOX, {"checked": ""} if is_ticked else {})
    holder = box.closest("li, td, th, p, div:not([role=checkbox], .checkbox), body")
    if holder is None:
        return
    for count, node in enumerate([*box.descendants] if box.text.strip() else box.following):
        if count > 20 or holder not in node.ancestors:
            break
        if isinstance(node, Text) and node.data.strip():
            # A drawn box often has a real one beside it.
            if getattr(node.previous_sibling, "tag", "") != CHECK_BOX:
                node.insert_before(mark)
            return
    # It stands alone in a cell, or after its words.
    if holder.tag in ("td", "th") or (holder.tag != "body" and _follows_words(box)):
        box.insert_after(Text(" "), mark)


def _follows_words(box: Element) -> bool:
    before = islice(box.previous_siblings, 3)
    return any(isinstance(node, Text | Element) and node.text.strip() for node in before)
