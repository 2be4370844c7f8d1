"""When a page was published, and when it last changed."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import chain

from turbohtml import Element

from ...text.dates import find_date, find_moment, parse_date
from ..head import Head
from ..rewrite.ages import real_date, shows_age
from ..tree import FOOTER
from .surroundings import is_in_masthead, own_elements

_PUBLISHED_TAGS = """article:published_time og:article:published_time og:published_time
datepublished citation_publication_date citation_date dc.date.issued dcterms.issued dc.date
dcterms.date dcterms.created parsely-pub-date publishdate publish-date publish_date pubdate
date""".split()
_MODIFIED_TAG = re.compile(r"modified|updated|revised|last[-_]?update")
_PUBLISHED_ELEMENTS = "[itemprop~=datePublished], [itemprop~=dateCreated]"
_LIKELY_ELEMENTS = ("time[pubdate]", "[class*=publish i]", "time, relative-time")
_OTHER_ELEMENTS = (
    "[class*=date i], [class*=byline i], [class*=meta i], [class*=posted i], [class*=time i]"
)
_MODIFIED_ELEMENTS = """[itemprop~=dateModified], .updated, [class*=modified i], [class*=lastmod i],
    [class*=last-update i], [class*=lastupdate i], [class*=last_update i]"""
_FOOTERS = (FOOTER.tag, f"div:is([role={FOOTER.role}], #footer, .footer)")
_CHANGED = re.compile(
    r"updated?\b|modified|edited|revised|aktualisiert|geändert|bearbeitet|mis à jour|modifié"
    r"|ac?tualizad[oa]|aggiornat[oa]|bijgewerkt|uppdatera[dt]|aktualizowan|aktualizacj"
    r"|güncellen|güncelleme|更新|수정|обновлено",
    re.I,
)
# The time at which the page was asked for or built says nothing about its text.
_CLOCK = re.compile(r"today|heute|aujourd|今天|今日|current|clock|generated|rendered|\bnow\b", re.I)
_LONGEST_LINE = 160
_LONGEST_FOOTER = 3000


def published_date(head: Head, near_heading: list[Element]) -> datetime | None:
    """Return the publication date, never that of the last change, which can move by itself."""
    published = [name for name in head.tags if "publish" in name and "publisher" not in name]
    best = [head.json_ld("datePublished"), *map(head.first, _PUBLISHED_TAGS + published)]
    rest = [head.json_ld("dateCreated"), *(head.first(n) for n in head.tags if n.endswith(".date"))]
    is_wiki = head.article and head.article.is_wiki
    shown = () if is_wiki else _shown_dates(head, near_heading)
    return next(filter(None, chain(map(_parsed, best), shown, map(_parsed, rest))), None)


def modified_date(head: Head, near_heading: list[Element]) -> datetime | None:
    tagged = (head.first(name) for name in head.tags if _MODIFIED_TAG.search(name))
    stated = map(_parsed, (head.json_ld("dateModified"), *tagged))
    return next(filter(None, chain(stated, _shown_changes(head, near_heading))), None)


def is_time_stamp(line: str) -> bool:
    """True if a line with a date gives the time when the page was changed, built or requested."""
    return bool(_CHANGED.search(line) or _CLOCK.search(line))


def _parsed(text: str) -> datetime | None:
    return (parse_date(text) or find_date(text)) if text else None


def _shown_dates(head: Head, near_heading: list[Element]) -> Iterator[datetime | None]:
    for element in own_elements(head, _PUBLISHED_ELEMENTS):
        yield _attribute_date(element) or find_date(_line(element))
    likely = (element for selector in _LIKELY_ELEMENTS for element in own_elements(head, selector))
    for element in chain(likely, near_heading, own_elements(head, _OTHER_ELEMENTS)):
        # WordPress gives this class to the whole post.
        if element.has_class("status-publish"):
            continue
        date = _attribute_date(element) or find_date(_line(element))
        if date and not _is_other_time(element, head) and not is_in_masthead(element, head):
            yield date


def _is_other_time(element: Element, head: Head) -> bool:
    """True if the date is labelled as the time of a change, or as the present time."""
    names = f"{element.attr('class')} {element.attr('id')} {element.attr('itemprop')}"
    if "publish" in names.lower():
        return False
    if head.article and head.article.modified and element.closest(head.article.modified):
        return True
    label = _label(element)
    # Blog themes class a post's only date as `date updated`, for the sake of hAtom.
    is_changed = _CHANGED.search(names) and not re.search(r"(?<!up)date\b", names)
    return bool(is_changed or _CHANGED.search(label) or _CLOCK.search(f"{names} {label}"))


def _label(element: Element) -> str:
    """Return the words that lead up to the element's date."""
    own, parent = _line(element), element.parent
    line = _line(parent) if isinstance(parent, Element) else ""
    before = line.partition(own)[0] if own else ""
    return re.split(r"\d", before)[-1][-20:] + re.split(r"\d", own)[0][-30:]


def _shown_changes(head: Head, near_heading: list[Element]) -> Iterator[datetime | None]:
    tree, article = head.page.tree, head.article
    marked = tree.select(article.modified) if article and article.modified else []
    for element in chain(marked, own_elements(head, _MODIFIED_ELEMENTS)):
        timed = element.select_one("time[datetime]") or element
        yield _attribute_date(timed) or find_moment(_line(element, _LONGEST_FOOTER))
    if article and article.is_wiki:
        return
    for element in own_elements(head, "time[datetime]"):
        if _CHANGED.search(_label(element)):
            yield _attribute_date(element)
    lines = chain(near_heading, own_elements(head, "[class*=update i]"))
    for element in chain(lines, *(tree.select(footer)[-2:] for footer in _FOOTERS)):
        line = _line(element, _LONGEST_FOOTER)
        if changed := _CHANGED.search(line):
            yield find_moment(line[changed.end() : changed.end() + 50])


def _attribute_date(element: Element) -> datetime | None:
    stated = element.attr("datetime") or element.attr("content") or ""
    if len(stated) > 7:
        return _parsed(stated)
    # A line of its own may have the stamp in a child.
    stamp = element if element.attr("title") or len(element) > 3 else element.select_one("[title]")
    date = real_date(stamp) if stamp else ""
    return find_moment(date) if stamp and date and shows_age(stamp) else None


def _line(element: Element, longest: int = _LONGEST_LINE) -> str:
    """Return the element's text on one line, or "" if that is too long."""
    if len(element.text) > 10 * longest:
        return ""
    text = " ".join(" ".join(element.strings).split())
    return text if len(text) < longest else ""
