"""Parse RTF into nested groups of control words and decoded text."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from ...errors import ErrorCode, ExtractionError

MAX_DEPTH = 300


class Control(NamedTuple):
    word: str
    number: int | None = None


Group = list["Control | str | Group"]

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}]++)++)|\\(.)|([{}])",
    re.S,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)")
_CHARSETS = {
    77: "mac-roman", 128: "cp932", 129: "cp949", 130: "johab", 134: "gbk", 136: "cp950",
    161: "cp1253", 162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257",
    204: "cp1251", 222: "cp874", 238: "cp1250", 254: "cp437", 255: "cp850",
}  # fmt: skip
_DOCUMENT_CODECS = {"mac": "mac-roman", "pc": "cp437", "pca": "cp850"}
_DECODING_WORDS = frozenset(("f", "plain", "deff", "uc", "fcharset", "ansicpg", *_DOCUMENT_CODECS))


class _Parser:
    def __init__(self) -> None:
        self.root: Group = []
        # Each open group, with the font and the length of `\u`'s stand-in that hold in it.
        self.open: list[tuple[Group, int | None, int]] = []
        self.group, self.font, self.stand_in = self.root, None, 1
        self.to_skip = 0
        self.codec = "cp1252"
        self.default_font: int | None = None
        self.font_codecs: dict[int | None, str] = {}

    def brace(self, brace: bytes) -> None:
        self.to_skip = 0
        if brace == b"{":
            if len(self.open) > MAX_DEPTH:
                raise ExtractionError(ErrorCode.TOO_LARGE, f"It is nested over {MAX_DEPTH} deep.")
            self.open.append((self.group, self.font, self.stand_in))
            self.group.append(inner := [])
            self.group = inner
        elif self.open:
            self.group, self.font, self.stand_in = self.open.pop()

    def text(self, raw: bytes) -> None:
        data = _ESCAPE.sub(_unescaped, raw.translate(None, b"\r\n"))
        data, self.to_skip = data[self.to_skip :], max(0, self.to_skip - len(data))
        if data:
            self.group.append(data.decode(self.font_codecs.get(self.font, self.codec), "replace"))

    def control(self, control: Control) -> None:
        word, number = control
        if word == "u" and number is not None:
            self.group.append(chr(number % 0x10000))
            self.to_skip = self.stand_in
        elif self.to_skip:
            self.to_skip -= 1
        else:
            self.group.append(control)
            if word in _DECODING_WORDS:
                self._set(word, number)

    def _set(self, word: str, number: int | None) -> None:
        if word in ("f", "plain", "deff"):
            self.default_font = number if word == "deff" else self.default_font
            self.font = self.default_font if word == "plain" else number
        elif word == "uc":
            self.stand_in = max(number or 0, 0)
        elif word == "fcharset" and number is not None and (number == 0 or number in _CHARSETS):
            self.font_codecs[self.font] = _CHARSETS.get(number, "cp1252")
        elif word == "ansicpg":
            with suppress(LookupError):
                self.codec = codecs.lookup(f"cp{number}").name
        self.codec = _DOCUMENT_CODECS.get(word, self.codec)


def parse(data: bytes) -> Group:
    parser = _Parser()
    position = data.index(b"{\\rtf")
    while token := _TOKEN.search(data, position):
        position = token.end()
        word, number, text, symbol, brace = token.groups()
        if word == b"bin":
            position += max(int(number or 0), 0)
        elif word or symbol:
            parser.control(_control(word or symbol, number))
        elif text:
            parser.text(text)
        else:
            parser.brace(brace)
            if not parser.open and not data[position : position + 100].strip(b"\0\x1a \r\n\t}"):
                break
    if parser.open and not data.rstrip(b"\0\x1a \r\n\t").endswith(b"}"):
        raise ValueError("it ends inside a group")
    return parser.root


@lru_cache(maxsize=4096)
def _control(word: bytes, number: bytes | None) -> Control:
    return Control(word.decode("latin-1"), int(number) if number else None)


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes.fromhex(escape[1].decode()) if escape[1] else escape[2]


def destination(group: Group) -> tuple[str, bool]:
    """Return the group's first control word, and whether a reader may skip it if it is unknown."""
    if not group or not isinstance(first := group[0], Control):
        return "", False
    if first.word != "*":
        return first.word, False
    second = group[:2][-1]
    return second.word if isinstance(second, Control) else first.word, True


def subgroups(group: Group, word: str) -> list[Group]:
    return [item for item in group if isinstance(item, list) and destination(item)[0] == word]


def controls(group: Group) -> Iterator[Control]:
    for item in group:
        if isinstance(item, list):
            yield from controls(item)
        elif isinstance(item, Control):
            yield item


def font_names(document: Group) -> dict[int | None, str]:
    """Return the fonts' names by number. An entry may or may not be a group of its own."""
    names: dict[int | None, str] = {}
    number = None
    for entry in (entry for table in subgroups(document, "fonttbl") for entry in table):
        is_own_group = isinstance(entry, list) and not destination(entry)[1]
        for item in entry if is_own_group else [entry]:
            if isinstance(item, Control) and item.word == "f":
                number = item.number
            elif isinstance(item, str):
                names[number] = names.get(number, "") + item
    return {number: name.partition(";")[0].strip() for number, name in names.items()}


def all_text(group: Group) -> str:
    pieces = (all_text(item) if isinstance(item, list) else item for item in group)
    return paired("".join(piece for piece in pieces if isinstance(piece, str)))


def paired(text: str) -> str:
    """Join surrogate pairs, since RTF writes a character beyond U+FFFF as two halves."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
