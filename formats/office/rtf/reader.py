"""Read RTF: headers, the body with its tables, text boxes and equations, notes, then footers."""

import re
from copy import copy
from dataclasses import dataclass
from itertools import groupby
from typing import cast

from lxml import etree

from ...assembly import (
    Lists,
    cell_text,
    distinct,
    labelled,
    note_blocks,
    table_blocks,
    unread_equations,
)
from ...model import Block, Heading, Paragraph, Reading
from ...numbering import bullet_label
from ...source import Options, Source
from ...spans import BOLD, ITALIC, STRUCK, SUBSCRIPT, SUPERSCRIPT, Span, plain
from ...text.characters import one_line, printable
from ...text.symbols import from_symbol_font
from ...text.tex.omml import M, equation_span
from ..fields import drawn_text, link_target
from .syntax import (
    Control,
    Group,
    all_text,
    controls,
    destination,
    font_names,
    paired,
    parse,
    subgroups,
)

_UNSEEN = frozenset(
    """fonttbl colortbl stylesheet info pict listtable listoverridetable revtbl nonshppict shprslt
    nonesttables fldinst xe tc txe annotation ftnsep ftnsepc aftnsep aftnsepc pn objdata
    sp""".split()
)
# Marked as safe to skip, but they hold text.
_SEEN = frozenset("shpinst do ud shp shpgrp".split())
_EDGES = frozenset(side + pages for side in ("header", "footer") for pages in ("", "l", "r", "f"))
_CHARACTERS = {
    "tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘",
    "rquote": "’", "ldblquote": "“", "rdblquote": "”", "~": " ", "_": "-", "emspace": " ",
    "enspace": " ", "qmspace": " ", "zwj": "\u200d", "zwnj": "\u200c",
}  # fmt: skip
_PARAGRAPH_ENDS = frozenset({"par", "sect", "page", "nestcell", "\n", "\r"})
_INFO = {"title": "title", "author": "author", "subject": "abstract", "keywords": "keywords"}
_SWITCHES = {"b": BOLD, "i": ITALIC, "strike": STRUCK, "striked": STRUCK}
_SCRIPTS = {"super": SUPERSCRIPT, "sub": SUBSCRIPT, "nosupersub": 0}
_SHIFTS = {"up": SUPERSCRIPT, "dn": SUBSCRIPT}
# In half points. A smaller shift only adjusts the line, and is no superscript.
_LEAST_SHIFT = 4

_MATH_ELEMENTS = frozenset(
    """oMathPara oMath acc bar borderBox box d deg den e eqArr f fName func groupChr lim limLow
    limUpp m mr nary num phant rad sPre sSub sSubSup sSup sub sup""".split()
)
_MATH_SETTINGS = frozenset("begChr endChr sepChr chr type pos show".split())


@dataclass(slots=True)
class _GroupSettings:
    """What control words have set, which lasts to the end of their group."""

    style: int = 0
    url: str = ""
    font: str = ""
    is_hidden: bool = False
    is_deleted: bool = False
    is_in_table: bool = False
    heading: int = 0
    level: int = 0


def read(source: Source, options: Options) -> Reading:
    root = parse(source.data)
    document = subgroups(root, "rtf")[0]
    walker = _RtfWalker(document)
    body = walker.flow(root)
    headers, footers = distinct(walker.edges["header"]), distinct(walker.edges["footer"])
    notes = [block for note in walker.notes for block in note]
    warnings = unread_equations(walker.unread_equations)
    return Reading([*headers, *body, *notes, *footers], _properties(document), warnings)


