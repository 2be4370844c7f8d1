import datetime
import re
from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from sitesheaf.formats import ExtractionError, load
from support.documents import SAMPLES, docx, saved, zipped

LETTER = """Page header

Tides

High water is now at six.[1]

1. Moor
   - Fenders
2. Pay

Berth\t\tFee
North\tQuay one\t007
\tTwo\t9

Grüße aus 東京

In a box

[1] Local time.

Page footer"""
BOOK = "Fees\n\nBerth\t\tFee\n007\t3\t4.5\n2024-03-09\t\ttwo lines\n\nNotes\n\n\tIndented"
DECK = (
    "Tides\n\n- High water\n\nSpeak slowly\n\nFees\n\nIn a group\n\nBerth\t\tFee\nNorth\tQuay\t007"
)


def words(text):
    return re.findall(r"[^\W\d]+", text)


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("letter.docx", "word", LETTER),
        ("letter.odt", "odt", LETTER),
        ("letter.rtf", "rtf", LETTER),
        ("book.xlsx", "excel", BOOK),
        ("book.xls", "excel", BOOK),
        ("book.ods", "ods", BOOK),
        ("deck.pptx", "pptx", DECK),
        ("deck.odp", "odp", DECK),
    ],
    ids=lambda value: value[:11],
)
def test_one_text_reads_alike_in_every_format_even_without_a_name(name, kind, expected):
    document = load((SAMPLES / name).read_bytes())
    assert (document.type, document.content, document.warnings) == (kind, expected, [])
    assert document.properties["title"] == "Tide tables"
    assert document.properties["author"] == "Harbour Office"


def test_the_binary_formats_give_the_same_words():
    letter, deck = load(SAMPLES / "letter.doc"), load(SAMPLES / "deck.ppt.gz")
    assert (words(letter.content), words(deck.content)) == (words(LETTER), words(DECK))
    assert "Berth\t\tFee\nNorth\tQuay one\t007\n\tTwo\t9" in letter.content
    assert (letter.properties["year"], deck.type) == ("2024", "ppt")


@pytest.mark.parametrize("name", ["letter.docx", "letter.odt", "letter.rtf", "letter.doc"])
def test_markdown_has_headings_and_tables(name):
    content = load(SAMPLES / name, format="markdown").content
    assert "\n# Tides\n" in content
    assert "| Berth |  | Fee |\n| --- | --- | --- |\n| North | Quay<br>one | 007 |" in content


@pytest.mark.parametrize(
    ("name", "starts"),
    [
        ("book.ods", {"Fees": "Fees", "Notes": "Note"}),
        ("deck.pptx", {"Slide 1": "Tide", "Slide 2": "Fees"}),
    ],
)
def test_parts_point_into_the_content(name, starts):
    document = load(SAMPLES / name)
    assert {p["label"]: document.content[p["start"] :][:4] for p in document.parts} == starts


BOX = "<pict><txbxContent><p><r><t>box</t></r></p></txbxContent></pict>"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<sdt><sdtContent><p><sdt><r><t>a</t></r></sdt></p></sdtContent></sdt>", "a"),
        ("<p><moveFrom><r><t>a</t></r></moveFrom><moveTo><r><t>b</t></r></moveTo></p>", "b"),
        ("<p><pPr><rPr><del/></rPr></pPr><r><t>a</t></r></p><p><r><t>b</t></r></p>", "ab"),
        ("<p><r><rPr><vanish/></rPr><t>a</t></r><r><instrText>A</instrText><t>b</t></r></p>", "b"),
        (
            f"<p><r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
            f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></r></p>",
            "box",
        ),
        (
            "<p><m:oMath><m:f><m:num><m:t>a+b</m:t></m:num>"
            "<m:den><m:t>2</m:t></m:den></m:f></m:oMath></p>",
            r"$\frac{a+b}{2}$",
        ),
    ],
    ids=["controls", "moved", "joined", "hidden", "fallback", "equation"],
)  # fmt: skip
def test_word_markup(body, expected):
    assert load(docx(body)).content == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (rb"{\fonttbl{\f0\fcharset204 A;}}\f0 \'e4\'e0", "да"),
        (rb"\uc1\u-10179?\u-8704? a\{b\}", "😀 a{b}"),
        (rb"a{\pict\bin3 }{}}b{\*\unknown c}", "ab"),
        (rb"{\field{\*\fldinst EQ \\o\\ad(\\s\\up 10(guide),base)}{\fldrslt}}", "base"),
    ],
)
def test_rtf_syntax(body, expected):
    assert load(rb"{\rtf1\ansi " + body + b"}").content == expected


def workbook(cells):
    book = openpyxl.Workbook()
    for place, value in cells.items():
        book.active[place] = value
    return book


