"""Parse one command's flags, and show its help and its errors."""

import argparse
import re
from copy import copy
from typing import Any, NoReturn

from .listings import Listing, example_line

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


def listing_of(command: Any) -> Listing:
    """Return a command's listing. A user's own has only its description."""
    return command.listing if _is_ours(command) else Listing(command.short_desc())


def _is_ours(command: object) -> bool:
    return type(command).__module__.startswith("sitesheaf.")


class CommandParser(argparse.ArgumentParser):
    """Takes a `ScrapyCommand` or a `StateCommand`."""

    def __init__(self, name: str, command: Any) -> None:
        example = example_line(name, listing_of(command))
        super().__init__(
            prog=f"sitesheaf {name}",
            usage=f"%(prog)s {command.syntax().replace('%', '%%')}",
            description=command.long_desc() + (f"\n\nexample:\n  {example}" if example else ""),
            formatter_class=_HelpFormatter,
            conflict_handler="resolve",
        )
        # A user's own command may read flags from its operands, as Scrapy lets it.
        self._is_strict = _is_ours(command)
        self._name, self._command = name, command
        if self._is_strict:
            self.register("action", None, _StoreOnce)
        command.add_options(self)

    def split(self, words: list[str]) -> tuple[argparse.Namespace, list[str], list[str]]:
        """Return the options, the operands, and those operands that look like flags.

        All words after `--` are operands. A flag comes without its value, which may be a secret.
        """
        end = words.index("--") if "--" in words else len(words)
        options, operands = self.parse_known_args(words[:end])
        unknown_flags = [flag[0] for word in operands if (flag := _FLAG.match(word))]
        return options, operands + words[end + 1 :], unknown_flags

    def error(self, message: str) -> NoReturn:
        usage = self.format_usage().rstrip()
        self.exit(2, f"{self.prog}: {message}\n{usage}\nSee `{self.prog} --help`.\n")


class _StoreOnce(argparse.Action):
    """Stores a flag's value, and refuses another. Scrapy's own flags keep their last."""

    def __call__(
        self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None
    ) -> None:
        first = vars(namespace).setdefault("first_values", {}).setdefault(self.dest, values)
        if first != values and _SCRAPY_FLAGS.keys().isdisjoint(self.option_strings):
            parser.error(given_twice(option_string))
        setattr(namespace, self.dest, values)


def given_twice(name: str) -> str:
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
