"""The manual's examples, run against the example site."""

import re
import shutil
import subprocess
import sys
from mimetypes import guess_type
from pathlib import Path

import pytest

from sitesheaf.spiders import extract, fetch, files, harvest, links
from support.command import PROGRAM, environment
from support.server import Reply

PROJECT = Path(__file__).parents[2]
EXAMPLE_SITE = PROJECT / "examples" / "site"
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
# Commands that set things up, or that need other machines, are in `console` blocks instead.
BLOCK = re.compile(r"^```(sh|python|toml)\n(.*?)^```", re.S | re.M)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_examples_run(serve, page):
    routes = {
        f"/{file.relative_to(EXAMPLE_SITE)}": Reply(file.read_bytes(), type=guess_type(file)[0])
        for file in EXAMPLE_SITE.rglob("*.*")
    }
    site = serve(routes | {"/": routes["/index.html"]})
    shutil.copytree(EXAMPLE_SITE / "files", "documents")
    variables = environment()
    variables["PATH"] = f"{Path(PROGRAM).parent}:{variables['PATH']}"
    for language, text in BLOCK.findall(page.read_text()):
        text = text.replace("https://example.com", site.origin)
        assert "example." not in text, "an example would request another host"
        if language == "toml":
            Path("jobs.toml").write_text(text)
        else:
            runner = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
            done = subprocess.run([*runner, text], env=variables, capture_output=True, text=True)
            assert done.returncode == 0, f"{text}\n{done.stderr}"


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_every_argument_is_in_the_manual_and_in_the_help():
    manual = (PROJECT / "docs" / "spiders.md").read_text()
    for spider in (
        extract.ExtractSpider,
        fetch.FetchSpider,
        files.FilesSpider,
        harvest.HarvestSpider,
        links.LinksSpider,
    ):
        usage = subprocess.check_output([PROGRAM, "crawl", spider.name, "--help"], text=True)
        for name in spider.arguments.model_fields:
            assert f"`{name}`" in manual
            assert f"\n  {name} " in usage
