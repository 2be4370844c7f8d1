import re
import struct
from decimal import ROUND_HALF_UP, Decimal
from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.formats import load
from sitesheaf.formats.office.sheets.number_formats import number_format
from support.documents import saved, zipped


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
    styles = [record(47, struct.pack("<HH12x", 0, code)) for code in (0, 10, 164)]
    cells = [record(5, struct.pack("<IId", i, i, value)) for i, value in enumerate((1, 0.075, 501))]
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
                    *(record(616), record(617, struct.pack("<I", 3)), *styles, record(618)),
                    record(279),
                ]
            ),
            "xl/worksheets/s.bin": b"".join(
                [
                    *(record(129), record(148, struct.pack("<4I", 0, 0, 0, 2)), record(145)),
                    *(record(0, bytes(17)), *cells, record(146), record(130)),
                ]
            ),
        }
    )


def test_a_binary_workbook_keeps_its_formats():
    assert load(xlsb()).content == "Rates\n\n1\t7.50%\t00501"
