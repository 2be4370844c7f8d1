"""Convert MathML to TeX. Every other kind of formula is first converted to MathML nodes."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import zip_longest
from types import MappingProxyType
from typing import NamedTuple

# Code that builds nodes stops at this depth, well short of Python's limit on recursion.
MAX_DEPTH = 80
TOKENS = frozenset({"mi", "mn", "mo", "mtext", "ms", "ci", "cn", "csymbol", "annotation"})
_UNSEEN = frozenset({"mphantom", "none", "annotation", "annotation-xml", "mprescripts"})
_OVER = {
    **dict.fromkeys("^ˆ\u0302", r"\hat"),
    **dict.fromkeys("~˜\u0303", r"\tilde"),
    **dict.fromkeys("¯ˉ‾―–_\u0304\u0305", r"\overline"),
    **dict.fromkeys("→\u20d7", r"\vec"),
    **dict.fromkeys("˙.\u0307", r"\dot"),
    **dict.fromkeys("¨\u0308", r"\ddot"),
    **dict.fromkeys("ˇ\u030c", r"\check"),
    **dict.fromkeys("´ˊ\u0301", r"\acute"),
    **dict.fromkeys("`ˋ\u0300", r"\grave"),
    **dict.fromkeys("˘\u0306", r"\breve"),
    **dict.fromkeys("˚\u030a", r"\mathring"),
    **dict.fromkeys("←\u20d6", r"\overleftarrow"),
    **dict.fromkeys("↔\u20e1", r"\overleftrightarrow"),
    **{"\u20d0": r"\overset{\leftharpoonup}", "\u20d1": r"\overset{\rightharpoonup}"},
    **{"\u20db": r"\overset{\ldots}", "\u033f": r"\overset{=}"},
    **dict.fromkeys("⏞︷", r"\overbrace"),
}
_UNDER = {**dict.fromkeys("_‾¯―–\u0332", r"\underline"), **dict.fromkeys("⏟︸", r"\underbrace")}
_ENCLOSURES = {"top": r"\overline", "bottom": r"\underline", "box": r"\boxed"}
_MATRICES = {"()": "pmatrix", "[]": "bmatrix", "{}": "Bmatrix", "||": "vmatrix", "∣∣": "vmatrix"}
_MATRICES |= {"‖‖": "Vmatrix", "∥∥": "Vmatrix", "{": "cases"}
_INFIX = {"plus": "+", "minus": "-", "times": r"\times", "divide": "/", "power": "^", "eq": "="}
_INFIX |= {"neq": r"\neq", "lt": "<", "gt": ">", "leq": r"\leq", "geq": r"\geq"}
# Content MathML writes these as empty elements.
_CONSTANTS = {"pi": r"\pi", "exponentiale": "e", "imaginaryi": "i", "eulergamma": r"\gamma"}
_CONSTANTS |= {"infinity": r"\infty", "emptyset": r"\emptyset", "notanumber": r"\mathrm{NaN}"}
_CONSTANTS |= {"true": r"\mathrm{true}", "false": r"\mathrm{false}"}
_CONSTANTS |= {
    name: rf"\mathbb{{{letter}}}"
    for name, letter in zip(
        "naturalnumbers integers rationals reals complexes primes".split(), "NZQRCP", strict=True
    )
}
# How the invisible times, comma and plus are written where numbers would run together.
_BETWEEN_NUMBERS = {"\u2062": r"\cdot", "\u2063": ",", "\u2064": "+"}
_ATOM = re.compile(r"\w|[\d.]+|\\[A-Za-z]+(?:\{[^{}]*\})?|.*(?:[)\]|]|\\\})|\W", re.S)
_TAKES_LIMITS = re.compile(r"\\(?:over|under)brace.*|\\operatorname.*", re.S)


def _commands(table: str) -> dict[str, str]:
    return {entry[0]: f"\\{entry[1:]}" for entry in table.split()}


_LARGE_OPERATORS = _commands(
    """∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap ⋁bigvee ⋀bigwedge ⨁bigoplus
    ⨂bigotimes"""
)
_SIGNS = {
    **_LARGE_OPERATORS,
    **_commands(
        """αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa
        λlambda μmu µmu νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φvarphi
        χchi ψpsi ωomega ΓGamma ΔDelta ∆Delta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi
        ΩOmega ±pm ∓mp ×times ÷div ⋅cdot ·cdot ∙cdot ∘circ •bullet ⋆star ⊕oplus ⊗otimes ⊙odot ∩cap
        ∪cup ∧wedge ∨vee ∖setminus ≤leq ⩽leq ≥geq ⩾geq ≠neq ≈approx ≡equiv ∼sim ≃simeq ≅cong ∝propto
        ≪ll ≫gg ≺prec ≻succ ∈in ∉notin ∋ni ⊂subset ⊃supset ⊆subseteq ⊇supseteq ⊥perp ⊤top ∣mid
        ∥parallel ⊢vdash ⊨models →to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇐Leftarrow
        ⇔Leftrightarrow ⟶longrightarrow ⟹implies ⟺iff ↦mapsto ↑uparrow ↓downarrow
        ⇌rightleftharpoons ∞infty ∂partial ∇nabla ∀forall ∃exists ¬neg ∅emptyset ℏhbar ℓell ℵaleph
        ∠angle √surd …ldots ⋯cdots ⋮vdots ⋱ddots †dagger ∴therefore ⟨langle 〈langle ⟩rangle
        〉rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖| {{ }} %% ## && $$ __ \\backslash ~sim"""
    ),
    **{"−": "-", "∗": "*", "∕": "/", "⁄": "/", "′": "'", "″": "''", "‴": "'''", "^": r"\hat{}"},
    # Invisible operators, and spaces that only adjust the layout.
    **dict.fromkeys("\u2061\u2062\u2063\u2064\u200b\u2009\u200a\u2005\u2006 \t\r\n", ""),
    **dict.fromkeys("\xa0\u2002\u2003\u2004", r"\ "),
}
FUNCTIONS = frozenset(
    """arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf
    limsup ln log max min Pr sec sin sinh sup tan tanh""".split()
)
_ALPHABETS = {
    "double-struck": r"\mathbb",
    "fraktur": r"\mathfrak",
    "black-letter": r"\mathfrak",
    "script": r"\mathcal",
    "bold": r"\mathbf",
}
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_TEXT_MARKUP = re.compile(r"[{}%#&$_]")
_NOT_IN_TEXT = str.maketrans({"\\": "∖", "^": "ˆ", "~": "∼", "\u200b": None})


