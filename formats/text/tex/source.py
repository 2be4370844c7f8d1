"""TeX as its author wrote it: find it in running text, and set it between dollar signs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...spans import NOTATION, Span

_ENVIRONMENTS = "equation|align|alignat|eqnarray|gather|multline|flalign|displaymath"
# No body holds its own opening mark, so that unclosed marks cannot make the search quadratic.
DELIMITED = re.compile(
    r"(?<!\\)(?:\\\((?P<inline>(?:[^\\]|\\[^()])++)\\\)"
    r"|\\\[(?P<display>(?:[^\\]|\\[^\[\]])++)\\\]"
    r"|\$\$(?P<dollars>(?:[^$\\]|\\.|\$(?!\$))++)\$\$"
    rf"|(?P<environment>\\begin\{{(?P<name>(?:{_ENVIRONMENTS})\*?)\}}"
    rf"(?:(?!\\(?:begin|end)\{{(?:{_ENVIRONMENTS})\*?\}}).)++\\end\{{(?P=name)\}})"
    r"|(?<![\w$])\$(?P<dollar>(?!\s)(?:[^$\\]|\\.)++)(?<!\s)\$(?![\w$]))",
    re.S,
)
_ONLY_TEX_HAS = re.compile(r"\\[A-Za-z]{2}|[_^]\{|[\w)}]\^\w|\b[A-Za-z]_[A-Za-z\d]\b")
_COMMENT = re.compile(r"(\\.)|%.*\n")
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text|script)style (.*)\}")


class Formula(NamedTuple):
    tex: str
    is_display: bool = False


def formula_span(tex: str, is_display: bool = False) -> Span:
    """Return the formula between dollar signs, or an empty span if it is empty."""
    if "%" in tex:
        tex = _COMMENT.sub(r"\1", tex)
    tex = " ".join(tex.split())
    # MediaWiki wraps every formula in its style.
    if (wrapped := _STYLE_WRAPPER.fullmatch(tex)) and _is_balanced(wrapped[1]):
        tex = wrapped[1].strip()
    if (len(tex) - len(tex.rstrip("\\"))) % 2:
        tex = tex[:-1].rstrip()
    mark = "$$" if is_display else "$"
    return Span(tex and f"{mark}{tex}{mark}", NOTATION)


def delimited_formula(found: re.Match[str]) -> Formula:
    inline = found["inline"] or found["dollar"]
    return Formula(inline or found["display"] or found["dollars"] or found[0], not inline)


def is_tex(found: re.Match[str], is_typeset: bool = False) -> bool:
    """`is_typeset` says that a script on the page turns delimited text into formulas.

    Without one, `\\(a\\)` may be a regular expression; and dollar signs are mostly money.
    """
    return is_typeset or bool(_ONLY_TEX_HAS.search(found[0]))


def split_formulas(text: str, is_typeset: bool) -> Iterator[str | Formula]:
    position = 0
    for found in DELIMITED.finditer(text):
        if is_tex(found, is_typeset):
            yield text[position : found.start()]
            yield delimited_formula(found)
            position = found.end()
    yield text[position:]


def _is_balanced(tex: str) -> bool:
    depth = 0
    for token in re.findall(r"\\.|[{}]", tex):
        depth += (token == "{") - (token == "}")
        if depth < 0:
            return False
    return depth == 0
