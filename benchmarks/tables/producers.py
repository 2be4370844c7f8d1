"""Print the documents with many programs. It runs in the environment `pdf-producers`.

python -m benchmarks.tables.producers FOLDER FIRST_SEED COUNT PRODUCER… [--other-kinds]
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from .documents import KINDS, OTHER_KINDS, WIDTH, Columns, Document, Table, as_table, document

SIDES = {"l": "left", "c": "center", "r": "right"}


def as_html(page: Document) -> str:
    def row(table: Table, index: int) -> Iterator[str]:
        for text, at, span, align in table.cells(index):
            edges = {
                "top": table.has_rule_above(index),
                "bottom": table.has_rule_above(index + 1),
                "left": table.has_wall(at),
                "right": table.has_wall(at + span),
            }
            style = "".join(f"border-{edge}:.6pt solid;" for edge in edges if edges[edge])
            style += f"text-align:{SIDES[align]};vertical-align:{table.valign};"
            style += f"padding:{table.padding}pt 5pt;{'font-weight:bold;' * table.is_bold(index)}"
            style += "background:#e8e8e8" * table.is_shaded(index)
            yield f'<td colspan={span} style="{style}">{escape(text)}'

    def block(each: str | Table | Columns) -> str:
        if isinstance(each, str):
            return f"<p>{each}</p>"
        if isinstance(each, Columns):
            columns = (
                f"<div style='flex:1;text-align:{SIDES[align]}'>{'<br>'.join(column)}</div>"
                for column, align in zip(each.columns, each.aligns, strict=False)
            )
            return f"<div style='display:flex;gap:14pt;margin:12pt 0'>{''.join(columns)}</div>"
        rows = [f"<tr>{''.join(row(each, index))}" for index in range(len(each.rows))]
        if each.repeats_titles:
            rows[: each.header_height] = ["<thead>", *rows[: each.header_height], "<tbody>"]
        widths = "".join(f"<col style='width:{width}pt'>" for width in each.points)
        return f"<table>{widths}{''.join(rows)}</table>"

    face = {"sans": "sans-serif", "serif": "serif", "mono": "Liberation Mono"}[page.face]
    return (
        f"<!doctype html><meta charset=utf-8><style>@page{{size:A4;margin:50pt}}"
        f"body{{margin:0;font:{page.size}pt {face}}}table{{border-collapse:collapse}}"
        f"tr{{break-inside:avoid}}</style><h1>{page.title}</h1>{''.join(map(block, page.blocks))}"
    )


@cache
def browser_tab() -> Any:
    from playwright.sync_api import sync_playwright

    flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
    chromium = sync_playwright().start().chromium
    return chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()


def by_chromium(page: Document, path: Path) -> None:
    browser_tab().set_content(as_html(page))
    browser_tab().pdf(path=path, prefer_css_page_size=True, print_background=True)


def by_weasyprint(page: Document, path: Path) -> None:
    from weasyprint import HTML

    HTML(string=as_html(page)).write_pdf(path)


def by_reportlab(page: Document, path: Path) -> None:
    from reportlab import platypus
    from reportlab.lib.styles import ParagraphStyle

    def text(words: str, align: str = "l", is_bold: bool = False, scale: float = 1) -> Any:
        font = {"sans": "Helvetica", "serif": "Times-Roman", "mono": "Courier"}[page.face]
        size, marked = page.size * scale, escape(words).replace("\n", "<br/>")
        style = ParagraphStyle("", fontName=font, fontSize=size, leading=size * 1.2)
        style.alignment = "lcr".index(align)
        return platypus.Paragraph(f"<b>{marked}</b>" if is_bold else marked, style)

    def grid(table: Table) -> Any:
        every = (0, 0), (-1, -1)
        style: list = [("VALIGN", *every, table.valign.upper())]
        style += [(f"{edge}PADDING", *every, table.padding) for edge in ("TOP", "BOTTOM")]
        cells = [[""] * len(table.widths) for _ in table.rows]
        for y, row in enumerate(cells):
            for words, x, span, align in table.cells(y):
                row[x], area = text(words, align, table.is_bold(y)), ((x, y), (x + span - 1, y))
                lines = {
                    "LINEABOVE": table.has_rule_above(y),
                    "LINEBELOW": table.has_rule_above(y + 1),
                    "LINEBEFORE": table.has_wall(x),
                }
                style += [(name, *area, 0.5, "black") for name in lines if lines[name]]
                style += [("SPAN", *area)] * (span > 1)
                style += [("BACKGROUND", *area, "#e8e8e8")] * table.is_shaded(y)
        style += [("LINEAFTER", (-1, 0), (-1, -1), 0.5, "black")] * table.has_wall(0)
        repeated = table.header_height * table.repeats_titles
        return platypus.Table(cells, table.points, style=style, repeatRows=repeated, hAlign="LEFT")

    story = [text(page.title, scale=2)]
    for each in page.blocks:
        story += [
            platypus.Spacer(0, 12),
            text(each) if isinstance(each, str) else grid(as_table(each)),
        ]
    platypus.SimpleDocTemplate(str(path), leftMargin=44, rightMargin=44).build(story)


def by_fpdf(page: Document, path: Path) -> None:
    from fpdf import FPDF, FontFace
    from fpdf.enums import CellBordersLayout as Borders

    class Numbered(FPDF):
        def footer(self) -> None:
            self.set_y(-35)
            self.cell(0, 10, f"Page {self.page_no()}", align="C")

    pdf, face = (
        Numbered(unit="pt"),
        {"sans": "helvetica", "serif": "times", "mono": "courier"}[page.face],
    )
    pdf.set_margins(50, 50)
    pdf.add_page()
    pdf.set_font(face, size=2 * page.size)
    pdf.multi_cell(0, text=page.title)
    pdf.set_font(face, size=page.size)
    for each in page.blocks:
        pdf.ln(14)
        if isinstance(each, str):
            pdf.multi_cell(0, page.size * 1.2, each, new_x="LMARGIN")
            continue
        table = as_table(each)
        with pdf.table(
            col_widths=table.points,
            width=sum(table.points),
            align="LEFT",
            line_height=page.size * 1.2,
            padding=(table.padding, 4),
            v_align=table.valign.upper(),
            first_row_as_headings=table.repeats_titles,
            num_heading_rows=table.header_height * table.repeats_titles,
            headings_style=FontFace(),
        ) as drawn:
            for y in range(len(table.rows)):
                row, fill = drawn.row(), (232,) * 3 if table.is_shaded(y) else None
                for words, x, span, align in table.cells(y):
                    edges = table.has_wall(x), table.has_wall(x + span)
                    edges += table.has_rule_above(y), table.has_rule_above(y + 1)
                    border = Borders(sum(2**bit for bit, has in enumerate(edges) if has))
                    style = FontFace(emphasis="B" * table.is_bold(y), fill_color=fill)
                    row.cell(words, align.upper(), style=style, colspan=span, border=border)
    pdf.output(str(path))


def by_typst(page: Document, path: Path) -> None:
    import typst

    def block(each: str | Table | Columns) -> str:
        if isinstance(each, str):
            return f"#par({json.dumps(each, ensure_ascii=False)})"
        table, rows = as_table(each), []
        for y in range(len(table.rows)):
            cells = []
            for words, x, span, align in table.cells(y):
                edges = table.has_rule_above(y), table.has_rule_above(y + 1)
                edges += table.has_wall(x), table.has_wall(x + span)
                names = zip(("top", "bottom", "left", "right"), edges, strict=True)
                stroke = ",".join(f"{name}:{'.5pt' if has else 'none'}" for name, has in names)
                valign, weight = (
                    table.valign.replace("middle", "horizon"),
                    400 + 300 * table.is_bold(y),
                )
                cells.append(
                    f"table.cell(colspan:{span},align:{SIDES[align]}+{valign},stroke:({stroke}),"
                    f"breakable:false,fill:{'luma(232)' if table.is_shaded(y) else 'none'},"
                    f"text(weight:{weight},{json.dumps(words, ensure_ascii=False)}))"
                )
            rows.append(",".join(cells))
        if table.repeats_titles:
            rows[: table.header_height] = [f"table.header({','.join(rows[: table.header_height])})"]
        widths = ",".join(f"{width}pt" for width in table.points)
        kind = "table" if isinstance(each, Table) else "grid"
        call = (
            f"#table(columns:({widths}),inset:(x:5pt,y:{table.padding + 2.5}pt),{','.join(rows)})"
        )
        return call.replace("#table", f"#{kind}").replace("table.cell", f"{kind}.cell")

    face = {"sans": "Carlito", "serif": "Libertinus Serif", "mono": "DejaVu Sans Mono"}[page.face]
    source = f'#set page(margin:50pt,numbering:"1")\n#set text(font:"{face}",size:{page.size}pt)\n'
    source += "\n\n".join([f"= {page.title}", *map(block, page.blocks)])
    typst.compile(source.encode(), output=path)


def by_groff(page: Document, path: Path) -> None:
    """Write it with tbl, and have Ghostscript make the PDF."""

    def block(each: str | Table | Columns) -> Iterator[str]:
        yield ".LP"
        if isinstance(each, str):
            yield each
            return
        table, formats, lines = as_table(each), [], []
        for y in range(len(table.rows)):
            keys, texts = [], []
            for words, x, span, align in table.cells(y):
                width = "" if span > 1 else f"w({table.points[x] - 12:.0f}p)2"
                keys += ["|"] * table.has_wall(x) + [f"{align}{'b' * table.is_bold(y)}{width}"]
                keys += ["s"] * (span - 1)
                is_long = len(words) * 0.6 * page.size > table.points[x] - 12 and " " in words
                body = words.replace("\n", "\n.br\n").replace("\xa0", r"\ ")
                is_block = span == 1 and (is_long or "\n" in words)
                texts.append(f"T{{\n.ad {align}\n{body}\nT}}" if is_block else rf"\&{body}")
            formats.append(" ".join(keys + ["|"] * table.has_wall(0)))
            lines += ["_"] * table.has_rule_above(y) + ["\t".join(texts)]
        lines += ["_"] * table.has_rule_above(len(table.rows))
        yield from (".TS", "\n".join(formats) + ".", *lines, ".TE")

    face = {"sans": "H", "serif": "T", "mono": "C"}[page.face]
    head = (
        f".ds FAM {face}\n.nr PS {page.size}\n.nr VS {page.size + 3}\n.nr LL {WIDTH}p\n.nr PO 50p"
    )
    source = "\n".join(
        [head, ".nr HY 0", ".TL", page.title, *(line for b in page.blocks for line in block(b))]
    )
    groff = ["groff", "-Kutf8", "-t", "-ms", "-P-pa4"]
    script = subprocess.run(groff, input=f"{source}\n".encode(), capture_output=True).stdout
    subprocess.run(["ps2pdf", "-", path], input=script, check=True)


def by_latex(page: Document, path: Path) -> None:
    def block(each: str | Table | Columns) -> str:
        if isinstance(each, str):
            return rf"\medskip {each}"
        table, rows = as_table(each), []
        kind = {"top": "p", "middle": "m", "bottom": "b"}[table.valign]
        flush = {"l": r"\raggedright", "c": r"\centering", "r": r"\raggedleft"}
        for y in range(len(table.rows)):
            cells = []
            for words, x, span, align in table.cells(y):
                width = sum(table.points[x : x + span]) - 13
                column = rf">{{{flush[align]}\arraybackslash}}{kind}{{{width:.0f}pt}}"
                column = (
                    "|" * (not x and table.has_wall(0)) + column + "|" * table.has_wall(x + span)
                )
                text = re.sub("([$%])", r"\\\1", words).replace("\n", r"\par ").replace("\xa0", "~")
                style = r"\cellcolor[gray]{.9}" * table.is_shaded(
                    y
                ) + r"\bfseries " * table.is_bold(y)
                cells.append(rf"\multicolumn{{{span}}}{{{column}}}{{{style}{text}}}")
            end = r"\hline" * table.has_rule_above(y + 1)
            end += r"\endhead" * (table.repeats_titles and y + 1 == table.header_height)
            rows.append(rf"{' & '.join(cells)}\\{end}")
        start = rf"\renewcommand\arraystretch{{{1 + table.padding / 10}}}\begin{{longtable}}[l]"
        start += rf"{{{'l' * len(table.widths)}}}" + r"\hline" * table.has_rule_above(0)
        return "\n".join([start, *rows, r"\end{longtable}"])

    face = {"sans": "phv", "serif": "ptm", "mono": "pcr"}[page.face]
    path.with_suffix(".tex").write_text(
        r"\documentclass[a4paper]{article}\usepackage[T1]{fontenc}\usepackage[margin=50pt]{geometry}"
        r"\usepackage{array,longtable,colortbl}\parindent0pt\begin{document}\raggedright"
        rf"\fontfamily{{{face}}}\fontsize{{{page.size}}}{{{page.size * 1.2}}}\selectfont"
        + "\n\n".join([rf"{{\Large {page.title}}}", *map(block, page.blocks), r"\end{document}"])
    )
    # A long table finds the widths of its columns in the second pass.
    for _ in range(2):
        command = ["pdflatex", "-interaction=batchmode", f"{path.stem}.tex"]
        subprocess.run(command, cwd=path.parent, capture_output=True)


def by_writer(page: Document, path: Path) -> None:
    """Write a Word file, which `write` has LibreOffice print."""
    import docx
    from docx.oxml import parse_xml
    from docx.shared import Pt

    def element(name: str, inner: str = "", attributes: str = "") -> Any:
        space = docx.oxml.ns.nsdecls("w")
        return parse_xml(f"<w:{name} {space} {attributes}>{inner}</w:{name}>")

    word = docx.Document()
    word.sections[0].left_margin = word.sections[0].right_margin = Pt(50)
    font = word.styles["Normal"].font
    font.name = {"sans": "Calibri", "serif": "Times New Roman", "mono": "Courier New"}[page.face]
    font.size = Pt(page.size)
    word.add_heading(page.title, 1)
    for each in page.blocks:
        word.add_paragraph(each if isinstance(each, str) else "")
        if isinstance(each, str):
            continue
        table = as_table(each)
        grid = word.add_table(0, len(table.widths))
        grid.autofit = False
        for column, width in zip(grid.columns, table.points, strict=True):
            column.width = Pt(width)
        for y in range(len(table.rows)):
            row = grid.add_row()
            is_repeated = table.repeats_titles and y < table.header_height
            row._tr.get_or_add_trPr().extend(
                map(element, ["cantSplit"] + ["tblHeader"] * is_repeated)
            )
            cells = row.cells
            for words, x, span, align in table.cells(y):
                cell = cells[x].merge(cells[x + span - 1]) if span > 1 else cells[x]
                edges = table.has_rule_above(y), table.has_wall(x)
                edges += table.has_rule_above(y + 1), table.has_wall(x + span)
                names = zip(("top", "left", "bottom", "right"), edges, strict=True)
                borders = "".join(
                    f'<w:{name} w:val="single" w:sz="4"/>' for name, has in names if has
                )
                cell._tc.get_or_add_tcPr().append(element("tcBorders", borders))
                if table.is_shaded(y):
                    cell._tc.tcPr.append(element("shd", "", 'w:val="clear" w:fill="E8E8E8"'))
                cell.vertical_alignment = {"top": 0, "middle": 1, "bottom": 3}[table.valign]
                paragraph = cell.paragraphs[0]
                paragraph.add_run(words).bold, paragraph.alignment = (
                    table.is_bold(y),
                    "lcr".index(align),
                )
                spacing = paragraph.paragraph_format
                spacing.space_before = spacing.space_after = Pt(table.padding)
    word.save(str(path.with_suffix(".docx")))


def by_calc(page: Document, path: Path) -> None:
    """Write a workbook of the first table alone, which `write` has LibreOffice print."""
    from openpyxl import Workbook, styles

    table = next((each for each in page.blocks if isinstance(each, Table)), None)
    page.blocks = [table] if table else []
    book = Workbook()
    sheet: Any = book.active
    sheet["A1"], sheet.page_margins.left, sheet.page_margins.right = page.title, 0.5, 0.5
    face = {"sans": "Arial", "serif": "Times New Roman", "mono": "Courier New"}[page.face]
    for y in range(len(table.rows)) if table else ():
        for words, x, span, align in table.cells(y):
            cell = sheet.cell(y + 3, x + 1, words or None)
            edges = table.has_wall(x), table.has_wall(x + span)
            edges += table.has_rule_above(y), table.has_rule_above(y + 1)
            cell.border = styles.Border(*(styles.Side("thin" if has else None) for has in edges))
            cell.font = styles.Font(face, page.size, table.is_bold(y))
            cell.alignment = styles.Alignment(
                SIDES[align], table.valign.replace("middle", "center"), wrap_text=True
            )
            cell.fill = styles.PatternFill("solid" if table.is_shaded(y) else None, "E8E8E8")
            lines = 1 + len(words) * page.size * 0.7 // (table.points[x] * span)
            height = sheet.row_dimensions[y + 3].height or 0
            sheet.row_dimensions[y + 3].height = max(
                height, lines * page.size * 1.2 + 2 * table.padding
            )
            if span > 1:
                sheet.merge_cells(None, y + 3, x + 1, y + 3, x + span)
            sheet.column_dimensions[chr(65 + x)].width = table.points[x] / 5.6
        sheet.print_title_rows = f"3:{2 + table.header_height}" if table.repeats_titles else None
    book.save(path.with_suffix(".xlsx"))


def by_typesetter(page: Document, path: Path) -> None:
    from .typesetter import typeset

    path.write_bytes(typeset(page, int(path.name.partition("-")[0])))


def write(folder: Path, seeds: range, producers: list[str], kinds: list) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        page, name = document(seed, kinds), producers[seed % len(producers)]
        globals()[f"by_{name}"](page, folder / f"{seed}-{name}.pdf")
        (folder / f"{seed}-{name}.json").write_text(json.dumps(page.truth))
    if office := [*folder.glob("*.docx"), *folder.glob("*.xlsx")]:
        profile = f"-env:UserInstallation={(folder / 'profile').resolve().as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder]
        subprocess.run([*command, *office], check=True, capture_output=True)


if __name__ == "__main__":
    folder, first, count, *names = (word for word in sys.argv[1:] if word != "--other-kinds")
    kinds = OTHER_KINDS if "--other-kinds" in sys.argv else KINDS
    write(Path(folder), range(int(first), int(first) + int(count)), names, kinds)
