import gzip
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from sitesheaf.formats import ExtractionError, load
from sitesheaf.formats.loading import checked_option
from support.documents import SAMPLES, docx, saved, scan, zipped
from support.pdf import pdf

DOCUMENTS = [path for path in sorted(SAMPLES.glob("*.*")) if path.suffix != ".md"]
LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))


def code_of(file, **options):
    with pytest.raises(ExtractionError) as raised:
        load(file, **options)
    return raised.value.code


@pytest.mark.parametrize("sample", DOCUMENTS, ids=lambda path: path.name)
def test_a_truncated_file_is_corrupt(sample):
    Path(sample.name).write_bytes(sample.read_bytes()[: sample.stat().st_size // 5])
    assert code_of(sample.name) == "corrupt"


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("empty.txt", b"", "corrupt"),
        ("a.docx", b"Just some words", "corrupt"),
        ("a.png", saved(scan(), "PNG")[:500], "corrupt"),
        ("a.json", b'{"a": 1,}', "corrupt"),
        ("a.xml", b"<a><b></a>", "corrupt"),
        ("a.bin", bytes(range(256)) * 4, "unsupported_type"),
        ("a.jar", zipped({"META-INF/MANIFEST.MF": "a"}), "unsupported_type"),
        (
            "a.odt",
            zipped({"META-INF/manifest.xml": "opendocument.text <encryption-data>"}),
            "password_required",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_failure_has_its_code(name, data, expected):
    Path(name).write_bytes(data)
    assert code_of(name) == expected


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        (None, lambda: docx(" " * 150_000_000)),
        (None, lambda: gzip.compress(b" " * 150_000_000)),
        (None, lambda: saved(Image.new("1", (20_000, 20_000)), "PNG")),
        ("xml", lambda: f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]><r>&e9;</r>'.encode()),
        ("xml", lambda: b"<a>" * 100_000 + b"</a>" * 100_000),
        ("json", lambda: b"[" * 100_000 + b"]" * 100_000),
        ("rtf", lambda: b"{\\rtf1" + b"{" * 100_000 + b"}" * 100_001),
    ],
    ids=["zip", "gzip", "pixels", "entities", "xml depth", "json depth", "rtf depth"],
)
def test_input_past_a_limit_is_refused(kind, make):
    assert code_of(make(), type=kind) == "too_large"


def test_bad_calls():
    assert code_of("missing.pdf") == "not_found"
    assert code_of(b"text", formatt="text") == code_of(b"text", keep="some") == "bad_option"


@settings(max_examples=150)
@given(st.sampled_from(DOCUMENTS), st.floats(0, 1), st.binary(min_size=1, max_size=4))
def test_damage_raises_nothing_but_our_error(sample, place, junk):
    data = sample.read_bytes()
    start = int(place * len(data))
    with suppress(ExtractionError):
        assert load(data[:start] + junk + data[start + len(junk) :], ocr="never").type


def test_load_imports_only_what_the_file_needs():
    Path("a.pdf").write_bytes(pdf("Text"))
    program = "from sitesheaf.formats import load; import sys; load('a.pdf'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"scrapy", "twisted", "docx", "pdfminer", "ebooklib"}.isdisjoint(modules)


def test_load_takes_the_spellings_of_an_option_that_the_command_line_takes():
    assert checked_option("ocr_language", " ENG, Deu ") == "eng+deu"
    assert load(b"text", ocr_language="ENG", format=" Markdown").content == "text"
    assert code_of(b"text", ocr_language="en") == "bad_option"
