"""RTF's equations, which are Office's own, with a group in place of each XML element."""

import re
from itertools import groupby
from typing import cast

from lxml import etree

from ...spans import Span
from ...text.characters import one_line, printable
from ...text.tex.omml import M, equation_span
from .syntax import Control, Group, all_text, paired

_ELEMENTS = frozenset(
    """oMathPara oMath acc bar borderBox box d deg den e eqArr f fName func groupChr lim limLow
    limUpp m mr nary num phant rad sPre sSub sSubSup sSup sub sup""".split()
)
_SETTINGS = frozenset("begChr endChr sepChr chr type pos show".split())


def equation_spans(math: Group) -> list[Span]:
    root = etree.Element("root")
    _fill(root, math)
    spans = [equation_span(equation) for equation in root.iter(M + "oMath")]
    return [each for span in spans for each in (Span("\n"), span)][1:]


def _fill(parent: etree._Element, group: Group) -> None:
    words = [item.word for item in group if isinstance(item, Control)]
    names = [word[1:] for word in words if word.startswith("m")]
    name = next(
        (name for name in names if name in _ELEMENTS | _SETTINGS or name.endswith("Pr")), ""
    )
    # The picture is for readers that know no equations.
    if "mathPict" in names or "deleted" in words:
        return
    if name in _SETTINGS:
        etree.SubElement(parent, M + name).set(M + "val", one_line(all_text(group)))
        return
    element = etree.SubElement(parent, M + name) if name else parent
    for is_group, items in groupby(group, lambda item: isinstance(item, list)):
        if is_group:
            for inner in items:
                _fill(element, cast(Group, inner))
        else:
            text = "".join(item for item in items if isinstance(item, str))
            _add_run(element, text, is_words="nor" in names)


def _add_run(parent: etree._Element, text: str, is_words: bool) -> None:
    if text.strip():
        run = etree.SubElement(parent, M + "r")
        if is_words:
            etree.SubElement(etree.SubElement(run, M + "rPr"), M + "nor")
        etree.SubElement(run, M + "t").text = re.sub(r"\s", " ", printable(paired(text)))
