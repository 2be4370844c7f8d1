"""What a document shows of other files is read: sheets, and pictures that are mostly writing."""

import random
from io import BytesIO
from zipfile import ZipFile

import docx
import openpyxl
import pptx
import pytest
from docx.shared import Inches
from odf import draw, opendocument, text
from openpyxl.chart import BarChart
from PIL import Image, ImageDraw
from pptx.enum.shapes import PROG_ID

from sitesheaf.formats import ExtractionError, load
from sitesheaf.formats.loading import read_properties
from sitesheaf.formats.ocr import tesseract
from sitesheaf.formats.source import Source
from support import documents
from support.documents import PROSE, SAMPLES, saved, scan, zipped

SCAN = saved(scan(), "PNG")
NOISE = Image.frombytes("RGB", (40, 30), random.Random(1).randbytes(3600))
PHOTOGRAPH = saved(NOISE.resize((1600, 1200), Image.Resampling.BICUBIC), "JPEG")


@pytest.mark.parametrize("ending", ["docx", "odt", "doc.gz", "fodt.gz", "odp", "ppt.gz"])
def test_an_embedded_sheet_stands_in_its_place(ending):
    document = load(SAMPLES / "generated" / f"inset.{ending}")
    after = "" if ending in ("odp", "ppt.gz") else "\n\nAfter it"
    assert document.content == f"Before the sheet\n\nBerth\tBoats\nNorth\t12{after}"
    assert document.warnings == []


def members_of(data):
    with ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def slide_with(data, is_icon=False):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    frame = shapes.add_ole_object(BytesIO(data), PROG_ID.XLSX, 0, 0)
    frame.element.find(".//{*}oleObj").set("showAsIcon", str(int(is_icon)))
    return saved(deck)


def test_only_the_shown_cells_of_an_embedded_workbook_are_read():
    book = openpyxl.Workbook()
    book.active["A1"] = "Wages"
    book.active = sheet = book.create_sheet()
    for row in (["Note"], ["", "Berth", "Boats", "Margin"], ["", "North", 12, 0.4], ["", "Sum"]):
        sheet.append(row)
    members = members_of(saved(book))
    window = b'<oleSize ref="B2:C3"/></workbook>'
    members["xl/workbook.xml"] = members["xl/workbook.xml"].replace(b"</workbook>", window)
    assert load(slide_with(zipped(members))).content == "Berth\tBoats\nNorth\t12"
    assert load(slide_with(zipped(members), is_icon=True)).content == ""


def test_a_damaged_object_gives_a_warning():
    document = load(slide_with((SAMPLES / "book.xlsx").read_bytes()[:2000]))
    assert document.warnings[0].startswith("An object inside it was not read. It is damaged")


def test_files_inside_files_end_at_a_depth():
    data = b"Innermost"
    for level in range(6):
        reference = 'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
        body = f'<p><r><t>{level}</t></r></p><altChunk {reference} r:id="r"/>'
        members = members_of(documents.docx(body))
        links = members["w/_rels/main.xml.rels"].replace(b"/styles", b"/aFChunk")
        data = zipped(members | {"w/_rels/main.xml.rels": links, "w/missing.xml": data})
    document = load(data)
    assert document.content.split() == ["5", "4", "3"]
    assert "nested over 3 deep" in document.warnings[0]


def word(picture, typed="Typed", inches=7):
    document = docx.Document()
    document.add_paragraph(typed)
    document.add_picture(BytesIO(picture), Inches(inches))
    return saved(document)


def slides(picture, typed="Typed", inches=7, top=5, crop=0):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_textbox(0, Inches(1), Inches(5), Inches(1)).text = typed
    shape = shapes.add_picture(BytesIO(picture), 0, Inches(top), Inches(inches))
    shape.crop_bottom, shape.height = crop, round(shape.height * (1 - crop))
    return saved(deck)


def opendocument_with(picture, typed="Typed", inches=7, is_slide=False):
    document = (
        opendocument.OpenDocumentPresentation if is_slide else opendocument.OpenDocumentText
    )()
    frame = draw.Frame(width=f"{inches}in", height=f"{inches * 0.36}in", x="0in", y="5in")
    frame.addElement(draw.Image(href=document.addPictureFromString(picture, "image/png")))
    if is_slide:
        document.presentation.addElement(page := draw.Page(masterpagename="Default"))
        page.addElement(words := draw.Frame(width="5in", height="1in", x="0in", y="1in"))
        words.addElement(box := draw.TextBox())
        box.addElement(text.P(text=typed))
        page.addElement(frame)
    else:
        document.text.addElement(paragraph := text.P(text=typed))
        paragraph.addElement(frame)
    return saved(document)