class MathNode(NamedTuple):
    name: str
    children: Sequence["MathNode"] = ()
    text: str = ""
    attributes: Mapping[str, str] = MappingProxyType({})


def mathml_tex(node: MathNode) -> str:
    name, children = node.name, node.children
    if name in _UNSEEN:
        return ""
    if name in TOKENS:
        return _token(node)
    if name in _CONSTANTS:
        return _CONSTANTS[name]
    if name in ("semantics", "maction"):
        return _own_tex(node) or _row(children[:1])
    if name == "mspace":
        is_wide = re.match(r"[1-9]|0?\.[2-9]", node.attributes.get("width", ""))
        return r"\ " if is_wide else ""
    if name in ("mtable", "mtr", "mlabeledtr"):
        return _table(node, "matrix")
    if name == "mfenced":
        return _fenced(node)
    if name == "mmultiscripts" and children:
        return _multiscripts(children)
    if name == "apply" and children:
        return _application(children[0], [mathml_tex(child) for child in children[1:]])
    if name == "msqrt":
        return rf"\sqrt{{{_row(children)}}}"
    if name == "menclose":
        notation = node.attributes.get("notation", "")
        command = r"\cancel" if "strike" in notation else _ENCLOSURES.get(notation, "")
        return f"{command}{{{_row(children)}}}"
    return _layout(node) if len(children) in (2, 3) else _row(children)


def signs(text: str) -> str:
    return _joined([_sign(character) for character in text])


def _own_tex(semantics: MathNode) -> str:
    for child in semantics.children:
        encoding = child.attributes.get("encoding", "").lower()
        if child.name == "annotation" and encoding.endswith("tex"):
            return child.text
    return ""


def _token(node: MathNode) -> str:
    text = node.text.strip(" \t\r\n")
    if node.name in ("mtext", "ms"):
        return _words(node.text)
    if text in FUNCTIONS:
        return f"\\{text}"
    variant = node.attributes.get("mathvariant", "")
    for style, command in _ALPHABETS.items():
        if style in variant and text.isalnum():
            return f"{command}{{{signs(text)}}}"
    if len(text) > 1 and text.isascii() and text.isalpha():
        return rf"\mathrm{{{text}}}"
    return signs(text)


def _layout(node: MathNode) -> str:
    first, second, *_ = node.children
    match node.name:
        case "mfrac" if re.fullmatch(
            r"0+(?:\.0*)?[a-z]*", node.attributes.get("linethickness", "")
        ):
            return rf"{{{mathml_tex(first)} \atop {mathml_tex(second)}}}"
        case "mfrac":
            return rf"\frac{{{mathml_tex(first)}}}{{{mathml_tex(second)}}}"
        case "mroot":
            return rf"\sqrt[{mathml_tex(second)}]{{{mathml_tex(first)}}}"
        case "msub" | "msubsup":
            return _scripted(mathml_tex(first), *map(mathml_tex, node.children[1:]))
        case "msup":
            return _scripted(mathml_tex(first), "", mathml_tex(second))
        case "munder" | "mover" | "munderover":
            written = _stacked(mathml_tex(first), second, is_over=node.name == "mover")
            return _stacked(written, node.children[2], True) if node.children[2:] else written
    return _row(node.children)


