"""Cut a page down to the regions that the user asked to keep."""

from itertools import accumulate

from turbohtml import Element

from ..errors import ErrorCode, ExtractionError
from ..source import Options
from .page import Page
from .rewrite import rewrite
from .rewrite.disclosure import HIDDEN
from .tree import CONTENT, FOOTER, HEADER, NAVIGATION, compact_text, outermost

# Streamed-in content is hidden in the markup, and a search reveals "until-found".
_HIDDEN = f'body {HIDDEN}:not([hidden=until-found], [id^="S:"])'
_PAGE_LANDMARKS = f"{NAVIGATION}, [role={HEADER.role}], [role={FOOTER.role}]"
_SUBSTANTIAL = 1000
_SECTIONS = f"{CONTENT}, aside, section"


def keep_regions(page: Page, options: Options, style_sheet: str = "") -> list[Element]:
    """Return the elements to read, in order, and remove from the tree what is not to be read.

    `keep=main` chooses among blocks, so it needs the whole body.
    """
    tree = page.tree
    if options.drop_selector:
        tree.remove(options.drop_selector)
    # Select before rewriting: the user's selector is for the page as it was written.
    regions = _selected(page, options.content_selector) if options.content_selector else []
    if tree.root:
        rewrite(page, tree.root, style_sheet)
    if regions:
        for region in regions:
            region.remove(f"noscript, {_HIDDEN}")
        return [region for region in regions if tree in region.ancestors]
    body = tree.select_one("body")
    if body is None:
        return []
    _remove_unless_most(body, body.select("noscript"), 0.6)
    _remove_unless_most(body, body.select(_HIDDEN), 0.85)
    if options.keep == "body":
        _remove_unless_most(body, page_furniture(body), 1)
    return [body]


def page_furniture(root: Element) -> list[Element]:
    """Return navigation, and the headers and footers of the page rather than of a section."""
    edges = root.select(f"{HEADER.tag}, {FOOTER.tag}")
    return root.select(_PAGE_LANDMARKS) + [edge for edge in edges if not edge.closest(_SECTIONS)]


def _selected(page: Page, selector: str) -> list[Element]:
    regions = outermost(page.tree.select(selector))
    if not regions:
        message = f"Nothing on the page matches content_selector {selector!r}. Widen or drop it."
        raise ExtractionError(ErrorCode.NO_MATCH, message)
    return regions


def _remove_unless_most(root: Element, elements: list[Element], share: float) -> None:
    """Remove the elements, unless they are the page: all of its text, or that share of a long one.

    Some sites put their content in `noscript` for crawlers, or hide it until scripts have run.
    """
    elements = outermost(elements)
    if removed := sum(len(compact_text(element)) for element in elements):
        needed = share if removed > _SUBSTANTIAL else 1
        # The count stops as soon as it shows that they are not.
        sizes = accumulate(len("".join(text.split())) for text in root.stripped_strings)
        if all(removed >= needed * size for size in sizes):
            return
    for element in elements:
        element.decompose()
