"""Run commands as Scrapy does: with the project's settings, and its spiders and commands."""

import argparse
import logging
import os
from importlib import import_module
from inspect import isabstract, isclass, modulesbyfile
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from scrapy.cmdline import ScrapyArgumentParser
from scrapy.commands import ScrapyCommand
from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.settings import Settings, default_settings
from scrapy.spiderloader import get_spider_loader
from scrapy.utils.conf import init_env
from scrapy.utils.project import get_project_settings

from ...formats.errors import suggest
from .. import DEFAULT_SETTINGS
from ..addon import Addon
from ..processes import collect_seldom
from .listings import LISTINGS, Listing
from .parser import CommandParser, given_twice, listing_of
from .spider_command import SpiderCommand, arguments_of, has_arguments

# Importing Scrapy's downloader calls `inspect.stack` three times. For each frame of the import
# system, that would search all modules in vain: a tenth of a second, unless its cache has them.
modulesbyfile.update(
    {f"<frozen {name}>": name for name in ("importlib._bootstrap", "importlib._bootstrap_external")}
)


def layered_settings() -> Settings:
    """Return our settings, with those of a module that scrapy.cfg or the environment names."""
    init_env(os.environ.get("SCRAPY_PROJECT", "default"))
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", DEFAULT_SETTINGS)
    settings = get_project_settings()
    settings.setmodule(DEFAULT_SETTINGS, "addon")
    Addon.update_pre_crawler_settings(settings)
    return settings


class Project:
    """Has a command for each spider, and the user's own. Where names clash, ours win."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def find(self, name: str) -> ScrapyCommand | None:
        """Return a spider's command, or one of the user's."""
        loader = get_spider_loader(self._settings)
        if name in loader.list() and has_arguments(spider := loader.load(name)):
            return SpiderCommand(spider)
        return _load_command(self._settings["COMMANDS_MODULE"], name)

    def listings(self) -> dict[str, Listing]:
        """Return our listings, and after them those of the user's spiders and commands."""
        spiders = get_spider_loader(self._settings).list()
        names = {*spiders, *_module_names(self._settings["COMMANDS_MODULE"])} - LISTINGS.keys()
        return LISTINGS | {
            name: listing_of(command) for name in sorted(names) if (command := self.find(name))
        }

    def unknown_command(self, word: str) -> str:
        if word in _module_names("scrapy.commands"):
            return f"sitesheaf: {word} is one of Scrapy's commands; run `scrapy {word}`."
        if word.startswith("-"):
            problem = "name a command first, as in `sitesheaf harvest URL`"
        elif "." in word or "/" in word:
            problem = "name a command first: `harvest` for a site, or `files` for local files"
        else:
            problem = f"no command is called {word}; {suggest(word, self.listings())}"
        return f"sitesheaf: {problem}\nSee `sitesheaf --help`."

    def run(self, name: str, command: Any, words: list[str]) -> int:
        """Parse a command's words and run it. Return its exit status."""
        settings = command.settings = self._settings
        settings.setdict(command.default_settings, "command")
        parser = ProjectParser(name, command)
        try:
            options, operands = parser.read(words)
            command.process_options(operands, options)
            if command.requires_crawler_process:
                _check_log_settings(settings)
                command.crawler_process = _crawler_process(settings)
            collect_seldom()
            _run_profiled(command, operands, options)
        except UsageError as error:
            parser.error(str(error) or "these words do not fit the command")
        return command.exitcode


class ProjectParser(CommandParser, ScrapyArgumentParser):
    """Also knows Scrapy's flags and the spiders' arguments, and so refuses any other flag."""

    def read(self, words: list[str]) -> tuple[argparse.Namespace, list[str]]:
        """Return the options and the operands."""
        options, operands, unknown_flags = self.split(words)
        if not self._is_strict:
            return options, operands
        for flag in unknown_flags:
            self.error(f"unknown flag {flag}; {suggest(flag, self._long_flags())}")
        if getattr(options, "spargs", None):
            spider = operands[0] if self._name == "crawl" and operands else self._name
            options.spargs = self._merge_repeated(options.spargs, spider)
        return options, operands

    def _merge_repeated(self, pairs: list[str], spider_name: str) -> list[str]:
        """Join the values of a list that is given in parts, and refuse two for other arguments."""
        given: dict[str, list[str]] = {}
        for pair in dict.fromkeys(pairs):
            name, _, value = pair.partition("=")
            given.setdefault(name, []).append(value)
        if not (repeated := [name for name, values in given.items() if len(values) > 1]):
            return pairs
        loader = get_spider_loader(self._command.settings)
        spider = loader.load(spider_name) if spider_name in loader.list() else None
        # An ordinary Scrapy spider gets the last value, as it does from Scrapy.
        if not (arguments := arguments_of(spider)):
            return pairs
        lists = {argument.name for argument in arguments if argument.is_list}
        for name in repeated:
            if name not in lists:
                self.error(given_twice(f"argument {name}"))
        return [*pairs, *(f"{name}={','.join(given[name])}" for name in repeated)]

    def _long_flags(self) -> list[str]:
        flags = (flag for action in self._actions for flag in action.option_strings)
        return [flag for flag in flags if flag.startswith("--") and "_" not in flag]


def _check_log_settings(settings: Settings) -> None:
    """Raise UsageError for a bad log level or file, for which Scrapy shows a traceback."""
    if isinstance(level := settings["LOG_LEVEL"], str):
        if level.upper() not in logging.getLevelNamesMapping():
            raise UsageError(f"{level} is not a log level; write DEBUG, INFO, WARNING or ERROR")
        settings.set("LOG_LEVEL", level.upper(), settings.getpriority("LOG_LEVEL") or 0)
    if log_file := settings["LOG_FILE"]:
        try:
            Path(log_file).open("a").close()
        except OSError as error:
            raise UsageError(f"cannot write the log {log_file}: {error.strerror}") from None


def _crawler_process(settings: Settings) -> AsyncCrawlerProcess | CrawlerProcess:
    """Choose the kind of process as Scrapy's own command line does."""
    needs_twisted = settings.getbool("TWISTED_REACTOR_ENABLED") and (
        settings["TWISTED_REACTOR"] != default_settings.TWISTED_REACTOR
        or settings.getbool("FORCE_CRAWLER_PROCESS")
    )
    return CrawlerProcess(settings) if needs_twisted else AsyncCrawlerProcess(settings)


def _run_profiled(command: ScrapyCommand, operands: list[str], options: argparse.Namespace) -> None:
    if destination := getattr(options, "profile", None):
        from cProfile import Profile

        profile = Profile()
        profile.runcall(command.run, operands, options)
        profile.dump_stats(destination)
    else:
        command.run(operands, options)


def _load_command(package: str | None, name: str) -> ScrapyCommand | None:
    if name not in _module_names(package):
        return None
    module = import_module(f"{package}.{name}")
    for member in vars(module).values():
        is_own_class = isclass(member) and member.__module__ == module.__name__
        if is_own_class and issubclass(member, ScrapyCommand) and not isabstract(member):
            return member()
    return None


def _module_names(package: str | None) -> list[str]:
    folders = getattr(import_module(package), "__path__", []) if package else []
    return [module.name for module in iter_modules(folders)]
