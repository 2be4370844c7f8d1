"""The manual's examples, run against the example site. `support.manual` has the rules."""

import re
import shutil
import subprocess
from dataclasses import fields
from mimetypes import guess_type
from pathlib import Path

import pytest
from scrapy.settings import default_settings

from sitesheaf import Record, Result
from sitesheaf.crawler import settings
from sitesheaf.formats.errors import ErrorCode
from sitesheaf.spiders import actions, files, harvest
from support.command import PROGRAM
from support.manual import Example, examples, missing_line, run
from support.server import Reply, titled

PROJECT = Path(__file__).parents[2]
EXAMPLE_SITE = PROJECT / "examples" / "site"
PAGES = [
    PROJECT / "README.md",
    PROJECT / "CONTRIBUTING.md",
    *sorted((PROJECT / "docs").glob("*.md")),
]
RELEASED = (PROJECT / "tests" / "samples" / "manual-0.1.0.md").read_text().split("\n## ")[1:]


@pytest.fixture
def origin(serve):
    """Of the example site. It has a wiki too, and its files are in the folder `documents`."""
    routes = {
        f"/{file.relative_to(EXAMPLE_SITE)}": Reply(file.read_bytes(), type=guess_type(file)[0])
        for file in EXAMPLE_SITE.rglob("*.*")
    }
    shutil.copytree(EXAMPLE_SITE / "files", "documents")
    wiki = titled("Dogs in the office", "A dog is welcome at work, if it stays on its lead.")
    return serve(routes | {"/": routes["/index.html"], "/wiki/": wiki}).origin


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page.read_text())], ids=lambda page: page.name
)
def test_examples_give_the_output_that_is_shown(origin, page):
    for example in examples(page.read_text()):
        run(example, origin)


def test_the_manuals_pipeline_works_for_every_spider(origin):
    for example in examples((PROJECT / "docs" / "extending.md").read_text()):
        if example.file_name:
            run(example, origin)
    script = """
        sitesheaf extract https://example.com/visiting.html --selector p | grep -o 'channel ██'
        sitesheaf links https://example.com/ -O links.csv
        sitesheaf metadata https://example.com/ -O metadata.csv
        sitesheaf files documents -O documents.jsonl
    """
    run(Example("sh", script, "channel ██\nWrote 4 items to documents.jsonl", None, 0), origin)


@pytest.mark.parametrize("page", RELEASED, ids=lambda page: page.partition("\n")[0])
def test_the_released_examples_still_work(origin, page):
    assert examples(page)
    for example in examples(page):
        run(example, origin)


@pytest.mark.parametrize(
    ("expected", "missing"),
    [
        ("8 ok, in …\n…\n  pdf:   1 ok", None),
        ("8 ok", "8 ok"),
        ("9 ok, …", "9 ok, …"),
        ("pdf: 1 ok\n8 ok, …", "8 ok, …"),
    ],
)
def test_output_is_matched_line_by_line_and_in_order(expected, missing):
    assert missing_line(expected, "8 ok, in 0.7s\nhtml: 7 ok\n pdf: 1 ok\n") == missing


@pytest.mark.parametrize(
    "script", ["echo '  /a [corrupt] Cut'", ": -O empty.csv >empty.csv", "exit 1"]
)
def test_an_example_that_goes_wrong_is_noticed(script):
    with pytest.raises(AssertionError):
        run(Example("sh", script, "", None, 0), "http://127.0.0.1")


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_links_between_pages_lead_somewhere():
    for page in [*PAGES, PROJECT / "CHANGELOG.md"]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (PROJECT / "README.md").read_text()
    assert [
        page.name for page in PAGES[1:] if f"{page.relative_to(PROJECT)}) |" not in readme
    ] == []


@pytest.mark.parametrize("page", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_the_files_and_names_that_contributors_are_sent_to_exist(page):
    folders = "corpus crawler formats pipelines spiders tests".split()
    paths = [path for folder in folders for path in (PROJECT / folder).rglob("*.py")]
    source = "".join(
        path.read_text() for path in paths if "tests" not in path.relative_to(PROJECT).parts
    )
    text = (PROJECT / page).read_text()
    file_names = re.findall(r"`([\w/]+\.py)`", text)
    assert file_names
    assert [name for name in file_names if not any(path.match(name) for path in paths)] == []
    for owner, method in re.findall(r"`([A-Z][a-z]\w+)\.([a-z_]+)`", text):
        assert re.search(rf"^class {owner}\b(?:(?!^class ).)*? def {method}\(", source, re.S | re.M)


def test_every_argument_is_in_the_manual_and_in_the_help():
    manual = (PROJECT / "docs" / "spiders.md").read_text()
    for spider in (
        actions.ExtractSpider,
        actions.FetchSpider,
        files.FilesSpider,
        harvest.HarvestSpider,
        actions.LinksSpider,
    ):
        usage = subprocess.check_output([PROGRAM, "crawl", spider.name, "--help"], text=True)
        for name in spider.arguments.model_fields:
            assert f"`{name}`" in manual
            assert f"\n  {name} " in usage


def test_every_field_and_error_code_is_in_the_manual():
    manual = (PROJECT / "docs" / "feeds.md").read_text()
    names = [*(field.name for field in (*fields(Record), *fields(Result))), *ErrorCode]
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_the_manual_lists_our_own_settings_and_no_unknown_one():
    ours, scrapys = (set(filter(str.isupper, vars(each))) for each in (settings, default_settings))
    page = (PROJECT / "docs" / "settings.md").read_text().partition("## Environment")[0]
    listed = set(re.findall(r"`([A-Z_]+)`", page))
    assert listed - scrapys == ours - scrapys - {"ADDED_EXPORTERS"}
