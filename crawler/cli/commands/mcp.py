"""`mcp`: let an assistant search and read stored corpora."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from ....corpus.store.database import read_state
from ...extras import install_extra
from ..parser import exits_on_run_error


class Command(ScrapyCommand):
    requires_crawler_process = False
    example = "sitesheaf mcp state"

    def syntax(self) -> str:
        return "STATE..."

    def short_desc(self) -> str:
        return "Serve states to an assistant, over MCP on standard input and output"

    @exits_on_run_error
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if not args:
            raise UsageError("name one or more state folders")
        if find_spec("mcp") is None:
            raise UsageError(f"the MCP server needs an extra: {install_extra('mcp')}")
        folders = list(dict.fromkeys(Path(name).expanduser().absolute() for name in args))
        # Check only that each is a state: one whose first run is still going can be served later.
        for folder in folders:
            with read_state(folder):
                pass
        from ....corpus.mcp_server import build_server

        build_server(folders).run("stdio")
