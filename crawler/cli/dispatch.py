"""Find the command that the words name, and run it. Scrapy is imported only if it is needed."""

import os
import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import DEFAULT_SETTINGS
from ..processes import collect_seldom
from .listings import LISTINGS, overview

if TYPE_CHECKING:
    from .project import Project

_COMMANDS = f"{__package__}.commands"


def dispatch(words: list[str]) -> int:
    """Run the command that the words name, and return its exit status."""
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    # As with Scrapy, flags such as --nolog may come first.
    name = next((word for word in words if not word.startswith("-")), None)
    if name is None and set(words) <= {"-h", "--help"}:
        print(overview(_project().listings() if _has_users_settings() else LISTINGS))
        return 0
    if name is None or (command := own_command(name) or _project().find(name)) is None:
        print(_project().unknown_command(words[0]), file=sys.stderr)
        return 2
    index = words.index(name)
    return _run(name, command, words[:index] + words[index + 1 :])


def own_command(name: str) -> Any:
    """Return our command of that name, unless it is a spider's."""
    module = f"{_COMMANDS}.{name}"
    return import_module(module).Command() if name in LISTINGS and find_spec(module) else None


def _run(name: str, command: Any, words: list[str]) -> int:
    from .parser import CommandParser
    from .state_command import StateCommand

    if isinstance(command, StateCommand):
        options, operands, unknown_flags = CommandParser(name, command).split(words)
        # Others may be Scrapy's flags, such as --nolog, which all commands take.
        if not unknown_flags:
            collect_seldom()
            command.run(operands, options)
            return command.exitcode
    return _project().run(name, command, words)


@cache
def _project() -> "Project":
    from .project import Project, layered_settings

    return Project(layered_settings())


def _has_users_settings() -> bool:
    """True if Scrapy would load a settings module that is not ours, which may add commands.

    It looks where `scrapy.utils.conf.init_env` does.
    """
    from configparser import ConfigParser

    config_home = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    shared = ("/etc/scrapy.cfg", f"{config_home}/scrapy.cfg", "~/.scrapy.cfg")
    above = (folder / "scrapy.cfg" for folder in (Path.cwd(), *Path.cwd().parents))
    config = ConfigParser()
    config.read([*map(os.path.expanduser, shared), next(filter(os.path.exists, above), "")])
    project = os.environ.get("SCRAPY_PROJECT", "default")
    configured = config.get("settings", project, fallback=DEFAULT_SETTINGS)
    return os.environ.get("SCRAPY_SETTINGS_MODULE", configured) != DEFAULT_SETTINGS
