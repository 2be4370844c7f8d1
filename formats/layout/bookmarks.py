"""Find the lines that a document's bookmarks name."""

import re
from collections import defaultdict

from .lines import Line
from .page import Page
from .sheet import Bookmark
from .wording import CAPTION, letters_of

_NUMBERING = re.compile(
    r"^\W*(?:[^\W\d]{4,9} )?(?:\d+|[A-Z]|[IVXL]+)(?:\.\d+)*[.:)]?(?: |$)(?:[-–—] )?"
)
_MOST_LINES = 4
# With fewer of them found, the bookmarks are file names or page numbers and no outline.
_LEAST_FOUND = 0.4


def mark_bookmarked(pages: list[Page], bookmarks: list[Bookmark]) -> None:
    """Set the lines' `bookmark_level`, if the bookmarks are sound."""
    by_page: dict[int, list[Bookmark]] = defaultdict(list)
    for bookmark in bookmarks:
        if 0 <= bookmark.page_index < len(pages) and not CAPTION.match(bookmark.title):
            by_page[bookmark.page_index].append(bookmark)
    found: list[tuple[list[Line], int]] = []
    taken: set[Line] = set()
    for index, own in by_page.items():
        titles = _titles(pages[index])
        for bookmark in own:
            lines = _best(bookmark.title, titles, taken)
            # A destination may be set just before the page turns.
            if not lines and index + 1 < len(pages):
                lines = _best(bookmark.title, _titles(pages[index + 1], _MOST_LINES), taken)
            if lines:
                taken.update(lines)
                found.append((lines, bookmark.level))
    if not found or len(found) < _LEAST_FOUND * sum(map(len, by_page.values())):
        return
    highest = min(level for _, level in found)
    for lines, level in found:
        lines[0].starts_bookmark = True
        for line in lines:
            line.bookmark_level = level - highest + 1


def _titles(page: Page, most: int | None = None) -> dict[str, list[list[Line]]]:
    """Each few lines in a row that are set alike, by their letters with and without a number."""
    lines = [line for line in page.lines if not line.has_leader][:most]
    titles: dict[str, list[list[Line]]] = defaultdict(list)
    for start, first in enumerate(lines):
        text = ""
        is_label = not _NUMBERING.sub("", first.text)
        for end in range(start, min(start + _MOST_LINES, len(lines))):
            line = lines[end]
            is_alike = line.font[:2] == lines[end - 1].font[:2] or (is_label and end == start + 1)
            if end > start and not is_alike:
                break
            text = f"{text} {line.text}".lstrip()
            for key in {letters_of(text), letters_of(_NUMBERING.sub("", text))}:
                titles[key].append(lines[start : end + 1])
    return titles


def _best(title: str, titles: dict[str, list[list[Line]]], taken: set[Line]) -> list[Line]:
    """The same words may also end a paragraph or head a column, in smaller type."""
    keys = filter(None, (letters_of(title), letters_of(_NUMBERING.sub("", title))))
    free = [lines for key in keys for lines in titles.get(key, ()) if taken.isdisjoint(lines)]

    def prominence(lines: list[Line]) -> tuple[float, bool, bool]:
        is_numbered = bool(_NUMBERING.match(lines[0].text))
        is_own_label = (
            lines[0].font.size >= 0.5 * lines[-1].font.size and lines[0].top <= lines[-1].top
        )
        return round(lines[-1].font.size), lines[-1].font.is_bold, is_numbered and is_own_label

    return max(free, key=prominence, default=[])
