"""Remove page furniture from the text: running headers and footers, page numbers and watermarks.

Each distinct text is kept once, unless the document also has it as a line of its own.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from . import tolerances as tol
from .geometry import level_rows
from .lines import Line
from .order import Run
from .page import PageLayout
from .tables.table import PageTable
from .wording import CAPTION, ends_in_sum, is_figure, letters_of

_CHAPTER = re.compile(r"^[\W#]*(?:[^\W\d]+ (?:\d+|[A-Z]|[IVX]+)\b[.:]?|[\d.]+) ")
_WORD_BEFORE_NUMBER = re.compile(r"^[^\W\d]+ (?=\d|[A-Z]\b)")

_NUMBER = re.compile(r"\d{1,6}|\b(?:[ivxlc]{1,7}|[IVXL]{1,7}$)\b")
_FIGURE = re.compile(r"[-−]?\d+(?:[.,]\d+)*")
_PAGE_WORD = r"(?i:p(?:age|ágina|agina|g|\.)?|seite|s\.|side|sida|strona|стр\.?|第)"
_ONLY_PAGE_NUMBER = re.compile(
    rf"\W*(?:{_PAGE_WORD}\W*|[A-Z]{{1,2}}-)?#(?:\W*(?:\w{{1,4}}\W*)?#)?\W*页?"
)
_CALLED_PAGE = re.compile(rf"(?<!\w){_PAGE_WORD} ?#")
# A number of its own at either end. In "INV-#", "No. #" and "#/#/#" it is part of something else.
_AT_AN_END = re.compile(r"^# |(?<![№#:])(?<!\b[Nn][or]\.)(?<!\b[Nn][or]) #$")
_SET_APART = re.compile(r"^# ?[|•·–—-] |(?:[|•·–—]| -) ?#$")
_BARRED = re.compile(r"^# ?[|•·]|[|•·] ?#$")
_BARE_NUMBER = re.compile(r"[^\w#№]*#(?: ?(?:/|of) ?#)?[^\w#]*")
_NUMBER_LABEL = re.compile(r"(?i)(?:[#№]|\bn[or°º]|number|nummer|num[ée]ro|número)\.?:?$")
_DATE = re.compile(r"\d[-./]\d\d?[-./]\d|^\d\d?\.? [^\W\d]+\.? (?:19|20)\d\d\b")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}


@dataclass(slots=True, eq=False)
class _MarginRow:
    """Lines that are level with each other, in a page's top or bottom margin."""

    page_index: int
    is_header: bool
    # From the page's own edge.
    distance: float
    items: list[Line | PageTable]
    # White space separates it from the next row inward.
    is_set_off: bool
    # The last text of the row above it.
    above: str
    # It has a sum that is not the same on every page, such as an invoice's total.
    has_own_sum: bool = False
    is_repeated: bool = False
    is_furniture: bool = False
    # Those of its texts that hold the page's number.
    page_counters: set[str] = field(default_factory=set)

    @property
    def pieces(self) -> list[str]:
        return [piece for item in self.items for piece in item.pieces]

    @property
    def closing_sum(self) -> str | None:
        texts = [piece for piece in self.pieces if piece not in self.page_counters]
        return next((text for text in texts[-1:] if is_figure(text) or ends_in_sum(text)), None)


def set_furniture_apart(pages: list[PageLayout], body_size: float) -> None:
    _keep_labels_once(pages, body_size)
    margins = [
        _margin_rows(page, index, is_header)
        for index, page in enumerate(pages)
        for is_header in (True, False)
    ]
    rows = [row for margin in margins for row in margin]
    for slot in _slots(rows):
        _judge(slot, body_size, len(pages))
    furniture = [row for margin in margins for row in _outermost(margin)]
    taken = {item for row in furniture for item in row.items}
    # If no page has anything else, the repeated lines are the content.
    if all(item in taken for page in pages for item in page.items):
        return
    for page in pages:
        _remove(page, taken)
    _keep_once(pages, furniture)


def _margin_rows(page: PageLayout, index: int, is_header: bool) -> list[_MarginRow]:
    """Return the rows in the page's top or bottom margin, from the edge inward."""
    rows = level_rows(page.items)
    margin = tol.FURNITURE_MARGIN * page.height
    found = []
    rows = rows if is_header else rows[::-1]
    for row, inner in zip(rows[: tol.FURNITURE_ROWS], [*rows[1:], None], strict=False):
        first = row[0]
        distance = first.middle_y if is_header else page.height - first.middle_y
        if distance > margin or first.height > margin:
            break
        gap = (
            max(inner[0].top - first.bottom, first.top - inner[0].bottom) if inner else page.height
        )
        is_set_off = gap > tol.FURNITURE_GAP * first.font.size
        upper = (found[-1].items if found else None) if is_header else inner
        above = upper[-1].pieces[-1] if upper else ""
        found.append(_MarginRow(index, is_header, distance, row, is_set_off, above))
    return found


