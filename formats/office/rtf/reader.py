"""Read RTF: headers, the body with its tables and text boxes, notes, then footers."""

import re
from copy import copy

from ...assembly import cell_text, distinct, note_blocks, unread_equations
from ...model import Block, Reading
from ...source import Options, Source
from ...spans import BOLD, ITALIC, STRUCK, SUBSCRIPT, SUPERSCRIPT, Span, plain
from ..fields import drawn_text, link_target
from .equations import equation_spans
from .flow import Flow, Settings
from .syntax import Control, Group, all_text, controls, destination, font_names, parse, subgroups

_UNSEEN = frozenset(
    """fonttbl colortbl stylesheet info pict listtable listoverridetable revtbl nonshppict shprslt
    nonesttables fldinst xe tc txe annotation ftnsep ftnsepc aftnsep aftnsepc pn objdata
    sp""".split()
)
# Marked as safe to skip, but they hold text.
_SEEN = frozenset("shpinst do ud shp shpgrp".split())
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
# In half points. Less than this only evens out a line.
_LEAST_SHIFT = 4


def read(source: Source, options: Options) -> Reading:
    root = parse(source.data)
    document = subgroups(root, "rtf")[0]
    reader = _Reader(document)
    body = reader.flow(root)
    headers, footers = distinct(reader.edges["header"]), distinct(reader.edges["footer"])
    notes = [block for note in reader.notes for block in note]
    return Reading(
        [*headers, *body, *notes, *footers],
        _properties(document),
        unread_equations(reader.unread_equations),
    )


class _Reader:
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
        flow, settings = Flow(), Settings()
        self._walk(group, flow, settings)
        return flow.finish(settings)

    def _walk(self, group: Group, flow: Flow, settings: Settings) -> None:
        for item in group:
            if isinstance(item, str):
                flow.write(item, settings)
            elif isinstance(item, Control):
                self._obey(item, flow, settings)
            else:
                self._enter(item, flow, copy(settings))

    def _enter(self, group: Group, flow: Flow, settings: Settings) -> None:
        name, is_optional = destination(group)
        if re.fullmatch("(?:header|footer)[lrf]?", name):
            self.edges[name[:6]].append(self.flow(group))
        elif name == "footnote" and not settings.is_deleted:
            mark = f"[{len(self.notes) + 1}]"
            self.notes.append(note_blocks(mark, self.flow(group)))
            flow.write(mark, Settings())
        elif name in ("shptxt", "dptxbxtext"):
            flow.floating += self.flow(group)
        elif name in ("listtext", "pntext"):
            flow.label = plain(cell_text(self.flow(group[1:]))).strip()
        elif name == "mmath":
            flow.add(equation_spans(group), settings)
        elif name == "objclass":
            self.unread_equations += all_text(group).startswith("Equation.")
        elif name == "upr":
            # The same text twice, the second time in Unicode.
            self._walk([*subgroups(group, "ud")], flow, settings)
        elif name not in _UNSEEN and (name in _SEEN or not is_optional):
            if name == "field":
                self._field(group, flow, settings)
            self._walk(group, flow, settings)

    def _field(self, field: Group, flow: Flow, settings: Settings) -> None:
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

    def _obey(self, control: Control, flow: Flow, settings: Settings) -> None:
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

    def _set(self, word: str, number: int | None, settings: Settings) -> None:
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
