"""Parse XML and read its elements, for all the formats that are made of it."""

import re
from typing import Any

from lxml import etree

from .errors import ErrorCode, ExtractionError

Element = etree._Element

_INTEGER = re.compile("-?[0-9]{1,9}")
_LIMITS = re.compile("amplification|excessive depth|too big|resource limit|entity loop", re.I)


class _NothingOutside(etree.Resolver):
    def resolve(self, system_url: str | None, public_id: str | None, context: Any, /) -> Any:
        return self.resolve_string("", context)


def parse_tree(
    data: bytes, element_class: type[etree.ElementBase] | None = None, checks_prefixes: bool = False
) -> Element:
    """Return the root element, without comments and processing instructions. Raises ValueError.

    Nothing outside the data is read. Faults that cost no text, such as a repeated id, are ignored.
    """
    parser = etree.XMLParser(resolve_entities=True, no_network=True, recover=True, huge_tree=True)
    parser.resolvers.add(_NothingOutside())
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element_class))
    root = etree.fromstring(data, parser)
    for fault in parser.error_log:
        is_fatal = fault.level_name == "FATAL"
        if is_fatal and _LIMITS.search(fault.message):
            raise ExtractionError(
                ErrorCode.TOO_LARGE, "Its entities or its nesting go past the limit."
            )
        if is_fatal or (checks_prefixes and fault.type_name == "NS_ERR_UNDEFINED_NAMESPACE"):
            raise ValueError(f"{fault.message} (line {fault.line})")
    etree.strip_elements(root, etree.Comment, etree.ProcessingInstruction, with_tail=False)
    return root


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
