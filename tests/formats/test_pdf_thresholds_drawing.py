"""What a PDF's paths and pictures are taken for, and which of them need OCR."""

import zlib

import numpy as np
import pypdfium2
import pytest

from sitesheaf.formats import load
from sitesheaf.formats.layout.geometry import Box
from sitesheaf.formats.layout.sheet import Font, Sheet, Word
from sitesheaf.formats.ocr import page as ocr
from sitesheaf.formats.pdf.annotations import annotations_of
from sitesheaf.formats.pdf.scans import areas_for_ocr, with_scans
from sitesheaf.formats.pdf.sheets import sheet_of
from sitesheaf.formats.pdf.textpage import TextPage
from support.pdf import pdf, text_at
from support.typeset import PARAGRAPH, TEXT, blocks, lines, paragraph

STAMP = text_at(20, 10, "Received")
# About 300 characters, at the top of the page.
TYPED = lines([*TEXT, *TEXT[:2]], 775)


def opened(drawn, size=(612, 792), **parts):
    """Return the page, its sheet and its frame."""
    document = pypdfium2.PdfDocument(pdf(drawn, **parts))
    document[0].set_mediabox(0, 0, *size)
    page = document[0]
    return page, *sheet_of(page, TextPage(page, {}), annotations_of(document, page, 0))


def path(points, paint):
    (x, y), *rest = points
    return f"{x} {y} m {' '.join(f'{x} {y} l' for x, y in rest)} {paint}\n"


def outline(width, height, paint):
    """Draw a rectangle in eight strokes, as a letter's stem is drawn."""
    corners = [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1), (0, 0)]
    return path([(100 + x * width / 2, 100 + y * height / 2) for x, y in corners], paint)


