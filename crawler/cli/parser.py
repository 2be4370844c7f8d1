"""Parse one command's flags, and show its help and its errors."""

import argparse
import re
import sys
from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Any, NoReturn

from scrapy.cmdline import ScrapyArgumentParser
from scrapy.commands import ScrapyCommand
from scrapy.spiderloader import get_spider_loader

from ...corpus.errors import RunError
from ...formats.errors import suggest
from .spider_command import arguments_of

Run = Callable[..., None]

_FLAG = re.compile(r"--?[A-Za-z][\w-]*(?==|$)")
# Our help for Scrapy's flags. Those that are suppressed still work.
_SCRAPY_FLAGS = {
    "--help": "Show this help",
    "-a": argparse.SUPPRESS,
    "--overwrite-output": (
        "Write the feed to FILE, such as corpus.jsonl, .json, .csv, .xlsx, .parquet or .jsonl.gz; "
        "may be repeated. Without it, JSON Lines go to standard output"
    ),
    "--set": "Change a setting; may be repeated",
    "--loglevel": "DEBUG, INFO, WARNING or ERROR",
    "--logfile": "Write the log to FILE",
    "--nolog": "No log, and no summary unless the run fails",
    "--profile": argparse.SUPPRESS,
    "--pidfile": argparse.SUPPRESS,
    "--pdb": argparse.SUPPRESS,
}


class CommandParser(ScrapyArgumentParser):
    def __init__(self, name: str, command: ScrapyCommand) -> None:
        example = getattr(command, "example", None)
        super().__init__(
            prog=f"sitesheaf {name}",
            usage=f"%(prog)s {command.syntax().replace('%', '%%')}",
            description=command.long_desc() + (f"\n\nexample:\n  {example}" if example else ""),
            formatter_class=_HelpFormatter,
            conflict_handler="resolve",
        )
        # A user's own command may read flags from its operands, as Scrapy lets it.
        self._is_strict = type(command).__module__.startswith("sitesheaf.")
        self._name, self._command = name, command
        if self._is_strict:
            self.register("action", None, _StoreOnce)
        command.add_options(self)

    def read(self, words: list[str]) -> tuple[argparse.Namespace, list[str]]:
        """Return the options and the operands. All words after `--` are operands."""
        end = words.index("--") if "--" in words else len(words)
        options, operands = self.parse_known_args(words[:end])
        for word in operands:
            if self._is_strict and (flag := _FLAG.match(word)):
                # Its value is left out, since it may be a secret.
                self.error(f"unknown flag {flag[0]}; {suggest(flag[0], self._long_flags())}")
        operands += words[end + 1 :]
        if self._is_strict and getattr(options, "spargs", None):
            spider = operands[0] if self._name == "crawl" and operands else self._name
            options.spargs = self._merge_repeated(options.spargs, spider)
        return options, operands

    def error(self, message: str) -> NoReturn:
        usage = self.format_usage().rstrip()
        self.exit(2, f"{self.prog}: {message}\n{usage}\nSee `{self.prog} --help`.\n")

    def _merge_repeated(self, pairs: list[str], spider_name: str) -> list[str]:
        """Join the values of a list that is given in parts, and refuse two for other arguments."""
        given: dict[str, list[str]] = {}
        for pair in dict.fromkeys(pairs):
            name, _, value = pair.partition("=")
            given.setdefault(name, []).append(value)
        if not (repeated := [name for name, values in given.items() if len(values) > 1]):
            return pairs
        assert self._command.settings is not None
        loader = get_spider_loader(self._command.settings)
        spider = loader.load(spider_name) if spider_name in loader.list() else None
        # An ordinary Scrapy spider gets the last value, as it does from Scrapy.
        if not (arguments := arguments_of(spider)):
            return pairs
        lists = {argument.name for argument in arguments if argument.is_list}
        for name in repeated:
            if name not in lists:
                self.error(_given_twice(f"argument {name}"))
        return [*pairs, *(f"{name}={','.join(given[name])}" for name in repeated)]

    def _long_flags(self) -> list[str]:
        flags = (flag for action in self._actions for flag in action.option_strings)
        return [flag for flag in flags if flag.startswith("--") and "_" not in flag]


class _StoreOnce(argparse.Action):
    """Stores a flag's value, and refuses another. Scrapy's own flags keep their last."""

    def __call__(
        self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None
    ) -> None:
        first = vars(namespace).setdefault("first_values", {}).setdefault(self.dest, values)
        if first != values and _SCRAPY_FLAGS.keys().isdisjoint(self.option_strings):
            parser.error(_given_twice(option_string))
        setattr(namespace, self.dest, values)


def _given_twice(name: str) -> str:
    # The values are left out, since they may be secrets.
    return f"{name} is given twice, with different values; it takes one"


class _HelpFormatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=30)

    def start_section(self, heading: str | None) -> None:
        super().start_section("settings and log" if heading == "Global Options" else heading)

    def add_argument(self, action: argparse.Action) -> None:
        shown, flag = copy(action), (action.option_strings or [""])[-1]
        shown.help = _SCRAPY_FLAGS.get(flag, action.help)
        if action.option_strings == ["-o", "--output"]:
            shown.help = "As -O, but add to the end of FILE"
        # argparse would repeat the value after each spelling.
        if action.nargs != 0:
            shown.option_strings = action.option_strings[:1]
        super().add_argument(shown)


def exits_on_run_error(run: Run) -> Run:
    """Make a command's `run` print a RunError in one line, and exit with 1.

    It is a decorator, and not part of `dispatch`, because `scrapy` runs these commands too.
    """

    @wraps(run)
    def checked(command: ScrapyCommand, args: list[str], opts: argparse.Namespace) -> None:
        try:
            run(command, args, opts)
        except RunError as error:
            print(f"{run.__module__.rpartition('.')[2]}: {error}", file=sys.stderr)
            command.exitcode = 1

    return checked
