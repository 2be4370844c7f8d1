"""Read the embedded documents and the pictures that an OpenDocument file shows in frames."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from math import prod

from ...errors import ExtractionError
from ...model import Block
from ..embedded import Embedded, Picture, Surroundings
from .content import OdfStyles
from .package import Node, OdfPackage, Sections, children, contents, member_name, outermost, points

_SCREEN_RESOLUTION = 96
# They hold a picture's description or its bytes.
_UNTYPED = ("title", "desc", "binary-data")


class Frames:
    def __init__(
        self,
        package: OdfPackage,
        styles: OdfStyles,
        embedded: Embedded,
        surroundings: Callable[[Node], Surroundings],
    ) -> None:
        self._package = package
        self._styles = styles
        self._embedded = embedded
        self._surroundings = surroundings

    def blocks(self, frame: Node) -> list[Block]:
        """Return what the frame's first content shows. The rest only stand in for that."""
        for content in children(frame, "object", "object-ole", "image", "table", "text-box")[:1]:
            name = member_name(content.attributes.get("href", ""))
            if name and content.name == "image":
                return self._picture(frame, name)
            if name and self._embedded.is_new(name):
                return self._embedded.object(partial(self._package.document, name))
        return []

    def _picture(self, frame: Node, name: str) -> list[Block]:
        size = points(f"{frame.attributes.get('width', '')} {frame.attributes.get('height', '')}")
        if len(size) != 2:
            return []
        picture = Picture(name, partial(self._package.read, name), size[0], size[1])
        cuts = points(self._styles.graphic(frame, "clip"))
        if len(cuts) == 4 and any(cuts):
            picture = picture._replace(crop=_crop(picture, *cuts))
        return self._embedded.picture(picture, partial(self._surroundings, frame))


def page_area(styles: Sections) -> float:
    """Return the area of the first master page, in square points, or 0 if it states none."""
    masters = children(styles.master_styles, "master-page")[:1]
    names = [master.attributes.get("page-layout-name") for master in masters]
    for layout in children(styles.automatic_styles, "page-layout"):
        if layout.attributes.get("name") in names:
            for stated in (each.attributes for each in outermost(layout, "page-layout-properties")):
                size = points(f"{stated.get('page-width', '')} {stated.get('page-height', '')}")
                return prod(size) if len(size) == 2 else 0
    return 0


def typed(node: Node) -> Iterator[str]:
    for child in contents(node):
        if isinstance(child, str):
            yield child.strip()
        elif child.name not in _UNTYPED:
            yield from typed(child)


def _crop(
    picture: Picture, top: float, right: float, bottom: float, left: float
) -> tuple[float, ...]:
    """Return the cuts as shares. They are stated as lengths on the picture at its natural size."""
    from ...ocr.image import opened

    with suppress(ExtractionError, OSError, ValueError):
        image = opened(picture.load())
        dots = image.info.get("dpi", (0, 0))
        width, height = (
            72 * pixels / (float(each) or _SCREEN_RESOLUTION)
            for pixels, each in zip(image.size, dots, strict=True)
        )
        return left / width, top / height, right / width, bottom / height
    return picture.crop
