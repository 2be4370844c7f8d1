"""Join units into chunks, so that an edit moves only the boundaries near it.

Filling each chunk in turn would let one new paragraph shift every boundary after it. Here the
seams are closed in an order that a hash of the text beside them decides, each if the result
still fits. No two neighbouring chunks of a section would then fit into one.
"""

from collections.abc import Iterator, Sequence
from zlib import crc32

from .units import Seam, Unit

# An edit further into a paragraph than this leaves its seam's turn as it was.
_HASHED_CHARACTERS = 48


def pack(units: Sequence[Unit], size: int) -> Iterator[tuple[str, int]]:
    """Each chunk's text, and the index of its last unit."""
    starts, ends, length = [], [], 0
    for unit in units:
        starts.append(length + len(unit.gap) - len(unit.opening))
        length += len(unit.gap) + len(unit.text)
        ends.append(length + len(unit.closing))
    # For the first and the last unit of each group, the one at the group's other end.
    other_end = list(range(len(units)))
    seams = (index for index in range(1, len(units)) if units[index].seam is not Seam.PLACE)
    for index in sorted(seams, key=lambda index: _turn(units[index])):
        first, last = other_end[index - 1], other_end[index]
        if ends[last] - starts[first] <= size:
            other_end[first], other_end[last] = last, first
    first = 0
    while first < len(units):
        last = other_end[first]
        rest = "".join(unit.gap + unit.text for unit in units[first + 1 : last + 1])
        yield (units[first].opening + units[first].text + rest + units[last].closing).rstrip(), last
        first = last + 1


def _turn(unit: Unit) -> int:
    return unit.seam << 32 | crc32(unit.text[:_HASHED_CHARACTERS].encode("utf-8", "replace"))
