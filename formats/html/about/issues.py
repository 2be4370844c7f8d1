"""Recognise a tracker's issue, by its title and by the state that it shows."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from turbohtml import Element, Node, Text

from ...text.characters import one_line
from ..page import Page
from ..tree import ASIDE, NAVIGATION, next_element

_ISSUE_WORD = r"(?i:issue|ticket|bug|task|fehler|demande)s?"
# `#12`, `12: Subject` or `Bug 12`.
_NUMBERED_TITLE = re.compile(rf"[#!]\d|^\W*T?\d+ ?[-–:] |\b{_ISSUE_WORD}\W{{0,3}}\d")
# `OPS-12`, which may as well be a standard or a product.
_KEYED_TITLE = re.compile(r"\b[A-Z]{2,}-\d")
# Some trackers call every page "View ticket".
_GENERAL_TITLE = re.compile(
    rf"(?i)(?:^|[-–—:|·] )(?:(?:view|show|edit) )?{_ISSUE_WORD}"
    r"(?: details?| \S*\d\S*)?(?:$| [-–—:|·])"
)
_STATE_NAME = re.compile(r"(?:[\w-]*[-_])?(?:state|status)(?:[-_A-Z][\w-]*)?", re.I)
_STATE = re.compile(
    r"(?:re)?open(?:ed)?|closed|merged|resolved|new|assigned|accepted|draft|done|in progress"
    r"|offen|geschlossen|ouverte?|fermée?|abiert[oa]|cerrad[oa]|открыт[оа]?|закрыт[оа]?|开启中|已关闭",
    re.I,
)
_STATE_FIELD = re.compile(
    r"(?:status|state|statut|état|estado|stato|durum|статус|状态|ステータス|상태) ?[:：]?", re.I
)
_STATE_LINE = re.compile(rf"{_STATE_FIELD.pattern}(?<=[:：])\s*\w[\w -]{{1,20}}", re.I)
_BADGE_NAME = re.compile(r"(?:[\w-]*[-_])?(?:badge|label|pill|lozenge)(?:[-_][\w-]*)?")
_OPENED_BY = re.compile(r"(?i)\b(?:opened|reported)\b(?: this issue|.{0,40}\bby\b)")
# In nodes.
_NEAR = 40
_SUBJECT_FIELD = re.compile(r"(?:title|summary|subject|titel|betreff|titre|sujet):", re.I)
_NUMBERED = re.compile(r"\S+ .+ #\d+")
_MOST_HEADINGS = 4
_FIELD_NAMES = "tbody th, td:not(:last-child), dt, label, strong, b, small, .label"
_NOT_FACTS = f"thead, a[href], button, {NAVIGATION}, {ASIDE.tag}"
_LABEL_LINKS = "[class*=labels] a, [class*=labels] > span[class*=label], a[href*='/labels/']"
# These also show the labels that were removed, or that could be added.
_NOT_CURRENT = "[class*=timeline], [class*=event], .menu, [class*=dropdown-menu], nav"
_REPORTED_BY = re.compile(
    r"(?:^|(?:opened|reported|created|added|submitted|erstellt|hinzugefügt) )(?:by|von|par):?$"
    r"|^(?:reporter|submitter|author|creator|autor|auteur):?$",
    re.I,
)
_LONGEST_STATE = 200
_LONGEST_NAME = 60
_MOST_TEXTS = 300


class Issue(NamedTuple):
    # The state, or the name of the field that has it.
    state: str
    labels: list[str]
    reporter: str
    # The value of a field such as "Summary", or a heading with its number, or "".
    subject: str


def find_issue(page: Page, title: str) -> Issue | None:
    """Return the facts of the issue that the page shows, or None if it is another kind of page."""
    state = _first_saying(page.classes.matching(_STATE_NAME), _STATE)
    is_general = bool(_GENERAL_TITLE.search(title))
    is_numbered = is_general or _NUMBERED_TITLE.search(title)
    # A shop is "open" too, but nobody has opened or reported it.
    if not (is_numbered or _KEYED_TITLE.search(title) or (state and _is_reported(state))):
        return None
    names = page.tree.select(_FIELD_NAMES)
    state = state or _first_saying(names, _STATE_FIELD)
    if not state and (badge := _first_saying(page.classes.matching(_BADGE_NAME), _STATE)):
        state = badge if is_numbered or _is_reported(badge) else None
    state = state or _first_saying(page.tree.select("li, p, span"), _STATE_LINE)
    if state is None:
        return None
    field = _first_saying(names, _SUBJECT_FIELD) if is_general else None
    value = field and next_element(field)
    subject = one_line(value.text) if value and not value.select_one("input, a, p") else ""
    headings = (one_line(each.text) for each in page.tree.select("h1, h2")[:_MOST_HEADINGS])
    numbered = "" if "#" in title else next(filter(_NUMBERED.fullmatch, headings), "")
    return Issue(one_line(state.text), _labels(page), _reporter(state), subject or numbered)


def _is_reported(state: Element) -> bool:
    """True if a line near the state says who opened or reported this."""
    near = (node.data for node in islice(state.following, _NEAR) if isinstance(node, Text))
    return bool(_OPENED_BY.search(" ".join(" ".join(near).split())))


def _labels(page: Page) -> list[str]:
    links = (link for link in page.classes.select(_LABEL_LINKS) if not link.closest(_NOT_CURRENT))
    names = (one_line(link.text) for link in links)
    return list(dict.fromkeys(name for name in names if 0 < len(name) <= _LONGEST_NAME))


def _reporter(state: Element) -> str:
    """Return the first name beside "opened by" or the like, seeking outwards from the state."""
    for box in state.ancestors:
        for lead, name in pairwise(islice(_shown_texts(box), _MOST_TEXTS)):
            if _REPORTED_BY.search(lead) and len(name) <= _LONGEST_NAME:
                return name
            if name.startswith("opened this") and len(lead) <= _LONGEST_NAME:
                return lead
    return ""


def _shown_texts(box: Node) -> Iterator[str]:
    """Yield the texts in the box, and the values of its text fields."""
    for node in box.descendants:
        if isinstance(node, Text) and node.data.strip():
            yield node.data.strip()
        elif isinstance(node, Element) and node.matches("input[type=text], input[type=email]"):
            yield node.attr("value") or ""


def _first_saying(elements: list[Element], words: re.Pattern[str]) -> Element | None:
    for element in elements:
        says = len(text := element.text) < _LONGEST_STATE and words.fullmatch(one_line(text))
        # A list of issues has this title over a column, and the states in its filters.
        is_choice = says and words is _STATE and element.closest("label, option")
        if says and not is_choice and not element.closest(_NOT_FACTS):
            return element
    return None
