"""`mcp`: let an assistant search and read stored corpora."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from ....corpus.errors import RunError
from ....corpus.extras import install_extra
from ....corpus.states import find_states
from ....corpus.store.database import read_state
from ..state_command import StateCommand, WrongUsage


class Command(StateCommand):
    def syntax(self) -> str:
        return "CORPUS..."

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        if not args:
            raise WrongUsage("name one or more states, folders of states or jobs files")
        if find_spec("mcp") is None:
            raise WrongUsage(f"the MCP server needs an extra: {install_extra('mcp')}")
        corpora = [Path(name).expanduser().absolute() for name in args]
        _check_states(corpora)
        from ....corpus.mcp_server import build_server

        build_server(corpora).run("stdio")


def _check_states(corpora: list[Path]) -> None:
    """Name the states that are missing or broken. Raises RunError if all of them are."""
    states, problems = find_states(*corpora), list[str]()
    for state in states:
        try:
            # One whose first run is still going can be served later.
            with read_state(state.folder):
                pass
        except RunError as error:
            problems.append(str(error))
    if len(problems) == len(states):
        raise RunError(" ".join(problems))
    for problem in problems:
        print(f"mcp: {problem}", file=sys.stderr)
