"""The numbers that Word draws before the paragraphs of a Word 97 file."""

import re
from collections import defaultdict, deque
from struct import unpack_from

from ...numbering import Counter, Level, bullet_label
from .doc_file import DocFile, number

_LISTS, _OVERRIDES = 0x2E2, 0x2EA
_LIST, _LEVEL = 0x460B, 0x260A
_SAMPLES = {1: "I", 2: "i", 3: "A", 4: "a", 18: "①", 22: "01", 58: "а", 59: "А"}
_BULLET = 23
_INSTRUCTION = re.compile("\x13[^\x13\x14\x15]*")

# For each paragraph with these letters, in order: its level and its label, if it is in a list.
Labels = dict[str, deque[tuple[int, str] | None]]


def letters(text: str) -> str:
    """What a paragraph is recognised by in office-oxide's text."""
    return "".join(filter(str.isalnum, text))


def list_labels(file: DocFile) -> Labels:
    lists = _lists(file)
    labels: Labels = defaultdict(deque)
    for paragraph in file.paragraphs if lists else ():
        stated = file.styles.get(paragraph.style, {}) | paragraph.properties
        text = "".join(text for _, text in file.texts(paragraph.start, paragraph.end))
        item = None
        if found := lists.get(number(stated, _LIST)):
            counter, levels, restarts = found
            counter.restart(restarts)
            restarts.clear()
            level = min(number(stated, _LEVEL, 0), 8)
            item = level, counter.next_label(levels, level)
        labels[letters(_INSTRUCTION.sub("", text))].append(item)
    return labels


def _lists(file: DocFile) -> dict[int, tuple[Counter, dict[int, Level], dict[int, int]]]:
    """Each list's counter, its levels, and the numbers that it restarts them at."""
    table = file.table
    (start, length), (overrides, overrides_length) = file.place(_LISTS), file.place(_OVERRIDES)
    if not (length and overrides_length):
        return {}
    count = unpack_from("<H", table, start)[0]
    position = start + 2 + 28 * count
    schemes: dict[int, tuple[Counter, dict[int, Level]]] = {}
    for entry in range(start + 2, position, 28):
        levels: dict[int, Level] = {}
        for depth in range(1 if table[entry + 26] & 1 else 9):
            levels[depth], position = _level(table, position)
        schemes[unpack_from("<i", table, entry)[0]] = Counter(), levels
    lists = {}
    position = overrides + 4 + 16 * unpack_from("<I", table, overrides)[0]
    for index, entry in enumerate(range(overrides + 4, position, 16), start=1):
        counter, levels = schemes.get(unpack_from("<i", table, entry)[0], (Counter(), {}))
        levels, restarts, position = dict(levels), {}, position + 4
        for _ in range(table[entry + 12]):
            first, flags = unpack_from("<iI", table, position)
            position += 8
            if flags & 0x20:
                levels[flags & 15], position = _level(table, position)
                first = levels[flags & 15].first
            if flags & 0x10:
                restarts[flags & 15] = first
        lists[index] = counter, levels, restarts
    return lists


def _level(table: bytes, position: int) -> tuple[Level, int]:
    first, kind = unpack_from("<iB", table, position)
    position += 28 + table[position + 24] + table[position + 25]
    end = position + 2 + 2 * unpack_from("<H", table, position)[0]
    text = table[position + 2 : end].decode("utf-16-le", "replace")
    # The characters 0 to 8 stand for the levels' numbers.
    pattern = re.sub("[\0-\x08]", lambda slot: f"%{ord(slot[0]) + 1}", text)
    return Level(
        bullet_label(text) if kind == _BULLET else pattern, _SAMPLES.get(kind, "1"), first
    ), end
