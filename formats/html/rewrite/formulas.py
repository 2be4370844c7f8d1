"""Leave one `<math>` element for each formula, however many times the page draws it.

A formula that was typeset on the server may come with neither TeX nor MathML. KaTeX and MathJax
name each part of their drawings, so its structure is read back from those.
"""

import re
from collections.abc import Iterator

import turbohtml
from turbohtml import Element

from ...text.tex.mathml import MAX_DEPTH, TOKENS, MathNode, mathml_tex
from ...text.tex.source import DELIMITED, delimited_formula
from ..tree import ClassIndex, child_elements, class_names, outermost, parent_of, previous_element

_DRAWN = frozenset(
    """katex katex-display mwe-math-element MathJax MathJax_Display MathJax_SVG MathJax_SVG_Display
    MathJax_CHTML MathJax_MathML MJXc-display""".split()
)
# Markdown and wiki converters mark the source that a script will typeset.
_SOURCES = frozenset(
    """math arithmatex math-container math-tex math-inline math-display language-math
    js-inline-math js-display-math katex-eq wp-katex-eq mathjax-latex stemblock""".split()
)
_PICTURES = frozenset(
    """latex tex math equation equation_image formulaInl formulaDsp ql-img-inline-formula
    ql-img-displayed-equation mwe-math-fallback-image-inline mwe-math-fallback-image-display
    """.split()
)
_TEX_ATTRIBUTES = ("data-latex", "data-tex", "data-formula", "data-math", "data-expr")
_DESCRIPTION = re.compile(r"[A-Za-z]{5}|[A-Za-z]{3} [A-Za-z]{3}")
_DISPLAY = re.compile("display|block|Dsp", re.I)

_MATHJAX_LAYOUTS = frozenset(
    """math mrow mstyle texatom mfrac msqrt mroot msub msup msubsup munder mover munderover
    mmultiscripts mtable mtr mlabeledtr mtd menclose mphantom mpadded""".split()
)
_CODE_POINT = re.compile(r"(?:mjx-c)?([0-9A-F]{1,5})")
# By the first of their pieces. MathJax's fonts have the pieces of braces in the private use area.
_WHOLE_BRACKETS = dict(zip("⎛⎞⎡⎤⎧⎫\ue150\ue152", "()[]{}⏞⏟", strict=True))
# The order in which MathJax draws the parts, as their indexes in MathML's order.
_SVG_ORDER = {"msubsup": (0, 2, 1)}
_HTML_ORDER = {"msubsup": (0, 2, 1), "mroot": (1, 0), "mover": (1, 0)}


def mark_formulas(root: Element, classes: ClassIndex) -> bool:
    """Rewrite the formulas. True if the page loads a script that typesets TeX in its text."""
    is_typeset = False
    for element in root.select("script, mjx-container"):
        kind = element.attr("type") or ""
        if element.tag == "mjx-container":
            _replace_drawing(element)
        elif kind.startswith("math/"):
            _replace_script(element, kind)
        elif not is_typeset and "json" not in kind:
            opening = (element.attr("src") or element.text[:200]).lower()
            is_typeset = "mathjax" in opening or "katex" in opening
    drawings = [drawing for drawing in classes.named(_DRAWN) if not drawing.select_one("p, li, td")]
    for element in outermost(drawings):
        _replace_drawing(element)
    for element in classes.named(_PICTURES):
        if element.tag == "img":
            _replace_picture(element, _is_display(element))
        elif element.has_class("math"):
            for picture in element.select(":scope > p > img:only-child"):
                _replace_picture(picture, is_display=True)
    for element in classes.named(_SOURCES):
        is_typeset = _replace_source(element) or is_typeset
    for preview in classes.named(["MathJax_Preview"]):
        preview.decompose()
    return is_typeset


def _replace_picture(picture: Element, is_display: bool) -> None:
    tex = (picture.attr("alt") or "").strip()
    if tex and ("\\" in tex or not _DESCRIPTION.search(tex)):
        _set_formula(picture, tex, is_display)


