"""Word documents: headers, the body, notes, then footers."""

from collections.abc import Iterator
from functools import partial

from .. import loading
from ..assembly import distinct, note_blocks, unread_equations
from ..containers.archives import is_zip
from ..errors import ExtractionError
from ..model import Block, Reading, Verbatim
from ..source import Options, Source
from .legacy import read_doc
from .package import Element, Package, Part, R, W, local_name
from .word_body import Body, Shared
from .word_styles import Numbering, Styles


class _Notes:
    """Footnotes and endnotes, numbered together in the order in which the text refers to them."""

    def __init__(self, document: Part) -> None:
        self._notes = {
            (kind, note.get(W + "id")): (part, note)
            for kind in ("footnote", "endnote")
            for part in document.related(f"{kind}s")
            for note in part.xml
        }
        self._referred: list[tuple[Part, Element]] = []
        self._known = frozenset(self._notes)
        self.are_missing = False

    def mark(self, reference: Element) -> str:
        key = local_name(reference).removesuffix("Reference"), reference.get(W + "id")
        if key not in self._notes:
            self.are_missing = self.are_missing or key not in self._known
            return ""
        self._referred.append(self._notes.pop(key))
        return f"[{len(self._referred)}]"

    def blocks(self, shared: Shared) -> Iterator[Block]:
        for number, (part, note) in enumerate(self._referred, start=1):
            yield from note_blocks(f"[{number}]", Body(part, shared).blocks(note))


def read(source: Source, options: Options) -> Reading:
    if not is_zip(source.data):
        return read_doc(source)
    package = Package(source.data)
    main, reading = package.main, Reading([], package.properties, package.warnings)
    notes = _Notes(main)
    read_chunk = partial(_read_chunk, options=options, warnings=reading.warnings)
    shared = Shared(Styles(main), Numbering(main), notes.mark, read_chunk)
    body = Body(main, shared).blocks(main.xml)
    headers, footers = (_edges(main, side, shared) for side in ("header", "footer"))
    reading.blocks = [*headers, *body, *notes.blocks(shared), *footers]
    objects = (embedded.get("ProgID", "") for embedded in main.xml.iter("{*}OLEObject"))
    reading.warnings += unread_equations(sum(kind.startswith("Equation.") for kind in objects))
    if notes.are_missing:
        package.warn("Some of its notes are missing")
    return reading


def _edges(main: Part, side: str, shared: Shared) -> list[Block]:
    identifiers = dict.fromkeys(used.get(R + "id") for used in main.xml.iter(f"{W}{side}Reference"))
    parts = filter(None, map(main.part, identifiers))
    return distinct(Body(part, shared).blocks(part.xml) for part in parts)


def _read_chunk(chunk: Part, options: Options, warnings: list[str]) -> list[Block]:
    try:
        source = Source(chunk.open().read(), chunk.name)
        document = loading.read(source, Options(format=options.format))
        return [Verbatim(document.content, sections=document.sections)]
    except ExtractionError as error:
        warnings.append(f"The file {chunk.name} inside it was not read. {error.message}")
        return []
