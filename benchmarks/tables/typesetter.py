"""Print a document without any other program, so that the tests can use the generator too.

It draws a table cell by cell, line by line or column by column, and may add dots that lead to the
figures, or leave the labels outside the rules.
"""

from random import Random

from pdfminer.fontmetrics import FONT_METRICS

from tests.support.pdf import pdf, rule, text_at

from .documents import Columns, Document, Table, as_table

_FACES = {"regular": "Helvetica", "bold": "Helvetica-Bold", "code": "Courier"}
_LEFT, _TOP, _BOTTOM, _INSET = 55, 720, 70, 5

# The order of drawing by each key, and the command.
Stroke = tuple[dict[str, tuple[float, ...]], str]


class Typesetter:
    def __init__(self, page: Document, dice: Random) -> None:
        self._size, self._is_monospaced = page.size, page.face == "mono"
        self._leading = page.size * dice.choice([1.15, 1.2, 1.35])
        self._order = dice.choice(["cell", "cell", "line", "column"])
        self._has_leaders, self._has_outer_labels = dice.random() < 0.15, dice.random() < 0.3
        self._face = face = "code" if self._is_monospaced else "regular"
        self._pages, self._y = [text_at(_LEFT, _TOP, page.title, 2 * page.size, face)], _TOP - 20.0
        for block in page.blocks:
            self._y -= 14
            self._table(as_table(Columns([[block]]) if isinstance(block, str) else block))

    def pdf(self) -> bytes:
        """Return the file, with a running header and numbered pages if it has several."""
        header = text_at(_LEFT, 760, "Harbour records", 8, self._face)
        margins = (header + text_at(290, 30, f"Page {at}", 8, self._face) for at in range(1, 99))
        is_long = len(self._pages) > 1
        return pdf(*(page + next(margins) * is_long for page in self._pages))

    def _table(self, table: Table) -> None:
        strokes: list[Stroke] = []
        for index in range(len(table.rows)):
            if self._y - self._height(table, index) * (1 + (not index) * 3) < _BOTTOM:
                self._draw(strokes, table)
                self._pages.append("")
                self._y, strokes = _TOP, []
                for title in range(table.header_height) if index and table.repeats_titles else ():
                    strokes += self._row(table, title)
            strokes += self._row(table, index)
        self._draw(strokes, table)

    def _draw(self, strokes: list[Stroke], table: Table) -> None:
        order = self._order if len(table.rows) > 1 else "cell"
        self._pages[-1] += "".join(text for _, text in sorted(strokes, key=lambda s: s[0][order]))

    def _row(self, table: Table, index: int) -> list[Stroke]:
        top, height, font = self._y, self._height(table, index), self._font(table, index)
        self._y -= height
        edges = [_LEFT + sum(table.points[:at]) for at in range(len(table.points) + 1)]
        first = int(self._has_outer_labels and table.rules == "grid" and len(edges) > 3)
        drawing = f"0.9 g {edges[0]} {self._y} {edges[-1] - edges[0]} {height} re f 0 g\n"
        drawing *= bool(table.is_shaded(index))
        for y, row in ((top, index), (self._y, index + 1)):
            drawing += rule(edges[first], y, edges[-1], y) * table.has_rule_above(row)
        walls = [*(at for _, at, _, _ in table.cells(index) if at >= first), len(edges) - 1]
        drawing += "".join(
            rule(edges[at], top, edges[at], self._y) for at in walls if table.has_wall(at)
        )
        self._pages[-1] += drawing
        strokes: list[Stroke] = []
        for text, at, span, align in table.cells(index):
            room = edges[at + span] - edges[at] - 2 * _INSET
            lines = self._wrapped(text, room, font)
            spare = height - 2 * table.padding - len(lines) * self._leading
            y = (
                top
                - table.padding
                - self._size
                - spare * {"top": 0, "middle": 0.5, "bottom": 1}[table.valign]
            )
            has_leader = (
                self._has_leaders
                and len(edges) == 3
                and not at
                and index
                and not self._is_monospaced
            )
            if has_leader and lines:
                lines[-1] += " " + "." * int(
                    (room - self._width(lines[-1] + " ", font)) / self._width(".", font)
                )
                lines[-1] = lines[-1] if "." * 5 in lines[-1] else lines[-1].rstrip(". ")
            for line in lines:
                x = edges[at] + _INSET + (room - self._width(line, font)) * "lcr".index(align) / 2
                keys = {"cell": (-top, at, -y), "line": (-y, at), "column": (at, -y)}
                strokes.append((keys, text_at(round(x, 2), round(y, 2), line, self._size, font)))
                y -= self._leading
        return strokes

    def _height(self, table: Table, index: int) -> float:
        font = self._font(table, index)
        counts = (
            len(self._wrapped(text, sum(table.points[at : at + span]) - 2 * _INSET, font))
            for text, at, span, _ in table.cells(index)
        )
        return max(counts) * self._leading + 2 * table.padding

    def _font(self, table: Table, index: int) -> str:
        return "code" if self._is_monospaced else "bold" if table.is_bold(index) else "regular"

    def _width(self, text: str, font: str) -> float:
        widths = FONT_METRICS[_FACES[font]][1]
        return sum(widths.get(letter, widths[" "]) for letter in text) * self._size / 1000

    def _wrapped(self, text: str, room: float, font: str) -> list[str]:
        lines: list[str] = []
        for paragraph in filter(None, text.split("\n")):
            first, *words = paragraph.split(" ")
            lines.append(first)
            for word in words:
                if self._width(f"{lines[-1]} {word}", font) <= room:
                    lines[-1] += f" {word}"
                else:
                    lines.append(word)
        return lines


def typeset(page: Document, seed: int) -> bytes:
    return Typesetter(page, Random(seed)).pdf()
