"""The little that OpenDocument's styles say about structure."""

from ..model import BOLD, ITALIC
from ..numbering import spell_number
from .package import Node, children, count, name_of


class Styles:
    def __init__(self, *holders: Node) -> None:
        nodes = [node for holder in holders for node in holder.childNodes if name_of(node)]
        self._styles = {n.attributes.get("name"): n for n in nodes if name_of(n) == "style"}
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

    def emphasis(self, node: Node) -> int:
        style = self._styles.get(node.attributes.get("style-name"))
        for text in children(style, "text-properties") if style else ():
            is_bold = text.attributes.get("font-weight") == "bold"
            return BOLD * is_bold | ITALIC * (text.attributes.get("font-style") == "italic")
        return 0

    def first_number(self, list_style: str | None, depth: int) -> int:
        level = self._lists.get(list_style, {}).get(depth)
        return count(level, "start-value") if level else 1

    def label(self, list_style: str | None, numbers: list[int]) -> str:
        """For the item with these numbers, outermost first. No style means that of headings."""
        levels = self._lists.get(list_style, {})
        own = levels.get(len(numbers))
        if not (own and own.attributes.get("num-format")):
            return ""
        spelled = [
            spell_number(number, levels.get(depth, own).attributes.get("num-format", "1"))
            for depth, number in enumerate(numbers, start=1)
        ]
        shown = ".".join(spelled[-count(own, "display-levels") :])
        prefix, suffix = (own.attributes.get(f"num-{end}", "") for end in ("prefix", "suffix"))
        return f"{prefix}{shown}{suffix}".strip()
