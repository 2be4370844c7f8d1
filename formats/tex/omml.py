"""Office's equations as one line of text."""

import re

from .package import Element, M, local_name

_LAYOUTS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "rad": "{deg}√{e}",
}


def equation_text(element: Element) -> str:
    name = local_name(element)
    if name == "t":
        return element.text or ""
    if name in ("del", "moveFrom"):
        return ""
    if name in _LAYOUTS:
        return re.sub(r"\{(\w+)\}", lambda slot: _operand(element, slot[1]), _LAYOUTS[name])
    if name == "d":
        inner = ",".join(map(equation_text, element.findall(M + "e")))
        return _symbol(element, "begChr", "(") + inner + _symbol(element, "endChr", ")")
    if name == "nary":
        limits = (("_", _operand(element, "sub")), ("^", _operand(element, "sup")))
        written = "".join(mark + limit for mark, limit in limits if limit)
        return f"{_symbol(element, 'chr', '∫')}{written} {_operand(element, 'e')}"
    return (" " if name in ("m", "mr", "eqArr", "func") else "").join(map(equation_text, element))


def _operand(element: Element, name: str) -> str:
    text = "".join(map(equation_text, element.findall(M + name)))
    return text if re.fullmatch(r"\w*|\([^()]*\)", text) else f"({text})"


def _symbol(element: Element, name: str, default: str) -> str:
    stated = element.find(f"*/{M}{name}")
    return default if stated is None else stated.get(M + "val", "")
