"""Text that a page shows only at times: open its panels and tabs, and remove its duplicates.

What a reader can open is content. A second copy for small screens, a carousel or a screen reader is
not.
"""

import re
from collections import Counter
from itertools import islice

from turbohtml import Element, Text

from ..tree import (
    FOOTER,
    HEADER,
    NAVIGATION,
    ClassIndex,
    child_elements,
    class_names,
    compact_text,
    next_element,
    outermost,
    parent_of,
    previous_element,
)

HIDDEN = ':is([hidden], [style*="display:none" i], [style*="display: none" i])'
_PANEL = re.compile(
    r"accord[ie]on|collaps|faq|answer|spoiler|expand|disclos|toggle[-_]*(?:content|body|inner)"
    r"|(?:read|show)[-_]*more|(?<![a-z])tab(?:s|bed|by)?[-_]*(?:pane|content|body|block|item)",
    re.I,
)
# These open too, but hold the site's tools and messages.
_POPUP = re.compile(
    r"menu|nav(?![a-z])|navbar|navigation|modal|dialog|pop-?(?:up|over)|drop-?down|tooltip|drawer"
    r"|listbox|overlay|search|cookie|consent|error|alert|login|banner",
    re.I,
)
_FURNITURE = f"{NAVIGATION}, {HEADER}, {FOOTER.tag}, [role=dialog]"
_TARGETS = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_CONTROLS = "[aria-controls], [aria-expanded], [data-toggle], [data-bs-toggle], a[href^='#']"
_TAB_BARS = re.compile(
    r"(?:[\w-]*[-_])?(?:tabs"
    r"|tab(?:s|bed)?[-_]*(?:labels|list|nav|bar|buttons|headers?|titles|links))",
    re.I,
)
_LONGEST_LABEL = 100
_DIALOGS = "[role=dialog]:not(dialog), [role=alertdialog]:not(dialog)"
_OPEN = frozenset("open show in active visible is-open is-active".split())
_SHOWN = '[aria-hidden=false], [style*="display:block"], [style*="display: block"]'
_LONGEST_QUESTION = 400
_PAGE = "main, [role=main], article h1"

_LARGE = "(?:desktop|laptop|pc|lg|xl|xxl|md|large|medium)"
_SMALL = "(?:mobile|phone|xs|sm|small)"
_FILLER = "[-_]*(?:(?:on|for|in|at|from)[-_]*)?"
_NOT_ON_LARGE_SCREENS = re.compile(
    rf"(?:sm|md|lg|xl|tablet|desktop):(?:hidden|d-none)|d-(?:sm|md|lg|xl)-none"
    r"|slick-cloned|swiper-slide-duplicate|splide__slide--clone"
    rf"|(?:[\w-]*[-_])?(?:(?:hidden|hide|no){_FILLER}{_LARGE}(?:-up)?"
    rf"|{_LARGE}[-_]*(?:up-)?(?:hidden|hide)"
    rf"|(?:visible|show|only){_FILLER}{_SMALL}(?:-only|-block|-inline|-inline-block)?"
    rf"|{_SMALL}[-_]*(?:only|visible|show))",
    re.I,
)
_NEGATION = re.compile(r"hid|\bno")
_FOR_SCREEN_READERS = re.compile(
    r"(?:[\w-]*[-_])?(?:sr-only|visible-sr|visually-?hidden|offscreen|screen-reader-(?:text|only))",
    re.I,
)
# A text as short as this may well be part of another.
_TOO_SHORT = 10
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def open_panels(root: Element) -> None:
    closed = [element for element in root.select(HIDDEN) if element.tag != "input"]
    closed = [element for element in closed if element.text.strip()]
    if not closed:
        return
    controlled = {
        target
        for control in root.select(_CONTROLS)
        if control.attr("aria-haspopup") in (None, "false")
        for target in _targets(control)
    }
    for element in closed:
        if element.attr("role") == "tabpanel" or _is_panel(element, controlled):
            _show(element)


def remove_dialogs(root: Element, classes: ClassIndex) -> None:
    """Remove the dialogs that a style sheet hides until a button opens them."""
    # In a grammar, a "modal" is a verb.
    named = [each for each in classes.named(["modal"]) if not each.closest("p")]
    for dialog in outermost(root.select(_DIALOGS) + named):
        is_open = not _OPEN.isdisjoint(class_names(dialog)) or dialog.matches(_SHOWN)
        # Some sites put a product's description, or a whole article, into one.
        is_text = len(compact_text(dialog)) > _LONGEST_QUESTION and not dialog.select_one("form")
        if not (is_open or is_text or dialog.tag in ("html", "body") or dialog.select_one(_PAGE)):
            dialog.decompose()


