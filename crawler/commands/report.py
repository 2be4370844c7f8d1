"""`report`: one HTML file about a state folder."""

import argparse
import sqlite3
import sys
from pathlib import Path

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from ..errors import RunError
from ..state.database import read_state, storage_error


class Command(ScrapyCommand):
    requires_crawler_process = False
    example = "sitesheaf report state -o report.html"

    def syntax(self) -> str:
        return "STATE -o FILE.html"

    def short_desc(self) -> str:
        return "Write a self-contained HTML report on a state folder"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "-o",
            "-O",
            "--output",
            type=Path,
            required=True,
            metavar="FILE",
            help="The HTML file to write",
        )

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            raise UsageError("name one state folder")
        try:
            _write(_report(Path(args[0])), opts.output.expanduser())
        except RunError as error:
            print(f"report: {error}", file=sys.stderr)
            self.exitcode = 1
        else:
            print(f"Wrote {opts.output}", file=sys.stderr)


def _report(state: Path) -> str:
    from ..outputs.report.page import report_page

    try:
        with read_state(state) as database:
            return report_page(database)
    except sqlite3.DatabaseError as error:
        raise storage_error(state, error) from error


def _write(page: str, given: Path) -> None:
    is_device = given.exists() and not given.is_file()
    path = given if is_device else given.resolve()
    draft = path if is_device else path.with_name(f".{path.name}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(page, "utf-8", "replace")
        if not is_device:
            draft.replace(path)
    except OSError as error:
        raise RunError(f"Cannot write {given}: {error.strerror}.") from error
    finally:
        if not is_device and draft.exists():
            draft.unlink()
