"""`doctor`: which outside programs are present, and how to install the rest."""

import argparse
from collections.abc import Iterator
from typing import NamedTuple

from scrapy.commands import ScrapyCommand

from ...formats import ExtractionError
from ...formats.programs import TESSERACT, install_command, language_pack


class Check(NamedTuple):
    subject: str
    # What was found; empty if it is missing.
    found: str
    cure: str


class Command(ScrapyCommand):
    requires_crawler_process = False

    def short_desc(self) -> str:
        return "Show which outside programs are present, and how to install the rest"

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        for subject, found, cure in self._checks():
            print(f"ok       {subject}: {found}" if found else f"missing  {subject}: {cure}")

    def _checks(self) -> Iterator[Check]:
        yield from _tesseract()


def _tesseract() -> Iterator[Check]:
    from pytesseract import get_tesseract_version

    from ...formats.ocr.tesseract import installed_languages

    subject = "Tesseract, for scans and images"
    try:
        languages = installed_languages()
    except ExtractionError:
        yield Check(subject, "", install_command(TESSERACT))
        return
    yield Check(subject, f"version {get_tesseract_version()}", "")
    listed = ", ".join(sorted(languages - {"osd"}))
    more = f"{listed}; add one as in `{install_command(language_pack('fra'))}`"
    yield Check("OCR languages", listed and more, install_command(language_pack("eng")))
    has_orientation = "present" * ("osd" in languages)
    yield Check("OCR orientation data", has_orientation, install_command(language_pack("osd")))