def test_cell_values():
    values = [True, 0.1 + 0.2, 123456789012345, "#N/A", datetime.datetime(2024, 3, 9, 8, 30)]
    values += [datetime.time(8, 30), datetime.timedelta(hours=30)]
    book = workbook({f"A{row}": value for row, value in enumerate(values, start=1)})
    book.active.oddHeader.center.text = "Draft && more"
    assert load(saved(book)).content.split("\n")[2:] == [
        *"TRUE 0.3 123456789012345 #N/A 2024-03-09T08:30:00 08:30:00 30:00:00".split(),
        "",
        "Draft & more",
    ]


def test_a_long_duration_in_ods():
    with ZipFile(SAMPLES / "book.ods") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["content.xml"] = members["content.xml"].replace(
        b'office:value-type="float" office:value="3"',
        b'office:value-type="time" office:time-value="PT255H10M10S"',
    )
    assert "007\t255:10:10\t" in load(zipped(members)).content


@pytest.mark.parametrize("corner", ["XFD1048576", "AZ1000000"])
def test_one_far_cell_is_read(corner):
    assert load(saved(workbook({"A1": "near", corner: "far"}))).content.split() == [
        "Sheet",
        "near",
        "far",
    ]


def test_a_formula_without_a_value_is_reported():
    assert "no stored value" in load(saved(workbook({"A1": 1, "A2": "=A1*2"}))).warnings[0]


def test_a_chart_gives_its_title_and_figures():
    deck, figures = pptx.Presentation(), CategoryChartData()
    figures.categories = ["May", "June"]
    figures.add_series("Boats", [3, 4.5])
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    chart = shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9000, 9000, figures).chart
    chart.chart_title.text_frame.text = "Visits"
    deck.save(file := BytesIO())
    assert load(file.getvalue()).content == "Visits\n\n\tBoats\nMay\t3\nJune\t4.5"


def field(instruction, result=None):
    def mark(kind):
        return f'<r><fldChar w:fldCharType="{kind}"/></r>'

    shown = "" if result is None else f"{mark('separate')}<r><t>{result}</t></r>"
    return f"{mark('begin')}<r><instrText>{instruction}</instrText></r>{shown}{mark('end')}"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (field(r'HYPERLINK "https://example.com/" \l "a"', "b"), "[b](https://example.com/#a)"),
        (field(r'SYMBOL 163 \f "Symbol" \s 10'), "≤"),
        (field(r"EQ \f(1,6)"), r"$\frac{1}{6}$"),
        (
            "<fldSimple w:instr='HYPERLINK https://example.com/'><r><t>b</t></r></fldSimple>",
            "[b](https://example.com/)",
        ),
        (
            '<r><fldChar w:fldCharType="begin"/></r></p><p><r><t>never closed</t></r>',
            "never closed",
        ),
    ],
    ids=["link", "symbol", "fraction", "simple", "unclosed"],
)
def test_word_fields(body, expected):
    assert load(docx(f"<p>{body}</p>"), format="markdown").content == expected


def members_of(name):
    with ZipFile(SAMPLES / name) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("damage", [None, b"<cut"], ids=["missing", "damaged"])
def test_a_part_that_cannot_be_read_is_named(damage):
    members = members_of("letter.docx") | {"word/footnotes.xml": damage}
    document = load(zipped({name: data for name, data in members.items() if data}))
    assert "High water" in document.content
    assert "/word/footnotes.xml" in document.warnings[0]


def test_a_half_copied_file_is_not_read_as_the_one_embedded_in_it():
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.write(SAMPLES / "book.xlsx", "ppt/embeddings/book.xlsx")
        for name, data in members_of("deck.pptx").items():
            archive.writestr(name, data)
    cut = file.getvalue()[: (SAMPLES / "book.xlsx").stat().st_size + 2000]
    with pytest.raises(ExtractionError) as refusal:
        load(cut)
    assert refusal.value.code == "corrupt"


def test_an_odt_list_continues_the_one_that_it_names():
    members = members_of("letter.odt")
    style = re.search(rb'<text:list [^>]*?(text:style-name="\w+")', members["content.xml"])[1]
    item = b"<text:list-item><text:p>x</text:p></text:list-item></text:list>"
    openings = (b'xml:id="a"', b'xml:id="b"', b'text:continue-list="a" xml:id="c"')
    lists = [b"<text:list %s %s>%s" % (style, opening, item) for opening in openings]
    more = b"".join([*lists, lists[2].replace(b'"a" xml:id="c"', b'"c"'), b"</office:text>"])
    members["content.xml"] = members["content.xml"].replace(b"</office:text>", more)
    assert "1. x\n1. x\n2. x\n3. x" in load(zipped(members)).content


