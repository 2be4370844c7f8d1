"""The address of a picture, also of one that a script loads when it comes into view."""

import re

from turbohtml import Element

_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-echo")
# Some sites put "true" there, or a pattern for a script to fill in.
_ADDRESS = re.compile(r"(?!data:)(?=[^./]*+[./])[^{}]+")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PLACEHOLDER = re.compile(r"blank|spacer|pixel|placeholder|transparent|lazy|loading|1x1")
_CANDIDATE = re.compile(r"([^\s,]\S*?)(?:\s+([\d.]+)[wx]\s*(?:,|$)|,?(?:\s|$))")


def picture_address(picture: Element) -> str | None:
    for name in _LAZY:
        if (address := picture.attr(name)) and _ADDRESS.fullmatch(address := address.strip()):
            return address
    stated = (picture.attr("src") or "").strip()
    is_address = stated and not stated.startswith(("data:", "about:"))
    if is_address and not _PLACEHOLDER.search(stated, stated.rfind("/") + 1):
        return stated
    holder = picture.closest("picture")
    for element in (picture, *(holder.select("source") if holder else ())):
        for name in _SETS:
            if largest := _largest(element.attr(name) or ""):
                return largest
    return stated or None


def _largest(candidates: str) -> str:
    found = [] if "data:" in candidates else _CANDIDATE.findall(candidates[:10_000])
    return max(found, key=lambda each: (len(each[1]), each[1]))[0] if found else ""
