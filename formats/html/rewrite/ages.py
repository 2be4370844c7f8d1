"""Replace an age such as "5 minutes ago" with the real date, where the markup has it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice

from turbohtml import Element, Text

from ...text.ages import find_ages, is_short_age
from ...text.characters import one_line
from ...text.dates import is_month, place_of_date
from ..tree import ClassIndex, child_elements

_ATTRIBUTES = "datetime data-time data-timestamp data-date title data-original-title".split()
_STAMPED = (
    "time, [datetime], [data-time], [data-timestamp], [data-date], [title*='20'], [title*=':'],"
    "[data-original-title]"
)
# A script rewrites these, so whatever they show depends on when they were read.
_LIVE = "relative-time, time-ago, .timeago"
_STAMP_NAME = re.compile(
    r"(?:[\w-]*[-_])?(?:(?:age|ago|timeago|date|timestamp|posted|created|updated|activity)"
    r"(?:[-_][\w-]*)?|(?:post|comment|reply|topic|relative)[-_]*time)|time"
)
# Under any other name, "3 days" is more likely how long something takes.
_PAST_NAME = re.compile(r"ago\b|posted|created|updated|(?:post|comment|reply|relative)[-_]*time")
_COMPACT_AGE = re.compile(r"\d+(?:[a-z]|mo)|now")
_DURATION = "[datetime^=P]"
_AUTHOR_NAME = re.compile(r"(?:[\w-]*[-_])?(?:author|user-?name|user|poster)")
_PROFILE_LINKS = "a[href*='/user/'], a[href*='/users/'], a[href*='/u/'], a[href*='/member']"
# In nodes.
_REACH = 5
_STAMP_COLUMN = re.compile(r"(?i)(?:last )?(?:activity|updated?|modified|created|posted|reply)")
_SECONDS_SINCE_1970 = re.compile(r"([12]\d{9})(?:\d{3}|\.\d+)?")
# What an age becomes after some days: "2 Jan", "Jan '27", "Monday at 5:04 PM".
_PART_OF_DATE = re.compile(
    r"(?:on )?(?:\d\d?\.? ([^\W\d]{3,9})\.?(?: ['’]\d\d)?"
    r"|([^\W\d]{3,9})\.? ['’]?\d\d?(?:, ['’]\d\d)?"
    r"|[^\W\d]{3,10}(?=\D{1,5}\d\d?:))(?:\D{1,5}\d\d?:\d\d(?: ?[ap]m)?)?",
    re.I,
)
_HOUR = re.compile(r"\d[:h]\d\d|[ap]\.?m\b|noon|midnight", re.I)
_TWO_DIGITS = re.compile("[0-9]{2}")
_SPACE = re.compile(r"\s+")
_LONGEST_STAMP = 60


def settle_ages(root: Element, classes: ClassIndex) -> None:
    """Write the real days in. A bare "9m" without one gets "ago", to be known as an age."""
    for element in root.select(_STAMPED):
        if (text := _short_text(element)) is not None and (date := real_date(element)):
            # Without a time of day, "9m" or "9 March" is more likely the author's own wording.
            is_exact = _HOUR.search(date) or (element.tag == "time" and is_short_age(text))
            is_stamp = is_exact and (is_short_age(text) or _is_part_of_date(text))
            day = date[slice(*place_of_date(date) or (None,))]
            if not _replace_age(element, day) and (is_stamp or element.matches(_LIVE)):
                element.text = day
    named = root.select("time") + classes.matching(_STAMP_NAME)
    for element in (*named, *_stamp_cells(root), *_beside_authors(root, classes)):
        if is_short_age(text := element.text.strip()) and _means_age(element, text):
            element.text = "just now" if text.isalpha() else f"{text} ago"


def real_date(element: Element) -> str:
    """Return the date in the element's attributes, with its time of day if it has one, or ""."""
    for stated in filter(_TWO_DIGITS.search, filter(None, map(element.attr, _ATTRIBUTES))):
        with suppress(ValueError):
            if seconds := _SECONDS_SINCE_1970.fullmatch(stated):
                return f"{datetime.fromtimestamp(int(seconds[1]), UTC):%Y-%m-%d %H:%M}"
            if stated[10:11] == "T":
                return f"{datetime.fromisoformat(stated.split()[0]):%Y-%m-%d %H:%M}"
        if not (place := place_of_date(line := one_line(stated))):
            continue
        # "Photo of 3 May 2020 by Ann" dates something else.
        date = line[place[0] :]
        is_own = _HOUR.search(date) or place[1] == len(line)
        if is_own and len(date) <= _LONGEST_STAMP and not find_ages(date):
            return date
    return ""


