"""Find the pictures and embedded objects that a docx or pptx file places, and their sizes."""

import re

from ..model import Block
from ..placement import POINTS_PER_UNIT
from ..xml_elements import Element, integer, without_namespace
from .embedded import Embedded, Picture
from .package import A, OpcPart, R

UNITS_PER_POINT = 12700
_SHAPE_SIZE = re.compile(rf"(?<![\w-])(width|height): *(\d*\.?\d+)({'|'.join(POINTS_PER_UNIT)})")
# The programs whose objects are worth unpacking.
_SHOWN_PROGRAMS = re.compile(r"$|Excel\.|Word\.|opendocument\.|LibreOffice\.", re.I)


def object_blocks(element: Element, part: OpcPart, embedded: Embedded) -> list[Block]:
    """Return what an OLE object shows. One that is an icon or a link shows no text of its own."""
    stated = {without_namespace(name).lower(): text for name, text in element.items()}
    is_icon = stated.get("drawaspect", "").lower() == "icon"
    if is_icon or stated.get("showasicon") in ("1", "true"):
        return []
    if not _SHOWN_PROGRAMS.match(stated.get("progid", "")):
        return []
    held = part.part(element.get(R + "id"))
    return embedded.object(held.read) if held and embedded.is_new(held.name) else []


def drawn_picture(picture: Element, part: OpcPart, width: float, height: float) -> Picture:
    """Return a DrawingML picture, given its size in the units of its group."""
    for group in picture.iterancestors():
        outer, inner = (group.find(f"{{*}}grpSpPr/{A}xfrm/{A}{name}") for name in ("ext", "chExt"))
        if outer is not None and inner is not None:
            width *= integer(outer.get("cx"), 1) / (integer(inner.get("cx")) or 1) or 1
            height *= integer(outer.get("cy"), 1) / (integer(inner.get("cy")) or 1) or 1
    cuts = picture.find(f"{{*}}blipFill/{A}srcRect")
    crop = tuple(0 if cuts is None else integer(cuts.get(side)) / 100_000 for side in "ltrb")
    images = (image.get(R + "embed") for image in picture.iterfind(f"{{*}}blipFill/{A}blip"))
    return _picture(
        part, next(images, None), width / UNITS_PER_POINT, height / UNITS_PER_POINT, crop
    )


def legacy_picture(image: Element, part: OpcPart) -> Picture:
    """Return a VML picture, whose size is in its shape's CSS."""
    style = next((shape.get("style", "") for shape in image.iterancestors()), "")
    size = {
        side: float(number) * POINTS_PER_UNIT[unit]
        for side, number, unit in _SHAPE_SIZE.findall(style)
    }
    crop = tuple(_share(image.get(f"crop{side}", "")) for side in "left top right bottom".split())
    return _picture(part, image.get(R + "id"), size.get("width", 0), size.get("height", 0), crop)


def _picture(
    part: OpcPart, identifier: str | None, width: float, height: float, crop: tuple[float, ...]
) -> Picture:
    def load() -> bytes:
        held = part.part(identifier)
        return held.read() if held else b""

    return Picture(part.target(identifier), load, width, height, crop)


def _share(stated: str) -> float:
    """Parse a VML fraction: `.25`, or `16384f` in 65,536ths."""
    found = re.fullmatch(r"(\d*\.?\d+)(f?)", stated)
    return float(found[1]) / (65536 if found[2] else 1) if found else 0
