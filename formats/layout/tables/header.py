"""Find a table's titles, and give each its columns."""

from itertools import accumulate, pairwise

from .. import tolerances as tol
from ..phrases import Phrase
from ..sheet import Rule
from .columns import Column, Row, add_column, are_aligned, column_of, titled_columns, touched
from .rows import TableLine, rows_of
from .table import Cells


def header_height(lines: list[TableLine], columns: list[Column], breaks: list[int]) -> int:
    """Count the lines of titles. A rule runs above each line whose index is in `breaks`.

    They end before the first figures, and where the bold type does: at a rule, or else with the
    first row that leaves no column untitled.
    """
    top = lines[: tol.TALLEST_HEADER + 1]
    is_bold = top[0].is_bold and not all(line.is_bold for line in lines)
    are_body = [
        not (line.is_bold or _is_units(line)) if is_bold else line.is_record for line in top
    ]
    most = are_body.index(True, 1) if True in are_body[1:] else len(top) - 1
    ruled = [at for at in breaks if at <= most]
    if not ruled and top[0].is_record:
        return 0
    ends = [end for end in accumulate(map(len, rows_of(lines, columns, breaks))) if end <= most]
    # Where every other row is shaded, the first edge may come only after the first row.
    is_late_rule = len(breaks) > 2 and not is_bold and ends[1:2] == breaks[:1]
    height = ruled[0] if ruled and not is_late_rule else 0
    for end in (end for end in ends if end > height):
        if height and not _goes_on(top[:height], top[height:end], is_bold):
            break
        height = end
    return height or (most if is_bold else 0)


def read_header(
    rows: list[Row], body: list[Column], rules: list[Rule]
) -> tuple[Cells, list[Column]]:
    """Return the rows of titles, and the body's columns with one for each title.

    There is a row for each tier of titles over several columns, and then one for all the others.
    """
    heads: list[Column] = []
    leaves: list[Phrase] = []
    tiers: list[Row] = []
    for row in reversed(rows):
        spanning = _spanning(row, heads, rules)
        for phrase in row:
            if phrase in spanning:
                continue
            # It may be the first line of a title over several columns.
            if tier := next((t for t in tiers for p in t if p.overlaps_across(phrase)), None):
                tier.append(phrase)
                continue
            add_column(heads, phrase, row)
            leaves.append(phrase)
        tiers += [spanning] if spanning else []
    pairs = titled_columns(heads, body)
    columns, heads = [column for column, _ in pairs], [head for _, head in pairs]
    cells = [_tier(tier, columns, heads, rules) for tier in reversed(tiers)]
    cells.append([[] for _ in columns])
    for phrase in leaves:
        cells[-1][column_of(heads, phrase)].append(phrase)
    return cells, columns


def _is_units(line: TableLine) -> bool:
    """True for words in brackets under several titles, which are seldom bold."""
    return (
        len(line.cells) > 1
        and all(line.text(at)[0] == "(" for at in line.cells)
        and not line.is_record
    )


def _goes_on(above: list[TableLine], row: list[TableLine], is_bold: bool) -> bool:
    """True if the row has titles for more columns than those above, and is not the body's first."""
    filled, own = ({at for line in lines for at in line.cells} for lines in (above, row))
    is_fuller = len(own) > len(filled) and (0 not in filled or is_bold)
    return is_fuller or all(map(_is_units, row))


def _spanning(row: Row, heads: list[Column], rules: list[Rule]) -> Row:
    """Return the phrases that stand over several of the titles below them."""

    def spans_plainly(phrase: Phrase) -> bool:
        return max(len(touched(heads, phrase)), len(_underlined(phrase, row, heads, rules))) > 1

    def is_in_line(phrase: Phrase) -> bool:
        if not (reach := touched(heads, phrase)):
            return not 0 < reach.start < len(heads)
        below = heads[reach.start].members.values()
        return any(are_aligned(phrase, other, tol.ALIGNMENT * phrase.size) for other in below)

    doubtful = [phrase for phrase in row if spans_plainly(phrase) or not is_in_line(phrase)]
    # Of two such titles, one may be in line with a title below by chance.
    if doubtful and len(row) == 2 and touched(heads, row[0]).start > 0:
        return row
    # A line with a title for most columns spans none, unless a title plainly does.
    is_crowded = len(row) > len(heads) / 2 + 1 or len(doubtful) < len(row) - 1
    return list(filter(spans_plainly, doubtful)) if is_crowded else doubtful


def _underlined(phrase: Phrase, row: Row, heads: list[Column], rules: list[Rule]) -> list[int]:
    """Return the titles under a rule that runs between them and this phrase alone."""
    below = (other for head in heads for other in head.members.values() if other.top > phrase.top)
    floor = min((other.middle_y for other in below), default=0)
    for rule in rules:
        over = [other for other in row if rule.start < other.middle_x < rule.end]
        if phrase.middle_y < rule.at < floor and over == [phrase]:
            middles = ((head.left + head.right) / 2 for head in heads)
            return [at for at, middle in enumerate(middles) if rule.start < middle < rule.end]
    return []


def _tier(
    tier: Row, columns: list[Column], heads: list[Column], rules: list[Rule]
) -> list[list[Phrase]]:
    """Put each title into the first of its columns. It stands in their middle."""
    titles = [phrase for phrase in tier if phrase.is_level_with(tier[0])]
    middles = [phrase.middle_x for phrase in titles]
    edges = [(left + right) / 2 for left, right in pairwise(middles)] or [columns[-1].right]
    firsts: dict[Phrase, int] = {}
    for title, edge in zip(titles, [2 * middles[0] - edges[0], *edges], strict=False):
        under = _underlined(title, titles, heads, rules)
        if not 0 < len(under) < len(columns):
            under = [at for at, each in enumerate(columns) if at and each.right > edge + title.size]
        first = max(min([column_of(columns, title), *under]), max(firsts.values(), default=-1) + 1)
        firsts[title] = min(first, len(columns) - 1)
    cells: list[list[Phrase]] = [[] for _ in columns]
    for phrase in tier:
        cells[firsts[next(filter(phrase.overlaps_across, titles), titles[0])]].append(phrase)
    return cells
