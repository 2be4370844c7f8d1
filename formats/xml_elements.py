"""Read lxml's elements and their attributes, for all the formats that are made of XML."""

import re

from lxml import etree

Element = etree._Element

_INTEGER = re.compile("-?[0-9]{1,9}")


def local_name(element: Element) -> str:
    return without_namespace(str(element.tag))


def without_namespace(name: str) -> str:
    return name.rpartition("}")[2]


def first_child(element: Element | None, tag: str) -> Element | None:
    """Return the first child with this tag. `find` takes several times as long."""
    return None if element is None else next(element.iterchildren(tag), None)


def integer(text: str | None, default: int = 0) -> int:
    return int(text) if text and _INTEGER.fullmatch(text) else default


def natural(text: str | None, default: int = 0) -> int:
    """Return a count or an index, or the default if the text is not one."""
    number = integer(text, -1)
    return number if number >= 0 else default