def test_labels_and_their_values_are_read_row_by_row():
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for place, text in enumerate("A 1 B 2 C 3".split()):
        shapes.add_textbox(place % 2 * 5000, place // 2 * 1100, 1000, 1000).text = text
    assert load(saved(deck)).content.split() == "A 1 B 2 C 3".split()


def test_a_deeper_list_on_an_odp_slide_belongs_to_the_item_before_it():
    members = members_of("deck.odp")
    deeper = b"<text:list><text:list-item>%s</text:list-item></text:list>"
    more = b"</text:list>" + deeper % (deeper % b"<text:p>At six</text:p>")
    members["content.xml"] = members["content.xml"].replace(b"</text:list>", more, 1)
    assert "- High water\n  - At six" in load(zipped(members)).content


def test_an_odt_names_a_symbol_font_by_the_declaration_in_its_content():
    members = members_of("letter.odt")
    additions = {
        b"</office:font-face-decls>": b'<style:font-face style:name="F" svg:font-family="Symbol"/>',
        b"</office:automatic-styles>": b'<style:style style:name="Greek">'
        b'<style:text-properties style:font-name="F"/></style:style>',
        b"</office:text>": b'<text:p text:style-name="Greek">abg</text:p>',
    }
    for end, added in additions.items():
        members["content.xml"] = members["content.xml"].replace(end, added + end)
    assert "αβγ" in load(zipped(members)).content


@pytest.mark.parametrize("ending", [b"/>", b"><w:tblPr/></w:style>"])
def test_a_style_that_follows_a_table_style_still_applies(ending):
    members = members_of("letter.docx")
    added = b'<w:style w:type="table" w:styleId="Grid"%s<w:style w:styleId="Secret">' % ending
    added += b"<w:rPr><w:vanish/></w:rPr></w:style></w:styles>"
    members["word/styles.xml"] = members["word/styles.xml"].replace(b"</w:styles>", added)
    runs = b'<w:r><w:t>Shown</w:t></w:r><w:r><w:rPr><w:rStyle w:val="Secret"/></w:rPr><w:t>!</w:t>'
    body = b"<w:body><w:p>%s</w:r></w:p>" % runs
    members["word/document.xml"] = members["word/document.xml"].replace(b"<w:body>", body)
    assert "Shown" in load(zipped(members)).content.splitlines()


def odt_with(paragraphs, entities=""):
    members = members_of("letter.odt")
    doctype = f"?><!DOCTYPE office:document-content [{entities}]>"
    content = members["content.xml"].decode().replace("?>", doctype, 1)
    members["content.xml"] = content.replace("</office:text>", f"{paragraphs}</office:text>")
    return zipped(members)


@pytest.mark.parametrize("attribute", ['xml:id="same"', 'xml:id="1"', 'xmlns:own="urn:büro"'])
def test_an_odt_is_read_despite_faults_that_cost_no_text(attribute):
    paragraphs = f"<text:p {attribute}>Again</text:p>" * 150
    assert load(odt_with(paragraphs)).content.count("Again") == 150
    with pytest.raises(ExtractionError, match="damaged"):
        load(odt_with(paragraphs + "<text:p>"))


def test_an_odt_with_an_undeclared_prefix_is_damaged():
    with pytest.raises(ExtractionError, match="damaged"):
        load(odt_with("<txt:p>Lost</txt:p>"))


def test_an_odt_has_its_own_entities_and_none_from_outside(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    entities = f'<!ENTITY own "Acme"><!ENTITY out SYSTEM "{secret.as_uri()}">'
    assert "By Acme." in load(odt_with("<text:p>By &own;&out;.</text:p>", entities)).content


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([("10", 0), ("-", 8), ("4", 8), (" m", 0)], "10^-4 m"),
        ([("10", 0), ("-", 8), ("1", 8), ("2", 8)], "10^-12"),
        ([("Pier 1", 0), ("2", 6), (" is closed", 6)], "Pier 12 is closed"),
        ([("H", 0), ("2", -6), ("O", 0)], "H₂O"),
        ([("Pier 1", 0), ("2", 2)], "Pier 12"),
        ([("Pier 1", 8), ("2", 8)], "Pier 12"),
        ([("Pier 1", 0), ("2 is closed", 8)], "Pier 12 is closed"),
    ],
)
def test_a_few_characters_that_are_moved_off_the_line_are_a_script(runs, expected):
    run = '<w:r><w:rPr><w:position w:val="{1}"/></w:rPr><w:t xml:space="preserve">{0}</w:t></w:r>'
    assert (
        load(docx(f"<w:p>{''.join(run.format(*each) for each in runs)}</w:p>")).content == expected
    )
