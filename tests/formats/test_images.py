import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageOps

from sitesheaf.formats import ExtractionError, load
from sitesheaf.formats.layout.geometry import Box
from sitesheaf.formats.ocr import ink, tesseract
from support.documents import PROSE, saved, scan

WORDS = " ".join(PROSE).split()


@pytest.mark.parametrize("format", ["PNG", "JPEG", "BMP", "GIF", "WEBP"])
def test_formats(format):
    document = load(saved(scan(), format))
    assert (document.type, document.content.split()) == ("image", WORDS)


def test_every_page_of_a_tiff():
    document = load(saved(scan(PROSE[:2]), "TIFF", save_all=True, append_images=[scan(PROSE[2:])]))
    assert document.content.split() == WORDS
    assert document.content[document.parts[1]["start"] :].startswith(PROSE[2])


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_scan(degrees):
    assert load(saved(scan().rotate(degrees, expand=True), "PNG")).content.split() == WORDS


def test_a_low_resolution_scan():
    assert load(saved(scan().reduce(3), "PNG")).content.lower().split() == [
        word.lower() for word in WORDS
    ]


@pytest.mark.parametrize("printed", ["1.2", "10,382.50", "1203", "38."])
def test_a_point_that_tesseract_left_out_of_a_figure_is_put_back(printed):
    picture, digits = scan([printed]), re.sub(r"\D", "", printed)
    left, top, right, bottom = ImageOps.invert(picture).getbbox()
    found = ink.with_points(np.asarray(picture), Box(left, right, top, bottom), digits)
    assert found == printed.rstrip(".")


@pytest.mark.parametrize(
    ("width", "height", "drop", "found"),
    [
        (4, 4, 0, "11.11"),
        (4, 8, 4, "11,11"),
        (2, 2, 0, "1111"),
        (4, 4, -5, "1111"),
        (4, 4, 5, "1111"),
        (4, 5, 1, "1111"),
    ],
)
def test_a_speck_or_a_doubtful_blot_is_no_point(width, height, drop, found):
    grey = np.full((50, 100), 255, np.uint8)
    for left in (0, 20, 50, 70):
        grey[:30, left : left + 15] = 0
    grey[30 + drop - height : 30 + drop, 40 : 40 + width] = 0
    assert ink.with_points(grey, Box(0, 85, 0, 30), "1111") == found


def test_a_row_of_dots_is_erased_and_small_print_is_not():
    page = Image.new("L", (600, 4000), 255)
    page.paste(scan(PROSE[:1], 14))
    written = page.copy()
    for left in range(20, 580, 14):
        ImageDraw.Draw(page).ellipse((left, 200, left + 5, 205), 0)
    assert ink.without_rules(page)[0].tobytes() == written.tobytes()


def test_a_long_screenshot_keeps_its_small_writing():
    page = Image.new("L", (1700, 7000), 255)
    page.paste(scan(size=60))
    page.paste(scan(PROSE * 2, 14), (0, 1000))
    assert load(saved(page, "PNG")).content.split().count(WORDS[1]) == 3 * WORDS.count(WORDS[1])


@pytest.mark.parametrize("colour", ["black", "white"])
def test_text_on_a_transparent_ground(colour):
    picture = Image.new("RGBA", scan().size, colour)
    picture.putalpha(ImageOps.invert(scan()))
    assert load(saved(picture, "PNG")).content.split() == WORDS


def test_a_picture_without_text_says_so():
    document = load(saved(Image.linear_gradient("L"), "PNG"))
    assert (document.content, document.warnings) == ("", ["It holds no text."])


def test_a_missing_language_names_its_package():
    with pytest.raises(ExtractionError, match=r"install tesseract-(ocr-zzz|lang)") as raised:
        load(saved(scan(), "PNG"), ocr_language="eng+zzz")
    assert raised.value.code == "missing_dependency"


def test_a_script_is_a_language_too(monkeypatch, request):
    listing = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True).stdout
    installed = Path(re.search('"(.*)"', listing)[1])
    Path("script").mkdir()
    Path("script/Latin.traineddata").symlink_to(installed / "eng.traineddata")
    monkeypatch.setenv("TESSDATA_PREFIX", str(Path.cwd()))
    tesseract.installed_languages.cache_clear()
    request.addfinalizer(tesseract.installed_languages.cache_clear)
    for name in ("script/Latin", "Latin"):
        assert load(saved(scan(), "PNG"), ocr_language=name).content.split() == WORDS


def test_a_missing_script_names_its_package():
    with pytest.raises(ExtractionError, match=r"install tesseract-(ocr-script-cher|lang)"):
        load(saved(scan(), "PNG"), ocr_language="script/Cherokee")


@pytest.mark.parametrize("transparent", [65535, 7])
def test_sixteen_bits_with_a_transparent_level(transparent):
    levels = np.asarray(scan(), np.uint16) * 200 + 14535
    data = saved(Image.fromarray(levels), "PNG", transparency=transparent)
    assert load(data).content.split() == WORDS


def test_a_tiff_in_lab_colours():
    neutral = Image.new("L", scan().size, 128)
    assert (
        load(saved(Image.merge("LAB", (scan(), neutral, neutral)), "TIFF")).content.split() == WORDS
    )


def test_the_time_of_the_last_change():
    exif = Image.Exif()
    exif[ExifTags.Base.DateTime] = "2024:03:09 12:30:00"
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.OffsetTime: "+01:00"}
    assert load(saved(scan(), "JPEG", exif=exif)).modified_at == "2024-03-09T12:30:00+01:00"
    assert load(saved(scan(), "JPEG")).modified_at is None


def test_a_second_pass_looks_at_stray_figures_and_white_words_but_not_at_a_photograph():
    def may_hold_words(picture):
        page = Image.new("L", (1700, 2200), 255)
        page.paste(picture, (200, 200))
        return ink.may_hold_words(page)

    assert may_hold_words(scan(["1.", "2.", "3.", "4."]))
    assert may_hold_words(ImageOps.invert(scan(PROSE[:1])))
    patches = np.random.default_rng(0).integers(0, 200, (6, 6), np.uint8)
    assert not may_hold_words(Image.fromarray(patches).resize((600, 600), Image.Resampling.NEAREST))