def label_tabs(root: Element, classes: ClassIndex) -> None:
    """Move each label from the bar to the head of its panel."""
    bars = root.select("[role=tablist]") + classes.matching(_TAB_BARS) + _unnamed_bars(root)
    if not bars:
        return
    by_id = {element.attr("id") or "": element for element in reversed(root.select("[id]"))}
    by_bar = _panels_by_bar(root)
    for bar in dict.fromkeys(bars):
        tabs = bar.select("[role=tab]") if bar.attr("role") == "tablist" else _plain_tabs(bar)
        labels = [compact_text(tab) for tab in tabs]
        # The dots of a carousel are tabs too.
        if not labels or any(len(label) > _LONGEST_LABEL for label in labels) or _are_dots(labels):
            continue
        panels = [_target_of(tab, by_id, bar) for tab in tabs]
        if not any(panels):
            panels = by_bar.get(bar) or _panels_after(bar, len(tabs))
        if any(panels) and len(panels) == len(tabs):
            for tab, panel in zip(tabs, panels, strict=True):
                _move_label(tab, panel)


def remove_copies(root: Element, classes: ClassIndex) -> None:
    suspects = classes.matching(_NOT_ON_LARGE_SCREENS)
    # "price--mobile" beside "price--desktop", but not "hidden-mobile".
    desktop = [name for name in classes.names if "desktop" in name]
    twins = [name.replace("desktop", "mobile") for name in desktop if not _NEGATION.search(name)]
    suspects += classes.named(twins)
    _remove_repeated(root, [suspect for suspect in outermost(suspects) if suspect.text.strip()])
    for spoken in classes.matching(_FOR_SCREEN_READERS):
        _remove_drawn_twin(spoken)


def _is_panel(element: Element, controlled: set[str]) -> bool:
    names = " ".join(element.attr(name) or "" for name in ("class", "id", "role"))
    if _POPUP.search(names) or element.tag in ("button", "a", "label", "svg"):
        return False
    is_opened = element.attr("id") in controlled or _follows_control(element)
    if not (is_opened or (_PANEL.search(names) and element.tag != "span")):
        return False
    return not element.closest(_FURNITURE) and not element.select_one("form, input[type=password]")


def _follows_control(element: Element) -> bool:
    before = previous_element(element)
    if before is None:
        return False
    control = "[aria-expanded=false]:not([aria-haspopup], [aria-controls])"
    if before.matches(control) or before.select_one(control):
        return True
    # Scripts that use no ARIA name the question, or the element around it and its answer.
    around = parent_of(element) or before
    names = f"{before.attr('class') or ''} {around.attr('class') or ''}"
    return element.tag != "span" and bool(_PANEL.search(names)) and not _POPUP.search(names)


def _show(element: Element) -> None:
    element.attrs.pop("hidden", None)
    if style := element.attr("style"):
        element.attrs["style"] = re.sub(r"(?i)display: ?none", "", style)


def _targets(control: Element) -> list[str]:
    values = [control.attr(name) or "" for name in _TARGETS]
    return [target.rpartition("#")[2] for value in values for target in value.split()]


def _unnamed_bars(root: Element) -> list[Element]:
    """Return the rows of buttons that as many panels follow, all but one of them hidden."""
    bars = []
    for bar in filter(None, map(parent_of, root.select("button:first-child + button"))):
        panels = _panels_after(bar, len(_plain_tabs(bar)))
        has_one_shown = len(panels) > 1 and sum(not panel.matches(HIDDEN) for panel in panels) == 1
        # "Yes" and "No" are followed by a hidden line of thanks.
        if has_one_shown and all(map(_has_substance, panels)) and not bar.closest(_FURNITURE):
            bars.append(bar)
    return bars


def _has_substance(panel: Element) -> bool:
    return bool(panel.select_one("pre, code, table, li")) or len(panel.text) > _LONGEST_LABEL


def _are_dots(labels: list[str]) -> bool:
    return all(label in ("", str(number)) for number, label in enumerate(labels, 1))


