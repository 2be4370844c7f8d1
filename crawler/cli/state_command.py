"""The base of the commands that only read a state.

They import no Scrapy, which would take several times as long as their work.
"""

import argparse
import sys
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from ...corpus.errors import RunError
from ...corpus.moments import Moment, parse_moment
from .listings import ListedCommand

NAME_ONE_CORPUS = "name one corpus: a state, a folder of states or a jobs file"


class WrongUsage(Exception):
    """The words of a command are wrong. It is shown with the usage line, and the status is 2."""


class StateCommand(ListedCommand, ABC):
    """Has the interface of `ScrapyCommand`, so that Scrapy's flags and `scrapy NAME` work too."""

    requires_project = False
    requires_crawler_process = False
    default_settings: ClassVar[dict[str, Any]] = {}
    # Set only where Scrapy runs the command.
    settings: Any = None
    exitcode = 0

    @abstractmethod
    def syntax(self) -> str: ...

    @abstractmethod
    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        """Do the work. Raises WrongUsage or RunError."""

    def long_desc(self) -> str:
        return self.short_desc()

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        self._parser = parser
        if self.settings is not None:
            _scrapy_command().add_options(self, parser)

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        _scrapy_command().process_options(self, args, opts)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            self.execute(args, opts)
        except WrongUsage as error:
            self._parser.error(str(error))
        except RunError as error:
            self.exitcode = show_failure(self.name, error)


def only_corpus(args: list[str]) -> str:
    if len(args) != 1:
        raise WrongUsage(NAME_ONE_CORPUS)
    return args[0]


def parse_since(given: str | None, state_count: int) -> Moment | None:
    try:
        return None if given is None else parse_moment(given, "--since", is_several=state_count > 1)
    except ValueError as error:
        raise WrongUsage(str(error)) from None


def show_failure(name: str, error: RunError) -> int:
    """Print a command's error in one line, and return its exit status."""
    print(f"{name}: {error}", file=sys.stderr)
    return 1


def _scrapy_command() -> Any:
    from scrapy.commands import ScrapyCommand

    return ScrapyCommand


# `scrapy` finds commands by their base class, which it has imported before it looks for them.
if "scrapy.commands" in sys.modules:
    _scrapy_command().register(StateCommand)
