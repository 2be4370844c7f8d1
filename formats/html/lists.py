"""The marker that a browser draws before a list's item."""

import re

from turbohtml import Element, Node

from ..numbering import spell_number

_INTEGER = re.compile(r"\s*([-+]?[0-9]{1,9})")


class Markers:
    def __init__(self) -> None:
        self._next_number: dict[Node, int] = {}

    def of(self, item: Element) -> str:
        parent = item.parent
        if not isinstance(parent, Element) or parent.tag != "ol":
            return "-"
        sample = item.attr("type") or parent.attr("type") or ""
        is_reversed = parent.attr("reversed") is not None
        number = _integer(item.attr("value"))
        if number is None:
            number = self._next_number.get(parent)
        if number is None:
            number = _integer(parent.attr("start"))
        if number is None:
            items = (child for child in parent if isinstance(child, Element) and child.tag == "li")
            number = sum(1 for _ in items) if is_reversed else 1
        self._next_number[parent] = number + (-1 if is_reversed else 1)
        return f"{spell_number(number, sample, repeats_letters=False)}."


def _integer(stated: str | None) -> int | None:
    found = _INTEGER.match(stated) if stated else None
    return int(found[1]) if found else None
