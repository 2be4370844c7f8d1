"""Imports run one way: spiders and pipelines → crawler → formats."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
FORMAT_LIBRARIES = set(
    """PIL docx ebooklib lxml markdown_it numpy odf office_oxide olefile parsel pdfminer pptx
    pypdfium2 pytesseract python_calamine turbohtml""".split()
)
FORBIDDEN = {
    "formats": {"crawler", "pipelines", "spiders", "scrapy", "twisted", "sqlite3", "socket"},
    "crawler": {"pipelines", "spiders", *FORMAT_LIBRARIES},
    "pipelines": {"spiders", *FORMAT_LIBRARIES},
    "spiders": {"pipelines", *FORMAT_LIBRARIES},
}


def imported_roots(file):
    package = ".".join(("sitesheaf", *file.relative_to(PROJECT).parent.parts))
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.removeprefix("sitesheaf.").partition(".")[0] for name in names)


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_a_layer_imports_only_what_lies_below_it(layer):
    found = {
        (str(file), root)
        for file in (PROJECT / layer).rglob("*.py")
        for root in imported_roots(file)
    }
    assert "formats" in {root for _, root in found}
    assert [pair for pair in found if pair[1] in FORBIDDEN[layer]] == []
