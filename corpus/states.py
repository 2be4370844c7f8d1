"""Find the states of a corpus, which is one state, a folder of states, or a jobs file."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .errors import RunError
from .search import INDEX_FILE
from .store.database import FILE_NAME

# How many folders down a state is looked for.
_DEEPEST = 3
# A state's files. The others mark one that has lost its database.
_MARKS = frozenset((FILE_NAME, f"{FILE_NAME}-wal", "lock", INDEX_FILE))
# Bytes. A larger file is something else, such as a feed, and is not read into memory.
_LARGEST_JOBS_FILE = 10_000_000
_ACTIONS = ("fetch", "extract", "links", "metadata")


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

    def table_of(self, job: str) -> dict[str, Any]:
        """Return a job's keys, with the defaults. `{job}` in its `state` stands for its name."""
        own = self.jobs[job]
        table = self.defaults | own
        settings = self.defaults.get("settings"), own.get("settings")
        if isinstance(settings[0], dict) and isinstance(settings[1], dict):
            table["settings"] = settings[0] | settings[1]
        if isinstance(table.get("state"), str):
            table["state"] = table["state"].replace("{job}", job)
        return table


def find_states(*corpora: str | os.PathLike[str]) -> list[State]:
    """Return each state once, in a fixed order. Raises RunError for a bad jobs file.

    A path that is none of the three is returned as one state, which cannot be opened.
    """
    found: dict[str, State] = {}
    for given in corpora:
        for state in _states_of(_expanded(given)):
            found.setdefault(os.path.realpath(state.folder), state)
    return list(found.values())


def is_corpus(path: Path) -> bool:
    """True if it is a state, a folder with a state below it, or a jobs file with one."""
    try:
        return any(_is_file(state.folder / FILE_NAME) for state in find_states(path))
    except (RunError, ValueError):
        return False


def read_jobs_file(path: Path) -> JobsFile:
    """Raises ValueError, whose message does not name the file."""
    # These are slow to import, and most corpora are folders.
    import tomllib

    from ..formats.text.decoding import decode

    try:
        if path.stat().st_size > _LARGEST_JOBS_FILE:
            raise ValueError("it is too large for a jobs file")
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


def _expanded(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - never raises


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
    if not file.jobs:
        raise RunError(f"{path} is neither a state's folder nor a jobs file: it has no job.")
    states = [state for job in file.jobs if (state := _state_of_job(file, job, path.parent))]
    if not states:
        raise RunError(
            f"No job in {path} has a state. Give each one, as in state = 'state/{{job}}'."
        )
    return states


def _state_of_job(file: JobsFile, job: str, base: Path) -> State | None:
    table = file.table_of(job)
    spider = table.get("spider", "harvest")
    if not table.get("state") or spider in _ACTIONS:
        return None
    folder = base / _expanded(str(table["state"]))
    # A user's own spider may make no use of the `state` that it gets from the defaults.
    is_expected = spider in ("harvest", "files") or "state" in file.jobs[job]
    return State(job, folder) if is_expected or os.path.lexists(folder) else None


def _folders_below(folder: Path, depth: int) -> Iterator[Path]:
    children = [folder / name for name in sorted(_names_in(folder)) if not _is_ignored(name)]
    states = {child for child in children if not _MARKS.isdisjoint(_names_in(child))}
    for child in children:
        if child in states or (states and _may_have_been_state(child)):
            yield child
        elif depth > 1:
            yield from _folders_below(child, depth - 1)


def _is_ignored(name: str) -> bool:
    return name.startswith(".") or name == "lost+found"


def _may_have_been_state(path: Path) -> bool:
    """True for a folder that is empty or closed to us, and a link to nothing, as if not mounted."""
    is_folder = os.path.isdir(path) or not os.path.exists(path)  # noqa: PTH110, PTH112 - never raise
    return is_folder and not _names_in(path)


def _names_in(folder: Path) -> list[str]:
    """Return a folder's entries; none if it is no folder, or cannot be read."""
    try:
        return [each.name for each in folder.iterdir()]
    except OSError:
        return []