class _TextFlow:
    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._spans: list[Span] = []
        self._lists = Lists()
        self._cell: list[Block] = []
        self._row: list[list[Block]] = []
        # Each row's cells, and the right edge of each cell.
        self._rows: list[tuple[list[list[Block]], list[int]]] = []
        self.edges: list[int] = []
        self.label: str | None = None
        self.floating: list[Block] = []

    def write(self, text: str, settings: _GroupSettings) -> None:
        if not (settings.is_hidden or settings.is_deleted):
            text = from_symbol_font(text, settings.font)
            self._spans.append(Span(text, settings.style, settings.url))

    def add(self, spans: list[Span], settings: _GroupSettings) -> None:
        """Add spans to which the current font and style do not apply."""
        if not (settings.is_hidden or settings.is_deleted):
            self._spans += spans

    def end_paragraph(self, settings: _GroupSettings, is_in_cell: bool = False) -> None:
        runs = groupby(self._spans, lambda span: span[1:])
        spans = [Span(paired("".join([span.text for span in run])), *rest) for rest, run in runs]
        label = self.label or ""
        label = label if any(map(str.isalnum, label)) else bullet_label(label)
        if settings.heading and spans:
            block = Heading(labelled(label, spans), settings.heading)
        elif self.label is not None and spans:
            block = self._lists.item(spans, settings.level, "" if label == "o" else label)
        else:
            self._lists.end()
            block = Paragraph(spans)
        if is_in_cell or settings.is_in_table:
            self._cell += [block, *self.floating]
        else:
            self._end_table()
            self._blocks += [block, *self.floating]
        self._spans, self.label, self.floating = [], None, []

    def end_cell(self, settings: _GroupSettings) -> None:
        self.end_paragraph(settings, is_in_cell=True)
        self._row.append(self._cell)
        self._cell = []

    def end_row(self) -> None:
        self._rows.append((self._row, self.edges))
        self._row = []

    def finish(self, settings: _GroupSettings) -> list[Block]:
        self.end_paragraph(settings)
        self._end_table()
        return self._blocks

    def _end_table(self) -> None:
        if self._row:
            self.end_row()
        # A merged cell is only a wider one, so the edges of all rows give the columns.
        edges = sorted({edge for _, row_edges in self._rows for edge in row_edges})
        is_grid = len(edges) <= 2 * max((len(cells) for cells, _ in self._rows), default=0)
        grid = []
        for cells, row_edges in self._rows:
            row: list[list[Block]] = []
            for index, cell in enumerate(cells):
                row.append(cell)
                if is_grid and index < len(row_edges):
                    row += [[] for _ in range(edges.index(row_edges[index]) + 1 - len(row))]
            grid.append(row)
        self._blocks += (table_blocks(grid) if grid else []) + self._cell
        self._rows, self._cell = [], []


class _RtfWalker:
    def __init__(self, document: Group) -> None:
        self.edges: dict[str, list[list[Block]]] = {"header": [], "footer": []}
        self.notes: list[list[Block]] = []
        self._headings = {
            item.number: int(named[1])
            for sheet in subgroups(document, "stylesheet")
            for style in sheet
            if isinstance(style, list)
            and (named := re.match(r"(?i)\s*heading (\d)", all_text(style)))
            for item in style
            if isinstance(item, Control) and item.word == "s"
        }
        self._fonts = font_names(document)
        self.unread_equations = 0

    def flow(self, group: Group) -> list[Block]:
        flow, settings = _TextFlow(), _GroupSettings()
        self._walk(group, flow, settings)
        return flow.finish(settings)

    def _walk(self, group: Group, flow: _TextFlow, settings: _GroupSettings) -> None:
        for item in group:
            if isinstance(item, str):
                flow.write(item, settings)
            elif isinstance(item, Control):
                self._obey(item, flow, settings)
            else:
                self._enter(item, flow, copy(settings))

    def _enter(self, group: Group, flow: _TextFlow, settings: _GroupSettings) -> None:
        name, is_optional = destination(group)
        if name in _EDGES:
            self.edges[name[:6]].append(self.flow(group))
        elif name == "footnote" and not settings.is_deleted:
            mark = f"[{len(self.notes) + 1}]"
            self.notes.append(note_blocks(mark, self.flow(group)))
            flow.write(mark, _GroupSettings())
        elif name in ("shptxt", "dptxbxtext"):
            flow.floating += self.flow(group)
        elif name in ("listtext", "pntext"):
            flow.label = plain(cell_text(self.flow(group[1:]))).strip()
        elif name == "mmath":
            flow.add(_equation_spans(group), settings)
        elif name == "objclass":
            self.unread_equations += all_text(group).startswith("Equation.")
        elif name == "upr":
            # The same text twice, the second time in Unicode.
            self._walk([*subgroups(group, "ud")], flow, settings)
        elif name not in _UNSEEN and (name in _SEEN or not is_optional):
            if name == "field":
                self._field(group, flow, settings)
            self._walk(group, flow, settings)

    def _field(self, field: Group, flow: _TextFlow, settings: _GroupSettings) -> None:
        instructions = subgroups(field, "fldinst")
        instruction = "".join(map(all_text, instructions))
        settings.url = link_target(instruction) or settings.url
        if any(map(all_text, subgroups(field, "fldrslt"))):
            return
        flow.add(drawn_text(instruction), settings)
        if instruction.lstrip().startswith("FORMCHECKBOX"):
            stated = dict(controls(list(instructions)))
            # 25 stands for "as by default".
            state = stated.get("ffdefres") if stated.get("ffres", 25) == 25 else stated["ffres"]
            flow.add([Span("☒" if state else "☐")], settings)

    def _obey(self, control: Control, flow: _TextFlow, settings: _GroupSettings) -> None:
        word, number = control
        if word in _CHARACTERS:
            flow.write(_CHARACTERS[word], settings)
        elif word in _PARAGRAPH_ENDS and not settings.is_deleted:
            flow.end_paragraph(settings)
        elif word == "cell":
            flow.end_cell(settings)
        elif word == "row":
            flow.end_row()
        elif word == "trowd":
            flow.edges = []
        elif word == "cellx":
            # Edges that differ by rounding are one edge.
            flow.edges.append(round((number or 0) / 100))
        else:
            self._set(word, number, settings)

    def _set(self, word: str, number: int | None, settings: _GroupSettings) -> None:
        if word in _SWITCHES:
            settings.style = settings.style & ~_SWITCHES[word] | _SWITCHES[word] * (number != 0)
        elif word in _SCRIPTS:
            script = _SCRIPTS[word] * (number != 0)
            settings.style = settings.style & ~(SUPERSCRIPT | SUBSCRIPT) | script
        elif word in _SHIFTS:
            is_shifted = number is None or number >= _LEAST_SHIFT
            settings.style = settings.style & ~_SHIFTS[word] | _SHIFTS[word] * is_shifted
        elif word == "f":
            settings.font = self._fonts.get(number, "")
        elif word == "plain":
            settings.font = ""
            settings.style, settings.is_hidden, settings.is_deleted = 0, False, False
        elif word == "pard":
            settings.is_in_table, settings.heading, settings.level = False, 0, 0
        elif word == "v":
            settings.is_hidden = number != 0
        elif word in ("deleted", "mvf"):
            settings.is_deleted = number != 0
        elif word == "intbl":
            settings.is_in_table = True
        elif word == "s":
            settings.heading = self._headings.get(number, 0)
        elif word == "outlinelevel":
            settings.heading = (max(number or 0, 0) + 1) % 10
        elif word == "ilvl":
            settings.level = number or 0


