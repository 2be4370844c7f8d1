"""Imports run one way: spiders and pipelines → crawler → formats."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
FORMAT_LIBRARIES = set(
    """PIL docx ebooklib lxml markdown_it numpy odf office_oxide olefile parsel pdfminer pptx
    pypdfium2 pytesseract python_calamine turbohtml""".split()
)
FORBIDDEN = {
    "formats": {"corpus", "crawler", "pipelines", "spiders", "scrapy", "twisted", "sqlite3", "socket"},
    "corpus": {"crawler", "pipelines", "spiders", *FORMAT_LIBRARIES},
    "crawler": {"pipelines", "spiders", *FORMAT_LIBRARIES},
    "pipelines": {"spiders", *FORMAT_LIBRARIES},
    "spiders": {"pipelines", *FORMAT_LIBRARIES},
}


def module_name(file):
    return ".".join(("sitesheaf", *file.relative_to(PROJECT).with_suffix("").parts))


def imported_names(file):
    """Those inside functions too."""
    package = module_name(file).rpartition(".")[0]
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def imported_roots(file):
    return (name.removeprefix("sitesheaf.").partition(".")[0] for name in imported_names(file))


def crawler_imports(depth):
    """Which of the crawler's modules each imports, with names cut to that many parts."""
    files = {module_name(file): file for file in (PROJECT / "crawler").rglob("*.py")}
    graph = defaultdict(set)
    for module, file in files.items():
        for name in imported_names(file):
            target = name if name in files else name.rpartition(".")[0]
            importer, imported = (".".join(each.split(".")[:depth]) for each in (module, target))
            if target in files and importer != imported:
                graph[importer].add(imported)
    return graph


@pytest.mark.parametrize("depth", [3, 4, None], ids=["folders", "subfolders", "files"])
def test_the_crawler_has_no_import_cycle(depth):
    graph = crawler_imports(depth)
    assert len(graph) > 10
    # It raises CycleError, which names the cycle.
    TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_a_layer_imports_only_what_lies_below_it(layer):
    found = {
        (str(file), root)
        for file in (PROJECT / layer).rglob("*.py")
        for root in imported_roots(file)
    }
    assert "formats" in {root for _, root in found}
    assert [pair for pair in found if pair[1] in FORBIDDEN[layer]] == []