def _scripted(base: str, below: str, above: str = "") -> str:
    if not _ATOM.fullmatch(base):
        base = f"{{{base}}}"
    is_primed = not above.strip("'")
    return base + (below and f"_{{{below}}}") + (above if is_primed else f"^{{{above}}}")


def _stacked(base: str, script: MathNode, is_over: bool) -> str:
    if accent := (_OVER if is_over else _UNDER).get(_unwrapped(script).text.strip()):
        return f"{accent}{{{base}}}"
    if not (written := mathml_tex(script)):
        return base
    operator = base.partition("_")[0]
    is_operator = operator in _LARGE_OPERATORS.values() or operator[1:] in FUNCTIONS
    if is_operator or _TAKES_LIMITS.fullmatch(base):
        return f"{base}{'^' if is_over else '_'}{{{written}}}"
    return rf"\{'over' if is_over else 'under'}set{{{written}}}{{{base}}}"


def _multiscripts(children: Sequence[MathNode]) -> str:
    base, *scripts = children
    names = [script.name for script in scripts]
    split = names.index("mprescripts") if "mprescripts" in names else len(scripts)
    before = _script_columns("", scripts[split + 1 :]) if scripts[split + 1 :] else ""
    return before + _script_columns(mathml_tex(base), scripts[:split])


def _script_columns(base: str, scripts: Sequence[MathNode]) -> str:
    """Write pairs of a subscript and a superscript one after another, as a tensor's indices are."""
    written = list(map(mathml_tex, scripts))
    first, *rest = [*zip_longest(written[::2], written[1::2], fillvalue="")] or [("", "")]
    return _scripted(base, *first) + "".join(_scripted("", *pair) for pair in rest)


def _fenced(node: MathNode) -> str:
    stated = node.attributes
    separator = MathNode("mo", text=stated.get("separators", ",").strip()[:1])
    inner = [part for child in node.children for part in (separator, child)][1:]
    opening = MathNode("mo", text=stated.get("open", "("))
    return _row([opening, *inner, MathNode("mo", text=stated.get("close", ")"))])


def _row(children: Sequence[MathNode]) -> str:
    if len(children) in (2, 3) and (inner := _unwrapped(children[1])).name in ("mtable", "mfrac"):
        fences = "".join(_unwrapped(fence).text.strip() for fence in children[::2])
        is_fenced = all(_unwrapped(fence).name == "mo" for fence in children[::2])
        if is_fenced and inner.name == "mtable" and fences in _MATRICES:
            return _table(inner, _MATRICES[fences])
    pieces = [mathml_tex(child) for child in children]
    for index in range(1, len(pieces) - 1):
        sign, after = _BETWEEN_NUMBERS.get(children[index].text.strip(), ""), pieces[index + 1]
        # A number before a fraction is read as their sum.
        is_mixed = sign != "+" and pieces[index - 1][-1:].isdigit() and after.startswith(r"\frac")
        if sign and (after[:1].isdigit() or is_mixed):
            pieces[index] = sign
    return _joined(pieces)


def _unwrapped(node: MathNode) -> MathNode:
    while node.name in ("mrow", "mstyle", "mpadded") and len(node.children) == 1:
        node = node.children[0]
    return node


def _table(table: MathNode, environment: str) -> str:
    rows = []
    for row in table.children if table.name == "mtable" else [table]:
        cells = row.children[row.name == "mlabeledtr" :] if row.name.endswith("tr") else [row]
        rows.append(" & ".join(map(mathml_tex, cells)))
    body = r" \\ ".join(rows)
    return rf"\begin{{{environment}}} {body} \end{{{environment}}}"


def _application(operator: MathNode, operands: list[str]) -> str:
    """Convert content MathML, which names an operation and lists its operands."""
    sign = _INFIX.get(operator.name)
    if sign and len(operands) > 1:
        return "(" + f" {sign} ".join(f"{{{operand}}}" for operand in operands) + ")"
    name = sign or mathml_tex(operator) or rf"\mathrm{{{operator.name}}}"
    return f"{name}({', '.join(operands)})"


def _joined(pieces: list[str]) -> str:
    """Join pieces, with a space wherever a letter would lengthen the name of a command."""
    written: list[str] = []
    for piece in filter(None, pieces):
        if written and piece[0].isalnum() and _ENDS_IN_COMMAND.search(written[-1][-24:]):
            written.append(" ")
        written.append(piece)
    return "".join(written)


def _words(text: str) -> str:
    escaped = _TEXT_MARKUP.sub(r"\\\g<0>", text.translate(_NOT_IN_TEXT))
    return rf"\text{{{escaped}}}" if escaped.strip() else escaped and r"\ "


@lru_cache(maxsize=1024)
def _sign(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    if not unicodedata.decomposition(character).startswith("<font>"):
        return character
    # A letter of one of Unicode's mathematical alphabets.
    letter, name = _sign(unicodedata.normalize("NFKC", character)), unicodedata.name(character)
    commands = [command for style, command in _ALPHABETS.items() if style.upper() in name]
    return f"{commands[0]}{{{letter}}}" if commands else letter
