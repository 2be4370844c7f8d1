import re
import struct
from decimal import ROUND_HALF_UP, Decimal
from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from sitesheaf.formats import load
from sitesheaf.formats.office.sheets.number_formats import number_format
from support.documents import SAMPLES, saved, zipped


@pytest.mark.parametrize(
    ("code", "value", "expected"),
    [
        ("0%", 0.125, "13%"),
        ("0.0%;[Red]0.0%", -0.5, "-50.0%"),
        ("[$£-809]#,##0.00", -1234.5, "-£1,234.50"),
        ('0.0# "m²"', 2.5, "2.5 m²"),
        ("General\\ \\k\\g", 1.25, "1.25 kg"),
        ("000-00-0000", 12345678, "012-34-5678"),
        ("[<=9999999]###-####;(###) ###-####", 5551234, "555-1234"),
        ('"Yes";"Yes";"No"', 0, "No"),
        ('$#,##0;($#,##0);"-"', 0, "-"),
        ("#,##0,", 2_500_000, "2,500"),
        ("000.0", 7, "007.0"),
        ('0.0"°N";0.0"°S"', -33.9, "33.9°S"),
        ('[<0]0.0"°S";0.0"°N"', -33.9, "33.9°S"),
        ('0 "kg";[Red]0"kg"', -5, "-5kg"),
        ('[>=1000]0,"K";0" units"', -5000, "-5000 units"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', 0, "$-"),
    ],
)
def test_a_format_that_adds_meaning(code, value, expected):
    assert number_format(code)(value) == expected


@pytest.mark.parametrize("code", ["General", "0.00", "#,##0;(#,##0)", "@", "0.0E+00", "d-mmm", ""])
def test_other_formats_leave_the_stored_value(code):
    assert number_format(code) is None


@given(st.decimals(0, 10**6, places=3))
def test_halves_are_rounded_up(amount):
    expected = amount.quantize(Decimal("0.01"), ROUND_HALF_UP)
    assert number_format("$0.00")(float(amount)) == f"${abs(expected)}"


@given(st.text('0#?.,%;"\\_*[]$<=5E+/@ -x', max_size=12), st.floats(-1e12, 1e12))
def test_any_format_gives_text(code, value):
    write = number_format(code)
    assert write is None or isinstance(write(value), str)


def percentages(far_cell=None):
    book = openpyxl.Workbook()
    for place in ("C3", "B5", *[far_cell] * bool(far_cell)):
        book.active[place] = 0.5
        book.active[place].number_format = "0%"
    book.active["B3"] = book.active["C5"] = 0.5
    return saved(book)


@pytest.mark.parametrize(
    "rewritten",
    [
        lambda sheet: sheet,
        lambda sheet: re.sub(rb'<c (r="\w+") (s="\d+")', rb"<c \2 \1", sheet),
        lambda sheet: re.sub(rb"<(/?)(?!\?)", rb"<\1x:", sheet).replace(b"xmlns=", b"xmlns:x="),
    ],
    ids=["usual", "style first", "prefixed"],
)
def test_a_format_reaches_its_own_cell(rewritten):
    with ZipFile(BytesIO(percentages())) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["xl/worksheets/sheet1.xml"] = rewritten(members["xl/worksheets/sheet1.xml"])
    assert load(zipped(members)).content == "Sheet\n\n\t0.5\t50%\n\t50%\t0.5"


def test_a_sparse_sheet_keeps_its_formats():
    assert load(percentages("AZ1000000")).content.split()[1:] == ["0.5", "50%", "50%", "0.5", "50%"]


def test_a_sheet_that_only_a_macro_can_show_is_named():
    book = openpyxl.Workbook()
    for state in ("hidden", "veryHidden"):
        sheet = book.create_sheet(state)
        sheet.sheet_state, sheet["A1"] = state, 1
    document = load(saved(book))
    assert document.content == "Sheet\n\nhidden\n\n1"
    assert document.warnings == ["The sheet veryHidden is left out: only a macro can show it."]


def xlsb():
    def record(kind, body=b""):
        code = bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])
        return code + bytes([len(body)]) + body

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def links(*targets):
        base = "http://schemas.openxmlformats.org"
        listed = "".join(
            f'<Relationship Id="{kind}" Target="{target}"'
            f' Type="{base}/officeDocument/2006/relationships/{kind}"/>'
            for kind, target in targets
        )
        return f'<Relationships xmlns="{base}/package/2006/relationships">{listed}</Relationships>'

    one = struct.pack("<I", 1)
    styles = [record(47, struct.pack("<HH12x", 0, code)) for code in (0, 10, 164, 20)]
    cells = [
        record(5, struct.pack("<IId", i, i, value))
        for i, value in enumerate((1, 0.075, 501, -0.25))
    ]
    sheet = record(156, bytes(4) + one + string("worksheet") + string("Rates"))
    return zipped(
        {
            "[Content_Types].xml": "ms-excel.sheet.binary.macroEnabled.main",
            "_rels/.rels": links(("officeDocument", "xl/workbook.bin")),
            "xl/_rels/workbook.bin.rels": links(
                ("worksheet", "worksheets/s.bin"), ("styles", "styles.bin")
            ),
            "xl/workbook.bin": record(131) + record(143) + sheet + record(144) + record(132),
            "xl/styles.bin": b"".join(
                [
                    *(record(278), record(615, one), record(44, b"\xa4\0" + string("00000"))),
                    *(record(616), record(617, struct.pack("<I", 4)), *styles, record(618)),
                    record(279),
                ]
            ),
            "xl/worksheets/s.bin": b"".join(
                [
                    *(record(129), record(148, struct.pack("<4I", 0, 0, 0, 3)), record(145)),
                    *(record(0, bytes(17)), *cells, record(146), record(130)),
                ]
            ),
        }
    )


