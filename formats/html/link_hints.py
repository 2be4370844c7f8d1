"""What the markup around a page's links says about them."""

import re
from collections import Counter
from collections.abc import Sequence

from turbohtml import Element

from ..hints import CrawlHints
from .page import Page

_METHODS = ("data-method", "data-turbo-method", "data-ajax-method", "data-http-method")
_COMMANDS = (
    *("data-confirm", "data-turbo-confirm", "data-ajax-confirm", "data-confirm-message"),
    *("data-confirmation", "data-post", "ng-confirm-click"),
    *(
        f"{prefix}hx-{verb}"
        for prefix in ("", "data-")
        for verb in ("post", "put", "patch", "delete", "confirm")
    ),
)
_CONFIRMING = "[data-toggle=confirmation], [data-bs-toggle=confirmation], .confirm, .confirmation"
_ATTRIBUTES = ", ".join(f"[{name}]" for name in (*_METHODS, *_COMMANDS, "onclick"))
_MARKED = f"a[href]:is([rel~=nofollow i], {_ATTRIBUTES}, {_CONFIRMING})"
_CONFIRMS_OR_SUBMITS = re.compile(r"confirm\w*\s*\(|\.submit\s*\(", re.I)


def link_hints(page: Page, anchors: Sequence[tuple[str, Element]]) -> CrawlHints:
    """`anchors` are the page's links, each with the URL that it leads to."""
    hints, marked = CrawlHints(), set(page.tree.select(_MARKED))
    for url, anchor in anchors:
        if label := anchor.text.strip() or _unwritten_label(anchor):
            hints.labels.setdefault(url, set()).add(label)
    if not marked:
        return hints
    links, nofollow, buttons = Counter(url for url, _ in anchors), Counter[str](), Counter[str]()
    for url, anchor in anchors:
        if anchor in marked:
            nofollow[url] += "nofollow" in (anchor.attr("rel") or "").lower().split()
            buttons[url] += _is_button(anchor)
    # One ordinary link shows that the URL is a page: Rails deletes a post at its own address.
    hints.nofollow = {url for url, count in nofollow.items() if count == links[url]}
    hints.buttons = {url for url, count in buttons.items() if count == links[url]}
    return hints


def _unwritten_label(anchor: Element) -> str:
    image = anchor.select_one("img[alt]") or anchor
    return anchor.attr("aria-label") or anchor.attr("title") or image.attr("alt") or ""


def _is_button(anchor: Element) -> bool:
    return (
        any((anchor.attr(name) or "get").lower() != "get" for name in _METHODS)
        or any(anchor.attr(name) is not None for name in _COMMANDS)
        or bool(_CONFIRMS_OR_SUBMITS.search(anchor.attr("onclick") or ""))
        or anchor.matches(_CONFIRMING)
    )
