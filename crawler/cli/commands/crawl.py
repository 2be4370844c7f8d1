"""`crawl`: Scrapy's command, with a summary, and an exit status that reflects the run."""

import argparse
from typing import Any

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from ....formats.errors import suggest
from ..listings import ListedCommand
from ..spider_command import arguments_of, has_arguments, spider_summary
from ..supervision import supervise


class Command(ListedCommand, crawl.Command):
    def syntax(self) -> str:
        return "SPIDER [-a NAME=VALUE]... [-O FILE]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("-h", "--help", action="store_true", help="list a spider's arguments")
        self._parser = parser

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.crawler_process
        loader = self.crawler_process.spider_loader
        if opts.help and not args:
            print(
                self._parser.format_help(),
                "Spiders (add one's name to see its arguments):",
                sep="\n",
            )
            for name in loader.list():
                print(f"  {name:10}{spider_summary(loader.load(name))}")
            return
        name = _spider_name(args, loader.list())
        if opts.help:
            print(_usage(loader.load(name)))
            return
        self.exitcode = supervise(
            self.crawler_process, self.crawler_process.create_crawler(name), opts.spargs
        )


def _usage(spider: Any) -> str:
    heading = f"{spider.name}: {spider_summary(spider)}"
    if not has_arguments(spider):
        return heading
    lines = [heading, "", "Arguments, each as -a NAME=VALUE:"]
    lines += [f"  {argument.name:19}{argument.help}" for argument in arguments_of(spider)]
    return "\n".join(lines)


def _spider_name(args: list[str], known: list[str]) -> str:
    if not args:
        raise UsageError(f"name a spider: {', '.join(sorted(known))}")
    if len(args) > 1:
        raise UsageError("name one spider, and write its arguments as -a NAME=VALUE")
    if args[0] not in known:
        raise UsageError(f"no spider is called {args[0]}; {suggest(args[0], known)}")
    return args[0]
