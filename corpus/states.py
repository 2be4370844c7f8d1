"""Find the states of a corpus, which is one state, a folder of states, or a jobs file."""

import os
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..formats.text.decoding import decode
from .errors import RunError
from .store.database import FILE_NAME

# How many folders down a state is looked for.
_DEEPEST = 3
# What a state's folder may hold besides its database. They mark one that has lost that.
_TRACES = ("lock", "search.sqlite", f"{FILE_NAME}-wal")


class State(NamedTuple):
    # Its job's name, or its path within the folder of states.
    name: str
    # It may hold no state, or a broken one. Opening it raises RunError then.
    folder: Path


class JobsFile(NamedTuple):
    """A jobs file's tables, as they are written."""

    jobs: dict[str, dict[str, Any]]
    defaults: dict[str, Any]
    # Its other keys, such as `timezone`.
    others: dict[str, Any]

    def state_of(self, job: str) -> str | None:
        """Return a job's `state`, relative to the file. `{job}` in it stands for its name."""
        table = self.defaults | self.jobs[job]
        # The actions keep no state, so they do not take one from the defaults.
        is_action = table.get("spider") in ("fetch", "extract", "links", "metadata")
        state = (self.jobs[job] if is_action else table).get("state")
        return None if state is None else str(state).replace("{job}", job)


def find_states(*corpora: str | os.PathLike[str]) -> list[State]:
    """Return each state once, in a fixed order. Raises RunError for a bad jobs file.

    A path that is none of the three is returned as one state, which cannot be opened.
    """
    found = (state for given in corpora for state in _states_of(Path(given).expanduser()))
    return list({os.path.realpath(state.folder): state for state in found}.values())


def is_corpus(path: Path) -> bool:
    """True if it is a state, a folder with a state below it, or a jobs file with one."""
    try:
        return any(_is_file(state.folder / FILE_NAME) for state in find_states(path))
    except (RunError, RuntimeError, ValueError):
        return False


def read_jobs_file(path: Path) -> JobsFile:
    """Raises ValueError, whose message does not name the file."""
    try:
        others = tomllib.loads(decode(path.read_bytes()))
    except OSError as error:
        raise ValueError(f"cannot read it: {error.strerror}") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"it is not valid TOML: {error}") from None
    jobs, defaults = others.pop("jobs", None), others.pop("defaults", {})
    if not isinstance(defaults, dict):
        raise ValueError("defaults must be a table; write [defaults] above its keys")
    has_jobs = isinstance(jobs, dict) and all(type(table) is dict for table in jobs.values())
    return JobsFile(jobs if has_jobs else {}, defaults, others)


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - never raises


def _states_of(given: Path) -> Iterable[State]:
    if _is_file(given) and given.name != FILE_NAME:
        return _states_of_jobs(given)
    is_state = os.path.lexists(given / FILE_NAME)
    below = [] if is_state else list(_folders_below(given, _DEEPEST))
    states = [State(folder.relative_to(given).as_posix(), folder) for folder in below]
    return states or [State(given.absolute().name, given)]


def _states_of_jobs(path: Path) -> list[State]:
    try:
        file = read_jobs_file(path)
    except ValueError as error:
        raise RunError(f"{path} is neither a state's folder nor a jobs file: {error}.") from None
    named = ((job, file.state_of(job)) for job in file.jobs)
    states = [State(job, path.parent / Path(state).expanduser()) for job, state in named if state]
    if not states:
        raise RunError(
            f"No job in {path} has a state. Give each one, as in state = 'state/{{job}}'."
        )
    return states


def _folders_below(folder: Path, depth: int) -> Iterator[Path]:
    try:
        children = sorted(
            each for each in folder.iterdir() if each.name[0] != "." and each.is_dir()
        )
    except OSError:
        return
    for child in children:
        is_closed = not os.access(child, os.X_OK)
        if is_closed or any(_is_file(child / name) for name in (FILE_NAME, *_TRACES)):
            yield child
        elif depth > 1:
            yield from _folders_below(child, depth - 1)