def _slots(rows: list[_MarginRow]) -> Iterator[list[_MarginRow]]:
    """Yield each group of rows that lie at the same height on their pages, in page order."""
    slot: list[_MarginRow] = []
    for row in sorted(rows, key=lambda row: (row.is_header, row.distance)):
        if slot and (
            row.is_header != slot[0].is_header
            or row.distance - slot[-1].distance > tol.FURNITURE_DRIFT
        ):
            yield sorted(slot, key=lambda row: row.page_index)
            slot = []
        slot.append(row)
    yield sorted(slot, key=lambda row: row.page_index)


def _judge(slot: list[_MarginRow], body_size: float, page_count: int) -> None:
    """Set `is_furniture` on the repeated rows, if most of the slot repeats."""
    _mark_repeated(slot)
    count = sum(row.is_repeated for row in slot)
    if count < max(2, len(slot) / 2):
        return
    sums = Counter(filter(None, (row.closing_sum for row in slot)))
    # Whole numbers that all differ may be dates or references, and each is kept anyway.
    are_totals = len(sums) > 1 and (max(sums.values()) > 1 or any(map(ends_in_sum, sums)))
    is_mostly_set_off = sum(row.is_set_off for row in slot) >= len(slot) / 2
    for row in slot:
        row.is_set_off |= row.is_repeated and is_mostly_set_off
        row.has_own_sum = are_totals and row.closing_sum in sums
        is_large = min(item.font.size for item in row.items) > tol.TITLE_SIZE * body_size
        if is_large and not row.page_counters:
            # Slides often share a title, so large text must repeat on nearly every page.
            row.is_furniture = row.is_repeated and count > max(2, tol.NEARLY_ALL_PAGES * page_count)
        else:
            has_table = any(isinstance(item, PageTable) for item in row.items)
            row.is_furniture = row.is_repeated and (has_table or not CAPTION.match(row.pieces[0]))


def _mark_repeated(slot: list[_MarginRow]) -> None:
    latest: dict[str, list[tuple[_MarginRow, str]]] = defaultdict(list)
    repeated: dict[_MarginRow, set[str]] = defaultdict(set)
    for row in slot:
        for piece in row.pieces:
            pattern = _pattern_of(piece)
            for other, other_piece in latest[pattern][-tol.HEADER_REACH :]:
                pages_apart = row.page_index - other.page_index
                if pages_apart and _is_same_again(piece, other_piece, pages_apart, row):
                    repeated[row].add(pattern)
                    repeated[other].add(pattern)
                    if _numbers_in(piece) != _numbers_in(other_piece):
                        row.page_counters.add(piece)
                        other.page_counters.add(other_piece)
            latest[pattern].append((row, piece))
    for row, patterns in repeated.items():
        share = sum(map(len, patterns)) / sum(map(len, row.pieces))
        row.is_repeated = bool(row.page_counters) or share > tol.REPEATED_SHARE


def _is_same_again(piece: str, earlier: str, pages_apart: int, row: _MarginRow) -> bool:
    """True if the piece repeats an earlier text exactly, or with only the page number changed."""
    pairs = zip(_numbers_in(piece), _numbers_in(earlier), strict=True)
    changed = {at: (now, then) for at, (now, then) in enumerate(pairs) if now != then}
    if not changed:
        return pages_apart <= tol.HEADER_REACH
    (now, then), *others = set(changed.values())
    # If two numbers rise, one of them says something else.
    return now - then == pages_apart and not others and _is_page_number(now, {*changed}, piece, row)


def _outermost(margin: list[_MarginRow]) -> list[_MarginRow]:
    """Return the furniture rows that run from the page's edge to white space or a page number."""
    count = 0
    for index, row in enumerate(margin):
        if not row.is_furniture:
            break
        if row.is_set_off or all(map(_is_only_page_number, row.pieces)):
            count = index + 1
    return margin[:count]


def _remove(page: PageLayout, taken: set[Line | PageTable]) -> None:
    runs: list[Run] = []
    for run in page.runs:
        if isinstance(run, list):
            run = [line for line in run if line not in taken]
        if run and (isinstance(run, list) or run not in taken):
            runs.append(run)
    page.runs = runs


