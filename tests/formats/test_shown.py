"""The text says what the page shows, whichever program wrote the page."""

import json

import pytest

from sitesheaf.formats import load
from support.documents import SAMPLES

SHOWN, GENERATED = SAMPLES / "shown", SAMPLES / "generated"
CASES = [json.loads(line) for line in (SHOWN / "cases.jsonl").read_text("utf-8").splitlines()]
CODE = "def f(x):\n    y = 10\n\n    return y"


def markdown(name):
    return load(GENERATED / name, format="markdown").content


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_each_kind_of_misreading(case):
    text = load(SHOWN / case["file"], **case.get("options", {})).content
    assert [part for part in case.get("contains", []) if part not in text] == []
    assert [part for part in case.get("absent", []) if part in text] == []
    assert [part for part in case.get("once", []) if text.count(part) != 1] == []


@pytest.mark.parametrize("name", ["prism", "highlightjs", "pygments", "hugo", "expressive-code"])
def test_highlighted_code_has_no_line_numbers_or_labels(name):
    lines = load(GENERATED / f"{name}.html").content.split("\n")
    # Hugo's sample has its code twice: numbered in a table, and numbered inline.
    expected = f"{CODE}\n\n{CODE}" if name == "hugo" else CODE
    assert "\n".join(map(str.rstrip, lines)) == expected


@pytest.mark.parametrize("name", ["mathjax-svg", "mathjax-drawn", "katex-drawn"])
def test_a_formula_is_read_back_from_its_drawing(name):
    expected = r"$$x_{0}^{2}+\frac{1}{6}\sqrt[3]{y_{1}}\sum_{i}^{n}\hat{a}$$"
    assert markdown(f"{name}.html") == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mathjax2.html", "So $\\frac{1}{6} x_i$ and  \n$$E=mc^2$$  \nend. $\\frac{1}{7}$"),
        ("mathjax3.html", "So $\\frac{1}{6}x_{i}$ and  \n$$E=mc^{2}$$  \nend."),
    ],
)
def test_a_typeset_formula_appears_once(name, expected):
    assert markdown(name) == expected


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        (
            "mkdocs.html",
            [
                "**Linux**\n\n```\nsudo widget install --system\n```\n\n**Windows**\n\n```\nwidget",
                "Why does it take so long?\n\nEvery block is hashed",
                "The time is $t = n^2 / b$, and in all:\n\n$$T = \\sum_{i=1}^{k} \\frac{n_i}{b}$$",
                'install.py\n\n```\nimport widget\nwidget.run("install")\n```',
                "- [x] Works on Linux\n- [ ] Works on BSD",
            ],
        ),
        (
            "sphinx.html",
            [
                "Inline $a_i * b_i < 3$ and 10^4.",
                "```python\ndef f():\n    return 1\n```",
                "One\n\nfirst\n\nTwo\n\nsecond",
                "**Apples**\n\ngreen\n\n**C**\n\n```c\nint x;\n```",
                "- b. bee\n- c. sea\n- i. one\n- ii. two",
            ],
        ),
        (
            "docusaurus.html",
            [
                "The rise is $\\frac{1}{6} x_i$ here",
                "**Python**\n\nrun.sh\n\n```bash\npip install a\n  a login\n```\n\n**Node**",
                "**npm**\n\nuse npm\n\n**yarn**\n\nuse yarn",
                "- [x] done\n- [ ] not",
            ],
        ),
        ("vitepress.html", ["**npm**\n\n```sh\nnpm i a\n  a go\n```\n\n**pnpm**\n\n```sh\npnpm"]),
        ("asciidoctor.html", ["$x_1 * 2$ 10^4 ~~old~~ new", "$$\\frac{1}{6}$$", "- [ ] not"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_documentation_sites(name, parts):
    text = markdown(name)
    assert [part for part in parts if part not in text] == []


@pytest.mark.parametrize("extension", ["docx", "odt", "rtf.gz", "doc.gz", "pptx", "epub"])
def test_scripts_strikes_lists_and_formulas_in_every_format(extension):
    document = load(GENERATED / f"seeds.{extension}")
    assert "sheds 10^4 seeds of H₂O. Was ~~£480~~ £410." in document.content
    assert "a. Keep left" in document.content
    assert document.modified_at.startswith("2027-01-01T")
    if extension == "doc.gz":
        assert "Equations that are embedded objects were not read (2)" in document.warnings[0]
    else:
        assert "The rise is $h=\\frac{1}{6}R^" in document.content
        assert "\\begin{pmatrix}a&b\\\\c&d\\end{pmatrix}" in document.content.replace(" ", "")


@pytest.mark.parametrize("extension", ["docx", "odt", "rtf.gz", "doc.gz"])
def test_fonts_and_styles_decide_what_a_word_processor_shows(extension):
    content = load(GENERATED / f"seeds.{extension}").content
    assert content.endswith("Give 5 μg, done ✓≤\n\n10^7")
    assert "(iv) Four" in content


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_cells_keep_their_meaning(extension):
    rows = load(GENERATED / f"formats.{extension}").content.split("\n\n")[1].split("\n")
    assert [row.split("\t")[1] for row in rows] == [
        *["02134", "7.5%", "$1,234.50", "-1,234.50 €", "5 kg"],
        *["1234567.891", "0.333333333333333", "12345.678", "1.5"],
        *["(555) 123-4567", "2024-03-01", "$(5.00)", "2.5M", "TRUE", "7"],
        *["10^4 μg", "~~480~~", "✓"],
    ]


@pytest.mark.parametrize("name", ["order.odp", "order.ppt.gz"])
def test_slides_are_read_by_position(name):
    assert load(GENERATED / name).content == load(SHOWN / "slide-shape-order.pptx").content
