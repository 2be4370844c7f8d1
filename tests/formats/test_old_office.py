"""Word and PowerPoint 97, Office 2003 XML, flat files and passwords."""

import logging
from base64 import encodebytes
from io import BytesIO
from pathlib import Path
from struct import pack
from zipfile import ZipFile

import olefile
import pytest
from msoffcrypto.format.ooxml import OOXMLFile
from msoffcrypto.method import ecma376_agile

from sitesheaf.formats import ExtractionError, load
from support import ppt
from support.documents import SAMPLES

GENERATED, LOCKED = SAMPLES / "generated", SAMPLES / "locked"
# One level, whose paragraphs have bullets.
BULLETED_BODY = ppt.atom(0x0FA3, pack("<HIHI", 1, 1, 1, 0), instance=ppt.BODY)


def test_a_quick_save_replaces_a_slide():
    old, new, other = (ppt.slide(ppt.box(ppt.text(ppt.FREE, t))) for t in ("Old", "New", "Other"))
    assert load(ppt.deck([old, other], resaved=[new])).content == "New\n\nOther"


def test_the_outline_takes_its_bullets_from_the_master_and_its_numbers_from_a_tag():
    slides = [ppt.slide(ppt.from_outline(1, top=200), ppt.from_outline(0))] * 2
    outline = ppt.text(ppt.TITLE, "Steps") + ppt.text(ppt.BODY, "Moor\rPay")
    header = ppt.atom(0x0FAF, pack("<II", ppt.FIRST_SLIDE_ID + 1, ppt.BODY), instance=1)
    # Small letters with a bracket, from the third.
    numbering = ppt.atom(0x0FAC, pack("<I3HII", 0x300_0000, 1, 9, 3, 0, 0))
    info = ppt.container(0x07D0, ppt.tagged(ppt.container(0x0FAE, header, numbering)))
    content = load(ppt.deck(slides, [outline] * 2, info, BULLETED_BODY)).content
    assert content == "Steps\n\n- Moor\n- Pay\n\nSteps\n\nc) Moor\nd) Pay"


def test_styles_and_links_in_a_ppt_count_utf_16_units():
    runs = pack("<IHI", 12, 0, 0) + pack("<II", 5, 0) + pack("<IIh", 1, 0x8_0000, 30)
    runs += pack("<II", 6, 0)
    link = ppt.container(0x0FF2, ppt.atom(0x0FF3, pack("<II8x", 0, 7)))
    link += ppt.atom(0x0FDF, pack("<II", 7, 11))
    target = ppt.atom(0x0FBA, "https://example.com/".encode("utf-16-le"), instance=1)
    links = ppt.container(0x0409, ppt.container(0x0FD7, ppt.atom(0x0FD3, pack("<I", 7)), target))
    words = ppt.text(ppt.FREE, "😀 104 more", ppt.atom(0x0FA1, runs), link)
    document = load(ppt.deck([ppt.slide(ppt.box(words))], document=links), format="markdown")
    assert document.content == "😀 10^4 [more](https://example.com/)"


def test_a_ppt_gives_word_art_its_footer_and_its_masters_text_but_no_prompt_or_hidden_shape():
    art = "Regatta\0".encode("utf-16-le")
    word_art = ppt.shape(ppt.atom(0xF00B, pack("<HI", 0x80C0, len(art)) + art, instance=1))
    hidden = ppt.shape(
        ppt.atom(0xF00B, pack("<HI", 0x03BF, 0x2_0002), instance=1),
        ppt.container(0xF00D, ppt.text(ppt.FREE, "Hidden")),
    )
    number = ppt.box(ppt.text(ppt.FREE, "*", ppt.atom(0x0FD8, bytes(4))))
    footer = ppt.atom(0x0FDA, pack("<HH", 0, 0x20)) + ppt.atom(
        0x0FBA, "Draft".encode("utf-16-le"), 2
    )
    master = ppt.drawing(
        ppt.box(ppt.text(ppt.TITLE, "Click to edit")), ppt.box(ppt.text(ppt.FREE, "Harbour Office"))
    )
    footers = ppt.container(0x0FD9, footer, instance=3)
    data = ppt.deck([ppt.slide(word_art, hidden, number)], document=footers, master=master)
    assert load(data).content == "Regatta\n\nDraft\n\nHarbour Office"


def test_word_art_in_a_group_follows_its_paragraph():
    assert load(GENERATED / "banners.doc.gz").content == "Beside the banners\n\nRegatta\n\nSunday"


