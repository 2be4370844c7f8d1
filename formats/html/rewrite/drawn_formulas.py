"""Formulas that were typeset on the server and come with neither TeX nor MathML.

KaTeX and MathJax name each part of their drawings, so the structure can be read back.
"""

import re
from collections.abc import Iterator

from turbohtml import Element

from ...text.tex.mathml import MAX_DEPTH, TOKENS, MathNode, mathml_tex
from .classes import child_elements, class_names

_MATHJAX_LAYOUTS = frozenset(
    """math mrow mstyle texatom mfrac msqrt mroot msub msup msubsup munder mover munderover
    mmultiscripts mtable mtr mlabeledtr mtd menclose mphantom mpadded""".split()
)
_CODE_POINT = re.compile(r"(?:mjx-c)?([0-9A-F]{1,5})")
# By the first of their pieces. MathJax's fonts have the pieces of braces in the private use area.
_WHOLE_BRACKETS = dict(zip("⎛⎞⎡⎤⎧⎫\ue150\ue152", "()[]{}⏞⏟", strict=True))
# The order in which MathJax draws the parts, as their places in MathML's order.
_SVG_ORDER = {"msubsup": (0, 2, 1)}
_HTML_ORDER = {"msubsup": (0, 2, 1), "mroot": (1, 0), "mover": (1, 0)}


def drawn_tex(drawing: Element) -> str:
    if root := drawing.select_one("mjx-math, [data-mml-node=math]"):
        return mathml_tex(_mathjax(root, _mathjax_name(root), 0))
    if root := drawing.select_one(".katex-html"):
        return mathml_tex(_katex(root, 0))
    return ""


def _mathjax_name(element: Element) -> str:
    return (element.attr("data-mml-node") or element.tag.removeprefix("mjx-")).lower()


def _mathjax(element: Element, name: str, depth: int) -> MathNode:
    if name in TOKENS or depth > MAX_DEPTH:
        return MathNode(name if name in TOKENS else "mo", text=_glyphs(element))
    parts = [_mathjax(part, inner, depth + 1) for part, inner in _mathjax_parts(element)]
    is_svg = element.tag == "g"
    if name in ("msqrt", "mroot"):
        parts = [part for part in parts if part.text != "√"]
    if name == "mroot" and parts:
        index = parts.pop(-1 if is_svg else 0)
        return MathNode(name, [MathNode("mrow", parts), index])
    if name == "munderover" and not is_svg and len(parts) == 2:
        parts = [*parts[1].children, parts[0]]
    order = (_SVG_ORDER if is_svg else _HTML_ORDER).get(name, ())
    if order and len(order) == len(parts):
        parts = [parts[place] for place in order]
    if name == "mfrac" and not any(_is_fraction_line(element)):
        return MathNode(name, parts, attributes={"linethickness": "0"})
    return MathNode("mrow" if name == "texatom" else name, parts)


def _is_fraction_line(fraction: Element) -> Iterator[bool]:
    for child in child_elements(fraction):
        yield child.tag == "rect" or (child.tag == "mjx-frac" and child.attr("atop") is None)


def _mathjax_parts(element: Element) -> Iterator[tuple[Element, str]]:
    """The nearest descendants that stand for MathML elements."""
    pending = child_elements(element)[::-1]
    while pending:
        child = pending.pop()
        name = _mathjax_name(child)
        if name in _MATHJAX_LAYOUTS or name in TOKENS:
            yield child, name
        else:
            pending += child_elements(child)[::-1]


def _glyphs(token: Element) -> str:
    # A stretched bracket is drawn in pieces, and named on the element around them.
    stretched = token.select("mjx-stretchy-v, mjx-stretchy-h")
    points = [
        found[1]
        for glyph in stretched or token.select("mjx-c, [data-c]")
        for name in [glyph.attr("data-c") or "", *class_names(glyph)]
        if (found := _CODE_POINT.fullmatch(name))
    ]
    text = "".join(chr(int(point, 16)) for point in points) or token.text
    return _WHOLE_BRACKETS.get(text[:1], text)


