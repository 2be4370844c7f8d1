"""Convert Office's equations (OMML) to TeX, as Word, PowerPoint and RTF hold them."""

import re

from lxml.etree import _Element as Element

from ...spans import Span
from .mathml import FUNCTIONS, MathNode, mathml_tex
from .source import formula_span

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"

# The MathML element for each of these, and the children that it takes in turn.
_LAYOUTS = {
    "sSup": ("msup", "e", "sup"),
    "sSub": ("msub", "e", "sub"),
    "sSubSup": ("msubsup", "e", "sub", "sup"),
    "limLow": ("munder", "e", "lim"),
    "limUpp": ("mover", "e", "lim"),
}
# Spaces around an operator are layout, but those between words and numbers keep them apart.
_TOKEN = re.compile(r"(\d+(?:\.\d+)?)|([A-Za-z]+)|(?P<gap>(?<![^\w),]) ++(?![^\w(]))|.", re.S)
_OFF = ("0", "off", "false")


def equation_span(equation: Element) -> Span:
    parent = equation.getparent()
    is_display = parent is not None and parent.tag == M + "oMathPara"
    return formula_span(mathml_tex(_node(equation)), is_display)


def _node(element: Element) -> MathNode:
    name = str(element.tag).rpartition("}")[2]
    if name.endswith("Pr") or name in ("del", "moveFrom"):
        return MathNode("none")
    if name in _LAYOUTS:
        layout, *slots = _LAYOUTS[name]
        return MathNode(layout, [_slot(element, slot) for slot in slots])
    match name:
        case "r" | "t":
            return _run(element)
        case "f":
            thickness = "0" if _setting(element, "type", "") == "noBar" else ""
            parts = [_slot(element, "num"), _slot(element, "den")]
            return MathNode("mfrac", parts, attributes={"linethickness": thickness})
        case "rad":
            radicand, degree = _slot(element, "e"), _slot(element, "deg")
            has_degree = element.find(f"{M}deg//{{*}}t") is not None
            return (
                MathNode("mroot", [radicand, degree])
                if has_degree
                else MathNode("msqrt", [radicand])
            )
        case "d":
            fences = {
                "open": _setting(element, "begChr", "("),
                "close": _setting(element, "endChr", ")"),
                "separators": _setting(element, "sepChr", "|"),
            }
            return MathNode("mfenced", _all(element, "e"), attributes=fences)
        case "nary":
            operator = MathNode("mo", text=_setting(element, "chr", "∫"))
            limited = MathNode("msubsup", [operator, _slot(element, "sub"), _slot(element, "sup")])
            return MathNode("mrow", [limited, _slot(element, "e")])
        case "sPre":
            scripts = [MathNode("mprescripts"), _slot(element, "sub"), _slot(element, "sup")]
            return MathNode("mmultiscripts", [_slot(element, "e"), *scripts])
        case "acc":
            return _marked(element, _setting(element, "chr", "^"), "top")
        case "bar":
            return _marked(element, "¯", _setting(element, "pos", "bot"))
        case "groupChr":
            return _marked(element, _setting(element, "chr", "⏟"), _setting(element, "pos", "bot"))
        case "m":
            rows = element.iterfind(M + "mr")
            return MathNode("mtable", [MathNode("mtr", _all(row, "e")) for row in rows])
        case "eqArr":
            return MathNode("mtable", _all(element, "e"))
        case "phant" if _setting(element, "show", "on") in _OFF:
            return MathNode("none")
    children = [node for node in map(_node, element) if node.name != "none"]
    return MathNode("mrow", children)


def _run(run: Element) -> MathNode:
    text = "".join(piece.text or "" for piece in run.iter("{*}t"))
    if run.find(f"*/{M}nor") is not None:
        return MathNode("mtext", text=text)
    is_upright = _setting(run, "sty", "") == "p"
    variant = _setting(run, "scr", "") + "bold" * _setting(run, "sty", "").startswith("b")
    tokens: list[MathNode] = []
    # An ampersand only marks where the rows of an array line up.
    for found in _TOKEN.finditer(text.replace("&", "")):
        if found["gap"]:
            # TeX sets the space after a function's name itself.
            if not (tokens and tokens[-1].text in FUNCTIONS):
                tokens.append(MathNode("mtext", text=" "))
            continue
        is_name = not found[2] or is_upright or found[2] in FUNCTIONS
        for piece in [found[0]] if is_name else found[0]:
            tokens.append(MathNode("mi", text=piece, attributes={"mathvariant": variant}))
    return MathNode("mrow", tokens)


def _marked(element: Element, mark: str, position: str) -> MathNode:
    parts = [_slot(element, "e"), MathNode("mo", text=mark)]
    return MathNode("mover" if position == "top" else "munder", parts)


def _all(element: Element, name: str) -> list[MathNode]:
    return [_node(child) for child in element.iterfind(M + name)]


def _slot(element: Element, name: str) -> MathNode:
    return MathNode("mrow", _all(element, name))


def _setting(element: Element, name: str, default: str) -> str:
    for settings in element:
        if str(settings.tag).endswith("Pr") and (stated := settings.find(M + name)) is not None:
            return stated.get(M + "val", "")
    return default
