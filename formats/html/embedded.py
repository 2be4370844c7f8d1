"""Put in their places the parts of a page that are written as documents of their own."""

import turbohtml
from turbohtml import Document, Element, Node

# Each level doubles the escaping, so real pages stop at one or two.
_MAX_FRAME_DEPTH = 4


def attach_shadow_roots(tree: Document | Element) -> None:
    """A host shows its shadow root, with the host's own children in the root's slots."""
    for template in reversed(tree.select("template[shadowrootmode], template[shadowroot]")):
        host = template.parent
        if not isinstance(host, Element):
            continue
        template.extract()
        slotted: dict[str, list[Node]] = {}
        for child in host:
            name = child.attr("slot") if isinstance(child, Element) else None
            slotted.setdefault(name or "", []).append(child)
        host.clear()
        for slot in template.select("slot:not([data-filled])"):
            nodes = slotted.pop(slot.attr("name") or "", [])
            if any(isinstance(node, Element) or node.text.strip() for node in nodes):
                slot.clear()
                slot.extend(nodes)
            slot.attrs["data-filled"] = ""
        host.extend([node for fragment in template for node in fragment])


def inline_frames(root: Element) -> None:
    for _ in range(_MAX_FRAME_DEPTH):
        frames = root.select("iframe[srcdoc]")
        if not frames:
            return
        for frame in frames:
            markup = frame.attr("srcdoc") or ""
            document = turbohtml.parse(
                markup, positions=False, allow_declarative_shadow_roots=False
            )
            attach_shadow_roots(document)
            # The page's own address cannot open a place inside the frame.
            for named in document.select("[id], a[name]"):
                named.attrs.pop("id", None)
                named.attrs.pop("name", None)
            frame.tag = "div"
            frame.clear()
            frame.extend([node for body in document.select("body") for node in body])