def shows_age(element: Element) -> bool:
    text = _short_text(element)
    return bool(text and (is_short_age(text) or _age_in(_texts_around(element), element)))


def _is_part_of_date(text: str) -> bool:
    found = _PART_OF_DATE.fullmatch(text)
    return found is not None and all(map(is_month, filter(None, found.groups())))


def _means_age(element: Element, text: str) -> bool:
    """False if a bare "9m" may be a length or a duration, or has its "ago" already."""
    if element.matches(_DURATION) or element.closest("pre"):
        return False
    if _age_in(_texts_around(element), element):
        return False
    if _PAST_NAME.search(element.attr("class") or ""):
        return True
    before, after = (
        node.data.strip() if isinstance(node, Text) else ""
        for node in (element.previous_sibling, element.next_sibling)
    )
    # As in "Depth: 9m", "9m long" and "Book now".
    is_in_phrase = before.endswith(":") or after[:1].islower() or (text == "now" and before != "")
    return bool(_COMPACT_AGE.fullmatch(text)) and not is_in_phrase


def _short_text(element: Element) -> str | None:
    """Return the text of an element that could be a stamp, or None."""
    text = element.text
    if len(text) > 5 * _LONGEST_STAMP or len(text := one_line(text)) > _LONGEST_STAMP:
        return None
    return None if not (text or element.matches(_LIVE)) or element.closest("pre") else text


def _texts_around(element: Element) -> list[Text]:
    """Return the element's texts with those that touch it, as in `<a>5 minutes</a> ago`."""
    nodes = (element.previous_sibling, *element.descendants, element.next_sibling)
    return [node for node in nodes if isinstance(node, Text)]


def _age_in(texts: list[Text], element: Element) -> tuple[int, int] | None:
    """Return the place in the texts, single-spaced, of the one age that the element has part of."""
    pieces = [_SPACE.sub(" ", text.data) for text in texts]
    own = [index for index, text in enumerate(texts) if element in text.ancestors]
    if not own:
        return None
    first, last = len("".join(pieces[: own[0]])), len("".join(pieces[: own[-1] + 1]))
    found = find_ages("".join(pieces), is_dated=True)
    ages = [age for age in found if age[0] < last and age[1] > first]
    return ages[0] if len(ages) == 1 else None


def _replace_age(element: Element, date: str) -> bool:
    """Put the date in place of the element's age. False if it has none."""
    texts = _texts_around(element)
    if not (age := _age_in(texts, element)):
        return False
    start, end = age
    for text in texts:
        data = _SPACE.sub(" ", text.data)
        if start < len(data) and end > 0:
            written = date if element in text.ancestors else ""
            text.data = data[: max(start, 0)] + written + data[end:]
            date = "" if written else date
        start, end = start - len(data), end - len(data)
    return True


def _beside_authors(root: Element, classes: ClassIndex) -> Iterator[Element]:
    """Yield the elements that come right after someone's name, where a post has its date."""
    for name in classes.matching(_AUTHOR_NAME) + root.select(_PROFILE_LINKS):
        following = (node for node in islice(name.following, _REACH) if type(node) is Element)
        yield from (each for each in following if len(each) == 1 and not each.closest("td"))


def _stamp_cells(root: Element) -> Iterator[Element]:
    """Yield the cells in columns with a title such as "Activity"."""
    for titles in root.select("tr:first-child:has(> th + th)"):
        names = [one_line(cell.text) for cell in child_elements(titles)]
        columns = [index for index, name in enumerate(names) if _STAMP_COLUMN.fullmatch(name)]
        table = titles.closest("table") if columns else None
        for cells in map(child_elements, table.select("tr") if table else ()):
            yield from (cells[index] for index in columns if len(cells) == len(names))
