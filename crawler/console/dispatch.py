"""Find the command that the words name, parse its flags, and run it."""

import argparse
import cProfile
import logging
import os
import sys
from pathlib import Path

from scrapy.commands import ScrapyCommand
from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.settings import Settings, default_settings
from scrapy.utils.conf import init_env
from scrapy.utils.project import get_project_settings

from ..addon import Addon
from ..runtime.spider import DEFAULT_SETTINGS
from .catalog import Catalog
from .parser import CommandParser
from .usage import overview, unknown_command


def dispatch(words: list[str]) -> int:
    """The exit status."""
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
    place = words.index(name)
    return _run(name, command, words[:place] + words[place + 1 :], settings)


def layered_settings() -> Settings:
    """A settings module that scrapy.cfg or the environment names adds to ours."""
    init_env(os.environ.get("SCRAPY_PROJECT", "default"))
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", DEFAULT_SETTINGS)
    settings = get_project_settings()
    settings.setmodule(DEFAULT_SETTINGS, "addon")
    Addon.update_pre_crawler_settings(settings)
    return settings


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
    """Scrapy would answer a mistake in these with a traceback."""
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
    """Scrapy's own choice."""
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
