"""Rewrite what generators and widgets draw with classes and roles into the HTML that it means.

The walk then needs to know only HTML. Each step looks at the page's class names first, so a page
pays only for what it has.
"""

from turbohtml import Element

from ..page import Page, attach_shadow_roots, parse_text
from ..tables import build_tables
from ..tree import HEADING_TOOLS, ClassIndex
from .ages import settle_ages
from .disclosure import label_tabs, open_panels, remove_copies, remove_dialogs
from .fields import show_values
from .formulas import mark_formulas
from .highlighters import clean_code
from .marks import mark_check_boxes, mark_pictures
from .styles import apply_styles

_NEVER_SHOWN = (
    "script, style, template, title, iframe, noembed, noframes, video, audio, canvas, select,"
    "datalist, rt, rp, desc, metadata, dialog:not([open])"
)
# Each level doubles the escaping, so real pages stop at one or two.
_MAX_FRAME_DEPTH = 4


def rewrite(page: Page, root: Element, style_sheet: str = "") -> None:
    """Rewrite the tree in place. `style_sheet` is CSS that the page links to."""
    has_frames = _inline_frames(root)
    is_as_parsed = root == page.tree.root and not has_frames
    classes = page.classes.under(root) if is_as_parsed else ClassIndex(root)
    style_sheet += "".join(sheet.text for sheet in root.select("style"))
    page.typesets_tex = mark_formulas(root, classes)
    mark_pictures(root, classes)
    show_values(root)
    root.remove(_NEVER_SHOWN)
    remove_dialogs(root, classes)
    for tool in classes.select(HEADING_TOOLS):
        tool.decompose()
    settle_ages(root, classes)
    open_panels(root)
    label_tabs(root, classes)
    remove_copies(root, classes)
    clean_code(root, classes)
    build_tables(root)
    mark_check_boxes(root, classes)
    apply_styles(root, classes, style_sheet)
    for heading in root.select("[role=heading]:is(div, p, span)"):
        level = heading.attr("aria-level") or "2"
        if level in ("1", "2", "3", "4", "5", "6") and not heading.closest("h1, h2, h3, h4"):
            heading.tag = f"h{level}"


def _inline_frames(root: Element) -> bool:
    """Replace each `srcdoc` frame with its content. True if there was any."""
    for depth in range(_MAX_FRAME_DEPTH):
        frames = root.select("iframe[srcdoc]")
        if not frames:
            return depth > 0
        for frame in frames:
            document = parse_text(frame.attr("srcdoc") or "")
            attach_shadow_roots(document)
            # Drop the frame's anchors: no URL of the page can link to them.
            for named in document.select("[id], a[name]"):
                named.attrs.pop("id", None)
                named.attrs.pop("name", None)
            frame.tag = "div"
            frame.clear()
            frame.extend([node for body in document.select("body") for node in body])
    return True
