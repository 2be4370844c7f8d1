"""MathML in an XML file, as OpenDocument and journal articles hold it."""

from lxml.etree import _Element as Element

from ...spans import Span
from .mathml import MAX_DEPTH, TOKENS, MathNode, mathml_tex
from .source import formula_span

MATH = "{http://www.w3.org/1998/Math/MathML}math"


def mathml_span(math: Element, is_display: bool = False) -> Span:
    return formula_span(mathml_tex(_node(math, 0)), is_display)


def _node(element: Element, depth: int) -> MathNode:
    name = str(element.tag).rpartition("}")[2]
    stated = {str(key).rpartition("}")[2]: str(value) for key, value in element.items()}
    if name in TOKENS or depth > MAX_DEPTH:
        text = "".join(map(str, element.itertext()))
        return MathNode(name if name in TOKENS else "mtext", (), text, stated)
    return MathNode(name, [_node(child, depth + 1) for child in element.iterfind("*")], "", stated)
