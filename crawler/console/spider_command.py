"""`sitesheaf harvest URL --state DIR`: the short form of `crawl`, with a flag for each argument."""

import argparse
import os
from typing import Any

from scrapy.commands import BaseRunSpiderCommand
from scrapy.exceptions import UsageError

from ..runtime.supervision import supervise
from .arguments import Argument, arguments_of

_EXAMPLES = {
    "harvest": "https://example.com/ --state state -O corpus.jsonl",
    "files": "documents -O documents.xlsx",
    "fetch": "https://example.com/files/byelaws.docx",
    "extract": "https://example.com/visiting.html --selector td",
    "links": "https://example.com/ -O links.csv",
    "metadata": "https://example.com/ https://example.com/tides.html",
}
_TRUTH_WORDS = {"true", "false", "yes", "no", "on", "off", "1", "0"}


class SpiderCommand(BaseRunSpiderCommand):
    def __init__(self, spider: Any) -> None:
        super().__init__()
        self._spider = spider
        # The argument that the words without a flag stand for.
        self._operand = "path" if "path" in spider.arguments.model_fields else "url"
        words = _EXAMPLES.get(spider.name, self._operand.upper())
        self.example = f"sitesheaf {spider.name} {words}"

    def syntax(self) -> str:
        return f"{'PATH' if self._operand == 'path' else 'URL...'} [options] [-O FILE]"

    def short_desc(self) -> str:
        return (self._spider.__doc__ or "").partition("\n")[0].removesuffix(".")

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        # An abbreviation that works today would break when an argument is added.
        parser.allow_abbrev = False
        parser.set_defaults(flagged={}, operands=[])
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
        given = opts.spargs | opts.flagged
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
    """Keep the value as it was typed. The spider validates it, as it does for `-a`."""

    def __call__(
        self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None
    ) -> None:
        argument: Argument = self.const
        flagged = namespace.flagged
        if argument.is_switch and str(values).lower() not in _TRUTH_WORDS:
            flagged[argument.name] = "true"
            # argparse gives `const` if no word follows. A word that does follow is an operand.
            if values is not argument:
                namespace.operands.append(values)
        elif argument.name in ("url", "path"):
            namespace.operands.append(values)
        elif argument.is_list and argument.name in flagged:
            flagged[argument.name] += f",{values}"
        else:
            flagged[argument.name] = values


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
