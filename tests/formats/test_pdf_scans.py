from io import BytesIO

import pypdfium2
import pytest
from PIL import Image, ImageOps

from sitesheaf.formats import ExtractionError, load
from sitesheaf.formats.ocr import tesseract
from support.documents import PROSE, SAMPLES, saved, scan
from support.pdf import column, pdf, text_at

TYPED = [f"Typed line {name} holds l1I0O, which no scan would get right." for name in "abcde"]


def text_then_scan():
    document = pypdfium2.PdfDocument(pdf("Typed l1I0O"))
    document.import_pages(pypdfium2.PdfDocument(saved(scan(), "PDF", resolution=200)))
    document.save(file := BytesIO())
    return file.getvalue()


def test_only_the_scanned_page_goes_through_ocr():
    assert load(text_then_scan()).content.split() == ["Typed", "l1I0O", *" ".join(PROSE).split()]


def test_without_ocr_a_scan_is_never_silently_empty():
    mixed = load(text_then_scan(), ocr="never")
    assert mixed.content == "Typed l1I0O"
    assert "Scanned pages were not read (2)" in mixed.warnings[0]
    with pytest.raises(ExtractionError, match="Only OCR"):
        load(saved(scan(), "PDF"), ocr="never")


def with_picture(page, picture, width, height):
    """The picture lies in a form object, as it does in a file that was stamped."""
    document = pypdfium2.PdfDocument(pdf(page))
    source = pypdfium2.PdfDocument(saved(picture, "PDF", resolution=72, quality=95))
    form = source.page_as_xobject(0, document).as_pageobject()
    matrix = pypdfium2.PdfMatrix().scale(width / picture.width, height / picture.height)
    form.transform(matrix.translate(20, 40))
    first = document[0]
    first.insert_obj(form)
    first.gen_content()
    return saved(document)


def test_a_scan_under_a_stamp():
    sheet = Image.new("L", (1140, 1400), 255)
    sheet.paste(scan(), (100, 200))
    content = load(with_picture(text_at(72, 20, "Received l1I0O"), sheet, 570, 700)).content
    assert content.split() == [*" ".join(PROSE).split(), "Received", "l1I0O"]


def test_a_picture_of_text_among_typed_text():
    data = with_picture("".join(column(72, TYPED)), scan(), 448, 160)
    assert load(data).content.split() == " ".join(TYPED + PROSE).split()
    unread = load(data, ocr="never")
    assert unread.content.split() == " ".join(TYPED).split()
    assert unread.warnings[0].startswith("Pictures of text were not read (1)")


def test_a_photograph_needs_no_ocr():
    photograph = Image.effect_mandelbrot((800, 600), (-2, -1, 1, 1), 50)
    data = with_picture("".join(column(72, TYPED)), photograph, 400, 300)
    assert load(data, ocr="never").warnings == []


@pytest.mark.parametrize("degrees", [0, 1.5])
def test_a_scan_has_its_headings_and_tables(degrees):
    page = pypdfium2.PdfDocument(SAMPLES / "pdf/guide-untagged.pdf")[1]
    picture = page.render(3, grayscale=True).to_pil().crop((0, 150, 1800, 680))
    picture = picture.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255)
    content = load(saved(picture, "PDF", resolution=216, quality=95), format="markdown").content
    assert content.startswith("# Depths\n\n| Quay | Metres |  |\n")
    assert "| North | 1.2 | 4.5 |" in content


@pytest.fixture
def shown(monkeypatch):
    """The sizes of the pictures that Tesseract is asked to read as pages."""
    sizes, recognise = [], tesseract.pytesseract.image_to_pdf_or_hocr

    def watched(picture, language, flags, **options):
        sizes.extend([picture.size] * ("--psm" not in flags))
        return recognise(picture, language, flags, **options)

    monkeypatch.setattr(tesseract.pytesseract, "image_to_pdf_or_hocr", watched)
    return sizes


def letter(dpi, *paragraphs):
    """Return a scanned sheet. Each paragraph is its lines and their size in points."""
    sheet, top = Image.new("L", (round(8.5 * dpi), 11 * dpi), 255), dpi
    for lines, points in paragraphs:
        paragraph = scan(lines, round(points * dpi / 72))
        sheet.paste(paragraph, (dpi, top))
        top += paragraph.height
    return sheet


@pytest.mark.parametrize(
    ("dpi", "format", "stated"), [(300, "PDF", 300), (600, "PNG", 600), (200, "PDF", 72)]
)
def test_ordinary_type_is_read_once_at_about_200_dpi_and_narrowed(shown, dpi, format, stated):
    data = saved(letter(dpi, (PROSE * 2, 11)), format, resolution=stated)
    assert load(data).content.split() == " ".join(PROSE * 2).split()
    ((width, height),) = shown
    assert 2200 <= height <= 2340
    assert width / height < 0.95 * 8.5 / 11


def test_condensed_type_is_not_narrowed(shown):
    sheet = letter(300, (PROSE * 4, 11)).resize((1700, 3300))
    load(saved(sheet, "PDF", resolution=300))
    assert shown == [(1134, 2200)]


def test_a_page_with_small_print_is_read_at_300_dpi(shown):
    data = saved(letter(300, (PROSE * 2, 11), (PROSE * 3, 5.5)), "PDF", resolution=300)
    assert load(data).content.split() == " ".join(PROSE * 5).split()
    assert [height for _, height in shown] == [3300]


def test_white_writing_on_a_dark_page():
    data = saved(ImageOps.invert(letter(300, (PROSE, 11))), "PDF", resolution=300)
    assert load(data).content.split() == " ".join(PROSE).split()
