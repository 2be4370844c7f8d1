"""Turn OpenDocument content into blocks, with what its styles say about formatting and lists."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from ...assembly import (
    MAX_SPAN,
    Lists,
    labelled,
    note_blocks,
    spans_of,
    table_blocks,
    with_code_joined,
)
from ...model import Block, Code, Heading, Paragraph
from ...numbering import bullet_label, spell_number
from ...spans import BOLD, ITALIC, STRUCK, SUBSCRIPT, SUPERSCRIPT, Span, plain
from ...text.symbols import from_symbol_font
from ...text.tex.xml import mathml_span
from .package import Node, OdfPackage, Sections, children, contents, count, outermost

if TYPE_CHECKING:
    from .frames import Frames

_UNSEEN = frozenset(
    """tracked-changes annotation title desc binary-data forms notes ruby-text page-number
    page-count number hidden-text script event-listeners""".split()
)
_SPACE = re.compile(r"[ \t\r\n]+")
_LONGEST_RUN_OF_SPACES = 1000
_MOST_REPEATED_ROWS = 10_000

_HEIGHT = re.compile(r"super|sub|-?[\d.]*[1-9]")


class TextFormat(NamedTuple):
    style: int = 0
    is_hidden: bool = False
    font: str = ""


class OdfStyles:
    def __init__(self, *holders: Node) -> None:
        def stated(*names: str) -> list[Node]:
            tags = [f"{{*}}{name}" for name in names]
            return [node for holder in holders for node in holder.iterchildren(*tags)]

        self._styles = {node.attributes.get("name"): node for node in stated("style")}
        self._fonts = {
            node.attributes.get("name"): node.attributes.get("font-family", "")
            for node in stated("font-face")
        }
        self._formats: dict[tuple[TextFormat, str | None], TextFormat] = {}
        self._lists = {
            node.attributes.get("name") if node.name == "list-style" else None: node
            for node in stated("list-style", "outline-style")
        }
        self._known_levels: dict[str | None, dict[int, Node]] = {}

    def lineage(self, node: Node) -> tuple[str, str]:
        """Return the name of the node's style, and of the one that it is based on."""
        name = node.attributes.get("style-name", "")
        style = self._styles.get(name)
        return name, style.attributes.get("parent-style-name", "") if style else ""

    def text_format(self, outer: TextFormat, name: str | None) -> TextFormat:
        """Return the format of text in the named style, inside text whose format is `outer`."""
        key = outer, name
        if key not in self._formats:
            # Set first, in case styles are based on each other.
            self._formats[key] = fmt = outer
            if style := self._styles.get(name) if name else None:
                fmt = self.text_format(outer, style.attributes.get("parent-style-name"))
                for stated in children(style, "text-properties"):
                    fmt = _with_text_properties(fmt, stated.attributes)
            self._formats[key] = fmt._replace(font=self._fonts.get(fmt.font) or fmt.font)
        return self._formats[key]

    def graphic(self, node: Node, attribute: str) -> str:
        """Return a property of the frame's style."""
        styles = filter(None, map(self._styles.get, self.lineage(node)))
        stated = (each.attributes for own in styles for each in children(own, "graphic-properties"))
        return next((each[attribute] for each in stated if attribute in each), "")

    def first_number(self, list_style: str | None, depth: int) -> int:
        level = self._levels(list_style).get(depth)
        return count(level, "start-value") if level else 1

    def label(self, list_style: str | None, numbers: list[int]) -> str:
        """Return the label for these numbers, outermost first. Style None numbers the headings."""
        levels = self._levels(list_style)
        own = levels.get(len(numbers))
        if not (own and own.attributes.get("num-format")):
            return bullet_label(own.attributes.get("bullet-char", "")) if own else ""
        spelled = []
        for depth, number in enumerate(numbers, start=1):
            samples = levels.get(depth, own).attributes.get("num-format", "1")
            spelled.append(spell_number(number, samples.partition(",")[0]))
        shown = ".".join(spelled[-count(own, "display-levels") :])
        prefix, suffix = (own.attributes.get(f"num-{end}", "") for end in ("prefix", "suffix"))
        return f"{prefix}{shown}{suffix}".strip()

    def _levels(self, list_style: str | None) -> dict[int, Node]:
        if list_style not in self._known_levels:
            levels = self._lists.get(list_style, ())
            self._known_levels[list_style] = {count(level, "level"): level for level in levels}
        return self._known_levels[list_style]


