"""What a Word paragraph is (heading, code, list item), from its own settings and its style's."""

import re
from dataclasses import dataclass, replace

from ..numbering import bullet_label, spell_number
from ..spans import BOLD, ITALIC
from ..symbols import from_symbol_font
from .package import Element, Part, W, integer
from .word_runs import Look, with_run_settings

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


@dataclass(frozen=True, slots=True)
class Role:
    heading: int = 0
    is_code: bool = False
    is_quote: bool = False
    list_id: str = "0"
    level: int = 0


def value(element: Element | None, name: str) -> str | None:
    """The value of the setting that is the element's child."""
    child = None if element is None else element.find(W + name)
    return None if child is None else child.get(W + "val", "")


class Styles:
    def __init__(self, document: Part) -> None:
        self._styles = {
            style.get(W + "styleId"): style
            for part in document.related("styles")
            for style in part.xml.iterfind(W + "style")
        }
        self._roles: dict[str | None, Role] = {}
        self._looks: dict[tuple[Look, str | None], Look] = {}

    def paragraph_look(self, settings: Element | None) -> Look:
        look = self._style_look(Look(), value(settings, "pStyle"))
        # A heading's boldness is not emphasis.
        return look._replace(style=look.style & ~(BOLD | ITALIC))

    def run_look(self, paragraph: Look, run: Element) -> Look:
        if not len(run) or run[0].tag != W + "rPr":
            return paragraph
        return with_run_settings(self._style_look(paragraph, value(run[0], "rStyle")), run[0])

    def _style_look(self, outer: Look, identifier: str | None) -> Look:
        key = outer, identifier
        if key not in self._looks:
            # Set first, in case styles are based on each other.
            self._looks[key] = outer
            if identifier and (style := self._styles.get(identifier)) is not None:
                base = self._style_look(outer, value(style, "basedOn"))
                self._looks[key] = with_run_settings(base, style.find(W + "rPr"))
        return self._looks[key]

    def role(self, settings: Element | None) -> Role:
        return _with_settings(self._style_role(value(settings, "pStyle")), settings)

    def _style_role(self, identifier: str | None) -> Role:
        if identifier not in self._roles:
            # Set first, in case styles are based on each other.
            self._roles[identifier] = Role()
            style = self._styles.get(identifier)
            role = self._style_role(value(style, "basedOn"))
            name = (value(style, "name") or identifier or "").lower()
            if named := re.fullmatch(r"heading ?(\d)|title", name):
                role = replace(role, heading=integer(named[1], 1))
            is_code = role.is_code or bool(_CODE_STYLE.search(name))
            role = replace(role, is_code=is_code, is_quote=name.endswith("quote"))
            settings = None if style is None else style.find(W + "pPr")
            self._roles[identifier] = _with_settings(role, settings)
        return self._roles[identifier]


def _with_settings(role: Role, settings: Element | None) -> Role:
    if settings is None:
        return role
    if outline := value(settings, "outlineLvl"):
        role = replace(role, heading=(integer(outline) + 1) % 10)
    if (numbering := settings.find(W + "numPr")) is not None:
        level = min(max(integer(value(numbering, "ilvl"), role.level), 0), 8)
        role = replace(role, list_id=value(numbering, "numId") or role.list_id, level=level)
    return role


class Numbering:
    """Counts list items as Word does, since the file holds no numbers."""

    def __init__(self, document: Part) -> None:
        roots = [part.xml for part in document.related("numbering")]
        self._lists = {n.get(W + "numId"): n for root in roots for n in root.iterfind(W + "num")}
        self._levels = {
            scheme.get(W + "abstractNumId"): {
                integer(level.get(W + "ilvl")): level for level in scheme.iterfind(W + "lvl")
            }
            for root in roots
            for scheme in root.iterfind(W + "abstractNum")
        }
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[str] = set()

    def next_label(self, role: Role) -> str | None:
        """Empty for a bullet; None if the paragraph is in no list."""
        if role.list_id not in self._lists:
            return None
        scheme = value(self._lists[role.list_id], "abstractNumId")
        levels, counts = self._levels.get(scheme, {}), self._counts.setdefault(scheme, {})
        # A list may replace some levels of its scheme with its own.
        own = self._lists[role.list_id].iterfind(f"{W}lvlOverride/{W}lvl")
        levels = levels | {integer(level.get(W + "ilvl")): level for level in own}
        if role.list_id not in self._begun:
            self._begun.add(role.list_id)
            for override in self._lists[role.list_id].iterfind(W + "lvlOverride"):
                if start := value(override, "startOverride"):
                    counts[integer(override.get(W + "ilvl"))] = integer(start) - 1

        def first(depth: int) -> int:
            return integer(value(levels.get(depth), "start"), 1)

        def spelled(slot: re.Match[str]) -> str:
            depth = int(slot[1]) - 1
            sample = _NUMBER_SAMPLES.get(value(levels.get(depth), "numFmt") or "", "1")
            return spell_number(counts.get(depth) or first(depth), sample)

        counts[role.level] = counts.get(role.level, first(role.level) - 1) + 1
        for deeper in range(role.level + 1, 9):
            counts.pop(deeper, None)
        level = levels.get(role.level)
        pattern = value(level, "lvlText") or ""
        if level is not None and value(level, "numFmt") == "bullet":
            font = with_run_settings(Look(), level.find(W + "rPr")).symbol_font
            return bullet_label(from_symbol_font(pattern, font))
        if value(level, "numFmt") == "none":
            return ""
        return re.sub(r"%(\d)", spelled, pattern).strip()
