"""Remove the second copy of a text: the one for small screens, a carousel's, a screen reader's."""

import re
from collections import Counter

from turbohtml import Element

from .classes import Classes, next_element, outermost, previous_element, squeezed
from .disclosure import HIDDEN

_LARGE = "(?:desktop|laptop|pc|lg|xl|xxl|md|large|medium)"
_SMALL = "(?:mobile|phone|xs|sm|small)"
_FILLER = "[-_]*(?:(?:on|for|in|at|from)[-_]*)?"
_NOT_ON_LARGE_SCREENS = re.compile(
    rf"(?:sm|md|lg|xl|tablet|desktop):(?:hidden|d-none)|d-(?:sm|md|lg|xl)-none"
    r"|slick-cloned|swiper-slide-duplicate|splide__slide--clone"
    rf"|(?:[\w-]*[-_])?(?:(?:hidden|hide|no){_FILLER}{_LARGE}(?:-up)?"
    rf"|{_LARGE}[-_]*(?:up-)?(?:hidden|hide)"
    rf"|(?:visible|show|only){_FILLER}{_SMALL}(?:-only|-block|-inline|-inline-block)?"
    rf"|{_SMALL}[-_]*(?:only|visible|show))",
    re.I,
)
_HINTS = ("hid", "Hid", "-none", "nly", "show", "visible", "clone", "duplicate")
_NEGATION = re.compile(r"hid|\bno")
_FOR_SCREEN_READERS = re.compile(
    r"(?:[\w-]*[-_])?(?:sr-only|visible-sr|visually-?hidden|offscreen|screen-reader-(?:text|only))",
    re.I,
)
# A text as short as this may well be part of another.
_COINCIDENCE = 10
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def remove_copies(root: Element, classes: Classes) -> None:
    suspects = classes.matching(_NOT_ON_LARGE_SCREENS, *_HINTS)
    # "price--mobile" beside "price--desktop", but not "hidden-mobile".
    desktop = [name for name in classes.names if "desktop" in name]
    twins = [name.replace("desktop", "mobile") for name in desktop if not _NEGATION.search(name)]
    suspects += classes.select(twins)
    _remove_repeated(root, [suspect for suspect in outermost(suspects) if suspect.text.strip()])
    for spoken in classes.matching(_FOR_SCREEN_READERS, "sr-", "-sr", "idden", "screen"):
        _remove_drawn_twin(spoken)


def _remove_repeated(root: Element, suspects: list[Element]) -> None:
    """What only a small screen shows can be reached, so it stays unless the rest says it too."""
    if not suspects:
        return
    elsewhere = Counter(root.stripped_strings)
    unseen = outermost(suspects + root.select(f"noscript, body {HIDDEN}"))
    for element in unseen:
        elsewhere.subtract(element.stripped_strings)
    whole = unseen_text = ""
    for suspect in suspects:
        texts = list(suspect.stripped_strings)
        new = sum(len(text) for text in texts if elsewhere[text] <= 0)
        is_copy = new <= 0.1 * sum(map(len, texts))
        # Copies of a heading or a paragraph may break their lines in different places.
        if not is_copy and len(texts) < 6 and len(text := squeezed(suspect)) > _COINCIDENCE:
            if not whole:
                whole, unseen_text = squeezed(root), "".join(map(squeezed, unseen))
            is_copy = whole.count(text) > unseen_text.count(text)
        # A row without one of its cells would put the others under the wrong headings.
        if is_copy and suspect.tag not in ("td", "th", "body", "html"):
            suspect.decompose()


def _remove_drawn_twin(spoken: Element) -> None:
    """A price drawn in pieces is hidden from screen readers, which get it whole beside it."""
    for drawn in (next_element(spoken), previous_element(spoken)):
        is_drawn = drawn and drawn.attr("aria-hidden") == "true" and _letters(drawn)
        if drawn and is_drawn and _letters(drawn) in (_letters(spoken), _first_word(spoken)):
            drawn.decompose()
            return


def _first_word(element: Element) -> str:
    return _NOT_ALPHANUMERIC.sub("", "".join(element.text.split()[:1]))


def _letters(element: Element) -> str:
    return _NOT_ALPHANUMERIC.sub("", element.text)
