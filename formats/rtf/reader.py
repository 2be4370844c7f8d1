"""Read RTF: headers, the body with its tables and text boxes, notes, then footers."""

import re
from copy import copy

from ..assembly import distinct, note_blocks
from ..model import BOLD, ITALIC, Block, Reading
from ..source import Options, Source
from .flow import Flow, Settings
from .syntax import Control, Group, all_text, destination, parse, subgroups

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
_EMPHASIS = {"b": BOLD, "i": ITALIC}


def read(source: Source, options: Options) -> Reading:
    root = parse(source.data)
    document = subgroups(root, "rtf")[0]
    reader = _Reader(document)
    body = reader.flow(root)
    headers, footers = distinct(reader.edges["header"]), distinct(reader.edges["footer"])
    notes = [block for note in reader.notes for block in note]
    return Reading([*headers, *body, *notes, *footers], _properties(document))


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
            flow.label = all_text(group).strip()
        elif name == "upr":
            # The same text twice, the second time in Unicode.
            self._walk([*subgroups(group, "ud")], flow, settings)
        elif name not in _UNSEEN and (name in _SEEN or not is_optional):
            if name == "field":
                code = "".join(map(all_text, subgroups(group, "fldinst")))
                settings.url = "".join(re.findall(r'HYPERLINK\s+"([^"]+)"', code)[:1])
                # Word keeps text that has a reading guide over it in an equation field.
                flow.write("".join(re.findall(r"EQ .*\\s\\up.*\)[,;](.*)\)", code)), settings)
            self._walk(group, flow, settings)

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
        if word in _EMPHASIS:
            settings.style = settings.style & ~_EMPHASIS[word] | _EMPHASIS[word] * (number != 0)
        elif word == "plain":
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
            parts = {item.word: item.number for item in created if isinstance(item, Control)}
            properties["date"] = "-".join(str(parts.get(unit)) for unit in ("yr", "mo", "dy"))
    return properties
