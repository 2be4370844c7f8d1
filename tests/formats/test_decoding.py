"""A byte-order mark decides, then what is stated, and only then a guess."""

import pytest

from sitesheaf.formats.loading import read
from sitesheaf.formats.source import Options, Source


def served(data, media_type="text/plain", charset=""):
    return read(Source(data, media_type=media_type, charset=charset), Options())


@pytest.mark.parametrize(
    ("charset", "text"),
    [("iso-8859-15", "5 €"), ("cp1250", "Plzeň"), ("latin2", "Łódź"), ("shift_jis", "東京")],
)
def test_a_stated_charset_is_obeyed(charset, text):
    document = served(text.encode(charset), charset=charset)
    assert (document.content, document.warnings) == (text, [])


def test_a_byte_order_mark_overrules_the_server():
    assert served("Grüße".encode("utf-8-sig"), charset="latin1").content == "Grüße"


def test_one_bad_byte_costs_one_character():
    data = "Grüße ".encode() + b"\xff" + " aus Köln €".encode()[:-1]
    assert served(data, charset="utf-8").content == "Grüße \ufffd aus Köln \ufffd"


def test_a_guessed_legacy_encoding_is_named():
    assert "windows-1252" in served("Grüße aus Köln".encode("cp1252")).warnings[0]
    assert served("Grüße aus Köln".encode()).warnings == []


def test_a_meta_charset_counts_in_html_alone():
    text = '<meta charset="koi8-r"> Grüße'
    assert served(f"Write {text}".encode()).content == f"Write {text}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1250"])
def test_xhtml_follows_the_rules_of_xml(encoding):
    page = (
        f'<?xml version="1.0" encoding="{encoding}"?><html><head><meta charset="koi8-r"/>'
        '<script src="a.js"/></head><body><p>Plzeň <![CDATA[a<b/>]]></p></body></html>'
    )
    assert served(page.encode(encoding), "application/xhtml+xml").content == "Plzeň a<b/>"


def test_a_declaration_of_utf_16_in_single_bytes_is_not_believed():
    data = '<?xml version="1.0" encoding="utf-16"?><a>Grüße</a>'.encode()
    assert served(data, "application/xml").content == "Grüße"