def _properties(document: Group) -> dict[str, object]:
    properties: dict[str, object] = {}
    for info in subgroups(document, "info"):
        for both in subgroups(info, "upr"):
            info = info + [item for unicode in subgroups(both, "ud") for item in unicode]
        for name, ours in _INFO.items():
            for group in subgroups(info, name):
                properties[ours] = all_text(group)
        for created in subgroups(info, "creatim"):
            properties["date"] = _moment(created).partition(" ")[0]
        for revised in subgroups(info, "revtim"):
            properties["modified_at"] = _moment(revised)
    return properties


def _moment(stated: Group) -> str:
    parts = dict(controls(stated))
    year, month, day, hour, minute = (
        parts.get(unit) or 0 for unit in ("yr", "mo", "dy", "hr", "min")
    )
    return f"{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}"


def _equation_spans(math: Group) -> list[Span]:
    root = etree.Element("root")
    _fill_math(root, math)
    spans = [equation_span(equation) for equation in root.iter(M + "oMath")]
    return [each for span in spans for each in (Span("\n"), span)][1:]


def _fill_math(parent: etree._Element, group: Group) -> None:
    words = [item.word for item in group if isinstance(item, Control)]
    names = [word[1:] for word in words if word.startswith("m")]
    name = next(
        (name for name in names if name in _MATH_ELEMENTS | _MATH_SETTINGS or name.endswith("Pr")),
        "",
    )
    # The picture is for readers that know no equations.
    if "mathPict" in names or "deleted" in words:
        return
    if name in _MATH_SETTINGS:
        etree.SubElement(parent, M + name).set(M + "val", one_line(all_text(group)))
        return
    element = etree.SubElement(parent, M + name) if name else parent
    for is_group, items in groupby(group, lambda item: isinstance(item, list)):
        if is_group:
            for inner in items:
                _fill_math(element, cast(Group, inner))
        else:
            text = "".join(item for item in items if isinstance(item, str))
            _add_math_run(element, text, is_words="nor" in names)


def _add_math_run(parent: etree._Element, text: str, is_words: bool) -> None:
    if text.strip():
        run = etree.SubElement(parent, M + "r")
        if is_words:
            etree.SubElement(etree.SubElement(run, M + "rPr"), M + "nor")
        etree.SubElement(run, M + "t").text = re.sub(r"\s", " ", printable(paired(text)))
