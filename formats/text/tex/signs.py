"""The TeX for each character of a formula."""

import re
import unicodedata
from functools import lru_cache


def _commands(table: str) -> dict[str, str]:
    return {entry[0]: f"\\{entry[1:]}" for entry in table.split()}


LARGE_OPERATORS = _commands(
    """∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap ⋁bigvee ⋀bigwedge ⨁bigoplus
    ⨂bigotimes"""
)
_SIGNS = {
    **LARGE_OPERATORS,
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
ALPHABETS = {
    "double-struck": r"\mathbb",
    "fraktur": r"\mathfrak",
    "black-letter": r"\mathfrak",
    "script": r"\mathcal",
    "bold": r"\mathbf",
}
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_TEXT_MARKUP = re.compile(r"[{}%#&$_]")
_NOT_IN_TEXT = str.maketrans({"\\": "∖", "^": "ˆ", "~": "∼", "\u200b": None})


def joined(pieces: list[str]) -> str:
    """With a space wherever a letter would lengthen the name of a command."""
    written: list[str] = []
    for piece in filter(None, pieces):
        if written and piece[0].isalnum() and _ENDS_IN_COMMAND.search(written[-1][-24:]):
            written.append(" ")
        written.append(piece)
    return "".join(written)


def signs(text: str) -> str:
    return joined([_sign(character) for character in text])


def words(text: str) -> str:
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
    commands = [command for style, command in ALPHABETS.items() if style.upper() in name]
    return f"{commands[0]}{{{letter}}}" if commands else letter