def _replace_script(script: Element, kind: str) -> None:
    """Replace a MathJax 2 source script, and remove the drawing and preview before it."""
    while (drawing := previous_element(script)) and _is_mathjax(drawing):
        drawing.decompose()
    if kind.startswith("math/mml"):
        script.replace_with(*turbohtml.parse_fragment(script.text).select("math")[:1])
    else:
        tex = re.sub(r"%?\s*(?:<!\[CDATA\[|\]\]>)", "", script.text)
        _set_formula(script, tex, "mode=display" in kind)


def _is_mathjax(element: Element) -> bool:
    return any(name.startswith(("MathJax", "MJX")) for name in class_names(element))


def _replace_drawing(drawing: Element) -> None:
    is_display = _is_display(drawing)
    stated = _stated_tex(drawing)
    mathml = drawing.select_one("math")
    if not mathml and (holder := _self_or_descendant(drawing, "[data-mathml]")):
        mathml = turbohtml.parse_fragment(holder.attr("data-mathml") or "").select_one("math")
    if stated and not drawing.select_one("annotation"):
        _set_formula(drawing, stated, is_display)
    elif mathml:
        if is_display:
            mathml.attrs["display"] = "block"
        mathml.extract()
        drawing.clear()
        drawing.append(mathml)
    elif picture := drawing.select_one("img[alt]"):
        _set_formula(drawing, picture.attr("alt") or "", is_display or _is_display(picture))
    elif tex := _drawn_tex(drawing):
        _set_formula(drawing, tex, is_display)


def _stated_tex(drawing: Element) -> str:
    """Return the TeX in an attribute: MathJax 4 puts it on the root, editors on the parent."""
    inner = drawing.select_one("mjx-math, [data-mml-node=math]")
    for element in filter(None, (drawing, inner, parent_of(drawing))):
        for name in _TEX_ATTRIBUTES:
            if tex := (element.attr(name) or "").strip():
                return tex
    return ""


def _replace_source(element: Element) -> bool:
    """Replace TeX that a script would typeset. True if the text has TeX delimiters."""
    text = element.text.strip()
    if element.select_one("math") or not text:
        return False
    has_elements = element.select_one(":not(br)")
    if not has_elements and DELIMITED.fullmatch(text):
        _set_formula(element, text, False)
        return True
    if DELIMITED.search(text):
        return True
    # Pandoc's and remark's sources have no delimiters. "math" alone may name a school subject.
    names = set(class_names(element))
    is_source = names != {"math"} and names <= _SOURCES | {"inline", "display"}
    if is_source and not has_elements:
        block = parent_of(element)
        if block and block.tag == "pre":
            _set_formula(block, text, True)
        else:
            _set_formula(element, text, _is_display(element))
    return False


def _self_or_descendant(element: Element, selector: str) -> Element | None:
    return element if element.matches(selector) else element.select_one(selector)


def _is_display(element: Element) -> bool:
    stated = element.attr("display") or element.attr("data-katex-display")
    return stated in ("true", "block") or bool(_DISPLAY.search(element.attr("class") or ""))


def _set_formula(element: Element, tex: str, is_display: bool) -> None:
    if found := DELIMITED.fullmatch(tex.strip()):
        tex, is_delimited_display = delimited_formula(found)
        is_display = is_display or is_delimited_display
    element.tag = "div" if element.tag in ("div", "p", "pre") else "span"
    element.clear()
    math = Element("math", {"alttext": tex, "display": "block" if is_display else "inline"})
    element.append(math)


def _drawn_tex(drawing: Element) -> str:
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
        parts = [parts[index] for index in order]
    if name == "mfrac" and not any(_is_fraction_line(element)):
        return MathNode(name, parts, attributes={"linethickness": "0"})
    return MathNode("mrow" if name == "texatom" else name, parts)


def _is_fraction_line(fraction: Element) -> Iterator[bool]:
    for child in child_elements(fraction):
        yield child.tag == "rect" or (child.tag == "mjx-frac" and child.attr("atop") is None)


def _mathjax_parts(element: Element) -> Iterator[tuple[Element, str]]:
    """Yield the nearest descendants that stand for MathML elements, with their names."""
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
        attributes = {} if element.select_one(".frac-line") else {"linethickness": "0"}
        return MathNode("mfrac", layers[::-1], attributes=attributes)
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
    """Return what the element stacks, from the bottom up; a table's column runs downwards."""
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
