import csv
import json
import plistlib
from io import StringIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.formats import load
from support.documents import SAMPLES, zipped


def load_as(name, content, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load(name, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_kept_as_it_is(encoding):
    text = "Grüße aus Köln\n\n  Zoë schreibt “hallo”,\nund geht.\n\nEnde\n"
    document = load_as("meeting_notes.txt", text.replace("\n", "\r\n").encode(encoding))
    assert document.content == text
    assert [document.properties[name] for name in ("title", "abstract", "author")] == [
        "Grüße aus Köln",
        "Zoë schreibt “hallo”, und geht.",
        "",
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Harbour_Tide_Tables_2024.txt", ["Harbour", "Tide Tables", "2024"]),
        ("Harbour Office - Tides (1899).md", ["Harbour Office", "Tides", "1899"]),
        ("港务局_潮汐表_2024.txt", ["港务局", "潮汐表", "2024"]),
        ("meeting_notes_2024.txt", ["", "First line", "2024"]),
        ("rfc2045.txt", ["", "First line", ""]),
    ],
)
def test_what_a_name_says(name, expected):
    properties = load_as(name, "First line").properties
    assert [properties[key] for key in ("author", "title", "year")] == expected


def test_markdown_loses_its_markup_and_keeps_its_code():
    source = "---\nauthor: Office\n---\n# Tides\n\nAt *six*, [see](a.md).\n\n```\nx = a*b*c\n```\n"
    document = load_as("a.md", source)
    assert document.content == "Tides\n\nAt six, see.\n\nx = a*b*c"
    assert [document.properties[name] for name in ("title", "abstract", "author")] == [
        "Tides",
        "At six, see.",
        "Office",
    ]
    assert load("a.md", format="markdown").content == source


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a;b\r\n1,5;007\r\n\r\n2,5;x", "a\tb\n1,5\t007\n2,5\tx"),
        ("1,5;2,5\n3,5;4,5", "1,5\t2,5\n3,5\t4,5"),
        ('Fees, by berth\n\na|b\n"x|y"|"1\n2"\nc|d', "Fees, by berth\n\na\tb\nx|y\t1 2\nc\td"),
        ("sep=;\na,b;c", "a,b\tc"),
        ('a, b\n"x, y", 2', "a\tb\nx, y\t2"),
        ('a,b\n"5 inch,1\nc,2', 'a\tb\n"5 inch\t1\nc\t2'),
        ("name\n\x1b[32mgreen\x1b[0m", "name\ngreen"),
    ],
)
def test_csv_as_people_save_it(source, expected):
    assert load(source.encode(), type="CSV").content == expected


cells = st.text('ab1 ,;|"', max_size=5).map("x{}".format)


@given(st.lists(st.lists(cells, min_size=3, max_size=3), min_size=3), st.sampled_from(",;\t|"))
def test_csv_values_are_untouched_whatever_the_separator(rows, separator):
    csv.writer(file := StringIO(), delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    content = load(file.getvalue().encode(), type="csv").content
    assert [line.split("\t") for line in content.split("\n")] == rows


texts = st.text('aé"\\{}[]:, \n', max_size=5)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
)


@given(values)
def test_json_is_indented_as_the_standard_library_would(value):
    content = load(json.dumps(value).encode(), type="json").content
    assert content == json.dumps(value, indent=2, ensure_ascii=False)


def test_json_keeps_numbers_and_keys_as_written():
    assert (
        load(b'{"b":1.10,"a":1E400,"b":2}').content == '{\n  "b": 1.10,\n  "a": 1E400,\n  "b": 2\n}'
    )


def test_xml_text_nodes_are_separated_and_nothing_outside_is_read():
    secret = Path("secret.txt").resolve()
    secret.write_text("hush")
    source = (
        f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY out SYSTEM "{secret.as_uri()}">'
        '<!ENTITY own "ours">]><r><a>one</a><a>two</a><!-- no --><p>H<sub>2</sub>O<x>is</x>'
        "&own;&out;, caf&eacute;</p><c><![CDATA[<raw>]]></c></r>"
    )
    assert load(source.encode()).content == "one\n\ntwo\n\nH₂O is ours, café\n\n<raw>"


