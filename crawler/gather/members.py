"""Keep a container's members in step with it: which are wanted, unchanged, stale or gone."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b

from ...corpus.globs import Globs
from ...corpus.records import new_problem
from ...corpus.skips import Skip
from ...corpus.store.observations import Absence, Destination, Observation
from ...corpus.store.queue import Entry
from ...corpus.store.store import ReadingVersions, Store
from ...formats.containers.members import DAMAGED, SEPARATOR, containers_of
from ...formats.errors import ErrorCode
from ...formats.hints import PageFlag
from ..links.scope import is_clutter

_GONE = new_problem(ErrorCode.NOT_FOUND, "Its container no longer holds it.")
_REPLACED = new_problem(ErrorCode.CORRUPT, "A page or a text stands in its container's place.")
_UNFOUND = new_problem(ErrorCode.CORRUPT, "Its container is damaged. Get an intact copy.")
_INHERITED = "Its container: "
# The dot of a Maildir's folder, as in `.Sent/cur/1709976600.M1P2.host`, does not hide it.
# That of a whole Maildir in a home folder does.
_MAILDIR_DOT = re.compile(r"(?<![^/])\.(?!(?i:mail(?:dir)?)/)(?=[^/]+/(?:cur|new)/\d{9,}\.[^/]+$)")


@dataclass(frozen=True)
class MemberRules:
    """The arguments that say which members are read."""

    include: Globs
    exclude: Globs
    max_size: int
    # Gives the spellings of an outermost container's path that the globs are matched against.
    paths_of: Callable[[str], list[str]]
    # The other arguments that decide whether a container is opened.
    others: object = None

    @cached_property
    def version(self) -> str:
        key = self.include.patterns, self.exclude.patterns, self.max_size, self.others
        return blake2b(ascii(key).encode(), digest_size=6).hexdigest()

    def skip(self, source: str, root: str) -> Skip | None:
        """Return the reason not to read a member, if there is one."""
        names = _MAILDIR_DOT.sub("", source.rpartition(SEPARATOR)[2]).split("/")
        if any(is_clutter(name) for name in names if name not in (".", "..")):
            return Skip.HIDDEN_FILE
        if self.exclude and self.exclude.match(*self._paths(source, root)):
            return Skip.EXCLUDED
        is_wanted = self._is_included(source, root) or self.is_only_opened(source, root)
        return None if is_wanted else Skip.NOT_INCLUDED

    def is_only_opened(self, source: str, root: str) -> bool:
        """True if `include` does not match it, but may match what it holds."""
        if self._is_included(source, root):
            return False
        return self.include.may_match_within(*self._paths(source, root))

    def _is_included(self, source: str, root: str) -> bool:
        # As a folder does, a container covers all that is in it.
        return not self.include or any(
            self.include.match(*self._paths(each, root))
            for each in (source, *containers_of(source, root))
        )

    def _paths(self, source: str, root: str) -> list[str]:
        return [path + source.removeprefix(root) for path in self.paths_of(root)]


class Members:
    """The staged and the accepted members of a run's containers."""

    def __init__(self, store: Store, versions: ReadingVersions, rules: MemberRules) -> None:
        self._store, self._versions, self.rules = store, versions, rules
        self._stored = store.members

    def version_of(self, kind: str | None) -> str:
        """Return a container's version, which also covers the choice of its members."""
        return f"{self._versions.of(kind)} {self.rules.version}"

    def are_current(self, container: Observation) -> bool:
        """True if opening the same bytes again would give the members that were accepted."""
        if container.version != self.version_of(container.type) or container.error:
            return False
        if container.left_out not in (None, Skip.MEMBERS_ONLY):
            # A forge's source archive would be left out again. A duplicate may be the original now.
            return bool(container.page_flags & PageFlag.VIEW)
        return all(
            version in (self._versions.of(kind), self.version_of(kind)) and not is_stale
            for kind, version, is_stale in self._stored.conditions(container.source)
        )

    def keep(self, container: Observation) -> None:
        """Stage the members of an unchanged container as they were. Callers own the transaction."""
        if container.version == self.version_of(container.type):
            self._stored.stage_accepted(container.source)

    @contextmanager
    def reopening(self, root: str) -> Iterator[None]:
        """Drop what an interrupted run had staged of a container, unless it is staged again."""
        with self._store.database:
            has_staged = self._stored.mark_unconfirmed(root)
        try:
            yield
        finally:
            if has_staged:
                with self._store.database:
                    self._stored.drop_unconfirmed(root)

    def skip(self, entry: Entry, root: str, reason: Skip) -> None:
        with self._store.database:
            self._store.staged.put(
                Observation(entry.source, entry.depth, entry.parent, left_out=reason, root=root)
            )

    def has_had_more(self, container: str, last: str, sha256: str) -> bool:
        """True if the container had other bytes for its last member, or members that it lacks."""
        before = self._store.accepted.record(last)
        return bool(before and before.sha256 != sha256) or self._stored.lacks_any(container, last)

    def conclude(self) -> None:
        """Give each member that the run has not met its container's fate, or else mark it gone."""
        staged = self._store.staged
        with self._store.database:
            self._stored.drop_orphans()
            for before in self._store.accepted.members_missing_from_staged():
                found = map(staged.get, containers_of(before.source, before.root or ""))
                if container := next(filter(None, found), None):
                    staged.put(_following(before, container, self._is_damaged(container)))

    def _is_damaged(self, container: Observation) -> bool:
        """True if it was read, but only in part."""
        if not (container.digest and container.text_id):
            return False
        warnings = self._store.texts.record(container.text_id).warnings
        return any(warning.startswith(DAMAGED) for warning in warnings)


def _following(before: Observation, container: Observation, is_damaged: bool) -> Observation:
    """Return the observation of a member that its container has not given."""
    seen = Observation(before.source, before.depth, before.parent, root=before.root)
    destination = container.destination
    if destination and destination.url:
        destination = Destination.at(destination.url + before.source.removeprefix(container.source))
    if container.left_out not in (None, Skip.MEMBERS_ONLY):
        return replace(seen, left_out=container.left_out, destination=destination)
    if problem := container.error:
        message = _INHERITED + problem["message"].removeprefix(_INHERITED)
        return replace(
            seen,
            error=new_problem(ErrorCode(problem["code"]), message),
            status=container.status,
            absence=container.absence,
            destination=destination,
        )
    if is_damaged:
        return replace(seen, error=_UNFOUND)
    # A server that is down may answer every address with a notice.
    if container.type in ("html", "text"):
        return replace(seen, error=_REPLACED)
    return replace(seen, error=_GONE, absence=Absence.GONE)
