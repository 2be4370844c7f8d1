"""The files that a container holds, their names, and the limits on unpacking them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Self

from ..errors import ErrorCode, ExtractionError
from ..text.characters import one_line

# It stands between a container's source and the name of its member.
SEPARATOR = "!/"
MAX_DEPTH = 10
# A warning that starts so says that a mail or a PDF may have more members than were found.
DAMAGED = "It is damaged"

# Real files pack at most about a hundred times, and a member takes at least some tens of bytes.
_MAX_RATIO = 200
_BYTES_FOR_A_MEMBER = 10
# What a small container may hold all the same.
_LEAST_BYTES = 250_000_000
_LEAST_MEMBERS = 10_000
_MOST_MEMBERS = 5_000_000
_LONGEST_NAME = 1000


@dataclass(slots=True)
class Member:
    """A file in an archive, a message in a mailbox, or an attachment."""

    # It comes from the container's author, so it must never be used as a path.
    name: str
    size: int
    data: bytes = field(default=b"", repr=False)
    media_type: str = ""
    charset: str = ""
    # Why it has no data.
    error: ExtractionError | None = None
    # Its container stops in the middle of a line, and has no mark of its end.
    may_be_cut: bool = False


class MemberNames:
    """Gives one container's members names that are printable, and that differ."""

    def __init__(self) -> None:
        self._uses = Counter[str]()

    def add(self, stated: str) -> str:
        """Return the next member's name. A second `a.txt` becomes `a (2).txt`."""
        name = re.sub(r"^(?:\.?/)+", "", one_line(stated[:_LONGEST_NAME]).replace("\\", "/"))
        name = unique = name.replace(SEPARATOR, "%21/") or "unnamed"
        while unique in self._uses:
            self._uses[name] += 1
            ending = PurePosixPath(name).suffix
            unique = f"{name.removesuffix(ending)} ({self._uses[name]}){ending}"
        self._uses[unique] = 1
        return unique


@dataclass
class Allowance:
    """How much a container, with all that is nested in it, may unpack to."""

    most_bytes: int
    most_members: int
    # The size of the largest member that is unpacked.
    largest: int
    used_bytes: int = 0
    used_members: int = 0

    @classmethod
    def of(cls, size: int, largest: int) -> Self:
        """Return the allowance of an outermost container of this size."""
        members = min(_MOST_MEMBERS, max(_LEAST_MEMBERS, size // _BYTES_FOR_A_MEMBER))
        return cls(max(_LEAST_BYTES, _MAX_RATIO * size), members, largest)

    def use(self, size: int, members: int = 1) -> None:
        """Count what is to be unpacked. Raises ExtractionError instead if that is too much."""
        if self.used_bytes + size > self.most_bytes:
            excess = f"unpacks to over {self.most_bytes:,} bytes"
        elif self.used_members + members > self.most_members:
            excess = f"holds over {self.most_members:,} files"
        else:
            self.used_bytes += size
            self.used_members += members
            return
        message = f"With all that is in it, it {excess}. Unpack it yourself, or exclude it."
        raise ExtractionError(ErrorCode.TOO_LARGE, message)


def containers_of(source: str, root: str) -> Iterator[str]:
    """Yield the sources of the containers around a member, from its own to the outermost."""
    while len(source := source.rpartition(SEPARATOR)[0]) >= max(1, len(root)):
        yield source


def too_large(limit: int) -> ExtractionError:
    message = f"It is larger than {limit:,} bytes. Raise max_document_size to read it."
    return ExtractionError(ErrorCode.TOO_LARGE, message)