class OdfWalker:
    def __init__(
        self, package: OdfPackage, styles: OdfStyles, frames: "Frames | None" = None
    ) -> None:
        self._frames = frames
        self._package = package
        self._styles = styles
        self.notes: list[Block] = []
        self._note_count = 0
        self._chapter: list[int] = []
        # The numbers that lists have reached at each level, by each list's id and by its style.
        self._counts_by_id: dict[str | None, dict[int, int]] = {}
        self._counts_by_style: dict[str, dict[int, int]] = {}
        self._check_boxes: dict[str | None, str] = {}

    def blocks(self, node: Node) -> list[Block]:
        blocks: list[Block] = []
        # A presentation starts a list for each item, so a deeper one belongs to the one before.
        lists = Lists()
        for child in node:
            if child.name == "list":
                blocks += self._list(child, lists, "", self._counts(child), 1)
            else:
                lists.end()
                blocks += self._block(child)
        return with_code_joined(blocks)

    def shape_blocks(self, shape: Node) -> list[Block]:
        return list(self._block(shape)) if shape.name == "frame" else self.blocks(shape)

    def _block(self, node: Node) -> Iterator[Block]:
        name = node.name
        if name in ("p", "h"):
            yield from self._paragraph(node)
        elif name == "table":
            yield from table_blocks(list(self._rows(node)))
        elif name == "frame" and (formula := self._formula(node, is_display=True)):
            yield Paragraph(formula)
        elif name == "frame" and self._frames and (shown := self._frames.blocks(node)):
            yield from shown
        elif name == "forms":
            self._check_boxes |= dict(map(_check_box, outermost(node, "checkbox")))
        elif not _is_unseen(node):
            yield from self.blocks(node)

    def _paragraph(self, node: Node) -> list[Block]:
        spans: list[Span] = []
        floating: list[Block] = []
        fields = children(node, "hidden-paragraph")
        if any(field.attributes.get("is-hidden") == "true" for field in fields):
            return []
        fmt = self._styles.text_format(TextFormat(), node.attributes.get("style-name"))
        # A heading's boldness is not emphasis.
        self._inline(node, spans, floating, fmt._replace(style=fmt.style & ~(BOLD | ITALIC)), "")
        lineage = self._styles.lineage(node)
        if node.name == "h" and plain(spans).strip():
            level = min(max(count(node, "outline-level"), 1), 10)
            self._chapter = [*self._chapter, *[0] * level][:level]
            self._chapter[-1] += 1
            label = self._styles.label(None, self._chapter)
            return [Heading(labelled(label, spans), level), *floating]
        if "Preformatted_20_Text" in lineage:
            return [Code(plain(spans)), *floating]
        return [Heading(spans, 1) if "Title" in lineage else Paragraph(spans), *floating]

    def _inline(
        self, parent: Node, spans: list[Span], floating: list[Block], fmt: TextFormat, url: str
    ) -> None:
        pieces = contents(parent)
        for node in pieces:
            if isinstance(node, str):
                if not fmt.is_hidden:
                    text = from_symbol_font(_SPACE.sub(" ", node), fmt.font)
                    spans.append(Span(text, fmt.style, url))
            elif (name := node.name) in ("span", "a"):
                own = self._styles.text_format(fmt, node.attributes.get("style-name"))
                self._inline(node, spans, floating, own, node.attributes.get("href", url))
            elif fmt.is_hidden:
                continue
            elif name == "s":
                spaces = " " * min(count(node, "c"), _LONGEST_RUN_OF_SPACES)
                spans.append(Span(spaces, fmt.style, url))
            elif name in ("tab", "tab-stop", "line-break"):
                spans.append(Span("\n" if name == "line-break" else "\t"))
            elif name in ("note", "footnote", "endnote"):
                spans.append(Span(self._note(node)))
            elif name == "control":
                spans.append(Span(self._check_boxes.get(node.attributes.get("control"), "")))
            elif name == "fieldmark" and "CHECKBOX" in node.attributes.get("type", ""):
                stated = (each.attributes for each in children(node, "param"))
                values = {each.get("name"): each.get("value") for each in stated}
                spans.append(Span("☒" if values.get("Checkbox_Checked") == "true" else "☐"))
            elif name == "frame" and (formula := self._formula(node, len(pieces) == 1)):
                spans += formula
            elif node.is_in("drawing"):
                floating += self._block(node)
            elif not _is_unseen(node):
                self._inline(node, spans, floating, fmt, url)

    def _formula(self, frame: Node, is_display: bool) -> list[Span]:
        references = (each.attributes.get("href", "") for each in children(frame, "object"))
        formulas = map(self._package.formula, references)
        return [mathml_span(math, is_display) for math in formulas if math is not None]

    def _note(self, note: Node) -> str:
        self._note_count += 1
        mark = f"[{self._note_count}]"
        self.notes += note_blocks(mark, self.blocks(note))
        return mark

    def _counts(self, outermost_list: Node) -> dict[int, int]:
        """Return the list's count at each level, shared with the list that it continues."""
        stated = outermost_list.attributes
        style, counts = stated.get("style-name", ""), {}
        if "continue-list" in stated:
            counts = self._counts_by_id.get(stated["continue-list"], counts)
        elif stated.get("continue-numbering") == "true":
            counts = self._counts_by_style.get(style, counts)
        self._counts_by_id[stated.get("id")] = self._counts_by_style[style] = counts
        return counts

    def _list(
        self, node: Node, lists: Lists, style: str, counts: dict[int, int], depth: int
    ) -> Iterator[Block]:
        style = node.attributes.get("style-name", style)
        for item in children(node, "list-item", "list-header"):
            parts = [part for part in item if part.name not in ("number", "soft-page-break")]
            is_counted = item.name == "list-item" and parts and parts[0].name != "list"
            label = self._next_label(item, style, counts, depth) if is_counted else ""
            for index, part in enumerate(parts):
                if part.name == "list":
                    yield from self._list(part, lists, style, counts, depth + 1)
                    continue
                blocks = list(self._block(part))
                if is_counted and not index and blocks and isinstance(blocks[0], Paragraph):
                    blocks[0] = lists.item(spans_of(blocks[0].text), depth - 1, label)
                yield from blocks

    def _next_label(self, item: Node, style: str, counts: dict[int, int], depth: int) -> str:
        first = self._styles.first_number
        following = counts[depth] + 1 if depth in counts else first(style, depth)
        counts[depth] = count(item, "start-value", following)
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]
        numbers = [counts.get(level, first(style, level)) for level in range(1, depth + 1)]
        return self._styles.label(style, numbers)

    def _rows(self, table: Node) -> Iterator[list[list[Block]]]:
        for row in outermost(table, "table-row"):
            cells: list[list[Block]] = []
            for cell in children(row, "table-cell", "covered-table-cell"):
                blocks = self.blocks(cell) if cell.name == "table-cell" else []
                cells += [blocks] * min(count(cell, "number-columns-repeated"), MAX_SPAN)
            if any(cells):
                yield from [cells] * min(count(row, "number-rows-repeated"), _MOST_REPEATED_ROWS)