STAIRS = [(100 + (step + 1) // 2 / 10, 100 + step // 2 % 2 * 20) for step in range(4000)]
PATHS = {
    "a thin bar is a rule": ("100 100 100 3 re f\n", "rule"),
    "a thicker one is a shade": ("100 100 100 5 re f\n", "shade"),
    "a white box is nothing": ("1 g 100 100 100 50 re f\n", ""),
    "a frame that is askew is a shape": (
        path([(100, 100), (200, 101), (201, 150), (101, 149)], "s"),
        "shape",
    ),
    "so is a box with a long slanting side": (
        path([(100, 100), (200, 100), (200, 150), (160, 150)], "s"),
        "shape",
    ),
    "short lines with round ends are rules": (
        "".join(f"100 {y} m 117 {y} l 118 {y} 118 {y + 1} 117 {y + 1} c " for y in (100, 150))
        + "f\n",
        "rule",
    ),
    "a small outline is a sign": (outline(12, 4, "S"), "shape"),
    "a larger one is a frame": (outline(24, 24, "S"), "rule"),
    "a tiny square may be a bullet": ("100 100 3 3 re f\n", "shape"),
    "a tiny oblong is a piece of a dotted line": ("100 100 3 2.85 re f\n", ""),
    "a thin outline may be a letter of small print": (outline(0.5, 2, "f"), "shape"),
    "a tall one is only a rule": (outline(1, 60, "f"), "rule"),
    "a plot of thousands of steps has no rules": (path(STAIRS, "S"), "shape"),
}


@pytest.mark.parametrize(("drawn", "expected"), PATHS.values(), ids=PATHS)
def test_paths(drawn, expected):
    own = opened(drawn)[1].drawing
    kinds = {"rule": own.horizontal + own.vertical, "shade": own.shades, "shape": own.shapes}
    assert [kind for kind, found in kinds.items() if found] == expected.split()


def letters(count, height=8, gap=1, spread=1.0):
    """Draw a row of diamonds, of which every other one is wider by `spread`."""
    drawn, x = "", 10
    for index in range(count):
        width, middle = 3.5 + index % 2 * spread, 300 + height / 2
        points = [(x, middle), (x + 2, 300), (x + width, middle), (x + 2, 300 + height)]
        drawn += path(points, "f")
        x += width + gap
    return drawn


OUTLINES = {
    "a few words in outlines need OCR": (letters(16), True),
    "even if their letters are nearly of one width": (letters(16, spread=0.03), True),
    "a row of equal dots does not": (letters(16, spread=0), False),
    "nor do shapes that stand apart": (letters(16, gap=6), False),
    "nor do very tall ones": (letters(16, height=100), False),
    "many shapes on a page without text do": (letters(50, gap=6), True),
    "a logo beside a stamp does not": (STAMP + letters(16), False),
    "a whole line beside a stamp does": (STAMP + letters(70), True),
    "so does a long line below a paragraph": (TYPED + letters(100), True),
}


@pytest.mark.parametrize(("drawn", "expected"), OUTLINES.values(), ids=OUTLINES)
def test_text_in_outlines(drawn, expected):
    assert bool(areas_for_ocr(*opened(drawn))) == expected


def picture(width, height, writing, filled=0.0, line=8):
    """Return pixels, True for white, with these shares in lines of strokes and in a solid bar."""
    pixels = np.ones((height, width), bool)
    left = round(writing * height * width / line)
    for top in range(4, height, line * 3 // 2):
        length = min(left, width)
        pixels[top : top + line, :length] = np.arange(length) % 6 < 3
        left -= length
    pixels[height - round(filled * height) :] = False
    return pixels


def image(pixels, zoom=1):
    rows = np.packbits(pixels.repeat(zoom, axis=1), axis=1).repeat(zoom, axis=0)
    data = zlib.compress(rows.tobytes(), 1).decode("latin-1")
    height, width = (zoom * side for side in pixels.shape)
    return (
        f"<< /Subtype /Image /Width {width} /Height {height} /ColorSpace /DeviceGray"
        f" /BitsPerComponent 1 /Filter /FlateDecode /Length {len(data)} >>\n"
        f"stream\n{data}\nendstream"
    )


def areas(text, *placed, size=(612, 792)):
    """Return what needs OCR. Each image is given with its left, bottom, width and height."""
    drawn = "".join(
        f"q {width} 0 0 {height} {x} {y} cm /p{index} Do Q\n"
        for index, (_, x, y, width, height) in enumerate(placed)
    )
    names = " ".join(f"/p{index} {100 + index} 0 R" for index in range(len(placed)))
    images = [own[0] for own in placed]
    return areas_for_ocr(
        *opened(drawn + text, size, resources=f"/XObject << {names} >>", extra=images)
    )


SCANS = {
    "one line of writing makes a scan": ({"writing": 0.003}, True),
    "an empty sheet is none": ({"writing": 0}, False),
    "a few lines above a photograph make one": ({"writing": 0.032, "filled": 0.2}, True),
    "a photograph's caption does not": ({"writing": 0.01, "filled": 0.2}, False),
    "large print does": ({"writing": 0.1, "line": 24}, True),
}


@pytest.mark.parametrize(("shown", "expected"), SCANS.values(), ids=SCANS)
def test_a_picture_that_fills_a_stamped_page(shown, expected):
    found = areas(text_at(20, 10, "1"), (image(picture(720, 840, **shown)), 0, 40, 600, 700))
    assert [area.height for area in found] == [792] * expected


def test_the_larger_print_of_a_poster_is_writing():
    poster = image(picture(1500, 1500, 0.1, line=24))
    assert areas(STAMP, (poster, 0, 0, 2500, 2500), size=(2500, 2500))


def test_a_scan_that_has_its_text_is_not_read_again():
    assert not areas(TYPED, (image(picture(720, 948, 0.3)), 0, 0, 600, 790))


PICTURES = {
    "a few lines of writing are read": (0.1, 0, True),
    "a chart's labels are not": (0.04, 0, False),
    "a table with a dark band is read": (0.3, 0.1, True),
    "a picture with a large solid part is not": (0.48, 0.23, False),
}


@pytest.mark.parametrize(("writing", "filled", "expected"), PICTURES.values(), ids=PICTURES)
def test_a_picture_among_typed_text(writing, filled, expected):
    assert (
        len(areas(TYPED, (image(picture(360, 300, writing, filled)), 9, 9, 300, 250))) == expected
    )


def test_a_picture_that_lies_just_off_another_is_read_in_its_own_place():
    ground, writing = (image(picture(360, 300, share)) for share in (0, 0.3))
    found = areas(TYPED, (ground, 10, 10, 300, 250), (writing, 11.5, 10, 300, 250))
    assert [area.left for area in found] == [11.5]


def test_not_every_picture_of_a_gallery_is_read():
    writing = image(picture(360, 240, 0.3))
    gallery = [(writing, x, y, 300, 200) for x in (0, 305) for y in (0, 210, 420)]
    assert 0 < len(areas(TYPED, *gallery)) < len(gallery)


@pytest.mark.parametrize(("zoom", "count"), [(2, 1), (24, 0)], ids=["sharp", "vast"])
def test_a_vast_picture_is_not_unpacked(zoom, count):
    assert len(areas(TYPED, (image(picture(360, 300, 0.3), zoom), 9, 9, 300, 250))) == count


@pytest.fixture
def scanned(monkeypatch):
    """Return a function that gives the sheet after a mock OCR, and the picture that OCR got."""

    def run(drawn, area, scan):
        pictures = []
        monkeypatch.setattr(ocr, "read_shown", lambda draw, *_: pictures.append(draw(4)) or scan)
        return with_scans(*opened(drawn), [area], "eng"), pictures[0]

    return run


@pytest.mark.parametrize(("size", "is_apart"), [((200, 203), False), ((203, 200), True)])
def test_a_nearly_square_scan_that_was_turned_is_laid_out_by_itself(scanned, size, is_apart):
    scan = Sheet(*size, [Word(0, 20, 0, 10, "Paid", Font(10))])
    sheet, _ = scanned(STAMP, Box(0, 200, 0, 203), scan)
    assert bool(sheet.insets) == is_apart


@pytest.mark.parametrize(("beside", "darkest"), [("", 255), ("68.4 700 1.2 10 re f\n", 0)])
def test_a_typed_word_is_hidden_from_ocr_and_the_ink_beside_it_is_not(scanned, beside, darkest):
    _, seen = scanned(text_at(72, 700, "Paid", 20) + beside, Box(0, 200, 0, 200), Sheet(200, 200))
    assert seen.getextrema()[0] == darkest


def in_layers(drawn, count, state):
    """Return a PDF whose layers, named by their numbers, are all "ON" or all "OFF"."""
    listed = " ".join(f"{100 + index} 0 R" for index in range(count))
    names = " ".join(f"/n{index} {100 + index} 0 R" for index in range(count))
    return pdf(
        drawn,
        catalog=f"/OCProperties << /OCGs [{listed}] /D << /{state} [{listed}] >> >>",
        resources=f"/Properties << {names} >>",
        extra=[f"<< /Type /OCG /Name (Layer {index}) >>" for index in range(count)],
    )


def test_of_very_many_layers_the_last_are_kept_untried():
    drawn = "".join(
        f"/OC /n{at} BDC {text_at(72, 750 - 14 * at, f'Floor{at}')} EMC\n" for at in range(50)
    )
    words = load(in_layers(drawn, 50, "OFF")).content.split()
    assert "Floor0" not in words
    assert "Floor49" in words


def test_a_layer_that_shows_costs_one_thumbnail_of_its_first_lines(monkeypatch):
    render, drawn = pypdfium2.PdfPage.render, []

    def watched(*arguments, **options):
        bitmap = render(*arguments, **options)
        drawn.append(bitmap.to_numpy().any(axis=(1, 2)))
        return bitmap

    monkeypatch.setattr(pypdfium2.PdfPage, "render", watched)
    load(in_layers(f"/OC /n0 BDC {lines(TEXT * 2, 750, step=130)} EMC\n", 1, "ON"))
    (inked_rows,) = drawn
    assert len(inked_rows) < 792 / 2
    assert not inked_rows[len(inked_rows) * 2 // 3 :].any()


@pytest.mark.parametrize(("megabytes", "is_found"), [(2, True), (80, False)])
def test_a_vast_stream_is_not_unpacked_to_its_damaged_end(megabytes, is_found):
    packer = zlib.compressobj()
    first, later = (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "ab")
    data = (first + later * (megabytes - 1) + b"\xff" * 8).decode("latin-1")
    stream = f"<< /Filter /FlateDecode /Length {len(data)} >>\nstream\n{data}\nendstream"
    assert bool(load(pdf("Tide tables", extra=[stream])).warnings) == is_found


@pytest.mark.parametrize(
    ("colours", "bits", "size"), [("CMYK", 8, 4), ("RGB", 16, 6), ("RGB", 8, 3)]
)
def test_a_picture_in_any_colours_leaves_the_text_readable(colours, bits, size):
    data = zlib.compress(b"\x80" * (300 * 300 * size + 1)).decode("latin-1")
    picture = (
        f"<< /Subtype /Image /Width 300 /Height 300 /ColorSpace /Device{colours}"
        f" /BitsPerComponent {bits} /Filter /FlateDecode /Length {len(data)} >>\n"
        f"stream\n{data}\nendstream"
    )
    page = "q 300 0 0 300 9 9 cm /p Do Q\n" + paragraph(700) + paragraph(600)
    assert blocks(page, resources="/XObject << /p 100 0 R >>", extra=[picture]) == [PARAGRAPH] * 2