def test_epub_follows_its_spine_and_survives_a_missing_picture():
    container = (
        '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles><rootfile'
        ' full-path="b/p.opf" media-type="application/oebps-package+xml"/></rootfiles></container>'
    )
    items = "".join(
        f'<item id="{name}" href="{name}.xhtml" media-type="application/xhtml+xml"/>'
        for name in "ab"
    )
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf"><metadata xmlns:dc="http://purl.org/dc/'
        'elements/1.1/"><dc:title>Tides</dc:title><dc:creator>Office</dc:creator><dc:date>2020'
        f"</dc:date><dc:subject>Sea</dc:subject></metadata><manifest>{items}"
        '<item id="i" href="gone.png" media-type="image/png"/></manifest>'
        '<spine><itemref idref="b"/><itemref idref="a"/></spine></package>'
    )
    members = {"META-INF/container.xml": container, "b/p.opf": package}
    document = load(zipped(members | {"b/a.xhtml": "<h1>Ebb</h1>", "b/b.xhtml": "<h1>Flood</h1>"}))
    assert document.content == "Flood\n\nEbb"
    assert document.parts == [{"label": "Flood", "start": 0}, {"label": "Ebb", "start": 7}]
    found = [document.properties[name] for name in ("title", "author", "year", "keywords")]
    assert found == ["Tides", "Office", "2020", ["Sea"]]


def test_a_web_archive_gives_its_main_resource():
    resource = {
        "WebResourceData": "<title>Saved | Site</title><p>Café".encode("latin-1"),
        "WebResourceTextEncodingName": "ISO-8859-1",
        "WebResourceURL": "https://example.com/a",
    }
    document = load(plistlib.dumps({"WebMainResource": resource}, fmt=plistlib.FMT_BINARY))
    assert (document.content, document.properties["url"]) == ("Café", "https://example.com/a")
    assert document.properties["title"] == "Saved | Site"


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_markdown_has_sections_and_keeps_its_tex(format):
    source = "---\nlastmod: 2024-03-09\n---\n# A *b*\n\n```\n# no\n```\n\nC\n-\n\n$\\{a_1\\} *b*$\n"
    document = load(source.encode(), type="markdown", format=format)
    assert [(s["title"], s["level"], s["anchor"]) for s in document.sections] == [
        ("A b", 1, None),
        ("C", 2, None),
    ]
    assert [document.content[s["start"] :].lstrip("# ")[0] for s in document.sections] == ["A", "C"]
    assert "$\\{a_1\\} *b*$" in document.content
    assert document.modified_at.startswith("2024-03-09")


def test_xml_keeps_powers_and_formulas():
    math = '<math xmlns="http://www.w3.org/1998/Math/MathML"><msqrt><mn>2</mn></msqrt></math>'
    source = f'<?xml version="1.0"?><p>10<sup>7</sup> cells, {math}</p>'
    assert load(source.encode()).content == "10^7 cells, $\\sqrt{2}$"


def test_an_epub_chapter_follows_xml_and_its_style_sheet():
    with ZipFile(SAMPLES / "generated" / "seeds.epub") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    chapter = members["EPUB/text/ch001.xhtml"].decode().replace("UTF-8", "UTF-16")
    chapter = chapter.replace("<sup>4</sup>", '<span class="up">4</span>')
    members["EPUB/text/ch001.xhtml"] = chapter.encode("utf-16")
    members["EPUB/styles/stylesheet1.css"] = "span.up { vertical-align: super }"
    assert "10^4 seeds of H₂O. Was ~~£480~~" in load(zipped(members)).content


def test_a_typed_csv_may_have_no_space_before_a_quote():
    assert load(b'a, b, c\n1, 2,"x; y"', type="csv").content == "a\tb\tc\n1\t2\tx; y"


@pytest.mark.parametrize("rule", ["", "=====\n", "* * *\n\n_____\n"])
def test_a_rule_above_a_texts_title_is_not_the_title(rule):
    properties = load_as("a.txt", f"{rule}Tides\n=====\n\nThey turn twice a day.\n").properties
    assert (properties["title"], properties["abstract"]) == ("Tides", "They turn twice a day.")
