"""`search`: the passages of a stored corpus that best answer a question."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ....corpus.records import portable_json
from ....corpus.search.hits import Hit
from ....corpus.search.searcher import DEFAULT_LIMIT, Filters, Searcher, check_search_options
from ....corpus.states import is_corpus
from ..output import for_terminal, print_lines, write_out
from ..state_command import StateCommand, WrongUsage

_INDENT = "    "
_FILTERS = (
    ("--include", "GLOB", "the records whose source matches"),
    ("--type", "TYPE", "records of this type, such as pdf"),
    ("--language", "CODE", "the records that state this language, such as de"),
)
_MOST_COPIES = 3


class Command(StateCommand):
    def syntax(self) -> str:
        return "CORPUS QUERY [--include GLOB] [--type TYPE] [--language CODE] [--limit N] [--json]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--limit",
            type=int,
            default=DEFAULT_LIMIT,
            metavar="N",
            help=f"The most passages to show (default: {DEFAULT_LIMIT})",
        )
        for flag, value, meaning in _FILTERS:
            parser.add_argument(flag, action="append", metavar=value, help=f"Only {meaning}")
        parser.add_argument("--json", action="store_true", help="Write a line of JSON for each")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) < 2:
            raise WrongUsage("name a state, a folder of states or a jobs file, and then the query")
        corpus, query = Path(args[0]), " ".join(args[1:])
        for word in args[1:]:
            # An only word is the query, and no quotes could say so.
            if (len(args) > 2 or "/" in word) and _names_another_corpus(word, corpus):
                raise WrongUsage(
                    f"{word} is a corpus too, and search takes one. Name the folder that holds "
                    "them, or a jobs file. If it is a word of the query, put all that in quotes"
                )
        try:
            check_search_options(query, opts.limit)
            filters = Filters.parse(opts.include, opts.type, opts.language)
        except ValueError as error:
            raise WrongUsage(str(error)) from None
        searcher = Searcher(corpus, on_indexing=cache(_announce_indexing))
        hits, warnings = searcher.search(query, opts.limit, filters)
        for warning in warnings:
            print(for_terminal(f"search: {warning}"), file=sys.stderr)
        if not hits:
            where = " in the records that pass the filters" if any(filters) else ""
            print(f"No passage{where} has any of these words.", file=sys.stderr)
        if opts.json:
            lines = (f"{portable_json(json.dumps(hit, ensure_ascii=False))}\n" for hit in hits)
            self.exitcode = write_out("".join(lines).encode())
        else:
            self.exitcode = print_lines(hit_lines(hits))


def hit_lines(hits: list[Hit]) -> Iterator[str]:
    """Yield the hits as lines for a terminal."""
    for number, hit in enumerate(hits, start=1):
        if number > 1:
            yield ""
        trail = dict.fromkeys(filter(None, (hit["title"], *hit["headings"], hit["part"])))
        lines = [f"[{number}] {' › '.join(trail)}", _INDENT + hit["url"]]
        lines += [*(_INDENT + fact for fact in _facts(hit)), ""]
        lines += [_INDENT + line for line in hit["text"].splitlines()]
        yield from map(for_terminal, lines)


def _facts(hit: Hit) -> Iterator[str]:
    changed = f"Last changed {hit['modified_at'][:10]}." if hit["modified_at"] else ""
    if hit["is_stale"]:
        yield f"{changed} Stale: the latest run could not confirm it.".lstrip()
    elif changed:
        yield changed
    if copies := hit["copies"]:
        more = f" and {len(copies) - _MOST_COPIES} more" if len(copies) > _MOST_COPIES else ""
        yield f"Also in {', '.join(copies[:_MOST_COPIES])}{more}"


def _names_another_corpus(word: str, corpus: Path) -> bool:
    """True if a word names a corpus. A question may well hold "state", "." or a folder's name."""
    path = Path(word)
    if not word.strip("./~") or not is_corpus(path):
        return False
    return "/" in word or os.path.realpath(path) != os.path.realpath(corpus)


def _announce_indexing() -> None:
    print("Indexing the corpus. Later searches index only what has changed.", file=sys.stderr)
