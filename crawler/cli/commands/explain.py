"""`explain`: what the latest harvest made of each URL pattern, or of one URL."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from ....corpus.errors import RunError
from ....corpus.explanation import PatternFate, UrlFate, explain_patterns, explain_url
from ....corpus.store.database import read_state
from ....corpus.store.queue import Queue
from ....corpus.store.runs import Runs
from ...signin.secrets import untagged, without_tokens
from ..output import print_lines
from ..state_command import StateCommand, WrongUsage


class Command(StateCommand):
    def syntax(self) -> str:
        return "STATE [URL] [--json]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="Write a line of JSON for each")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) not in (1, 2):
            raise WrongUsage("name a state folder, and at most one URL")
        with read_state(Path(args[0])) as database:
            latest, judged = Runs(database).latest(), Runs(database).latest_judged()
            if not (latest and next(Queue(database).all(), None)):
                raise RunError(f"{args[0]} does not say which links were followed. Run it again.")
            if not latest.judged:
                print("The latest run has not ended. This is how far it has got.", file=sys.stderr)
            if len(args) == 2:
                starts = judged.summary.get("starts", []) if judged else []
                fates = [
                    explain_url(database, _source_of(args[1], Queue(database)), "".join(starts[:1]))
                ]
                lines = _url_lines(fates[0])
            else:
                fates = explain_patterns(database)
                lines = _pattern_lines(fates)
        self.exitcode = print_lines(map(json.dumps, fates) if opts.json else lines)


def _source_of(given: str, queue: Queue) -> str:
    """Return the URL as a harvest stores it, which is without its tokens."""
    if (url := without_tokens(given)) == given:
        return given
    return next(
        (entry.source for entry, _ in queue.all() if untagged(entry.source).endswith(url)), url
    )


def _pattern_lines(patterns: list[PatternFate]) -> Iterator[str]:
    for each in patterns:
        yield f"{each['count']:>7,}  {_shown(each['fate']):<14} {each['pattern']}"
        others = [
            f"{n:,} {_shown(fate)}" for fate, n in each["fates"].items() if fate != each["fate"]
        ]
        details = {
            "why": each["why"],
            "except": ", ".join(others),
            "such as": each["example"] if each["example"] != each["pattern"] else "",
            "glob": each["glob"],
        }
        yield from (f"{'':9}{name}: {text}" for name, text in details.items() if text)


def _url_lines(fate: UrlFate) -> Iterator[str]:
    yield f"{fate['url']} is {'a' if fate['is_record'] else 'not a'} record."
    details = {
        "why": fate["why"],
        "linked from": fate["linked_from"],
        "pattern": fate["pattern"],
        "glob for take or exclude": fate["glob"],
    }
    yield from (f"  {name}: {text}" for name, text in details.items() if text)


def _shown(fate: str) -> str:
    return fate.replace("_", " ")
