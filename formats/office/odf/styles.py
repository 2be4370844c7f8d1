"""The little that OpenDocument's styles say about structure."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ...numbering import bullet_label, spell_number
from ...spans import BOLD, ITALIC, STRUCK, SUBSCRIPT, SUPERSCRIPT
from .package import Node, children, count, name_of

_HEIGHT = re.compile(r"super|sub|-?[\d.]*[1-9]")


class Look(NamedTuple):
    style: int = 0
    is_hidden: bool = False
    font: str = ""


def with_text_properties(look: Look, stated: Mapping[str, str]) -> Look:
    """`stated` has the attributes of a style's text properties, by their local names."""
    style = look.style
    if weight := stated.get("font-weight"):
        style = style & ~BOLD | BOLD * (weight == "bold")
    if slant := stated.get("font-style"):
        style = style & ~ITALIC | ITALIC * (slant == "italic")
    if line := stated.get("text-line-through-style"):
        style = style & ~STRUCK | STRUCK * (line != "none")
    if position := stated.get("text-position"):
        style &= ~(SUPERSCRIPT | SUBSCRIPT)
        if height := _HEIGHT.match(position):
            style |= SUBSCRIPT if height[0].startswith(("sub", "-")) else SUPERSCRIPT
    is_hidden = stated["display"] == "none" if "display" in stated else look.is_hidden
    return Look(style, is_hidden, stated.get("font-family") or stated.get("font-name") or look.font)


class Styles:
    def __init__(self, *holders: Node) -> None:
        nodes = [node for holder in holders for node in holder.childNodes if name_of(node)]
        self._styles = {n.attributes.get("name"): n for n in nodes if name_of(n) == "style"}
        self._fonts = {
            node.attributes.get("name"): node.attributes.get("font-family", "")
            for node in nodes
            if name_of(node) == "font-face"
        }
        self._looks: dict[tuple[Look, str | None], Look] = {}
        self._lists = {
            node.attributes.get("name") if name_of(node) == "list-style" else None: {
                count(level, "level"): level for level in node.childNodes if name_of(level)
            }
            for node in nodes
            if name_of(node) in ("list-style", "outline-style")
        }

    def lineage(self, node: Node) -> tuple[str, str]:
        """The name of the node's style, and of the one that it is based on."""
        name = node.attributes.get("style-name", "")
        style = self._styles.get(name)
        return name, style.attributes.get("parent-style-name", "") if style else ""

    def look(self, outer: Look, name: str | None) -> Look:
        """How text in the named style looks, inside text that looks like `outer`."""
        key = outer, name
        if key not in self._looks:
            # Set first, in case styles are based on each other.
            self._looks[key] = look = outer
            if style := self._styles.get(name) if name else None:
                look = self.look(outer, style.attributes.get("parent-style-name"))
                for stated in children(style, "text-properties"):
                    look = with_text_properties(look, stated.attributes)
            self._looks[key] = look._replace(font=self._fonts.get(look.font) or look.font)
        return self._looks[key]

    def first_number(self, list_style: str | None, depth: int) -> int:
        level = self._lists.get(list_style, {}).get(depth)
        return count(level, "start-value") if level else 1

    def label(self, list_style: str | None, numbers: list[int]) -> str:
        """For the item with these numbers, outermost first. No style means that of headings."""
        levels = self._lists.get(list_style, {})
        own = levels.get(len(numbers))
        if not (own and own.attributes.get("num-format")):
            return bullet_label(own.attributes.get("bullet-char", "")) if own else ""
        spelled = [
            spell_number(
                number, levels.get(depth, own).attributes.get("num-format", "1").partition(",")[0]
            )
            for depth, number in enumerate(numbers, start=1)
        ]
        shown = ".".join(spelled[-count(own, "display-levels") :])
        prefix, suffix = (own.attributes.get(f"num-{end}", "") for end in ("prefix", "suffix"))
        return f"{prefix}{shown}{suffix}".strip()
