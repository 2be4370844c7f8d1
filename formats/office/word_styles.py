"""Resolve Word's styles: a paragraph's role and list number, and the formatting of a run."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ..numbering import Level, ListCounter, bullet_label
from ..spans import BOLD, ITALIC, SCRIPTS_BY_NAME, STRUCK, SUBSCRIPT, SUPERSCRIPT
from ..text.symbols import from_symbol_font, is_symbol_font
from ..xml_elements import Element, first_child, integer
from .package import OpcPart, W

_NUMBER_SAMPLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"} | {
    "decimalZero": "01",
    "decimalEnclosedCircle": "①",
    "decimalEnclosedCircleChinese": "①",
    "russianLower": "а",
    "russianUpper": "А",
    **dict.fromkeys(("chineseCounting", "chineseCountingThousand", "japaneseCounting"), "一"),
    **dict.fromkeys(("taiwaneseCounting", "taiwaneseCountingThousand"), "一"),
}
_CODE_STYLE = re.compile(r"\bcode\b|preformatted", re.I)
_TABLE_STYLE = re.compile(rb'\s*<w:style w:type="table"[^>]*+(?<!/)>')
_NO_LIST = "0"
# In half points, and in characters.
_LEAST_SHIFT, _LONGEST_SCRIPT = 4, 4

OFF = ("0", "false", "off")
_SWITCHES = {W + "b": BOLD, W + "i": ITALIC, W + "strike": STRUCK, W + "dstrike": STRUCK}
_RUN_SETTINGS = (*_SWITCHES, W + "vertAlign", W + "vanish", W + "rFonts")


@dataclass(frozen=True, slots=True)
class Role:
    heading: int = 0
    is_code: bool = False
    is_quote: bool = False
    list_id: str = _NO_LIST
    level: int = 0


class RunFormat(NamedTuple):
    style: int = 0
    is_hidden: bool = False
    # Empty unless the font draws signs instead of letters.
    symbol_font: str = ""


def value(element: Element | None, name: str) -> str | None:
    """Return the `w:val` of the element's child `name`, or None if there is no such child."""
    child = first_child(element, W + name)
    return None if child is None else child.get(W + "val", "")


class WordStyles:
    def __init__(self, document: OpcPart) -> None:
        self._styles = {
            style.get(W + "styleId"): style
            for part in document.related("styles")
            for style in part.pruned_xml(_text_styles).iterchildren(W + "style")
        }
        self._roles: dict[str | None, Role] = {}
        self._formats: dict[tuple[RunFormat, str | None], RunFormat] = {}

    def paragraph_format(self, settings: Element | None) -> RunFormat:
        fmt = self._style_format(RunFormat(), value(settings, "pStyle"))
        # A heading's boldness is not emphasis.
        return fmt._replace(style=fmt.style & ~(BOLD | ITALIC))

    def run_format(self, paragraph: RunFormat, run: Element) -> RunFormat:
        if not len(run) or run[0].tag != W + "rPr":
            return paragraph
        fmt = _with_run_settings(self._style_format(paragraph, value(run[0], "rStyle")), run[0])
        script = _shift(run)
        if script and not fmt.style & (SUPERSCRIPT | SUBSCRIPT) and _is_script(run, script):
            return fmt._replace(style=fmt.style | script)
        return fmt

    def _style_format(self, outer: RunFormat, identifier: str | None) -> RunFormat:
        key = outer, identifier
        if key not in self._formats:
            # Set first, in case styles are based on each other.
            self._formats[key] = outer
            if identifier and (style := self._styles.get(identifier)) is not None:
                base = self._style_format(outer, value(style, "basedOn"))
                self._formats[key] = _with_run_settings(base, style.find(W + "rPr"))
        return self._formats[key]

    def role(self, settings: Element | None) -> Role:
        return _with_settings(self._style_role(value(settings, "pStyle")), settings)

    def _style_role(self, identifier: str | None) -> Role:
        if identifier not in self._roles:
            # Set first, in case styles are based on each other.
            self._roles[identifier] = Role()
            style = self._styles.get(identifier)
            role = self._style_role(value(style, "basedOn"))
            name = (value(style, "name") or identifier or "").lower()
            if named := re.fullmatch(r"heading(?: |_20_)?(\d)|title", name):
                role = replace(role, heading=integer(named[1], 1))
            is_code = role.is_code or bool(_CODE_STYLE.search(name))
            role = replace(role, is_code=is_code, is_quote=name.endswith("quote"))
            settings = first_child(style, W + "pPr")
            self._roles[identifier] = _with_settings(role, settings)
        return self._roles[identifier]


