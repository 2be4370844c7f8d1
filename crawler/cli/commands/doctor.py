"""`doctor`: which outside programs are present, and how to install the rest."""

import argparse
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from typing import NamedTuple

from scrapy.commands import ScrapyCommand

from ....corpus.extras import install_extra
from ....formats import ExtractionError
from ....formats.programs import CHROMIUM, TESSERACT, install_command, language_pack
from ...browser.chromium import find_chromiums, has_playwright, is_headless_shell
from ..listings import ListedCommand


class Check(NamedTuple):
    subject: str
    # What was found; empty if it is missing.
    found: str
    advice: str


class Command(ListedCommand, ScrapyCommand):
    requires_crawler_process = False

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        setting = self.settings["BROWSER_EXECUTABLE"] if self.settings else None
        for subject, found, advice in (*_tesseract(), *_browser(setting), *_other_extras()):
            print(f"ok       {subject}: {found}" if found else f"missing  {subject}: {advice}")


def _browser(setting: str | None) -> Iterator[Check]:
    yield Check(
        "The browser extra, for pages that need scripts",
        "installed" if has_playwright() else "",
        install_extra("browser"),
    )
    playwrights_own = ""
    if has_playwright():
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            playwrights_own = playwright.chromium.executable_path
    found = next(iter(find_chromiums(setting, playwrights_own)), "")
    if found and not (setting or is_headless_shell(found)):
        own = f"{sys.executable} -m playwright install --only-shell chromium"
        found += f"; for half the CPU, install Debian's chromium-headless-shell, or run `{own}`"
    yield Check("Chromium", found, install_command(CHROMIUM))


def _other_extras() -> Iterator[Check]:
    for extra, module, purpose in (
        ("cluster", "distributed", "Dask"),
        ("mcp", "mcp", "the MCP server"),
        ("meaning", "onnxruntime", "search by meaning"),
        ("parquet", "pyarrow", "Parquet feeds"),
    ):
        found = "installed" if find_spec(module) else ""
        yield Check(f"The {extra} extra, for {purpose}", found, install_extra(extra))


def _tesseract() -> Iterator[Check]:
    from ....formats.ocr.tesseract import installed_languages, installed_version

    subject = "Tesseract, for scans and images"
    try:
        languages = installed_languages()
    except ExtractionError:
        yield Check(subject, "", install_command(TESSERACT))
        return
    yield Check(subject, f"version {installed_version()}", "")
    listed = ", ".join(sorted(languages - {"osd"}))
    more = f"{listed}; add one as in `{install_command(language_pack('fra'))}`"
    yield Check("OCR languages", listed and more, install_command(language_pack("eng")))
    has_orientation = "present" if "osd" in languages else ""
    yield Check("OCR orientation data", has_orientation, install_command(language_pack("osd")))