def _keep_once(pages: list[PageLayout], furniture: list[_MarginRow]) -> None:
    printed = {_wording_of(line.text) for page in pages for line in page.lines}
    seen: set[str] = set()
    counts = Counter(piece for row in furniture for piece in row.pieces)
    for row in furniture:
        new = []
        for piece in row.pieces:
            is_counter = piece in row.page_counters
            key = _pattern_of(piece) if is_counter else piece
            if row.has_own_sum and not is_counter:
                new.append(piece)
                continue
            if key in seen or (is_counter and _is_only_page_number(piece)):
                continue
            seen.add(key)
            # "Chapter 2: Fees" repeats the heading "2 Fees", or "Fees" if it is on several pages.
            is_running = is_counter or counts[piece] > 1
            title = _CHAPTER.sub("", key) if is_running else _WORD_BEFORE_NUMBER.sub("", key)
            has_words = bool(letters_of(key).strip("0123456789"))
            if not has_words or printed.isdisjoint(map(_wording_of, (key, title))):
                new.append(piece)
        if new:
            page = pages[row.page_index]
            (page.headers if row.is_header else page.footers).append(" ".join(new))


def _wording_of(text: str) -> tuple[str, ...]:
    """Return what a title shares with its copies: its letters, and its figures as written."""
    return letters_of(text), *_FIGURE.findall(text)


def _may_be_watermark(line: Line, page: PageLayout, body_size: float) -> bool:
    """True for a huge line, or a large faint one, as a watermark that crosses no text is."""
    ratio = line.font.size / body_size
    is_huge = ratio > tol.WATERMARK_SIZE and line.top > tol.FURNITURE_MARGIN * page.height
    return is_huge or (line.font.is_faint and ratio > tol.DISPLAY_SIZE)


def _keep_labels_once(pages: list[PageLayout], body_size: float) -> None:
    """Keep only the first copy of a label that many pages have: it is a watermark or a stamp."""
    suspects = [
        [line for line in page.lines if _may_be_watermark(line, page, body_size)] for page in pages
    ]
    counts = Counter(
        text
        for page, lines in zip(pages, suspects, strict=True)
        for text in {*page.labels, *(line.text for line in lines)}
    )
    least = max(1, tol.STAMPED_PAGES * len(pages))
    stamps = {text for text, count in counts.items() if count > least}
    seen: set[str] = set()
    for page, lines in zip(pages, suspects, strict=True):
        marks = [line for line in lines if line.text in stamps]
        _remove(page, {*marks})
        page.labels = [text for text in page.labels if text not in seen]
        page.labels += sorted({line.text for line in marks} - seen - {*page.labels})
        seen |= stamps.intersection(page.labels)


def _pattern_of(text: str) -> str:
    """Return the text with # for each number: "Page 3 of 9" gives "Page # of #"."""
    return _NUMBER.sub("#", text.replace("#", "№"))


def _numbers_in(text: str) -> list[int]:
    return [int(word) if word.isdecimal() else _roman(word) for word in _NUMBER.findall(text)]


def _roman(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral.lower()]
    following = [*values[1:], 0]
    return sum(-v if v < after else v for v, after in zip(values, following, strict=True))


def _is_only_page_number(piece: str) -> bool:
    return bool(_ONLY_PAGE_NUMBER.fullmatch(_pattern_of(piece)))


def _is_page_number(number: int, places: set[int], piece: str, row: _MarginRow) -> bool:
    """True for "Page 3" or "Report | 3", but not for "Invoice 3", which may also rise by the page.

    `places` says which of the piece's numbers rose to `number`.
    """
    pattern, item = _pattern_of(piece), row.items[0]
    if called := {pattern.count("#", 0, word.end()) - 1 for word in _CALLED_PAGE.finditer(pattern)}:
        return not called.isdisjoint(places)
    beside = row.pieces[: row.pieces.index(piece)][-1:]
    label = beside[0] if beside else row.above
    if _DATE.search(piece) or isinstance(item, PageTable):
        return False
    if _NUMBER_LABEL.search(label) and not re.match(rf"{_PAGE_WORD}\W", label):
        return False
    if number > row.page_index + 1 + tol.MISSING_PAGES:
        # The file may be an article from a journal, whose pages have numbers with no label.
        if not _BARE_NUMBER.fullmatch(pattern):
            is_barred = len(pattern) > tol.LABEL_LENGTH and bool(_BARRED.search(pattern))
            return is_barred and number < tol.HIGHEST_PAGE
        is_labelled = 0 < len(label) <= tol.LABEL_LENGTH and (beside or row.is_header)
        return not is_labelled and places == {0} and max(_numbers_in(piece)) < tol.HIGHEST_PAGE
    if _ONLY_PAGE_NUMBER.fullmatch(pattern) or _SET_APART.search(pattern):
        return "№" not in pattern
    is_title = len(pattern) > tol.LABEL_LENGTH and not item.font.is_bold
    return is_title and bool(_AT_AN_END.search(pattern))