def _plain_tabs(bar: Element) -> list[Element]:
    tabs = [child for child in child_elements(bar) if child.tag != "input"]
    is_bar = len(tabs) > 1 and all(tab.tag in ("li", "label", "button", "a") for tab in tabs)
    return tabs if is_bar else []


def _target_of(tab: Element, by_id: dict[str, Element], bar: Element) -> Element | None:
    for control in (tab, *tab.select("a, button")):
        for target in filter(None, _targets(control)):
            panel = by_id.get(target)
            # A heading that the bar links to is an anchor, not a panel.
            is_panel = panel and panel.tag in ("div", "section", "article", "li")
            if panel and is_panel and panel != bar and panel not in bar.ancestors:
                return panel
    return None


def _panels_by_bar(root: Element) -> dict[Element, list[Element]]:
    """Assign each panel to the last tab bar before it within the same outer panel."""
    panels: dict[Element, list[Element]] = {}
    last_bars: dict[Element | None, Element] = {}
    for element in root.select("[role=tablist], [role=tabpanel]"):
        outer = _outer_panel(element)
        if element.attr("role") == "tablist":
            last_bars[outer] = element
        elif bar := last_bars.get(outer):
            panels.setdefault(bar, []).append(element)
    return panels


def _panels_after(bar: Element, count: int) -> list[Element]:
    # A bar of links leads to other pages.
    following = None if bar.select_one("a[href]:not([href^='#'])") else next_element(bar)
    if following is None:
        return []
    siblings = [node for node in islice(bar.next_siblings, 4 * count) if isinstance(node, Element)]
    for panels in (child_elements(following), siblings):
        if len(panels) == count and all(panel.tag in ("div", "section") for panel in panels):
            return panels
    return []


def _outer_panel(panel: Element) -> Element | None:
    parent = parent_of(panel)
    return parent.closest("[role=tabpanel]") if parent else None


def _move_label(tab: Element, panel: Element | None) -> None:
    label = " ".join(" ".join(tab.stripped_strings).split())
    # In an accordion that calls its questions tabs, the label is beside its panel already.
    if panel and (panel == next_element(tab) or tab in panel.ancestors or panel in tab.ancestors):
        return
    tab.clear()
    if panel is None or not label or not (panel.text.strip() or panel.select_one("img, math")):
        return
    _show(panel)
    before = previous_element(panel)
    is_repeated = next(panel.stripped_strings, "") == label
    if not is_repeated and not (before and compact_text(before) == label.replace(" ", "")):
        strong = Element("strong", children=[Text(label)])
        panel.insert(0, Element("p", {"class": "tab-label"}, [strong]))


def _remove_repeated(root: Element, suspects: list[Element]) -> None:
    """Remove the suspects whose text the rest of the page has too. The others are content."""
    if not suspects:
        return
    elsewhere = Counter(root.stripped_strings)
    unseen = outermost(suspects + root.select(f"noscript, body {HIDDEN}"))
    for element in unseen:
        elsewhere.subtract(element.stripped_strings)
    whole = unseen_text = ""
    for suspect in suspects:
        texts = list(suspect.stripped_strings)
        new = sum(len(text) for text in texts if elsewhere[text] <= 0)
        is_copy = new <= 0.1 * sum(map(len, texts))
        # Copies of a heading or a paragraph may break their lines in different places.
        if not is_copy and len(texts) < 6 and len(text := compact_text(suspect)) > _TOO_SHORT:
            if not whole:
                whole, unseen_text = compact_text(root), "".join(map(compact_text, unseen))
            is_copy = whole.count(text) > unseen_text.count(text)
        # A row without one of its cells would put the others under the wrong headings.
        if is_copy and suspect.tag not in ("td", "th", "body", "html"):
            suspect.decompose()


def _remove_drawn_twin(spoken: Element) -> None:
    """Remove the visible copy of a screen reader's text, such as a price drawn in pieces."""
    for drawn in (next_element(spoken), previous_element(spoken)):
        is_drawn = drawn and drawn.attr("aria-hidden") == "true" and _letters(drawn)
        if drawn and is_drawn and _letters(drawn) in (_letters(spoken), _first_word(spoken)):
            drawn.decompose()
            return


def _first_word(element: Element) -> str:
    return _NOT_ALPHANUMERIC.sub("", "".join(element.text.split()[:1]))


def _letters(element: Element) -> str:
    return _NOT_ALPHANUMERIC.sub("", element.text)
