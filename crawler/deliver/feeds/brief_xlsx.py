"""The workbook of `export --brief`: low rows, real dates, and links that can be clicked.

Its XML is written here, because openpyxl holds every link in memory until it saves.
"""

import math
import re
import shutil
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

from .brief import WEB_ADDRESS
from .rows import RowExporter
from .xlsx import CELL_LIMIT, split_text

# Excel's limits: the links in a sheet, the characters of one, and the line breaks in a cell.
LINK_LIMIT, LONGEST_LINK, _MOST_BREAKS = 65_530, 2_079, 253
CUT_MARK = " … [Too long for a cell. The link has the rest.]"

_SAFE = "%/:?@!$&'()*+,;="
_LONE_PERCENT = re.compile("%(?![0-9a-f]{2})", re.I)
_URL_PARTS = re.compile("(.+?//[^/?#]*)([^#]*)#?(.*)", re.S)

# In characters.
_WIDTHS = {"title": 36, "link": 50, "type": 11, "date": 12, "status": 19, "text": 80}
_MOST_LINES, _LINE_POINTS = 3, 15
# Excel counts days from here, and gets those before March 1900 wrong.
_DAY_ZERO, _FIRST_DAY = date(1899, 12, 30), date(1900, 3, 1)

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_NAMESPACES = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}"'
_RELATIONS_START = f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"

# The places of the cells' formats in `_STYLES`. Text has `quotePrefix`, so that it does not turn
# into a formula even when somebody edits it.
_HEADER, _TEXT, _LINK, _DATE = 1, 2, 3, 4
_FONT = '<sz val="11"/><color rgb="{}"/><name val="Calibri"/></font>'
_ALIGNED = (
    ' borderId="1" xfId="0" applyNumberFormat="1" applyFont="1" applyFill="1" applyBorder="1"'
    ' applyAlignment="1"><alignment horizontal="left" vertical="top" wrapText="1"/></xf>'
)
_STYLES = f"""<styleSheet {_NAMESPACES}>
<numFmts count="1"><numFmt numFmtId="164" formatCode="yyyy\\-mm\\-dd"/></numFmts>
<fonts count="3"><font>{_FONT.format("FF000000")}<font><b/>{_FONT.format("FF000000")}
<font><u/>{_FONT.format("FF0563C1")}</fonts>
<fills count="3"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill>
<fill><patternFill patternType="solid"><fgColor rgb="FFE1E5EB"/></patternFill></fill></fills>
<borders count="2"><border/><border><left/><right/><top/>
<bottom style="thin"><color rgb="FFBCC5D1"/></bottom></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="5"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="2"{_ALIGNED}
<xf numFmtId="0" fontId="0" fillId="0" quotePrefix="1"{_ALIGNED}
<xf numFmtId="0" fontId="2" fillId="0"{_ALIGNED}
<xf numFmtId="164" fontId="0" fillId="0"{_ALIGNED}</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>"""


class BriefXlsxExporter(RowExporter):
    """Writes a new sheet for every `LINK_LIMIT` rows, so that each row's link works."""

    def start_exporting(self) -> None:
        self._sheets = [_BriefSheet(self._titles)]

    def export_item(self, item: Any) -> None:
        for row in self.rows(item):
            if self._sheets[-1].row_count > LINK_LIMIT:
                self._sheets.append(_BriefSheet(self._titles))
            self._sheets[-1].add([str(cell or "") for cell in row])

    def finish_exporting(self) -> None:
        with ZipFile(self.file, "w", ZIP_DEFLATED) as package:
            ranges = [sheet.store(package, at) for at, sheet in enumerate(self._sheets, start=1)]
            for name, xml in _workbook_parts(ranges):
                package.writestr(name, _DECLARATION + xml)


class _BriefSheet:
    """One sheet. Its rows, its links and their targets wait on disk, as each has its own place."""

    def __init__(self, titles: dict[str, str]) -> None:
        self._letters = {name: chr(ord("A") + at) for at, name in enumerate(titles)}
        self._rows, self._links, self._targets = (TemporaryFile() for _ in range(3))  # noqa: SIM115
        self.row_count = 1
        cells = (_text_cell(f"{self._letters[n]}1", title, _HEADER) for n, title in titles.items())
        self._rows.write(f'<row r="1">{"".join(cells)}</row>'.encode())

    def add(self, row: list[str]) -> None:
        self.row_count += 1
        values = dict(zip(self._letters, row, strict=True))
        height = _LINE_POINTS * max(_line_count(text, _WIDTHS[n]) for n, text in values.items())
        cells = "".join(self._cell(name, text) for name, text in values.items())
        xml = f'<row r="{self.row_count}" ht="{height}" customHeight="1">{cells}</row>'
        self._rows.write(xml.encode())

    def store(self, package: ZipFile, number: int) -> str:
        """Write the sheet into the package, and return the range of its cells."""
        cells = f"A1:{max(self._letters.values())}{self.row_count}"
        columns = "".join(
            f'<col min="{at}" max="{at}" width="{_WIDTHS[name]}" customWidth="1"/>'
            for at, name in enumerate(self._letters, start=1)
        )
        links = ("<hyperlinks>", self._links, "</hyperlinks>") if self._links.tell() else ()
        with self._rows, self._links, self._targets:
            _write_part(
                package,
                f"xl/worksheets/sheet{number}.xml",
                f'<worksheet {_NAMESPACES}><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>'
                f'<dimension ref="{cells}"/><sheetViews><sheetView workbookViewId="0">'
                '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
                f"</sheetView></sheetViews><cols>{columns}</cols><sheetData>",
                self._rows,
                f'</sheetData><autoFilter ref="{cells}"/>',
                *links,
                '<pageSetup orientation="landscape" fitToHeight="0"/></worksheet>',
            )
            name = f"xl/worksheets/_rels/sheet{number}.xml.rels"
            _write_part(package, name, _RELATIONS_START, self._targets, "</Relationships>")
        return cells

    def _cell(self, name: str, text: str) -> str:
        place = f"{self._letters[name]}{self.row_count}"
        if name == "date" and (serial := _day_number(text)):
            return f'<c r="{place}" s="{_DATE}"><v>{serial}</v></c>'
        if name == "link" and (target := link_target(text)):
            self._links.write(f'<hyperlink ref="{place}" r:id="{place}"/>'.encode())
            self._targets.write(_relation(place, "hyperlink", target, is_external=True).encode())
            return _text_cell(place, text, _LINK)
        return _text_cell(place, text, _TEXT)


