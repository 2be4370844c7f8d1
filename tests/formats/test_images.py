import pytest
from PIL import Image, ImageOps

from sitesheaf.formats import ExtractionError, load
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


@pytest.mark.parametrize("ink", ["black", "white"])
def test_text_on_a_transparent_ground(ink):
    picture = Image.new("RGBA", scan().size, ink)
    picture.putalpha(ImageOps.invert(scan()))
    assert load(saved(picture, "PNG")).content.split() == WORDS


def test_a_picture_without_text_says_so():
    document = load(saved(Image.linear_gradient("L"), "PNG"))
    assert (document.content, document.warnings) == ("", ["It holds no text."])


def test_a_missing_language_names_its_package():
    with pytest.raises(ExtractionError, match=r"install tesseract-(ocr-zzz|lang)") as raised:
        load(saved(scan(), "PNG"), ocr_language="eng+zzz")
    assert raised.value.code == "missing_dependency"