def test_a_binary_workbook_keeps_its_formats():
    assert load(xlsb()).content == "Rates\n\n1\t7.50%\t00501\t-6:00:00"


def test_a_time_below_zero_keeps_its_sign():
    book = openpyxl.Workbook()
    book.epoch = CALENDAR_MAC_1904
    book.active.append(["Late", -0.25, 0.25])
    book.active["B1"].number_format = book.active["C1"].number_format = "h:mm"
    expected = "Sheet\n\nLate\t-6:00:00\t06:00:00"
    assert load(saved(book)).content == load(SAMPLES / "generated" / "late.xls").content == expected


@pytest.mark.parametrize(
    ("rows", "lines", "header"),
    [
        ("Tally//Kind,Crates/Russet,14", ["Tally"], "Kind | Crates"),
        ("Tally/By Ann/Kind,2023,2024/Russet,14,9", ["Tally", "By Ann"], "Kind | 2023 | 2024"),
        (",Tally/Kind,Shed,Crates/Russet,North,14", ["Tally"], "Kind | Shed | Crates"),
        ("By,Ann//Kind,Shed,Crates/Russet,North,14", ["By\tAnn"], "Kind | Shed | Crates"),
        (",Shed/Russet,North/Pippin,South", [], " | Shed"),
        ("Kind/Russet,14/Pippin,9", [], "Kind | "),
        ("Kind,Shed/Russet,North,Old/Pippin,South", [], "Kind | Shed | "),
        (",Crates//Russet,14//Pippin,9", [], " | Crates"),
    ],
    ids=[
        "apart",
        "two lines",
        "centred",
        "facts",
        "one name",
        "over figures",
        "ragged",
        "double-spaced",
    ],
)
@pytest.mark.parametrize("kind", ["excel", "csv"])
def test_a_title_is_not_the_header_row(rows, lines, header, kind):
    book = openpyxl.Workbook()
    for row in rows.split("/"):
        book.active.append(row.split(","))
    data = saved(book) if kind == "excel" else rows.replace("/", "\n").encode()
    content = load(data, type=kind, format="markdown").content.removeprefix("## Sheet\n\n")
    *above, table = content.split("\n\n")
    assert (above, table.partition("\n")[0]) == (lines, f"| {header} |")


def test_a_zip_with_backslashes_in_its_names():
    with ZipFile(BytesIO(percentages())) as archive:
        members = {name.replace("/", "\\"): archive.read(name) for name in archive.namelist()}
    assert load(zipped(members)).content == load(percentages()).content
