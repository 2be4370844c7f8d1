"""Leave one `<math>` element for each formula, however many times the page draws it."""

import re

import turbohtml
from turbohtml import Element

from ...text.tex.source import DELIMITED, delimited_formula
from .classes import Classes, class_names, outermost, parent_of, previous_element
from .drawn_formulas import drawn_tex

_TYPESETTER = re.compile("mathjax|katex", re.I)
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


def mark_formulas(root: Element, classes: Classes) -> bool:
    """Whether the page loads a script that typesets the TeX in its text."""
    is_typeset = False
    for element in root.select("script, mjx-container"):
        kind = element.attr("type") or ""
        if element.tag == "mjx-container":
            _replace_drawing(element)
        elif kind.startswith("math/"):
            _replace_script(element, kind)
        elif not is_typeset and "json" not in kind:
            is_typeset = bool(_TYPESETTER.search(element.attr("src") or element.text[:200]))
    drawings = [
        drawing for drawing in classes.select(_DRAWN) if not drawing.select_one("p, li, td")
    ]
    for element in outermost(drawings):
        _replace_drawing(element)
    for element in classes.select(_PICTURES):
        if element.tag == "img":
            _replace_picture(element, _is_display(element))
        elif element.has_class("math"):
            for picture in element.select(":scope > p > img:only-child"):
                _replace_picture(picture, is_display=True)
    for element in classes.select(_SOURCES):
        is_typeset = _replace_source(element) or is_typeset
    for preview in classes.select(["MathJax_Preview"]):
        preview.decompose()
    return is_typeset


def _replace_picture(picture: Element, is_display: bool) -> None:
    tex = (picture.attr("alt") or "").strip()
    if tex and ("\\" in tex or not _DESCRIPTION.search(tex)):
        _set(picture, tex, is_display)


def _replace_script(script: Element, kind: str) -> None:
    """MathJax 2 keeps the source in a script, after its drawing and its preview."""
    while (drawing := previous_element(script)) and _is_mathjax(drawing):
        drawing.decompose()
    if kind.startswith("math/mml"):
        script.replace_with(*turbohtml.parse_fragment(script.text).select("math")[:1])
    else:
        tex = re.sub(r"%?\s*(?:<!\[CDATA\[|\]\]>)", "", script.text)
        _set(script, tex, "mode=display" in kind)


def _is_mathjax(element: Element) -> bool:
    return any(name.startswith(("MathJax", "MJX")) for name in class_names(element))


def _replace_drawing(drawing: Element) -> None:
    is_display = _is_display(drawing)
    stated = _stated_tex(drawing)
    mathml = drawing.select_one("math")
    if not mathml and (holder := _with(drawing, "[data-mathml]")):
        mathml = turbohtml.parse_fragment(holder.attr("data-mathml") or "").select_one("math")
    if stated and not drawing.select_one("annotation"):
        _set(drawing, stated, is_display)
    elif mathml:
        if is_display:
            mathml.attrs["display"] = "block"
        mathml.extract()
        drawing.clear()
        drawing.append(mathml)
    elif picture := drawing.select_one("img[alt]"):
        _set(drawing, picture.attr("alt") or "", is_display or _is_display(picture))
    elif tex := drawn_tex(drawing):
        _set(drawing, tex, is_display)


def _stated_tex(drawing: Element) -> str:
    """MathJax 4 states it on the drawing's root, and editors on the element around it."""
    inner = drawing.select_one("mjx-math, [data-mml-node=math]")
    for element in filter(None, (drawing, inner, parent_of(drawing))):
        for name in _TEX_ATTRIBUTES:
            if tex := (element.attr(name) or "").strip():
                return tex
    return ""


def _replace_source(element: Element) -> bool:
    """Whether its text is left for the walk to find the delimiters in."""
    text = element.text.strip()
    if element.select_one("math") or not text:
        return False
    has_elements = element.select_one(":not(br)")
    if not has_elements and DELIMITED.fullmatch(text):
        _set(element, text, False)
        return True
    if DELIMITED.search(text):
        return True
    # Pandoc's and remark's sources have no delimiters. "math" alone may name a school subject.
    names = set(class_names(element))
    is_source = names != {"math"} and names <= _SOURCES | {"inline", "display"}
    if is_source and not has_elements:
        block = parent_of(element)
        if block and block.tag == "pre":
            _set(block, text, True)
        else:
            _set(element, text, _is_display(element))
    return False


def _with(element: Element, selector: str) -> Element | None:
    return element if element.matches(selector) else element.select_one(selector)


def _is_display(element: Element) -> bool:
    stated = element.attr("display") or element.attr("data-katex-display")
    return stated in ("true", "block") or bool(_DISPLAY.search(element.attr("class") or ""))


def _set(element: Element, tex: str, is_display: bool) -> None:
    if found := DELIMITED.fullmatch(tex.strip()):
        tex, is_delimited_display = delimited_formula(found)
        is_display = is_display or is_delimited_display
    element.tag = "div" if element.tag in ("div", "p", "pre") else "span"
    element.clear()
    math = Element("math", {"alttext": tex, "display": "block" if is_display else "inline"})
    element.append(math)
