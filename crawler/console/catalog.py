"""Which commands there are: the modules of `commands/`, one for each spider, and the user's."""

from importlib import import_module
from inspect import isabstract, isclass
from pkgutil import iter_modules

from scrapy.commands import ScrapyCommand
from scrapy.settings import Settings
from scrapy.spiderloader import get_spider_loader

from ..settings import COMMANDS_MODULE
from .spider_command import SpiderCommand


class Catalog:
    """Where names clash ours win, so that `sitesheaf NAME` always does what the manual says."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def find(self, name: str) -> ScrapyCommand | None:
        """It imports no more than it must."""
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
            name: SpiderCommand(spider)
            for name, spider in spiders.items()
            if hasattr(spider, "arguments")
        }


def module_names(package: str | None) -> list[str]:
    folders = getattr(import_module(package), "__path__", []) if package else []
    return [module.name for module in iter_modules(folders)]


def _load_command(package: str | None, name: str) -> ScrapyCommand | None:
    if name not in module_names(package):
        return None
    module = import_module(f"{package}.{name}")
    for member in vars(module).values():
        is_own_class = isclass(member) and member.__module__ == module.__name__
        if is_own_class and issubclass(member, ScrapyCommand) and not isabstract(member):
            return member()
    return None
