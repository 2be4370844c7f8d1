"""Read what an Office file shows of other files: sheets, inserted texts and pictures of writing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from io import BytesIO
from typing import NamedTuple

import olefile

from ..assembly import add_warning
from ..containers.archives import is_ole, is_zip
from ..detection import detect
from ..errors import ErrorCode, ExtractionError, needs_ocr
from ..loading import explained
from ..model import Block, PartStart, Reading
from ..pdf import tolerances as tol
from ..placement import ShapeBox
from ..readers import readers
from ..render import render
from ..source import Options, Source

# A sheet in a text on a slide is as deep as real files go.
_DEEPEST = 3
# In square points: A4, and about five centimetres square.
_USUAL_PAGE = 595 * 842
_LARGEST_LOGO = 20_000
_SHOWN_TYPES = ("excel", "ods", "word", "odt")
# An OLE object may be only a wrapper around a zipped document.
WRAPPED = ("Package", "package_stream")

_depth = ContextVar("depth", default=0)


class Picture(NamedTuple):
    """A picture as it is placed. Lengths are in points."""

    # The same for each use of one picture.
    name: str
    load: Callable[[], bytes]
    width: float
    height: float
    # The shares that are cut off at the left, top, right and bottom.
    crop: tuple[float, ...] = (0, 0, 0, 0)


class Surroundings(NamedTuple):
    """The page or slide that shows a picture."""

    # In square points; 0 if it is not stated.
    area: float
    # The characters that are typed on it, and those that are typed over the picture.
    typed: int
    typed_over: int = 0
    # So much may be typed beside a scan. On a slide, it would be the title of a chart.
    longest_stamp: int = tol.LONGEST_STAMP

    @classmethod
    def flowing(cls, area: float, texts: Iterable[str]) -> "Surroundings":
        """Return them for a picture behind a word processor's text, whose pages are not known.

        A picture that fills most of a page leaves room for little text beside it.
        """
        typed = 0
        for text in texts:
            typed += len(text.strip())
            if typed > tol.LONGEST_STAMP:
                break
        return cls(area, min(typed, tol.LONGEST_STAMP), typed)

    def around(self) -> "Surroundings":
        """Return them for a picture that the text flows around."""
        return self._replace(typed_over=0)

    @classmethod
    def on_slide(
        cls, area: float, picture: ShapeBox, texts: Sequence[tuple[ShapeBox | None, int]]
    ) -> "Surroundings":
        """Return them for a picture among shapes, each given with the length of its text."""
        over = (
            length
            for box, length in texts
            if box
            and 0 < box.left + box.width / 2 - picture.left < picture.width
            and 0 < box.top + box.height / 2 - picture.top < picture.height
        )
        return cls(area, sum(length for _, length in texts), sum(over), longest_stamp=0)


class Embedded:
    """Reads the files inside one document. What cannot be read gives a warning in `reading`."""

    def __init__(self, reading: Reading, options: Options) -> None:
        self._reading = reading
        self._options = options
        self._seen: set[object] = set()
        self._unread_pictures: list[ExtractionError] = []

    def is_new(self, key: object) -> bool:
        """True the first time. What is shown again, as on every slide, is read once."""
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def inserted(self, name: str, load: Callable[[], bytes]) -> list[Block]:
        """Return a file of any type that stands in the text."""
        with self._inside(f"The file {name}"):
            source = Source(load(), name)
            return self._blocks(detect(source), source)
        return []

    def object(self, load: Callable[[], bytes]) -> list[Block]:
        """Return what an embedded workbook or text shows. Other objects show only a picture."""
        with self._inside("An object"):
            source = Source(_unwrapped(load()))
            if not is_zip(source.data) and not is_ole(source.data):
                return []
            try:
                kind = detect(source)
            except ExtractionError as error:
                if error.code != ErrorCode.UNSUPPORTED_TYPE:
                    raise
                return []
            if kind == "excel":
                from .excel import shown_blocks

                return shown_blocks(source.data)
            if kind == "ods":
                from .odf.spreadsheet import shown_blocks

                return shown_blocks(source.data)
            return self._blocks(kind, source) if kind in _SHOWN_TYPES else []
        return []

    def picture(self, picture: Picture, surroundings: Callable[[], Surroundings]) -> list[Block]:
        """Return the text of a large picture that is mostly writing, or of a scan.

        As in a PDF, a picture need not be large on a page that has nothing else to read.
        """
        area = max(picture.width, 0) * picture.height
        if area < _LARGEST_LOGO or not picture.name:
            return []
        page = surroundings()
        share = area / (page.area if page.area > 0 else _USUAL_PAGE)
        is_large = share > tol.LARGE_PICTURE
        if (page.typed and not is_large) or page.typed_over > tol.LONGEST_STAMP:
            return []
        if not self.is_new((picture.name, picture.crop)):
            return []
        from ..ocr.placed import holds_writing, picture_blocks

        fills_page = share > tol.SCAN_SHARE and page.typed <= page.longest_stamp
        is_scan = fills_page or (is_large and not page.typed)
        with self._inside(f"The picture {picture.name}"):
            data, size = picture.load(), (picture.width, picture.height)
            if not holds_writing(data, size, picture.crop, is_scan):
                return []
            try:
                if self._options.ocr == "never":
                    raise needs_ocr()
                # If Tesseract fails, the reading is partial, and not whole without the picture.
                with explained("a picture"):
                    language = self._options.ocr_language
                    return picture_blocks(data, size, picture.crop, is_scan, language)
            except ExtractionError as error:
                self._unread_pictures.append(error)
        return []

    def finished(self) -> Reading:
        """Return the reading. Raise if its only text is in pictures that OCR did not read."""
        reading = self._reading
        if unread := self._unread_pictures:
            if not render(reading.blocks, "text").content.strip():
                raise unread[0]
            reading.is_partial = self._options.ocr != "never"
            self._warn(f"Pictures of text were not read ({len(unread)}). {unread[0].message}")
        return reading

    def _blocks(self, kind: str, source: Source) -> list[Block]:
        outer = self._options
        options = Options(format=outer.format, ocr=outer.ocr, ocr_language=outer.ocr_language)
        inner = readers()[kind].function()(source, options)
        self._reading.is_partial |= inner.is_partial
        for warning in inner.warnings:
            self._warn(warning)
        return [block for block in inner.blocks if not isinstance(block, PartStart)]

    @contextmanager
    def _inside(self, subject: str) -> Iterator[None]:
        if _depth.get() >= _DEEPEST:
            raise ExtractionError(
                ErrorCode.TOO_LARGE, f"Its files are nested over {_DEEPEST} deep."
            )
        token = _depth.set(_depth.get() + 1)
        try:
            with explained(None):
                yield
        except ExtractionError as error:
            if error.code == ErrorCode.UNREADABLE:
                raise
            self._warn(f"{subject} inside it was not read. {error.message}")
        finally:
            _depth.reset(token)

    def _warn(self, warning: str) -> None:
        add_warning(self._reading.warnings, warning)


def _unwrapped(data: bytes) -> bytes:
    if not is_ole(data):
        return data
    file = olefile.OleFileIO(BytesIO(data))
    return next((file.openstream(name).read() for name in WRAPPED if file.exists(name)), data)