def link_target(link: str) -> str | None:
    """Return the URI that a click opens. Only a web address or a local path has one."""
    if WEB_ADDRESS.match(link):
        # Strict readers refuse a whole workbook for one target that is no valid URI.
        link = _LONE_PERCENT.sub("%25", link)
        origin, rest, fragment = _URL_PARTS.findall(link)[0]
        target = quote(origin, f"{_SAFE}[]") + quote(rest, _SAFE)
        target += fragment and f"#{quote(fragment, _SAFE)}"
    elif link.startswith("/"):
        # Windows would take what follows two slashes for a server's name.
        target = Path("/" + link.lstrip("/\\")).as_uri()
    else:
        return None
    return target if len(target) <= LONGEST_LINK else None


def _day_number(text: str) -> int | None:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        return None
    return (day - _DAY_ZERO).days if day >= _FIRST_DAY else None


def _line_count(text: str, width: int) -> int:
    lines = text.split("\n", _MOST_LINES)
    # Words wrap before the column is full.
    return min(sum(math.ceil(len(line) / (0.9 * width)) or 1 for line in lines), _MOST_LINES)


def _text_cell(place: str, text: str, style: int) -> str:
    if not text:
        return f'<c r="{place}" s="{style}"/>'
    *lines, rest = text[: CELL_LIMIT + 1].split("\n", _MOST_BREAKS)
    text = "\n".join((*lines, rest.replace("\n", " ")))
    shown, *more = split_text(text)
    if more:
        shown = f"{split_text(text, CELL_LIMIT - len(CUT_MARK))[0]}{CUT_MARK}"
    content = f'<is><t xml:space="preserve">{escape(str(shown))}</t></is>'
    return f'<c r="{place}" s="{style}" t="inlineStr">{content}</c>'


def _write_part(package: ZipFile, name: str, *pieces: str | IO[bytes]) -> None:
    size = sum(0 if isinstance(piece, str) else piece.tell() for piece in pieces)
    # Older programs do not read ZIP64, so only a part that is near the limit gets it.
    with package.open(name, "w", force_zip64=size > 2_000_000_000) as part:
        for piece in (_DECLARATION, *pieces):
            if isinstance(piece, str):
                part.write(piece.encode())
            else:
                piece.seek(0)
                shutil.copyfileobj(piece, part)


def _relation(name: str, kind: str, target: str, is_external: bool = False) -> str:
    mode = ' TargetMode="External"' if is_external else ""
    return (
        f'<Relationship Id="{name}" Type="{_RELATIONS}/{kind}" Target={quoteattr(target)}{mode}/>'
    )


def _workbook_parts(ranges: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the name and the XML of each part but the sheets, whose ranges are given."""
    sheets = filters = relations = types = ""
    for number, cells in enumerate(ranges, start=1):
        name, path = f"items{number if number > 1 else ''}", f"worksheets/sheet{number}.xml"
        sheets += f'<sheet name="{name}" sheetId="{number}" r:id="sheet{number}"/>'
        filters += (
            f'<definedName name="_xlnm._FilterDatabase" localSheetId="{number - 1}" hidden="1">'
            f"'{name}'!$A$1:${cells[3]}${cells[4:]}</definedName>"
        )
        relations += _relation(f"sheet{number}", "worksheet", path)
        types += f'<Override PartName="/xl/{path}" ContentType="{_MEDIA_TYPE}.worksheet+xml"/>'
    relations += _relation("styles", "styles", "styles.xml")
    root = _relation("workbook", "officeDocument", "xl/workbook.xml")
    yield "_rels/.rels", f"{_RELATIONS_START}{root}</Relationships>"
    yield "xl/_rels/workbook.xml.rels", f"{_RELATIONS_START}{relations}</Relationships>"
    yield "xl/styles.xml", _STYLES
    yield (
        "xl/workbook.xml",
        f"<workbook {_NAMESPACES}><bookViews><workbookView/></bookViews><sheets>{sheets}</sheets>"
        f"<definedNames>{filters}</definedNames></workbook>",
    )
    yield (
        "[Content_Types].xml",
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels"'
        ' ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Override PartName="/xl/workbook.xml" ContentType="{_MEDIA_TYPE}.sheet.main+xml"/>'
        f'<Override PartName="/xl/styles.xml" ContentType="{_MEDIA_TYPE}.styles+xml"/>'
        f"{types}</Types>",
    )