def test_a_damaged_slide_is_named():
    document = load(ppt.deck([ppt.atom(0), ppt.slide(ppt.box(ppt.text(ppt.FREE, "Left")))]))
    assert document.content == "Left"
    assert document.warnings == ["Slide 1 is damaged. Get an intact copy."]


@pytest.mark.parametrize(
    ("text", "codec", "language", "character_set"),
    [
        ("Příliš žluťoučký kůň úpěl ďábelské ódy.", "cp1250", 0x0409, 238),
        ("Τα μήλα μαζεύονται τον Σεπτέμβριο.", "cp1253", 0x0408, 0),
        ("りんごは九月に収穫します。", "cp932", 0x0411, 0),
        ("Le café est fermé à l’heure du dîner.", "cp1252", 0x040C, 204),
    ],
    ids=["by its font", "by its language", "two bytes", "an unused font"],
)
def test_the_code_page_of_word_6(text, codec, language, character_set):
    file = BytesIO((SAMPLES / "shown" / "word6-code-page.doc").read_bytes())
    ole = olefile.OleFileIO(file, write_mode=True)
    main = bytearray(ole.openstream("WordDocument").read())
    main[6:8], main[0xA92] = pack("<H", language), character_set
    main[0x300:0x334] = text.encode(codec).ljust(0x34)
    ole.write_stream("WordDocument", bytes(main))
    assert load(file.getvalue()).content == text


@pytest.mark.parametrize(
    ("flat", "packed"),
    [("letter.fodt", "letter.odt"), ("book.fods", "book.ods"), ("deck.fodp", "deck.odp")],
)
def test_a_flat_opendocument_reads_as_its_package_does(flat, packed):
    ours, theirs = load((GENERATED / f"{flat}.gz").read_bytes()), load(SAMPLES / packed)
    assert (ours.type, ours.content, ours.warnings) == (theirs.type, theirs.content, [])
    assert ours.properties["title"] == "Tide tables"


