"""Turn one text of a PowerPoint 97 file into paragraphs, with its lists, fonts and links."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from ...model import Block
from ...spans import BOLD, ITALIC, SUBSCRIPT, SUPERSCRIPT, Span
from ...text.symbols import from_symbol_font
from ..drawing import ShapeLists, with_symbols
from .records import MISSING, OfficeRecord, code_units

TEXT_HEADER, MASTER_STYLE, NUMBERING = 0x0F9F, 0x0FA3, 0x0FAC
_WIDE_TEXT, _NARROW_TEXT, _STYLES = 0x0FA0, 0x0FA8, 0x0FA1
_ACTION, _ACTION_ATOM, _ACTION_RANGE = 0x0FF2, 0x0FF3, 0x0FDF
# Each marks an asterisk that stands for a slide's number, a date, a header or a footer.
_FIELDS = (0x0FD8, 0x0FF7, 0x0FF8, 0x0FF9, 0x0FFA, 0x1015)
# Kinds of text.
_TITLES, _FREE_TEXT = (0, 6), 4
# The kinds of text whose master style only amends the title's or the body's.
_BASES = {5: 1, 6: 0, 7: 1, 8: 1}
_DEEPEST_LEVEL = 4

# A mask says which fields follow it. Each field's bits, size and name, in their stored order.
# A negative size is that of a count of four-byte entries.
_Layout = tuple[tuple[int, int, str], ...]
_PARAGRAPH: _Layout = (
    (0xF, 2, "bullet flags"),
    *((bits, 2, "") for bits in (0x80, 0x10, 0x40)),
    (0x20, 4, ""),
    *((bits, 2, "") for bits in (0x800, 0x1000, 0x2000, 0x4000, 0x100, 0x400, 0x8000)),
    (0x10_0000, -2, ""),
    *((bits, 2, "") for bits in (0x1_0000, 0xE_0000, 0x20_0000)),
)
_CHARACTER: _Layout = (
    (0xFFFF, 2, "style"),
    (0x1_0000, 2, "font"),
    (0x20_0000, 2, ""),
    (0x40_0000, 2, ""),
    (0x80_0000, 2, "symbol font"),
    (0x2_0000, 2, ""),
    (0x4_0000, 4, ""),
    (0x8_0000, 2, "height"),
)
_NUMBERED: tuple[_Layout, ...] = (
    ((0x80_0000, 2, ""), (0x200_0000, 2, "is numbered"), (0x100_0000, 4, "scheme")),
    ((0x10_0000, 4, ""),),
    ((1, 2, ""), (2, 2, ""), (4, 2, ""), (0x40, 2, ""), (0x20, 4, ""), (0x200, -4, "")),
)
# The schemes of numbering by their codes, under the names that pptx has for them.
_SCHEMES = dict(
    enumerate(
        """alphaLcPeriod alphaUcPeriod arabicParenR arabicPeriod romanLcParenBoth romanLcParenR
        romanLcPeriod romanUcPeriod alphaLcParenBoth alphaLcParenR alphaUcParenBoth alphaUcParenR
        arabicParenBoth arabicPlain romanUcParenBoth romanUcParenR""".split()
    )
) | dict.fromkeys((18, 19, 20), "circleNumDbPlain")
# Arabic numerals with a full stop, from 1.
_USUAL_SCHEME = 0x1_0003

_Format = dict[str, int]
# By the kind of text, then by the level.
MasterStyles = dict[int, dict[int, _Format]]


@dataclass
class ShapeText:
    """A text's header and the records that follow it."""

    header: OfficeRecord
    atoms: list[OfficeRecord] = field(default_factory=list)
    numbering: OfficeRecord = MISSING

    @property
    def is_title(self) -> bool:
        return self.header.number() in _TITLES

    @property
    def is_outline(self) -> bool:
        return self.header.number() != _FREE_TEXT

    def atom(self, *kinds: int) -> OfficeRecord:
        return next((atom for atom in self.atoms if atom.kind in kinds), MISSING)


class _Cursor:
    def __init__(self, record: OfficeRecord) -> None:
        self._record = record
        self._position = 0

    def take(self, size: int) -> int:
        self._position += size
        if self._position > len(self._record.body):
            raise EOFError
        return self._record.number(self._position - size, size)

    def format(self, layout: _Layout) -> _Format:
        mask, found = self.take(4), _Format()
        for bits, size, name in layout:
            if mask & bits:
                value = self.take(size if size > 0 else 4 * self.take(-size))
                found |= {name: value} if name else {}
        # Some fields are shared by several switches, and the mask says which are stated.
        if mask & 1 and "bullet flags" in found:
            found["has bullet"] = found["bullet flags"] & 1
        if "style" in found:
            switches = (("bold", 1), ("italic", 2))
            found |= {name: found["style"] & bit for name, bit in switches if mask & bit}
        return found


def texts_of(atoms: Iterable[OfficeRecord]) -> list[ShapeText]:
    texts: list[ShapeText] = []
    for atom in atoms:
        if atom.kind == TEXT_HEADER:
            texts.append(ShapeText(atom))
        elif texts:
            texts[-1].atoms.append(atom)
    return texts


