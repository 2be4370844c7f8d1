"""Recognise headings, paragraphs, lists, code and tables in runs of printed lines."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from statistics import median

from ..assembly import Lists
from ..lines import compounds, join_lines
from ..model import Block, Code, Heading, Paragraph, Span, Table
from .geometry import Line

_BULLET = re.compile(r"[•◦▪▫■●○‣∙·] ?(?=\S)")
_NUMBERED = re.compile(r"\d{1,2}[.)] ")
_HEADING_RATIO = 1.15
_LONGEST_HEADING = 200


class Structure:
    """What is large or usual is judged against the whole document."""

    def __init__(self, lines: Iterable[Line]) -> None:
        sizes: Counter[int] = Counter()
        monospaced = 0
        self._compounds: set[str] = set()
        for line in lines:
            text = line.text
            sizes[round(line.size)] += len(text)
            monospaced += len(text) * line.is_monospaced
            if "-" in text[:-1]:
                self._compounds |= compounds(text)
        usual = max(sizes, key=sizes.__getitem__, default=0)
        larger = sorted((size for size in sizes if size > usual * _HEADING_RATIO), reverse=True)
        self._levels = {size: min(rank, 6) for rank, size in enumerate(larger, start=1)}
        # In a typewritten document, the font says nothing.
        self._has_code = monospaced < 0.8 * sizes.total()

    def blocks(self, runs: list[list[Line]]) -> list[Block]:
        blocks: list[Block] = []
        for run in runs:
            for index, block in enumerate(self._run_blocks(run)):
                if index or not blocks or not self._continue(blocks[-1], block):
                    blocks.append(block)
        return blocks

    def _continue(self, above: Block, block: Block) -> bool:
        """Join a sentence that runs on from the foot of one column to the head of the next."""
        match above, block:
            case Paragraph(text=str(start)), Paragraph(text=str(rest)) if (
                len(start) > 60 and start[-1] not in ".!?:" and rest[:1].islower()
            ):
                above.text = join_lines([start, rest], self._compounds)  # pyright: ignore[reportAttributeAccessIssue]
                return True
        return False

    def _run_blocks(self, run: list[Line]) -> Iterator[Block]:
        for kind, group in groupby(zip(self._kinds(run), run, strict=True), lambda pair: pair[0]):
            lines = [line for _, line in group]
            if kind == "text":
                yield from self._running_text(lines)
            else:
                yield _code(lines) if kind == "code" else _table(lines)

    def _kinds(self, run: list[Line]) -> list[str]:
        kinds = ["text"] * len(run)
        gapped = [index for index, line in enumerate(run) if line.cells[1:]]
        for upper, lower in pairwise(gapped):
            if lower - upper < 3 and _share_a_gap(run[upper], run[lower]):
                kinds[upper] = kinds[lower] = "row"
        for index, (line, below) in enumerate(pairwise(run)):
            if self._has_code and line.is_monospaced and below.is_monospaced:
                kinds[index] = kinds[index + 1] = "code"
        # A lone short line between two rows is a row with one cell filled.
        for index in range(1, len(run) - 1):
            above, line = run[index - 1], run[index]
            is_short = line.right - line.left < (above.right - above.left) / 2
            if kinds[index - 1 : index + 2] == ["row", "text", "row"] and is_short:
                kinds[index] = "row"
        beside = zip(["", *kinds], kinds, [*kinds[1:], ""], strict=False)
        return [kind if kind in (above, below) else "text" for above, kind, below in beside]

    def _running_text(self, lines: list[Line]) -> Iterator[Block]:
        lists = Lists()
        left, right = min(line.left for line in lines), max(line.right for line in lines)
        for group in _paragraphs(lines, right):
            is_listing = _is_listing(group)
            endings = [
                "\n"
                * (is_listing or _ends_early(line, below, right - line.right + line.left - left))
                for line, below in pairwise(group)
            ]
            texts = [line.text + end for line, end in zip(group, [*endings, ""], strict=True)]
            text = join_lines(texts, self._compounds)
            level = self._levels.get(round(group[0].size))
            if level and len(text) < _LONGEST_HEADING and any(map(str.isalpha, text)):
                yield Heading(text.replace("\n", " "), level)
            elif bullet := _BULLET.match(text):
                depth = round((group[0].left - left) / group[0].size)
                yield lists.item([Span(text[bullet.end() :])], depth)
            else:
                lists.end()
                yield Paragraph(text)


def _paragraphs(lines: list[Line], right: float) -> Iterator[list[Line]]:
    steps = [below.bottom - line.bottom for line, below in pairwise(lines)]
    usual_step = sorted(steps)[len(steps) // 4] if len(steps) > 3 else 1.25 * lines[0].size
    group = lines[:1]
    for (line, below), step in zip(pairwise(lines), steps, strict=True):
        is_short = _ends_early(line, below, right - line.right)
        is_indented = 0.7 * line.size < below.left - line.left < 4 * line.size
        if (
            step > max(1.25 * usual_step, 1.4 * line.size)
            or abs(line.size - below.size) > 0.08 * line.size
            or _BULLET.match(below.cells[0].text)
            or (is_short and _NUMBERED.match(below.cells[0].text))
            or (is_indented and line.cells[-1].text[-1:] in ".!?:”。")
        ):
            yield group
            group = []
        group.append(below)
    yield group


def _share_a_gap(upper: Line, lower: Line) -> bool:
    """The wide spaces of justified text do not line up; those between columns do."""
    return any(
        min(b.left, d.left) - max(a.right, c.right) > 0.8 * upper.size
        for a, b in pairwise(sorted(upper.cells, key=lambda cell: cell.left))
        for c, d in pairwise(sorted(lower.cells, key=lambda cell: cell.left))
    )


def _is_listing(lines: list[Line]) -> bool:
    """Whether each line stands for itself, as in an address or a table of contents."""
    openings = [line.cells[0].text[:1] for line in lines]
    is_long_enough = len(lines) > 2 or len(lines[0].text) < 40
    return is_long_enough and all(start.isupper() or start.isdigit() for start in openings)


def _ends_early(line: Line, below: Line, room: float) -> bool:
    """Whether the next word would have fitted, so that the break was the author's."""
    cell = below.cells[0]
    word = cell.text.partition(" ")[0] if cell.text.isascii() or " " in cell.text else "xx"
    needed = (cell.right - cell.left) * (len(word) + 1) / max(len(cell.text), 1)
    return not line.cells[-1].text.endswith("-") and room > needed + 3 * line.size


