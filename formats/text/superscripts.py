"""Write superscripts and subscripts in plain text: x², H₂O, 10^4."""

import re

_SIGNS = "0123456789+-−–=()"
_RAISED = str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_FIGURES = re.compile(r"[0-9+\-−–=()]+(?:, ?[0-9\-–]+)*")
_ONE_TERM = re.compile(r"[+\-−–]?(?:[^\W_]+|\d+\.\d+)")
# These read the same on the line: [1], (a), ®, †, ™, and the cents of a price.
_SELF_EVIDENT = re.compile(r"[\[(（［【].*[\])）］】]|[\W_]+|TM|SM|MD|MC|[.,]\d\d")
# 1st, 2e, XIXe, Mme, No: the raised letters only end the word.
_ABBREVIATION = re.compile(
    r"\d\.?\^(?i:st|nd|rd|th|e|er|re|[èe]re|[èe]me|nde?|de|ste|[oa]s?|[ºª]|bis|ter|h|[ap]m)s?$"
    r"|\b[IVX]+\^(?:e|er|re|[èe]me)s?$|\b(?:M\^(?:me|lle|gr|c|r)s?|[DPS]\^(?:r|te?)|[Nn]\^os?)$"
)


def script_text(text: str, is_raised: bool, before: str, after: str) -> str:
    """Return the plain form of a stripped script, given the text `before` and `after` it."""
    last = before[-1:]
    if _FIGURES.fullmatch(text) and not (text[0] == "(" and text[-1] == ")"):
        # Search engines and tokenisers fold 10⁴ into 104, so a number's own power gets a caret.
        if not last.isdecimal() or after[:1] in ("/", "⁄"):
            return text.translate(_RAISED if is_raised else _LOWERED)
    elif not last.strip() or _SELF_EVIDENT.fullmatch(text):
        # With nothing to attach to it is small print, or the mark that leads a note.
        return f"{text} " if text[-1].isalnum() and after[:1].isalnum() else text
    elif is_raised and _ABBREVIATION.search(f"{before[-8:]}^{text}"):
        return text
    sign = "^" if is_raised else "_"
    if _ONE_TERM.fullmatch(text) and not after[:1].isalnum():
        return sign + text
    return f"{sign}({text})"
