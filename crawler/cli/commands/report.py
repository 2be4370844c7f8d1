"""`report`: one HTML file about a corpus."""

import argparse
import sys
from pathlib import Path

from ....corpus.atomic import replacing
from ....corpus.errors import RunError
from ....corpus.moments import HELP
from ....corpus.quantities import parse_size
from ....corpus.snapshots import open_snapshots
from ....corpus.states import find_states
from ...processes import STOP_SIGNALS, signals_blocked
from ..state_command import StateCommand, WrongUsage, only_corpus, parse_since


class Command(StateCommand):
    def syntax(self) -> str:
        return "CORPUS [--since WHEN] -o FILE.html"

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
        parser.add_argument(
            "--since", metavar="WHEN", help=f"Show the changes after {HELP} (default: 7d)"
        )
        parser.add_argument(
            "--max-text",
            default="50MB",
            metavar="SIZE",
            help="Past this much text in all, the report holds excerpts (default: %(default)s)",
        )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from ....corpus.report.page import report_page

        states = find_states(only_corpus(args))
        try:
            max_text = parse_size(opts.max_text)
        except ValueError as error:
            raise WrongUsage(f"--max-text: {error}") from None
        since = parse_since(opts.since, len(states))
        if _holds_other_data(output := opts.output.expanduser()):
            raise WrongUsage(f"{opts.output} is not an HTML file; name one, as in -o report.html")
        with open_snapshots(states, needs_whole=False) as snapshots:
            page = report_page(snapshots, Path(args[0]).resolve().name, max_text, since)
        _write(page, output)
        print(f"Wrote {opts.output}", file=sys.stderr)
        snapshots.check()


def _holds_other_data(path: Path) -> bool:
    """True if the report would overwrite something else, such as a feed."""
    try:
        if path.suffix.lower() in (".html", ".htm") or not path.is_file():
            return False
        with path.open("rb") as file:
            return not b"<!doctype html".startswith(file.read(14).lower())
    except OSError:
        return False


def _write(page: str, given: Path) -> None:
    try:
        if given.exists() and not given.is_file():
            given.write_text(page, "utf-8", "replace")
        else:
            # With signals blocked, Ctrl-C leaves no draft behind.
            with signals_blocked(*STOP_SIGNALS), replacing(given.resolve()) as file:
                file.write(page.encode("utf-8", "replace"))
    except OSError as error:
        raise RunError(f"Cannot write {given}: {error.strerror}.") from error