def _code(lines: list[Line]) -> Code:
    cells = [cell for line in lines for cell in line.cells]
    pitch = median((cell.right - cell.left) / max(len(cell.text), 1) for cell in cells) or 1
    left = min(cell.left for cell in cells)
    rows = []
    for above, line in zip([lines[0], *lines], lines, strict=False):
        row = ""
        for cell in line.cells:
            column = min(round((cell.left - left) / pitch), 200)
            row = (row and row + " ").ljust(column) + cell.text
        rows += ["", row] if line.top - above.bottom > 0.7 * line.size else [row]
    return Code("\n".join(rows))


def _table(lines: list[Line]) -> Table:
    """The fullest row sets the columns; the others add any that it lacks."""
    columns: list[tuple[float, float]] = []
    for line in sorted(lines, key=lambda line: -len(line.cells)):
        for cell in line.cells:
            if not any(cell.left < right and left < cell.right for left, right in columns):
                columns.append((cell.left, cell.right))
    columns.sort()
    rows = []
    for line in lines:
        row = [""] * len(columns)
        for cell in line.cells:
            place = next((i for i, (_, right) in enumerate(columns) if cell.left < right), -1)
            row[place] = f"{row[place]} {cell.text}".lstrip()
        rows.append(row)
    return Table(rows)