class Numbering:
    def __init__(self, document: OpcPart) -> None:
        self._parts = list(document.related("numbering"))
        self._counters: defaultdict[str | None, ListCounter] = defaultdict(ListCounter)
        self._levels: dict[str, dict[int, Level]] = {}

    def next_label(self, role: Role) -> str | None:
        """Count an item and return its label: "" for a bullet, None if it is in no list."""
        if role.list_id == _NO_LIST or (own := self._lists.get(role.list_id)) is None:
            return None
        name = value(own, "abstractNumId")
        counter = self._counters[name]
        if role.list_id not in self._levels:
            scheme = self._schemes.get(name, own)
            # A list may replace some levels of its scheme, and restart them.
            levels = (*scheme.iterfind(W + "lvl"), *own.iterfind(f"{W}lvlOverride/{W}lvl"))
            self._levels[role.list_id] = {
                integer(each.get(W + "ilvl")): _level(each) for each in levels
            }
            for override in own.iterfind(W + "lvlOverride"):
                if start := value(override, "startOverride"):
                    counter.restart({integer(override.get(W + "ilvl")): integer(start)})
        return counter.next_label(self._levels[role.list_id], role.level)

    @cached_property
    def _lists(self) -> dict[str | None, Element]:
        return self._by_id("num")

    @cached_property
    def _schemes(self) -> dict[str | None, Element]:
        return self._by_id("abstractNum")

    def _by_id(self, name: str) -> dict[str | None, Element]:
        found = (each for part in self._parts for each in part.xml.iterchildren(W + name))
        return {each.get(f"{W}{name}Id"): each for each in found}


def _text_styles(markup: bytes) -> bytes:
    """Cut out the latent styles and the table styles, which are often most of a document."""
    start, end = markup.find(b"<w:latentStyles "), markup.find(b"</w:latentStyles>")
    if 0 < start < end:
        markup = markup[:start] + markup[end + len(b"</w:latentStyles>") :]
    pieces = markup.split(b"</w:style>")
    return b"</w:style>".join([piece for piece in pieces if not _TABLE_STYLE.match(piece)])


def _with_settings(role: Role, settings: Element | None) -> Role:
    if settings is None:
        return role
    if outline := value(settings, "outlineLvl"):
        role = replace(role, heading=(integer(outline) + 1) % 10)
    if (numbering := first_child(settings, W + "numPr")) is not None:
        level = min(max(integer(value(numbering, "ilvl"), role.level), 0), 8)
        role = replace(role, list_id=value(numbering, "numId") or role.list_id, level=level)
    return role


def _level(level: Element) -> Level:
    kind, pattern = value(level, "numFmt") or "", value(level, "lvlText") or ""
    if kind == "bullet":
        font = _with_run_settings(RunFormat(), level.find(W + "rPr")).symbol_font
        pattern = bullet_label(from_symbol_font(pattern, font))
    first = integer(value(level, "start"), 1)
    return Level("" if kind == "none" else pattern, _NUMBER_SAMPLES.get(kind, "1"), first)


def _is_script(run: Element, shift: int) -> bool:
    """True if only a few characters share the run's shift, beside text that is on the line.

    Whole words and lines are shifted too, but only to align them.
    """
    length, has_base = len(run.findtext(W + "t", "")), False
    for preceding in (True, False):
        for other in islice(run.itersiblings(W + "r", preceding=preceding), _LONGEST_SCRIPT):
            if _shift(other) != shift:
                has_base |= not _shift(other)
                break
            length += len(other.findtext(W + "t", ""))
    return has_base and length <= _LONGEST_SCRIPT


def _shift(run: Element) -> int:
    """Return the script that a run looks like if it is moved off the line, and otherwise 0."""
    stated = value(first_child(run, W + "rPr"), "position")
    if not stated or integer(stated.removeprefix("-")) < _LEAST_SHIFT:
        return 0
    return SUBSCRIPT if stated.startswith("-") else SUPERSCRIPT


def _with_run_settings(fmt: RunFormat, settings: Element | None) -> RunFormat:
    if settings is None:
        return fmt
    style, is_hidden, font = fmt
    switched_on = switched_off = 0
    for setting in settings.iterchildren(*_RUN_SETTINGS):
        tag, stated = str(setting.tag), setting.get(W + "val")
        if tag in _SWITCHES and stated in OFF:
            switched_off |= _SWITCHES[tag]
        elif tag in _SWITCHES:
            switched_on |= _SWITCHES[tag]
        elif tag == W + "vertAlign":
            switched_off |= SUPERSCRIPT | SUBSCRIPT
            switched_on |= SCRIPTS_BY_NAME.get(stated or "", 0)
        elif tag == W + "vanish":
            is_hidden = stated not in OFF
        elif named := setting.get(W + "ascii", setting.get(W + "asciiTheme")):
            font = named if is_symbol_font(named) else ""
    return RunFormat(style & ~switched_off | switched_on, is_hidden, font)
