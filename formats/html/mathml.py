"""A page's `<math>` elements as formulas."""

from turbohtml import Element, Text

from ..spans import Span
from ..text.tex.mathml import MAX_DEPTH, TOKENS, MathNode, mathml_tex
from ..text.tex.source import formula_span

_ATTRIBUTES = "encoding mathvariant linethickness width notation open close separators".split()


def math_span(math: Element) -> Span:
    is_display = math.attr("display") == "block" or math.attr("mode") == "display"
    annotation = math.select_one('semantics:only-child > annotation[encoding$="tex" i]')
    if annotation and annotation.parent and annotation.parent.parent == math:
        return formula_span(annotation.text, is_display)
    # Some publishers put a spoken description, or just "formula", where others put TeX.
    stated = math.attr("alttext") or ""
    is_tex = not math.text.strip() or any(sign in stated for sign in "\\^_")
    return formula_span((is_tex and stated) or mathml_tex(_node(math, 0)), is_display)


def _node(element: Element, depth: int) -> MathNode:
    name = element.tag.rpartition(":")[2]
    stated = {key: value for key in _ATTRIBUTES if (value := element.attr(key)) is not None}
    if name in TOKENS or depth > MAX_DEPTH:
        return MathNode(name if name in TOKENS else "mtext", (), element.text, stated)
    children = [
        _node(child, depth + 1) if isinstance(child, Element) else MathNode("mo", (), child.text)
        for child in element
        if isinstance(child, Element) or (isinstance(child, Text) and child.data.strip())
    ]
    return MathNode(name, children, "", stated)
