"""Imports run one way: spiders and pipelines → crawler → corpus → formats."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.util import find_spec, resolve_name
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
FORMAT_LIBRARIES = set(
    """PIL docx ebooklib lxml markdown_it numpy odf office_oxide olefile parsel pdfminer pptx
    pypdfium2 pytesseract python_calamine turbohtml""".split()
)
ABOVE_CORPUS = {"crawler", "pipelines", "spiders", "scrapy", "twisted", "socket"}
FORBIDDEN = {
    "formats": {*ABOVE_CORPUS, "corpus", "sqlite3"},
    # Search by meaning uses NumPy.
    "corpus": {*ABOVE_CORPUS, *FORMAT_LIBRARIES - {"numpy"}},
    "crawler": {"pipelines", "spiders", *FORMAT_LIBRARIES},
    "pipelines": {"spiders", *FORMAT_LIBRARIES},
    "spiders": {"pipelines", *FORMAT_LIBRARIES},
}
IMPORT_AND_LIST_SCRAPY = """
import importlib, sys
for name in sys.argv[1:]:
    importlib.import_module(name)
print(sorted({"scrapy", "twisted"}.intersection(sys.modules)))
"""


def modules(*layers):
    """Each file by its module's name, which for a package ends in `__init__`."""
    return {
        ".".join(("sitesheaf", *file.relative_to(PROJECT).with_suffix("").parts)): file
        for layer in layers
        for file in (PROJECT / layer).rglob("*.py")
    }


def imported_names(module, file):
    """Those inside functions too."""
    package = module.rpartition(".")[0]
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def import_graph(layer, depth):
    """Which of the layer's modules each imports, with names cut to that many parts."""
    files, graph = modules(layer), defaultdict(set)
    for module, file in files.items():
        for name in imported_names(module, file):
            target = name if name in files else name.rpartition(".")[0]
            importer, imported = (".".join(each.split(".")[:depth]) for each in (module, target))
            if target in files and importer != imported:
                graph[importer].add(imported)
    return graph


def scrapy_modules_after_importing(names):
    names = [name.removesuffix(".__init__") for name in names]
    command = [sys.executable, "-c", IMPORT_AND_LIST_SCRAPY, *names]
    return ast.literal_eval(subprocess.check_output(command, text=True))


@pytest.mark.parametrize("layer", ["corpus", "crawler"])
@pytest.mark.parametrize("depth", [3, 4, None], ids=["folders", "subfolders", "files"])
def test_a_layer_has_no_import_cycle(layer, depth):
    graph = import_graph(layer, depth)
    assert len(graph) > 8
    # It raises CycleError, which names the cycle.
    TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_a_layer_imports_only_what_lies_below_it(layer):
    found = {
        (module, name.removeprefix("sitesheaf.").partition(".")[0])
        for module, file in modules(layer).items()
        for name in imported_names(module, file)
    }
    assert "formats" in {root for _, root in found}
    assert [pair for pair in found if pair[1] in FORBIDDEN[layer]] == []


def test_corpus_formats_and_the_workers_load_no_scrapy_even_through_a_library():
    names = [*modules("corpus", "formats")]
    in_workers = "batches", "jobs", "process", "remote", "unpacker"
    names += [f"sitesheaf.crawler.workers.{name}" for name in in_workers]
    if not find_spec("mcp"):
        names.remove("sitesheaf.corpus.mcp_server")
    assert scrapy_modules_after_importing(names) == []
    assert scrapy_modules_after_importing(["sitesheaf.crawler.addon"]) == ["scrapy", "twisted"]


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for module, file in modules(*FORBIDDEN).items():
        for node in ast.parse(file.read_text()).body:
            # Scrapy's convention is a class called Command in each command's module.
            if isinstance(node, ast.ClassDef) and node.name != "Command":
                homes[node.name.lstrip("_")].append(module)
    assert "Record" in homes
    assert {name: found for name, found in homes.items() if len(found) > 1} == {}