def _katex(element: Element, depth: int) -> MathNode:
    names = {name.removeprefix("katex-") for name in class_names(element)}
    children = child_elements(element)
    if "transparent" in (element.attr("style") or ""):
        return MathNode("mphantom")
    if not children or depth > MAX_DEPTH or "text" in names or _is_function(element, names):
        return _katex_token(element, names)
    if "mtable" in names:
        columns = [_layers(column, depth) for column in children if column.select_one(".vlist")]
        rows = zip(*columns, strict=False)
        return MathNode("mtable", [MathNode("mtr", row) for row in rows])
    if "mfrac" in names and len(layers := _layers(element, depth)) == 2:
        has_line = element.select_one(".frac-line")
        return MathNode(
            "mfrac", layers[::-1], attributes={} if has_line else {"linethickness": "0"}
        )
    if "sqrt" in names:
        radicand = MathNode("mrow", _layers(children[-1], depth))
        index = [MathNode("mrow", _layers(child, depth)) for child in children[:-1]]
        return MathNode("mroot" if index else "msqrt", [radicand, *index[:1]])
    if "msupsub" in names:
        return _katex_scripts(element, _layers(element, depth))
    if names & {"op-limits", "accent", "overline", "underline", "munder", "mover"}:
        return _katex_stack(element, names, _layers(element, depth))
    parts: list[MathNode] = []
    for child in element:
        is_element = isinstance(child, Element)
        part = _katex(child, depth + 1) if is_element else MathNode("mi", text=child.text)
        if part.name == "scripts":
            part = MathNode("msubsup", [MathNode("mrow", parts), *part.children])
            parts = []
        if part.text or part.children:
            parts.append(part)
    return MathNode("mrow", parts)


def _is_function(element: Element, names: set[str]) -> bool:
    return "mop" in names and not element.select_one(".vlist")


def _katex_token(element: Element, names: set[str]) -> MathNode:
    variants = {"mathbb": "double-struck", "mathbf": "bold", "mathcal": "script"}
    variant = next((variants[name] for name in names & variants.keys()), "")
    name = "mtext" if "text" in names else "mo"
    return MathNode(name, text=element.text, attributes={"mathvariant": variant})


def _layers(element: Element, depth: int) -> list[MathNode]:
    """What the element stacks, from the bottom up; a column of a table runs downwards."""
    stack = element.select_one(".vlist")
    layers = child_elements(stack) if stack else []
    return [_katex(layer, depth + 1) for layer in layers if layer.text.strip("\u200b")]


def _hangs_below(element: Element) -> bool:
    stack = element.select_one(".vlist-t")
    return stack is not None and stack.has_class("vlist-t2")


def _katex_scripts(element: Element, layers: list[MathNode]) -> MathNode:
    nothing = MathNode("none")
    if len(layers) == 1:
        layers = [layers[0], nothing] if _hangs_below(element) else [nothing, layers[0]]
    return MathNode("scripts", layers[:2])


def _katex_stack(element: Element, names: set[str], layers: list[MathNode]) -> MathNode:
    if len(layers) == 3:
        return MathNode("munderover", [layers[1], layers[0], layers[2]])
    if len(layers) == 2:
        lowest = element.select_one(".vlist > * > :last-child")
        if lowest and lowest.has_class("mtight"):
            return MathNode("munder", layers[::-1])
        return MathNode("mover", layers)
    # A line or an arrow is a picture with no text.
    marks = {"overline": "¯", "accent": "→", "underline": "_"}
    for name in names & marks.keys():
        kind = "munder" if name == "underline" else "mover"
        return MathNode(kind, [MathNode("mrow", layers), MathNode("mo", text=marks[name])])
    return MathNode("mrow", layers)