def styles_of(own: Sections, shared: Sections) -> OdfStyles:
    """Return the styles that apply in the loaded file `own`. `shared` is styles.xml."""
    return OdfStyles(own.font_face_decls, shared.styles, own.automatic_styles)


def _check_box(box: Node) -> tuple[str | None, str]:
    stated = box.attributes
    is_ticked = stated.get("current-state", stated.get("state")) == "checked"
    return stated.get("id"), f"{'☒' if is_ticked else '☐'} {stated.get('label', '')}"


def _is_unseen(node: Node) -> bool:
    name = node.name
    # `title` is a picture's tooltip in one namespace, and a field in another.
    if name == "title" and node.is_in("text"):
        return False
    is_off = node.attributes.get("display") in ("none", "false")
    is_off = is_off or node.attributes.get("is-hidden") == "true"
    return name in _UNSEEN or is_off or name.endswith(("-source", "-decls"))


def _with_text_properties(fmt: TextFormat, stated: Mapping[str, str]) -> TextFormat:
    """Apply the attributes of a style's text properties, given by their local names."""
    style = fmt.style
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
    is_hidden = stated["display"] == "none" if "display" in stated else fmt.is_hidden
    return TextFormat(
        style, is_hidden, stated.get("font-family") or stated.get("font-name") or fmt.font
    )