@pytest.mark.parametrize("name", ["letter.docx", "book.xlsx", "deck.pptx"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_flat_opc_reads_as_its_package_does(name, codec):
    kind = {"docx": "wordprocessingml", "xlsx": "spreadsheetml", "pptx": "presentationml"}[
        name[-4:]
    ]
    parts = ""
    with ZipFile(SAMPLES / name) as archive:
        for member in set(archive.namelist()) - {"[Content_Types].xml"}:
            data = archive.read(member)
            held = f"<p:binaryData>{encodebytes(data).decode()}</p:binaryData>"
            if data.startswith(b"<?xml"):
                held = f"<p:xmlData>{data.decode().partition('?>')[2]}</p:xmlData>"
            parts += f'<p:part p:name="/{member}" p:contentType="{kind}.a.main">{held}</p:part>'
    space = "http://schemas.microsoft.com/office/2006/xmlPackage"
    ours = load(f'<p:package xmlns:p="{space}">{parts}</p:package>'.encode(codec))
    theirs = load(SAMPLES / name)
    assert (ours.type, ours.content) == (theirs.type, theirs.content)


WORD_2003 = """<?xml version="1.0"?><?mso-application progid="Word.Document"?>
<w:wordDocument xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml"
 xmlns:wx="http://schemas.microsoft.com/office/word/2003/auxHint"
 xmlns:aml="http://schemas.microsoft.com/aml/2001/core"
 xmlns:o="urn:schemas-microsoft-com:office:office">
<o:DocumentProperties><o:Title>Tide tables</o:Title><o:Author>Ann</o:Author></o:DocumentProperties>
<w:lists><w:listDef w:listDefId="0"><w:lvl w:ilvl="0"><w:start w:val="2"/><w:nfc w:val="4"/>
 <w:lvlText w:val="%1)"/></w:lvl></w:listDef><w:list w:ilfo="1"><w:ilst w:val="0"/></w:list>
</w:lists>
<w:styles><w:style w:styleId="H"><w:name w:val="heading 1"/></w:style></w:styles>
<w:body><wx:sect><wx:sub-section>
<w:p><w:pPr><w:pStyle w:val="H"/></w:pPr><w:r><w:t>Tides</w:t></w:r></w:p>
<w:p><w:pPr><w:listPr><w:ilvl w:val="0"/><w:ilfo w:val="1"/></w:listPr></w:pPr>
 <aml:annotation w:type="Word.Deletion"><aml:content><w:r><w:t>Old</w:t></w:r></aml:content>
 </aml:annotation>
 <aml:annotation w:type="Word.Insertion"><aml:content><w:r><w:t>See </w:t></w:r></aml:content>
 </aml:annotation>
 <w:hlink w:dest="https://example.com/"><w:r><w:t>this</w:t></w:r></w:hlink>
 <w:r><aml:annotation w:type="Word.Comment"><aml:content><w:p><w:r><w:t>Really?</w:t></w:r></w:p>
 </aml:content></aml:annotation></w:r>
 <w:r><w:footnote><w:p><w:r><w:t>Local time.</w:t></w:r></w:p></w:footnote></w:r>
 <w:r><w:pict><w:binData w:name="wordml://1.png">iVBORw0KGgo=</w:binData></w:pict></w:r></w:p>
<w:sectPr><w:hdr w:type="odd"><w:p><w:r><w:t>Header</w:t></w:r></w:p></w:hdr></w:sectPr>
</wx:sub-section></wx:sect></w:body></w:wordDocument>"""


@pytest.mark.parametrize("name", ["a.xml", "a.doc"])
def test_word_2003_xml(name):
    Path(name).write_text(WORD_2003)
    document = load(name)
    assert document.content == "Header\n\nTides\n\nb) See this[1]\n\n[1] Local time."
    assert [section["title"] for section in document.sections] == ["Tides"]
    assert (document.type, document.properties["author"]) == ("word", "Ann")
    assert "[this](https://example.com/)" in load(name, format="markdown").content


EXCEL_2003 = """<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
 xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style>
 <Style ss:ID="child" ss:Parent="p"/>
 <Style ss:ID="long"><NumberFormat ss:Format="[h]:mm"/></Style></Styles>
<Worksheet ss:Name="Fees"><Table><Column ss:Index="3" ss:StyleID="child"/>
<Row><Cell ss:MergeAcross="1"><Data ss:Type="String">007</Data></Cell>
 <Cell><Data ss:Type="Number">0.075</Data><Comment><Data>Too low</Data></Comment></Cell></Row>
<Row><Cell><Data ss:Type="DateTime">2024-03-09T00:00:00.000</Data></Cell>
 <Cell><Data ss:Type="DateTime">1899-12-31T08:30:00.000</Data></Cell>
 <Cell ss:StyleID="long"><Data ss:Type="DateTime">1900-01-01T06:00:00.000</Data></Cell></Row>
<Row><Cell><Data ss:Type="Boolean">1</Data></Cell><Cell ss:Index="3">
 <ss:Data ss:Type="String" xmlns="http://www.w3.org/TR/REC-html40">10<Sup>4</Sup></ss:Data></Cell>
</Row></Table></Worksheet>
<Worksheet ss:Name="Wages"><WorksheetOptions xmlns="urn:schemas-microsoft-com:office:excel">
 <Visible>SheetVeryHidden</Visible></WorksheetOptions></Worksheet></Workbook>"""


def test_excel_2003_xml():
    document = load(EXCEL_2003.encode())
    rows = "007\t\t7.50%\n2024-03-09\t08:30:00\t30:00:00\nTRUE\t\t10^4"
    assert (document.type, document.content) == ("excel", f"Fees\n\n{rows}")
    assert document.warnings == ["The sheet Wages is left out: only a macro can show it."]


def encrypted(name):
    OOXMLFile(BytesIO((SAMPLES / name).read_bytes())).encrypt("anchor", file := BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "password", "expected"),
    [
        ("a.xls", (LOCKED / "orchard.xls").read_bytes, "orchard", "Basket\t40"),
        ("a.doc", (LOCKED / "anchor.doc").read_bytes, "anchor", "The key is under the mat."),
        ("a.docx", (LOCKED / "anchor.docx").read_bytes, "anchor", "North\t12"),
        ("a.xlsx", lambda: encrypted("book.xlsx"), "anchor", "007\t3\t4.5"),
        ("a.pptx", lambda: encrypted("deck.pptx"), "anchor", "Speak slowly"),
        ("a.ppt", lambda: encrypted("deck.pptx"), "anchor", "Speak slowly"),
        (
            "a.ppt",
            lambda: ppt.deck([ppt.slide(ppt.box(ppt.text(ppt.FREE, "Moor")))], password="anchor"),
            "anchor",
            "Moor",
        ),
    ],
    ids=["xls", "doc", "docx", "xlsx", "pptx", "pptx as ppt", "ppt"],
)
def test_a_password_opens_every_office_format_and_logs_nothing(
    name, make, password, expected, caplog
):
    Path(name).write_bytes(make())
    caplog.clear()
    with caplog.at_level(logging.DEBUG):
        assert expected in load(name, password=password).content
    assert [record for record in caplog.records if "msoffcrypto" in record.pathname] == []
    for given, cure in ((None, "Pass its password."), ("other", "The given password is wrong.")):
        with pytest.raises(ExtractionError) as refusal:
            load(name, password=given)
        assert refusal.value.code == "password_required"
        assert refusal.value.message == f"It is encrypted. {cure}"


def test_excels_default_password_needs_neither_a_name_nor_the_right_password():
    data = (SAMPLES / "shown" / "locked-structure.xlsx").read_bytes()
    assert "Ladder\t12" in load(data, password="for another file").content


def test_the_sha_1_encryption_of_office_2010(monkeypatch):
    class OldCipher(ecma376_agile.ECMA376AgileCipherParams):
        def __init__(self):
            super().__init__()
            self.hashName, self.hashSize, self.keyBits = "SHA1", 20, 128

    def padded(data, key, vector, encrypt=ecma376_agile._encrypt_aes_cbc):
        return encrypt(data + bytes(-len(data) % 16), key, vector)

    with monkeypatch.context() as patch:
        patch.setattr(ecma376_agile, "_encrypt_aes_cbc", padded)
        patch.setattr(ecma376_agile, "ECMA376AgileCipherParams", OldCipher)
        data = encrypted("deck.pptx")
    assert b'hashAlgorithm="SHA1"' in data
    assert "Speak slowly" in load(data, password="anchor").content


def test_a_password_opens_a_file_that_has_no_name():
    document = load((LOCKED / "anchor.docx").read_bytes(), password="anchor")
    assert document.type == "word"
    assert "North\t12" in document.content


def test_a_quick_save_that_names_itself_as_the_one_before():
    old, new, other = (ppt.slide(ppt.box(ppt.text(ppt.FREE, t))) for t in ("Old", "New", "Other"))
    file = BytesIO(ppt.deck([old, other], resaved=[new]))
    ole = olefile.OleFileIO(file, write_mode=True)
    stream = bytearray(ole.openstream("PowerPoint Document").read())
    last = stream.rindex(pack("<HH", 0, 0x0FF5))
    stream[last + 16 : last + 20] = pack("<I", last)
    ole.write_stream("PowerPoint Document", bytes(stream))
    assert load(file.getvalue()).content == "New\n\nOther"


@pytest.mark.parametrize(
    ("flags", "expected"), [(0x15, "Moor\n\nMay 2004\n\nDraft"), (0x03, "Moor")], ids=["on", "off"]
)
def test_a_ppt_gives_its_typed_date_and_the_header_of_its_notes(flags, expected):
    def footers(instance, kind, words):
        stated = ppt.atom(0x0FBA, words.encode("utf-16-le"), kind)
        switches = ppt.atom(0x0FDA, pack("<HH", 0, flags))
        return ppt.container(0x0FD9, switches, stated, instance=instance)

    # The empty master serves as the page of notes.
    notes = ppt.container(0x0FF0, ppt.atom(0x03F3, pack("<5I", 2, 0, 0, 9, 0)), instance=2)
    document = notes + footers(3, 0, "May 2004") + footers(4, 1, "Draft")
    slide = ppt.slide(ppt.box(ppt.text(ppt.FREE, "Moor")), notes=9)
    assert load(ppt.deck([slide], document=document)).content == expected


def test_a_damaged_drawing_does_not_cost_a_doc_its_styles(monkeypatch):
    def fail(*_):
        raise OSError("incorrect OLE sector index")

    whole = load(SAMPLES / "letter.doc")
    monkeypatch.setattr("sitesheaf.formats.office.binary.doc_objects._floating_shapes", fail)
    document = load(SAMPLES / "letter.doc")
    assert document.content == whole.content
    assert document.warnings == ["Some of its drawings or objects are damaged, and were not read."]


@pytest.mark.parametrize(("height", "rounding"), [(1, 0), (90, 2)])
def test_the_rows_of_a_ppts_table_stay_apart_however_low_they_are_stored(height, rounding):
    def cell(words, left, top):
        anchor = ppt.atom(0xF00F, pack("<4i", left, top, left + 500, top + height))
        return ppt.container(0xF004, anchor, ppt.container(0xF00D, ppt.text(ppt.FREE, words)))

    table = ppt.container(
        0xF003,
        ppt.shape(ppt.atom(0xF00B, pack("<HI", 0x039F, 1), instance=1)),
        *(cell("Part", 0, 0), cell("Price", 500, rounding)),
        *(cell("Seal", 0, height), cell("12", 500, height)),
    )
    assert load(ppt.deck([ppt.slide(table)])).content == "Part\tPrice\nSeal\t12"
