"""`diff`: what was added, edited and removed, from a corpus's history."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator

from ....corpus.globs import Globs
from ....corpus.merging import merged_changes
from ....corpus.moments import HELP
from ....corpus.records import CHANGED, NEW, REMOVED
from ....corpus.report.details import changed_properties, located_passages
from ....corpus.report.diff import PUT_IN, TAKEN_OUT, side
from ....corpus.snapshots import Snapshot, Snapshots, open_snapshots
from ....corpus.states import find_states
from ....corpus.store.corpus import starts_of
from ....corpus.store.history import Change
from ..output import print_lines
from ..state_command import StateCommand, only_corpus, parse_since

_WORDS = {NEW: "added", CHANGED: "edited", REMOVED: "removed"}
# Of a text that was added or removed whole.
_MOST_LINES = 5
_LONGEST_LINE = 300


class Command(StateCommand):
    def syntax(self) -> str:
        return "CORPUS [--since WHEN] [--include GLOB]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--since", metavar="WHEN", help=f"After {HELP} (default: in each state's latest run)"
        )
        parser.add_argument(
            "--include",
            action="append",
            default=[],
            metavar="GLOB",
            help="Only the records whose source matches",
        )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        states = find_states(only_corpus(args))
        since, is_several = parse_since(opts.since, len(states)), len(states) > 1
        include = Globs(glob.strip() for each in opts.include for glob in each.split(",") if glob)
        counts = Counter[str]()
        periods: dict[Snapshot, str] = {}

        def changes(snapshot: Snapshot) -> Iterator[tuple[str, Change]]:
            corpus = snapshot.corpus
            run = corpus.run - 1 if since is None else corpus.runs.number(since)
            name = f" of {snapshot.state.name}" if is_several else ""
            periods[snapshot] = f"run {corpus.run}{name}, since run {run}"
            return corpus.changes(run)

        def lines(snapshots: Snapshots) -> Iterator[str]:
            starts = starts_of(each.corpus for each in snapshots.readable)
            for source, change in merged_changes(snapshots, changes):
                if not include or include.match_source(source, starts):
                    counts[change.kind] += 1
                    yield from _change_lines(source, change)

        with open_snapshots(states) as snapshots:
            self.exitcode = print_lines(lines(snapshots))
        totals = ", ".join(f"{counts[kind]:,} {word}" for kind, word in _WORDS.items())
        print(
            f"Up to {'; '.join(map(periods.__getitem__, snapshots.readable))}: {totals}",
            file=sys.stderr,
        )
        snapshots.check()


def _change_lines(source: str, change: Change) -> Iterator[str]:
    before, after = change.before, change.after
    title = (record := after or before) and record.properties.get("title")
    yield f"{_WORDS[change.kind]} {source}{f'  ({title})' if title else ''}"
    if before and after:
        for label, old, new in changed_properties(before, after):
            yield from (f"  @ {label}", *_marked(TAKEN_OUT, old), *_marked(PUT_IN, new))
        for place, passage in located_passages(before, after):
            yield f"  @ {place}"
            yield from _marked(" ", "\t".join(passage.header))
            for mark in (TAKEN_OUT, PUT_IN) if passage.edit_count else (" ",):
                yield from _marked(mark, side(passage.pieces, mark))
    elif record and change.kind != CHANGED:
        found = _marked(PUT_IN if after else TAKEN_OUT, record.content)
        for line in found[:_MOST_LINES]:
            yield line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]} …"
        if len(found) > _MOST_LINES:
            yield f"  and {len(found) - _MOST_LINES:,} more lines"
    else:
        yield "  Its earlier text is not kept."
    yield ""


def _marked(mark: str, text: str) -> list[str]:
    return [f"  {mark} {line}" for line in text.splitlines() if line.strip()]