def opendocument_slide(*arguments, **options):
    return opendocument_with(*arguments, **options, is_slide=True)


each_format = pytest.mark.parametrize("make", [word, slides, opendocument_with, opendocument_slide])


@each_format
def test_a_large_picture_of_writing_is_read_in_its_place(make):
    assert load(make(SCAN)).content.split() == ["Typed", *" ".join(PROSE).split()]


@each_format
def test_without_ocr_a_picture_of_writing_is_named_and_a_photograph_or_logo_is_not(make):
    document = load(make(SCAN), ocr="never")
    assert (document.content, document.is_partial) == ("Typed", False)
    assert document.warnings == [
        "Pictures of text were not read (1). Only OCR can read it. Leave out ocr=never."
    ]
    assert load(make(PHOTOGRAPH), ocr="never").warnings == []
    assert load(make(SCAN, inches=2), ocr="never").warnings == []


@each_format
def test_a_file_that_is_only_a_scan_needs_ocr(make):
    with pytest.raises(ExtractionError) as refusal:
        load(make(SCAN, typed="", inches=5), ocr="never")
    assert refusal.value.code == "ocr_required"


def test_without_tesseract_the_rest_is_read_and_counts_as_partial(monkeypatch):
    monkeypatch.setenv("PATH", "")
    tesseract.installed_languages.cache_clear()
    document = load(word(SCAN))
    assert (document.content, document.is_partial) == ("Typed", True)
    assert "Install Tesseract" in document.warnings[0]


def test_a_picture_under_typed_text_is_a_background():
    assert load(slides(SCAN, typed="Typed " * 40, top=0), ocr="never").warnings == []


def test_what_is_cropped_away_is_not_read():
    data = slides(saved(scan(PROSE * 2), "PNG"), crop=0.53, inches=6)
    assert load(data).content.count("Visiting boats") == 1


def test_the_properties_of_a_file_that_is_only_a_scan_need_no_ocr(monkeypatch):
    monkeypatch.setattr(tesseract, "require", pytest.fail)
    assert read_properties(Source(word(SCAN, typed=""), "Notice.docx"))["title"] == "Notice"


def test_an_embedded_chart_does_not_give_the_sheets_behind_it():
    book = openpyxl.Workbook()
    book.active["A1"] = "Wages"
    book.create_chartsheet().add_chart(BarChart())
    book.active = 1
    assert load(slide_with(saved(book))).content == ""


def test_hidden_rows_and_columns_of_an_embedded_sheet_are_not_read():
    book = openpyxl.Workbook()
    for row in (["Berth", "Margin", "Boats"], ["Private", 1, 2], ["North", 0.4, 12]):
        book.active.append(row)
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["B"].hidden = True
    for data in (saved(book), (SAMPLES / "generated" / "hidden-cells.xls").read_bytes()):
        assert load(slide_with(data)).content == "Berth\tBoats\nNorth\t12"


def test_when_tesseract_fails_the_rest_is_read_and_counts_as_partial(monkeypatch):
    def fail(*_, **__):
        raise tesseract.pytesseract.TesseractError(-9, "Killed")

    monkeypatch.setattr(tesseract.pytesseract, "image_to_pdf_or_hocr", fail)
    document = load(word(SCAN))
    assert (document.content, document.is_partial) == ("Typed", True)
    with pytest.raises(ExtractionError, match="Killed"):
        load(word(SCAN, typed=""))


def test_a_chart_that_fills_a_slide_under_its_title_is_not_a_scan():
    chart = scan().convert("L")
    chart = chart.crop((0, 0, chart.width, chart.width * 2 // 3))
    ImageDraw.Draw(chart).rectangle((0, chart.height // 4, *chart.size), fill="white")
    ImageDraw.Draw(chart).rectangle(
        (100, chart.height // 2, chart.width // 2, chart.height), "grey"
    )
    picture = saved(chart, "PNG")
    assert load(slides(picture, inches=8, top=2), ocr="never").warnings == []
    with pytest.raises(ExtractionError, match="Only OCR"):
        load(slides(picture, typed="", inches=8, top=2), ocr="never")
