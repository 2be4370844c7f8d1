"""Find where the text boxes of a PowerPoint 97 file lie, by the records of Microsoft's [MS-PPT]."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from io import BytesIO
from struct import unpack, unpack_from

import olefile

from ...placement import ShapeBox
from .doc import letters

_SLIDE, _GROUP, _SHAPE, _ANCHOR = 0x03EE, 0xF003, 0xF004, 0xF010
_TEXT_CODECS = {0x0FA0: "utf-16-le", 0x0FA8: "latin-1"}


class Shapes:
    """The boxes of all slides. A slide is matched by its text: old versions are stored too."""

    def __init__(self, data: bytes) -> None:
        stream = olefile.OleFileIO(BytesIO(data)).openstream("PowerPoint Document").read()
        self._slides = [_boxes(slide) for kind, slide in _records(stream) if kind == _SLIDE]
        self._slides_with: defaultdict[str, list[int]] = defaultdict(list)
        for index, boxes in enumerate(self._slides):
            for paragraph in boxes:
                self._slides_with[paragraph].append(index)

    def boxes(self, paragraphs: list[str]) -> list[ShapeBox | None]:
        keys = list(map(letters, paragraphs))
        votes = Counter(index for key in set(keys) for index in self._slides_with.get(key, ()))
        best = max(votes, key=lambda index: (votes[index], index), default=None)
        found = {} if best is None else {key: iter(own) for key, own in self._slides[best].items()}
        return [next(found[key], None) if key in found else None for key in keys]


def _boxes(slide: bytes) -> dict[str, list[ShapeBox]]:
    boxes: defaultdict[str, list[ShapeBox]] = defaultdict(list)
    # A group, such as a table, counts as one shape. Its first member holds its position.
    for kind, shape in (member for tree in _find(slide, _GROUP) for member in _records(tree)):
        own = next(_find(shape, _SHAPE), b"") if kind == _GROUP else shape
        if box := _box(dict(_records(own)).get(_ANCHOR, b"")):
            for paragraph in filter(None, map(letters, _paragraphs(shape))):
                boxes[paragraph].append(box)
    return boxes


def _paragraphs(shape: bytes) -> Iterator[str]:
    for kind, codec in _TEXT_CODECS.items():
        for text in _find(shape, kind):
            yield from text.decode(codec, "replace").split("\r")


def _box(anchor: bytes) -> ShapeBox | None:
    if len(anchor) not in (8, 16):
        return None
    top, left, right, bottom = unpack("<4h" if len(anchor) == 8 else "<4i", anchor)
    return ShapeBox(left, top, right - left, bottom - top)


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    return ((kind, body) for kind, body, _ in _headed(data))


def _find(data: bytes, wanted: int) -> Iterator[bytes]:
    for kind, body, is_container in _headed(data):
        if kind == wanted:
            yield body
        elif is_container:
            yield from _find(body, wanted)


def _headed(data: bytes) -> Iterator[tuple[int, bytes, bool]]:
    position = 0
    while position + 8 <= len(data):
        version, kind, length = unpack_from("<HHI", data, position)
        yield kind, data[position + 8 : position + 8 + length], version & 15 == 15
        position += 8 + length
