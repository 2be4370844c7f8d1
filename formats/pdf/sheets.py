"""Gather the words, links and drawing of a PDF's page into a sheet."""

from collections import defaultdict
from itertools import pairwise
from statistics import median

import pypdfium2 as pdfium

from ..layout.overprint import as_seen
from ..layout.phrases import Phrase, phrases_of
from ..layout.sheet import ASCENT, Font, Rule, Sheet, Word, evened_sizes, length_of
from ..layout.strikes import mark_struck
from ..layout.ticks import TickBox, add_tick_boxes
from . import tolerances as tol
from .annotations import Annotations
from .drawing import DrawingReader
from .links import add_links
from .lowlevel import Frame
from .textpage import TextPage


def sheet_of(page: pdfium.PdfPage, text: TextPage, added: Annotations) -> tuple[Sheet, Frame]:
    """Return the page's sheet, and the frame in which most of its text is upright."""
    drawn = text.words()
    by_angle = {
        angle: as_seen(drawn.get(angle, []) + added.words.get(angle, []))
        for angle in drawn | added.words
    }
    lengths = {angle: length_of(words) for angle, words in by_angle.items() if angle % 90 == 0}
    frame = text.frame(max(lengths, key=lengths.__getitem__, default=page.get_rotation()))

    def upright(frame: Frame, words: list[Word]) -> Sheet:
        _even_out_text_layer([word for word in words if word.font.is_invisible])
        add_links(added.links, frame, words)
        drawing = DrawingReader(frame).read(page)
        _add_drawn_underscores(words, drawing.dashes)
        return Sheet(frame.width, frame.height, words, drawing)

    words = by_angle.pop(frame.degrees, [])
    watermarks = _watermark_words(words)
    sheet = upright(frame, [word for word in words if word not in watermarks])
    sheet.is_form = added.is_form
    struck = [frame.box(*area) for area in added.struck]
    # Boxes come first, since a box's side may cross its tick as a strike would.
    add_tick_boxes(sheet, [TickBox(frame.box(*area), state) for area, state in added.boxes])
    mark_struck(sheet, [Rule(box.middle_y, box.left, box.right) for box in struck], text.cut_at)
    sheet.watermarks = _distinct_texts([word for word in words if word in watermarks])
    for angle, words in by_angle.items():
        if angle % 90:
            sheet.watermarks += _distinct_texts(words)
        elif lengths[angle] > tol.LONGEST_LABELS:
            sheet.insets.append(upright(text.frame(angle), words))
        else:
            phrases = phrases_of(words, [])
            sheet.turned += [_as_word(phrase, text.frame(angle), frame) for phrase in phrases]
    return sheet, frame


def _even_out_text_layer(words: list[Word]) -> None:
    """Repair an OCR text layer: even out its sizes, and widen the words that Tesseract squeezed."""
    measured = [word.font.size for word in words]
    for word, size in zip(words, evened_sizes(measured, median(measured or [1])), strict=True):
        word.top += ASCENT * (word.font.size - size)
        word.bottom, word.font = word.top + size, word.font._replace(size=size)
    for word, following in pairwise(words):
        if word.font.family == "GlyphLessFont" and following.left > word.right:
            word.right = min(word.right + word.width / len(word.text), following.left)


def _add_drawn_underscores(words: list[Word], dashes: list[Rule]) -> None:
    """Turn a short rule between two words into "_". TeX's text fonts have no underscore."""
    starts = {(round(dash.at), round(dash.start)): dash for dash in dashes}
    for before, word in pairwise(words if starts else ()):
        size = word.font.size
        if before.bottom == word.bottom and word.left - before.right < tol.WIDEST_UNDERSCORE * size:
            y, x = round(word.top + ASCENT * size), round(before.right)
            near = (starts.get((y + down, x + across)) for down in (-1, 0, 1) for across in (0, 1))
            if any(dash and abs(dash.end - word.left) < tol.UNDERSCORE_REACH for dash in near):
                before.text += "_"
                word.is_attached = True


def _watermark_words(words: list[Word]) -> set[Word]:
    """Return the faint words that are large or tiled, and lie across other text."""
    by_font: dict[Font, list[Word]] = defaultdict(list)
    for word in words:
        if word.font.is_faint:
            by_font[word.font].append(word)
    found: set[Word] = set()
    for font, faint in by_font.items():
        is_tiled = len({word.text for word in faint}) <= len(faint) / tol.FEWEST_TILES
        if (is_tiled or font.size >= tol.SMALLEST_WATERMARK) and any(
            not other.font.is_faint and (word.holds_middle_of(other) or other.holds_middle_of(word))
            for word in faint[: tol.MOST_WORDS_TRIED]
            for other in words
        ):
            found.update(faint)
    return found


def _distinct_texts(words: list[Word]) -> list[str]:
    texts = dict.fromkeys(phrase.text for phrase in phrases_of(words, []))
    return list(dict.fromkeys(map(_repeated_part, texts)))


def _repeated_part(text: str) -> str:
    """Reduce "DRAFT DRAFT DRAFT" to "DRAFT". Tiles that touch are read as one phrase."""
    spaced = text + " "
    return spaced[: (spaced + spaced).find(spaced, 1)].rstrip()


def _as_word(phrase: Phrase, own: Frame, frame: Frame) -> Word:
    box = frame.box(*own.in_pdf(phrase))
    return Word(box.left, box.right, box.top, box.bottom, phrase.text, phrase.words[0].font)
