"""`sitesheaf harvest URL --state DIR`: the short form of `crawl`, with a flag for each argument."""

import argparse
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, get_origin

from scrapy.commands import BaseRunSpiderCommand
from scrapy.exceptions import UsageError

from ...corpus.quantities import parse_duration, parse_duration_or_zero, parse_size
from ..addon import ManagedSpider
from .listings import LISTINGS, Listing
from .supervision import supervise

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

_TRUTH_WORDS = {"true", "false", "yes", "no", "on", "off", "1", "0"}

# What a value is called in the help. The others are named after their type.
_VALUE_NAMES = {
    "state": "DIR",
    "root": "DIR",
    "urls": "FILE",
    "cookies": "FILE",
    **dict.fromkeys(("headers", "login", "properties"), "JSON"),
    **dict.fromkeys(("include", "exclude", "follow_only"), "GLOBS"),
    **dict.fromkeys(("allowed_domains", "blocked_domains"), "HOSTS"),
    **dict.fromkeys(("selector", "content_selector", "drop_selector"), "CSS"),
    **dict.fromkeys(("wait_for", "logged_in"), "CSS"),
}
_TIME = "TIME", {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
# For the parser of each kind of quantity: what its value is called, and its units, largest first.
_QUANTITIES = {
    parse_duration: _TIME,
    parse_duration_or_zero: _TIME,
    parse_size: ("SIZE", {"GB": 10**9, "MB": 10**6, "kB": 10**3}),
}


class SpiderCommand(BaseRunSpiderCommand):
    def __init__(self, spider: Any) -> None:
        super().__init__()
        self._spider = spider
        # The argument that the words without a flag stand for.
        self._operand = "path" if "path" in spider.arguments.model_fields else "url"
        self.listing = LISTINGS.get(spider.name) or Listing(
            spider_summary(spider), self._operand.upper()
        )

    def syntax(self) -> str:
        return f"{'PATH' if self._operand == 'path' else 'URL...'} [options] [-O FILE]"

    def short_desc(self) -> str:
        return self.listing.summary

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        # An abbreviation that works today would break when an argument is added.
        parser.allow_abbrev = False
        parser.set_defaults(operands=[])
        group = parser.add_argument_group("arguments")
        for argument in arguments_of(self._spider):
            is_operand = argument.name == self._operand
            group.add_argument(
                *dict.fromkeys((argument.flag, f"--{argument.name}")),
                action=_SetArgument,
                const=argument,
                dest=argparse.SUPPRESS,
                nargs="?" if argument.is_switch else None,
                metavar="true|false" if argument.is_switch else argument.value_name,
                help=argparse.SUPPRESS if is_operand else argument.help.replace("%", "%%"),
            )
        super().add_options(parser)

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        given = opts.spargs
        operands = [*opts.operands, *args]
        if self._operand in given:
            operands.insert(0, given.pop(self._operand))
        read = _path_argument if self._operand == "path" else _url_arguments
        opts.spargs = given | read(operands, given)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.crawler_process
        crawler = self.crawler_process.create_crawler(self._spider)
        self.exitcode = supervise(self.crawler_process, crawler, opts.spargs)


class _SetArgument(argparse.Action):
    """Keeps a flag's value as if it were given with `-a`. The spider validates it."""

    def __call__(
        self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None
    ) -> None:
        argument: Argument = self.const
        if argument.name in ("url", "path"):
            namespace.operands.append(values)
            return
        if argument.is_switch and str(values).lower() not in _TRUTH_WORDS:
            # argparse gives `const` if no word follows. A word that does follow is an operand.
            if values is not argument:
                namespace.operands.append(values)
            values = "true"
        namespace.spargs = [*namespace.spargs, f"{argument.name}={values}"]


@dataclass(frozen=True)
class Argument:
    """One argument of a spider as the help describes it, from the model that validates it."""

    name: str
    field: "FieldInfo"
    choices: tuple[str, ...]

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    @property
    def is_list(self) -> bool:
        return get_origin(self.field.annotation) is list

    @property
    def is_switch(self) -> bool:
        return self.field.annotation is bool

    @property
    def value_name(self) -> str:
        if self.choices:
            return "|".join(self.choices)
        if self.field.annotation in (int, int | None) and not self._quantity:
            return "N"
        return self._quantity[0] if self._quantity else _VALUE_NAMES.get(self.name, "VALUE")

    @property
    def help(self) -> str:
        description = self.field.description or ""
        if self.field.is_required():
            return f"{description} (required)"
        return f"{description} (default: {self._default})" if self.field.default else description

    @property
    def _default(self) -> str:
        default, units = self.field.default, self._quantity[1] if self._quantity else {}
        whole = (f"{default // size}{unit}" for unit, size in units.items() if default % size == 0)
        return next(whole, str(default))

    @property
    def _quantity(self) -> tuple[str, dict[str, int]] | None:
        parsers: list[Any] = [getattr(validator, "func", None) for validator in self.field.metadata]
        return next((_QUANTITIES[parser] for parser in parsers if parser in _QUANTITIES), None)


def arguments_of(spider: Any) -> list[Argument]:
    """Return a spider's arguments: its own first, and those that all spiders share last."""
    if not has_arguments(spider):
        return []
    model: Any = spider.arguments
    declaring = (base for base in model.__mro__ if hasattr(base, "model_fields"))
    declared = (name for base in declaring for name in vars(base).get("__annotations__", ()))
    fields = model.model_fields
    names = dict.fromkeys(name for name in (*declared, *fields) if name in fields)
    return [Argument(name, fields[name], model.choices(name)) for name in names]


def spider_summary(spider: Any) -> str:
    """Return the listed summary of one of our spiders, or the first line of another's docstring."""
    if spider.__module__.startswith("sitesheaf."):
        return LISTINGS[spider.name].summary
    return (spider.__doc__ or "").partition("\n")[0].removesuffix(".")


def has_arguments(spider: Any) -> bool:
    """True if the spider validates its arguments. A user's own may mean anything by that name."""
    is_ours = isinstance(spider, type) and issubclass(spider, ManagedSpider)
    return is_ours and hasattr(spider, "arguments")


def _path_argument(operands: list[str], _given: dict[str, str]) -> dict[str, Any]:
    if not operands:
        raise UsageError("name a file, a folder or a glob")
    if len(operands) > 1:
        raise UsageError(
            f"name one file, folder or glob, not {len(operands)}. "
            "Put a glob, or a name with spaces, in quotes: 'documents/*.pdf'"
        )
    if operands[0].lower().startswith(("http://", "https://")):
        raise UsageError("this reads local files; for a URL use `sitesheaf harvest` or `fetch`")
    return {"path": operands[0]}


def _url_arguments(operands: list[str], given: dict[str, str]) -> dict[str, Any]:
    if not operands and "urls" not in given:
        raise UsageError("give a URL, or a file of them with --urls FILE")
    urls = [operand for operand in operands if operand != "-"]
    for url in urls:
        # `report.pdf` would otherwise be taken for a host's name.
        if os.path.isfile(url):  # noqa: PTH113 - never raises
            raise UsageError(
                f"{url} is a local file. Read it with `sitesheaf files`, "
                "pass a list of URLs as --urls FILE, or begin a URL with https://"
            )
    arguments: dict[str, Any] = {"url": urls if len(urls) > 1 else urls[0]} if urls else {}
    if "-" in operands:
        if given.get("urls", "-") != "-":
            raise UsageError("give either - for standard input or --urls FILE")
        arguments["urls"] = "-"
    return arguments
