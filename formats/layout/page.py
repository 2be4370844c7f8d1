"""Lay out one page: its tables, and its other lines in reading order."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..model import Block
from . import tolerances as tol
from .geometry import Box, level_rows
from .lines import Line
from .order import Run, in_reading_order
from .phrases import Phrase, phrase_of, phrases_of
from .sheet import Drawing, Sheet, Word
from .tables.finding import TableFinder
from .tables.table import PageTable
from .wording import is_marker, is_page_number


@dataclass(slots=True)
class PageLayout:
    height: float = 0
    runs: list[Run] = field(default_factory=list)
    # Running headers and footers, which go before and after the page's text.
    headers: list[str] = field(default_factory=list)
    footers: list[str] = field(default_factory=list)
    # Turned and slanted texts, and watermarks.
    labels: list[str] = field(default_factory=list)
    # Finished blocks, for a page that was read by other means.
    blocks: list[Block] = field(default_factory=list)

    @property
    def lines(self) -> Iterator[Line]:
        """Return the lines that are in no table."""
        return (line for run in self.runs if isinstance(run, list) for line in run)

    @property
    def items(self) -> Iterator[Line | PageTable]:
        return (item for run in self.runs for item in (run if isinstance(run, list) else [run]))

    @property
    def last_table(self) -> PageTable | None:
        tables = (run for run in self.runs if isinstance(run, PageTable) and not run.as_code)
        return max(tables, key=lambda table: table.bottom, default=None)

    @property
    def has_text(self) -> bool:
        return bool(self.runs or self.blocks or self.labels)


def lay_out(sheet: Sheet, previous: PageLayout | None = None) -> PageLayout:
    """Lay out a page. A table may go on from the `previous` one."""
    # A line that only runs over the edge is kept whole.
    visible = Box(0, sheet.width, 0, sheet.height).overlaps
    phrases = list(filter(visible, phrases_of(sheet.words, sheet.drawing.vertical)))
    turned = [phrase_of([word], len(phrases)) for word in sheet.turned if visible(word)]
    _add_drawn_bullets(phrases, sheet.drawing)
    finder = TableFinder(phrases, turned, sheet.drawing, previous and previous.last_table)
    tables = finder.find()
    page = PageLayout(sheet.height, in_reading_order(finder.phrases, tables, sheet.is_form))
    page.labels = [phrase.text for phrase in finder.turned] + sheet.watermarks
    _put_margins_outermost(page)
    for inset in sheet.insets:
        page.runs += lay_out(inset).runs
    return page


def _add_drawn_bullets(phrases: list[Phrase], drawing: Drawing) -> None:
    """Put "•" before each phrase that follows a small shape, which is how browsers draw bullets."""
    boxes = drawing.shapes + drawing.shades
    dots = [box for box in boxes if abs(box.width - box.height) < tol.BULLET_ROUNDNESS]
    dots.sort(key=lambda dot: dot.middle_y)
    middles = [dot.middle_y for dot in dots]
    for index, phrase in enumerate(phrases if dots else ()):
        size, first = phrase.size, phrase.words[0]
        clearance = tol.BULLET_CLEARANCE * size
        start = bisect_left(middles, phrase.top + clearance)
        stop = bisect_right(middles, phrase.bottom - clearance)
        for dot in dots[start:stop]:
            is_before = clearance < phrase.left - dot.right < tol.BULLET_GAP * size
            if is_before and dot.width < tol.LARGEST_BULLET * size and not is_marker(first.text):
                bullet = Word(dot.left, dot.right, phrase.top, phrase.bottom, "•", first.font)
                phrases[index] = phrase_of([bullet, *phrase.words], phrase.order, phrase.has_leader)
                break


def _put_margins_outermost(page: PageLayout) -> None:
    """Move the page's header to the front and its footer to the end, whenever they were drawn."""
    rows = level_rows(page.items)
    if len(rows) < 3:
        return
    is_header = rows[0][0].middle_y < tol.PAGE_MARGIN * page.height and _is_apart(rows[0], rows[1])
    last = rows[-1][0]
    is_number = all(is_page_number(item.pieces[0]) for item in rows[-1])
    margin = tol.FURNITURE_MARGIN if is_number else tol.PAGE_MARGIN
    is_footer = last.middle_y > (1 - margin) * page.height and _is_apart(rows[-2], rows[-1])
    header = [item for item in rows[0] if is_header and isinstance(item, Line)]
    footer = [item for item in rows[-1] if is_footer and isinstance(item, Line)]
    for line in header + footer:
        line.is_in_margin = True
    inner = [
        [line for line in run if not line.is_in_margin] if isinstance(run, list) else run
        for run in page.runs
    ]
    page.runs = [*([line] for line in header), *filter(None, inner), *([line] for line in footer)]


def _is_apart(upper: list[Line | PageTable], lower: list[Line | PageTable]) -> bool:
    gap = min(item.top for item in lower) - max(item.bottom for item in upper)
    return gap > tol.MARGIN_GAP * min(upper[0].font.size, lower[0].font.size)
