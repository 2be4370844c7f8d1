"""Find the command that the words name, parse its flags, and run it."""

import argparse
import cProfile
import logging
import os
import sys
from collections.abc import Mapping
from importlib import import_module
from inspect import isabstract, isclass
from pathlib import Path
from pkgutil import iter_modules

from scrapy.commands import ScrapyCommand
from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.settings import Settings, default_settings
from scrapy.spiderloader import get_spider_loader
from scrapy.utils.conf import init_env
from scrapy.utils.project import get_project_settings

from ...formats.errors import suggest
from ..addon import DEFAULT_SETTINGS, Addon
from ..settings import COMMANDS_MODULE
from .parser import CommandParser
from .spider_command import SpiderCommand, has_arguments

# Commands of other names come last.
_GROUPS = {
    "Build a corpus": ("harvest", "files", "explain"),
    "Use it": ("export", "diff", "search", "index", "report", "mcp"),
    "Read single URLs": ("fetch", "extract", "links", "metadata"),
}


def dispatch(words: list[str]) -> int:
    """Run the command that the words name, and return its exit status."""
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    settings = layered_settings()
    catalog = Catalog(settings)
    # As with Scrapy, flags such as --nolog may come first.
    name = next((word for word in words if not word.startswith("-")), None)
    if name is None and set(words) <= {"-h", "--help"}:
        print(overview(catalog.commands()))
        return 0
    if name is None or (command := catalog.find(name)) is None:
        print(unknown_command(words[0], catalog.commands()), file=sys.stderr)
        return 2
    index = words.index(name)
    return _run(name, command, words[:index] + words[index + 1 :], settings)


def layered_settings() -> Settings:
    """Return our settings, with those of a module that scrapy.cfg or the environment names."""
    init_env(os.environ.get("SCRAPY_PROJECT", "default"))
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", DEFAULT_SETTINGS)
    settings = get_project_settings()
    settings.setmodule(DEFAULT_SETTINGS, "addon")
    Addon.update_pre_crawler_settings(settings)
    return settings


class Catalog:
    """The commands: ours, one for each spider, and the user's. Where names clash, ours win."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def find(self, name: str) -> ScrapyCommand | None:
        """Return the command of that name, importing as little as possible."""
        return (
            _load_command(COMMANDS_MODULE, name)
            or self._spider_commands().get(name)
            or _load_command(self._settings["COMMANDS_MODULE"], name)
        )

    def commands(self) -> dict[str, ScrapyCommand]:
        names = [
            *self._spider_commands(),
            *module_names(COMMANDS_MODULE),
            *module_names(self._settings["COMMANDS_MODULE"]),
        ]
        return {name: command for name in names if (command := self.find(name))}

    def _spider_commands(self) -> dict[str, SpiderCommand]:
        loader = get_spider_loader(self._settings)
        spiders = {name: loader.load(name) for name in loader.list()}
        return {
            name: SpiderCommand(spider) for name, spider in spiders.items() if has_arguments(spider)
        }


def module_names(package: str | None) -> list[str]:
    folders = getattr(import_module(package), "__path__", []) if package else []
    return [module.name for module in iter_modules(folders)]


def overview(commands: Mapping[str, ScrapyCommand]) -> str:
    """Return the text of `sitesheaf --help`."""
    grouped = {name for names in _GROUPS.values() for name in names}
    groups = _GROUPS | {"More": sorted(commands.keys() - grouped, key=lambda n: (n == "crawl", n))}
    lines = [
        "sitesheaf turns websites, their documents and local files into clean text and metadata.",
        "",
        "usage: sitesheaf COMMAND [options]",
    ]
    for title, names in groups.items():
        lines += ["", f"{title}:"]
        for name in filter(commands.__contains__, names):
            lines.append(f"  {name:9} {commands[name].short_desc()}")
            if example := getattr(commands[name], "example", None):
                lines.append(f"{'':14}{example}")
    lines += ["", "See also `sitesheaf COMMAND --help` and `sitesheaf --version`."]
    return "\n".join(lines)


def unknown_command(word: str, commands: Mapping[str, ScrapyCommand]) -> str:
    if word in module_names("scrapy.commands"):
        return f"sitesheaf: {word} is one of Scrapy's commands; run `scrapy {word}`."
    if word.startswith("-"):
        problem = "name a command first, as in `sitesheaf harvest URL`"
    elif "." in word or "/" in word:
        problem = "name a command first: `harvest` for a site, or `files` for local files"
    else:
        problem = f"no command is called {word}; {suggest(word, commands)}"
    return f"sitesheaf: {problem}\nSee `sitesheaf --help`."


def _run(name: str, command: ScrapyCommand, words: list[str], settings: Settings) -> int:
    settings.setdict(command.default_settings, "command")
    command.settings = settings
    parser = CommandParser(name, command)
    try:
        options, operands = parser.read(words)
        command.process_options(operands, options)
        if command.requires_crawler_process:
            _check_log_settings(settings)
            command.crawler_process = _crawler_process(settings)
        _run_profiled(command, operands, options)
    except UsageError as error:
        parser.error(str(error) or "these words do not fit the command")
    return command.exitcode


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
        profile = cProfile.Profile()
        profile.runcall(command.run, operands, options)
        profile.dump_stats(destination)
    else:
        command.run(operands, options)


def _load_command(package: str | None, name: str) -> ScrapyCommand | None:
    if name not in module_names(package):
        return None
    module = import_module(f"{package}.{name}")
    for member in vars(module).values():
        is_own_class = isclass(member) and member.__module__ == module.__name__
        if is_own_class and issubclass(member, ScrapyCommand) and not isabstract(member):
            return member()
    return None
