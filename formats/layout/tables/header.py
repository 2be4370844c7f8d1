"""Find a table's titles, and give each its columns."""

from itertools import pairwise

from .. import tolerances as tol
from ..phrases import Phrase
from ..sheet import Rule
from .columns import Column, Row, are_aligned, column_of, titled_columns, touched
from .rows import TableLine, rows_of
from .table import Cells


def header_height(lines: list[TableLine], columns: list[Column], breaks: list[int]) -> int:
    """Count the lines of titles. A rule runs above each line whose index is in `breaks`.

    They end before the first figures, and where the bold type does: at a rule, or else with the
    first row that leaves no column untitled.
    """
    top = lines[: min(tol.TALLEST_HEADER + 1, len(lines))]
    is_bold = lines[0].is_bold and not all(line.is_bold for line in lines)
    if is_bold:
        # A line without a label, such as one of units, is seldom bold.
        body = (
            at
            for at, line in enumerate(top)
            if not line.is_bold and (line.is_record or not _is_units(line))
        )
    else:
        body = (at for at, line in enumerate(top) if at and line.is_record and 0 in line.cells)
    most = next(body, len(top) - 1)
    ruled = [at for at in breaks if at <= most]
    if not (ruled or is_bold) and lines[0].is_record:
        return 0
    # Where every other row is shaded, the first edge may come only after the first row.
    if len(breaks) > 2 and not is_bold and len(rows := rows_of(lines[: breaks[0]], columns)) == 2:
        titles, first = rows
        is_body = any(line.is_record or 0 in line.cells for line in first)
        if is_body and len(titles[0].cells) >= len(first[0].cells):
            return len(titles)
    ends, height = ruled[:1], 0
    if not ruled or len(ruled) > 1 or ruled[0] < most:
        ends += [height := height + len(row) for row in rows_of(top, columns, ruled)]
    height = 0
    for end in sorted({end for end in ends if (ruled[0] if ruled else 0) <= end <= most}):
        if height and not _goes_on(lines[:height], lines[height:end], is_bold):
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
        spanning = _spanning(row, heads, body, rules)
        for phrase in row:
            if phrase in spanning:
                continue
            # It may be the first line of a title over several columns.
            if tier := next((t for t in tiers for p in t if p.overlaps_across(phrase)), None):
                tier.append(phrase)
                continue
            reach = touched(heads, phrase)
            head = Column(phrase.left, phrase.right, {row[0].bottom: phrase})
            for other in heads[reach.start : reach.stop]:
                head.absorb(other)
            heads[reach.start : reach.stop] = [head]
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
    return (
        0 not in line.cells
        and len(line.cells) > 1
        and all(line.text(at)[0] == "(" for at in line.cells)
    )


def _goes_on(above: list[TableLine], row: list[TableLine], is_bold: bool) -> bool:
    """True if the row is more of the titles, and not the body's first."""
    filled, own = ({at for line in lines for at in line.cells} for lines in (above, row))
    if own == {0} or (any(line.is_record for line in row) and not is_bold):
        return False
    return (
        all(map(_is_units, row))
        or (len(own) > len(filled) and (0 not in filled or is_bold))
        or (is_bold and 0 not in own)
    )


def _spanning(row: Row, heads: list[Column], body: list[Column], rules: list[Rule]) -> Row:
    """Return the phrases that stand over several of the titles below them."""

    def is_own_title(phrase: Phrase) -> bool:
        reach = touched(heads, phrase)
        if len(reach) > 1 or len(_underlined(phrase, row, heads, rules)) > 1:
            return False
        if reach:
            below = heads[reach.start].members.values()
            return any(are_aligned(phrase, other, tol.ALIGNMENT * phrase.size) for other in below)
        under = [body[at] for at in touched(body, phrase)]
        is_untitled = len(under) == 1 and not touched(heads, under[0]) and len(body) > len(heads)
        return is_untitled or not 0 < reach.start < len(heads)

    doubtful = [phrase for phrase in row if not is_own_title(phrase)]
    if (
        doubtful
        and len(row) <= len(heads) / 2
        and touched(heads, row[0]).start > 0
        and len({p.words[0].font for p in row}) == 1
        and len(row) == 2
    ):
        doubtful = row
    # A line with a title for most columns spans none, unless a title plainly does.
    is_crowded = len(row) > len(heads) / 2 + 1 or len(doubtful) < len(row) - 1
    return [
        p
        for p in doubtful
        if not is_crowded
        or len(touched(heads, p)) > 1
        or len(_underlined(p, row, heads, rules)) > 1
    ]


def _underlined(phrase: Phrase, row: Row, heads: list[Column], rules: list[Rule]) -> list[int]:
    """Return the titles under a rule that runs between them and this phrase alone."""
    floor = min(
        (p.middle_y for head in heads for p in head.members.values() if p.top > phrase.top),
        default=0,
    )
    for rule in rules:
        if phrase.middle_y < rule.at < floor and rule.start < phrase.middle_x < rule.end:
            if (
                sum(
                    rule.start < other.middle_x < rule.end
                    for other in row
                    if other.is_level_with(phrase)
                )
                == 1
            ):
                return [
                    at
                    for at, h in enumerate(heads)
                    if rule.start < (h.left + h.right) / 2 < rule.end
                ]
    return []


def _tier(
    tier: Row, columns: list[Column], heads: list[Column], rules: list[Rule]
) -> list[list[Phrase]]:
    """Put each title into the first of its columns. It stands in their middle."""
    cells: list[list[Phrase]] = [[] for _ in columns]
    titles = [phrase for phrase in tier if phrase.is_level_with(tier[0])]
    middles = [phrase.middle_x for phrase in titles]
    edges = [(left + right) / 2 for left, right in pairwise(middles)] or [columns[-1].right]
    edges = [2 * middles[0] - edges[0], *edges]
    first = 0
    for title, edge in zip(titles, edges, strict=False):
        under = _underlined(title, titles, heads, rules)
        if not 0 < len(under) < len(columns):
            under = [
                at for at, column in enumerate(columns) if at and column.right > edge + title.size
            ]
        at = min(max(first, min([column_of(columns, title), *under[:1]])), len(columns) - 1)
        cells[at] += [
            phrase
            for phrase in tier
            if phrase.overlaps_across(title) and not any(phrase in cell for cell in cells)
        ]
        first = at + 1
    for phrase in tier:
        if not any(phrase in cell for cell in cells):
            cells[column_of(columns, phrase)].append(phrase)
    return cells