def master_styles(holder: OfficeRecord) -> MasterStyles:
    styles: MasterStyles = {}
    for atom in holder.children(MASTER_STYLE):
        cursor, levels = _Cursor(atom), styles.setdefault(atom.instance, {})
        with suppress(EOFError):
            for index in range(cursor.take(2)):
                level = cursor.take(2) if atom.instance in _BASES else index
                stated = cursor.format(_PARAGRAPH) | cursor.format(_CHARACTER)
                levels[level] = levels.get(level - 1, {}) | stated
    return styles


def text_blocks(
    text: ShapeText, styles: MasterStyles, fonts: Mapping[int, str], links: Mapping[int, str]
) -> list[Block]:
    stored = text.atom(_WIDE_TEXT, _NARROW_TEXT)
    units = str(stored.body, "latin-1") if stored.kind == _NARROW_TEXT else code_units(stored.body)
    paragraphs, runs = _formats(text, len(units))
    linked = list(_linked(text, links))
    fields = {atom.number() for atom in text.atoms if atom.kind in _FIELDS}
    cuts = {start for start, _ in runs} | {end for span, _ in linked for end in span}
    cuts = sorted(cuts | fields | {position + 1 for position in fields})
    numbering, kind = _numbering(text.numbering), text.header.number()
    blocks: list[Block] = []
    lists, start = ShapeLists(), 0
    for line in units.split("\r"):
        end = start + len(line)
        own = _at(paragraphs, start)
        level = min(own.get("level", 0), _DEEPEST_LEVEL)
        inherited = styles.get(_BASES.get(kind, kind), {}).get(level, {})
        inherited = inherited | styles.get(kind, {}).get(level, {})
        # What the master makes bold, such as every title, is not emphasis.
        inherited |= {"bold": 0, "italic": 0}
        spans = []
        inner = cuts[bisect_right(cuts, start) : bisect_right(cuts, end - 1)]
        for first, last in pairwise([start, *inner, end]):
            if first not in fields:
                url = next((url for (begin, stop), url in linked if begin <= first < stop), "")
                spans.append(_span(units[first:last], inherited | _at(runs, first), fonts, url))
        if any(span.text.strip() for span in spans):
            has_bullet = not text.is_title and bool((inherited | own).get("has bullet"))
            # Four bits of the first run's style choose among the text's ways of numbering.
            scheme = numbering.get(_at(runs, start).get("style", 0) >> 10 & 15)
            blocks.append(lists.paragraph(spans, level, has_bullet, scheme if has_bullet else None))
        start = end + 1
    return blocks


def _formats(text: ShapeText, length: int) -> list[list[tuple[int, _Format]]]:
    """Return the formats of paragraphs, and those of runs, each with the offset where it starts."""
    cursor = _Cursor(text.atom(_STYLES))
    found: list[list[tuple[int, _Format]]] = [[(0, {})], [(0, {})]]
    with suppress(EOFError):
        for formats, layout in zip(found, (_PARAGRAPH, _CHARACTER), strict=True):
            start = 0
            while start <= length:
                count = cursor.take(4)
                level = {"level": cursor.take(2)} if layout is _PARAGRAPH else {}
                formats.append((start, level | cursor.format(layout)))
                start += count
    return found


def _at(formats: list[tuple[int, _Format]], offset: int) -> _Format:
    return formats[bisect_right(formats, offset, key=lambda each: each[0]) - 1][1]


def _numbering(atom: OfficeRecord) -> dict[int, tuple[str, int]]:
    """Return the scheme and first number of each of the atom's entries that is numbered."""
    cursor, found = _Cursor(atom), dict[int, tuple[str, int]]()
    with suppress(EOFError):
        for index in range(16):
            stated, *_ = [cursor.format(layout) for layout in _NUMBERED]
            if stated.get("is numbered"):
                first, scheme = divmod(stated.get("scheme", _USUAL_SCHEME), 0x1_0000)
                found[index] = _SCHEMES.get(scheme, ""), first
    return found


def _linked(text: ShapeText, links: Mapping[int, str]) -> Iterator[tuple[tuple[int, int], str]]:
    for action, extent in pairwise(text.atoms):
        if (action.kind, extent.kind) == (_ACTION, _ACTION_RANGE):
            url = links.get(action.child(_ACTION_ATOM).number(4), "")
            yield (extent.number(), extent.number(4)), url


def _span(units: str, fmt: _Format, fonts: Mapping[int, str], url: str) -> Span:
    text = units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    font = fonts.get(fmt.get("font", -1), "")
    text = with_symbols(text.replace("\v", "\n"), fonts.get(fmt.get("symbol font", -1), ""))
    height = fmt.get("height", 0)
    style = BOLD * bool(fmt.get("bold")) | ITALIC * bool(fmt.get("italic"))
    style |= 0 if not height else SUBSCRIPT if height & 0x8000 else SUPERSCRIPT
    return Span(from_symbol_font(text, font), style, url)
