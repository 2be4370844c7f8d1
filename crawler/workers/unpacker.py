"""Take the members out of archives in batches, in a worker of its own on this machine.

The worker keeps each archive open between batches. So a mailbox of any size needs little memory,
and the deadline of a job applies to one batch.
"""

from collections.abc import AsyncGenerator, Generator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import count
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, NamedTuple

from ...formats.containers.members import Allowance, Member
from ...formats.errors import ErrorCode, ExtractionError
from ...formats.source import Source

if TYPE_CHECKING:
    from .pool import Pool

_BATCH_MEMBERS = 500
_BATCH_BYTES = 8_000_000
# A larger member goes to the next worker through a temporary file.
_KEPT_IN_MEMORY = 1_000_000


class Unpacked(NamedTuple):
    member: Member
    sha256: str
    # The temporary file that holds its data instead, or "".
    path: str = ""


@dataclass
class Batch:
    members: list[Unpacked] = field(default_factory=list)
    # What it has used of the allowance.
    used_bytes: int = 0
    used_members: int = 0
    is_last: bool = False
    # Why the rest of the archive cannot be read.
    error: ExtractionError | None = None


class OpenArchive(NamedTuple):
    """An archive that is being unpacked."""

    number: int
    source: Source
    allowance: Allowance
    password: str | None


# In the worker: by an opening's number, the members that are still to come.
_open: dict[int, tuple[Generator[Member], Allowance]] = {}


def unpack_batch(opening: OpenArchive, position: int) -> Batch:
    """Return the members from this position on. It runs in the worker."""
    from ...formats.containers.unpacking import members_of

    if opening.number not in _open:
        allowance = replace(opening.allowance)
        _open[opening.number] = members_of(opening.source, allowance, opening.password), allowance
        # Another archive has crashed the worker that had read the earlier ones.
        for _ in range(position):
            next(_open[opening.number][0])
    (members, allowance), batch, size = _open[opening.number], Batch(), 0
    before = replace(allowance)
    try:
        while len(batch.members) < _BATCH_MEMBERS and size < _BATCH_BYTES:
            batch.members.append(_unpacked(member := next(members)))
            size += member.size
    except (StopIteration, ExtractionError) as error:
        batch.is_last, batch.error = True, error if isinstance(error, ExtractionError) else None
        close(opening.number)
    batch.used_bytes = allowance.used_bytes - before.used_bytes
    batch.used_members = allowance.used_members - before.used_members
    return batch


def close(number: int) -> None:
    if found := _open.pop(number, None):
        found[0].close()


def _unpacked(member: Member) -> Unpacked:
    checksum = sha256(member.data).hexdigest()
    if len(member.data) <= _KEPT_IN_MEMORY:
        return Unpacked(member, checksum)
    try:
        with NamedTemporaryFile(delete=False) as file:
            file.write(member.data)
    except OSError as error:
        message = f"It could not be unpacked here: {error.strerror}. Try again later."
        raise ExtractionError(ErrorCode.UNREADABLE, message) from error
    return Unpacked(replace(member, data=b""), checksum, file.name)


class Unpacker:
    """Streams archives through a pool of one local worker, which starts with the first job."""

    def __init__(self, pool: "Pool") -> None:
        self.pool, self._numbers = pool, count()

    async def batches(
        self, source: Source, allowance: Allowance, password: str | None
    ) -> AsyncGenerator[Batch]:
        opening, position = (
            OpenArchive(next(self._numbers), source, replace(allowance), password),
            0,
        )
        batch = Batch()
        try:
            while not batch.is_last:
                batch = await self.pool.run(unpack_batch, opening, position)
                position += len(batch.members)
                yield batch
        except GeneratorExit:
            with suppress(ExtractionError):
                await self.pool.run(close, opening.number)
            raise
