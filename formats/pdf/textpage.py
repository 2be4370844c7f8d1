"""Read the words of a page from PDFium, in the order in which they are drawn.

PDFium's spaces are only a first guess. A word whose width is not that of its letters is measured
glyph by glyph.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import groupby, pairwise, zip_longest

import pypdfium2 as pdfium

from ..layout import tolerances as layout
from ..layout.sheet import ASCENT, Tag, Word
from ..layout.wording import is_right_to_left
from ..text.scripts import UNSPACED
from . import tolerances as tol
from .fonts import from_tex_bitmap_font, has_fixed_pitch, is_glyph_numbers, normal_letters
from .glyphs import Face, Glyphs, Setting
from .lowlevel import Frame

# PDFium puts U+FFFE for a hyphen at the end of a line, and no line end after it. A row of dots,
# a bullet and a tick box are words of their own.
_WORD = re.compile(
    r"[.…]{4,}|[•●▪■◦☐☑☒]|(?:[^\s\ufffe.…\x00☐☑☒]+|[\x1c-\x1f]|[.…](?![.…]{3}))+\ufffe?|\ufffe"
)
_LAM_ALEF = re.compile("[اأإآ]ل")
_UPRIGHT_RUN = re.compile(f"{UNSPACED}{{4}}")
# Anything but Latin, Greek and Cyrillic letters and common signs. Marks sit on other glyphs, and
# other scripts are reordered, or stretched to fill a line.
_IRREGULAR = re.compile(
    "[^\x00-\xa7\xa9-\xae\xb0-\xb3\xb9-\u024f\u0370-\u052f\u2010-\u20bf\ufb00-\ufb06\ufffe]"
)


class TextPage:
    def __init__(
        self,
        page: pdfium.PdfPage,
        tags: Mapping[int, Tag],
        page_box: tuple[float, float, float, float] | None = None,
    ) -> None:
        self._glyphs = Glyphs(page, tags, page_box or page.get_bbox())
        self.text = self._glyphs.text = _LAM_ALEF.sub(self._ligature_in_order, self._glyphs.text)
        # For each word: its first index, the index after its last, and its setting.
        self._places: dict[Word, tuple[int, int, Setting]] = {}
        # The words whose letters are all spaced apart.
        self._tracked: list[Word] = []

    @property
    def is_vertical(self) -> bool:
        """True if it is written downwards with upright letters, as Japanese often is."""
        starts = (
            [] if self.text.isascii() else [m.start() for m in _UPRIGHT_RUN.finditer(self.text)]
        )
        downward, glyphs = 0, self._glyphs
        for start in starts[: tol.VERTICAL_SAMPLES]:
            frame = glyphs.setting(start).face.frame
            first, second = frame.box(*glyphs.box(start)), frame.box(*glyphs.box(start + 1))
            downward += abs(first.top - second.top) > abs(first.left - second.left)
        return downward > min(len(starts), tol.VERTICAL_SAMPLES) / 2

    def frame(self, degrees: int) -> Frame:
        return self._glyphs.frame(degrees)

    def words(self) -> dict[int, list[Word]]:
        """Return the words by the angle at which they run, each in the frame of that angle."""
        words: dict[int, list[Word]] = defaultdict(list)
        glyphs, last, last_setting = self._glyphs, None, None
        least_space = tol.LEAST_SPACE
        spans = [found.span() for found in _WORD.finditer(self.text)]
        firsts = glyphs.settings([start for start, _ in spans])
        for (start, end), first, following in zip_longest(spans, firsts, firsts[1:]):
            text = self.text[start:end]
            # A text object that goes on in the next word holds all of this one.
            is_inside = (first is following and text.isascii()) or end - start == 1
            final = first if is_inside else glyphs.setting(end - 1)
            is_whole = first is final and not text[-1].isdecimal()
            for piece in ((start, end, first),) if is_whole else self._pieces(start, end, final):
                setting = piece[2]
                own = words[setting.face.frame.degrees]
                for word in self._words(piece):
                    # Most words follow a plain space in the same text object.
                    if last and (
                        setting is not last_setting
                        or word.left - last.right < least_space * word.font.size
                    ):
                        self._relate(last, word, own)
                    own.append(word)
                    last = word
                last_setting = final if piece[1] == end else setting
        self._mark_fixed_pitch()
        for own in words.values() if self._tracked else ():
            _close_up_grid(own, self._tracked)
        return words

    def glyph_numbers(self) -> set[Word]:
        """Return the words whose characters are not the letters that they show."""
        by_font: dict[int | None, list[Word]] = defaultdict(list)
        if any(face.is_unmapped for face in self._glyphs.faces.values()):
            for word, (_, _, (face, _, _)) in self._places.items():
                if face.is_unmapped and not face.font.is_mathematical:
                    by_font[face.address].append(word)
        fonts = (own for own in by_font.values() if is_glyph_numbers("".join(w.text for w in own)))
        return {word for own in fonts for word in own}

    def cut_at(self, word: Word, x: float) -> list[Word]:
        """Return the word's two halves if `x` lies between its glyphs, and else the word."""
        start, end, setting = self._places.get(word, (0, 0, None))
        if setting and not _IRREGULAR.search(word.text):
            for index in range(start + 1, end):
                left = self._glyphs.edges(index, setting.face.frame)[0]
                if abs(left - x) < tol.LEAST_SPACE * word.font.size:
                    halves = [self._word(start, index, setting), self._word(index, end, setting)]
                    halves[0].is_attached, halves[1].is_attached = word.is_attached, True
                    halves[0].url = halves[1].url = word.url
                    return halves
        return [word]

    def _pieces(self, start: int, end: int, last: Setting) -> list[tuple[int, int, Setting]]:
        """Split a word where its font or its baseline changes, or a clipped cell ends."""
        first, text = self._glyphs.setting(start), self.text[start:end]
        is_plain = first == last and text.isalpha() and (text[1:].islower() or text.isupper())
        if first is not last and not is_plain:
            settings = [self._glyphs.setting(index) for index in range(start, end)]
            cuts = [
                index
                for index, (before, own) in enumerate(pairwise(settings), start + 1)
                if before is not own and (before != own or self._leaves_clip(index, own))
            ]
            return [(at, stop, settings[at - start]) for at, stop in pairwise([start, *cuts, end])]
        cut = self._superior_figures(start, end, first) if end - start > 1 else end
        if not start < cut < end:
            return [(start, end, first)]
        face, size = first.face, first.face.font.size
        font = face.font._replace(size=round(tol.SUPERIOR_SIZE * size, 1) or size)
        small = Face(font, face.frame, face.address, face.scale, face.is_measurable)
        return [
            (start, cut, first),
            (cut, end, Setting(small, first.baseline - tol.SUPERIOR_RISE * size, first.tag)),
        ]

    def _leaves_clip(self, index: int, setting: Setting) -> bool:
        """True if the glyph may be shown further to the right than the one before it."""
        edge = self._glyphs.clip_edge(index - 1, setting.face.frame)
        return edge < math.inf and edge < self._glyphs.clip_edge(index, setting.face.frame)

    def _superior_figures(self, start: int, end: int, setting: Setting) -> int:
        """Return where a word's last digits start if their glyphs are raised, and else `end`."""
        floor = setting.baseline - tol.LEAST_SUPERIOR_RISE * setting.face.font.size
        while end > start and self.text[end - 1].isdecimal():
            ink = setting.face.frame.box(*self._glyphs.ink(end - 1))
            if ink.bottom > floor or not ink.height:
                break
            end -= 1
        return end

    def _words(self, place: tuple[int, int, Setting]) -> list[Word]:
        """Return the words in what PDFium takes for one."""
        start, end, setting = place
        glyphs, face, text = self._glyphs, setting.face, self.text[start:end]
        if not face.is_measurable or (not text.isascii() and _IRREGULAR.search(text)):
            return [self._word(start, end, setting)]
        left, right = glyphs.edges(start, face.frame)
        if end - start > 1:
            last_left, right = glyphs.edges(end - 1, face.frame)
            width = face.widths.get(text) or glyphs.width(start, end, face)
            spare = (right - left - width) / face.font.size
            if last_left < left or not -tol.MISSING_WIDTH < spare < tol.SPARE_WIDTH:
                return self._measured(start, end, setting)
        return [self._placed(left, right, text, place)]

    def _measured(self, start: int, end: int, setting: Setting) -> list[Word]:
        """Split a word where its glyphs leave a space or go back. Coincident glyphs count once."""
        glyphs, face, text = self._glyphs, setting.face, self.text
        size = face.font.size
        # The characters of a ligature have one origin.
        kept: list[tuple[float, list[int]]] = []
        for index in range(start, end):
            x = glyphs.origin(index, face.frame)[0]
            if kept and x == kept[-1][0] and glyphs.setting(index) is glyphs.setting(index - 1):
                kept[-1][1].append(index)
            elif not any(
                text[own[0]] == text[index] and abs(x - at) < layout.COINCIDENT * size
                for at, own in kept[-1:]
            ):
                kept.append((x, [index]))
        gaps = [(x - self._pen(at, own, face)) / size for (at, own), (x, _) in pairwise(kept)]
        # Kerning narrows some gaps, and spaces widen others.
        tracking = max(sorted(gaps)[int(tol.KERNED_GAPS * (len(gaps) - 1))], 0) if gaps else 0
        widest = min(tracking + tol.LEAST_SPACE, tol.WIDEST_LETTER_GAP)
        groups = [kept[0][1]]
        for gap, ((at, before), (x, own)) in zip(gaps, pairwise(kept), strict=True):
            goes_back = gap < -tol.DEEPEST_KERN and (x < at or self._starts_over(before[0], own[0]))
            if gap < widest and not goes_back:
                groups[-1] += own
            else:
                groups.append(own)
        words = [
            self._word(own[0], own[-1] + 1, setting, "".join([text[index] for index in own]))
            for own in groups
        ]
        if tracking * len(gaps) > tol.SPARE_WIDTH:
            self._tracked += words
        return words

    def _starts_over(self, first: int, second: int) -> bool:
        """True for two text objects on one baseline. The A of the LaTeX logo is higher."""
        one, other = self._glyphs.setting(first), self._glyphs.setting(second)
        shift = abs(one.baseline - other.baseline)
        return one is not other and shift < layout.COINCIDENT * one.face.font.size

    def _pen(self, origin: float, glyph: list[int], face: Face) -> float:
        """Return where the glyph leaves the pen. A small capital is wider than its letter."""
        right = self._glyphs.edges(glyph[0], face.frame)[1]
        if self.text[glyph[-1]] != "f":
            return right
        # The top of an f hangs over the next letter, or the space.
        pen = origin + self._glyphs.width(glyph[0], glyph[-1] + 1, face)
        return min(pen, right) if right - pen < tol.LEAST_SPACE * face.font.size else right

    def _word(self, start: int, end: int, setting: Setting, text: str = "") -> Word:
        glyphs, frame = self._glyphs, setting.face.frame
        edges = (*glyphs.edges(start, frame), *glyphs.edges(end - 1, frame))
        text = text or self.text[start:end]
        if is_right_to_left(text):
            text = self._in_reading_order(start, end, frame)
            # PDFium leaves separate text objects in any order. A glyph whose text is given
            # apart from its font has only the box of its ink.
            for index in (
                range(start, end) if glyphs.setting(start) is not glyphs.setting(end - 1) else ()
            ):
                edges += (*glyphs.edges(index, frame), glyphs.origin(index, frame)[0])
        return self._placed(min(edges), max(edges), text, (start, end, setting))

    def _placed(
        self, left: float, right: float, text: str, place: tuple[int, int, Setting]
    ) -> Word:
        face, baseline, tag = place[2]
        font = face.font
        if not text.isascii():
            text = normal_letters(text, font.family).strip() or text
        elif not font.family and not text.isprintable():
            text = from_tex_bitmap_font(text)
        top = baseline - ASCENT * font.size
        word = Word(left, right, top, top + font.size, text, font, False, tag)
        self._places[word] = place
        return word

    def _relate(self, last: Word, word: Word, before: list[Word]) -> None:
        """Decide whether the word is attached to the last one, or in another cell than that."""
        size = max(word.font.size, last.font.size)
        gap = (word.left - last.right) / size
        if gap > layout.WIDE_MONOSPACED_GAP or word.top > last.bottom:
            return
        (_, end, last_setting), (start, _, setting) = self._places[last], self._places[word]
        glyphs, frame, between = self._glyphs, setting.face.frame, self.text[end:start]
        is_level = last_setting.baseline == setting.baseline and last_setting.face.frame is frame
        is_one_object = glyphs.setting(end - 1) is glyphs.setting(start)
        if not is_one_object and last_setting.face.frame is frame and last.is_level_with(word):
            edge = glyphs.clip_edge(end - 1, frame)
            is_cut = edge < min(last.right, word.left + layout.ALIGNMENT * size)
            if is_cut and edge < glyphs.clip_edge(start, frame) and _squeeze(before, edge):
                return
        if not between and is_level and last_setting.face is setting.face:
            # They were one word until it was measured.
            word.is_attached = abs(gap) < tol.LEAST_SPACE and not is_one_object
        elif between in ("", "\r\n"):
            # PDFium also breaks a line where an index is raised or lowered.
            word.is_attached = -tol.DEEPEST_OVERLAP < gap < tol.LEAST_SPACE
        elif is_one_object and gap < tol.WIDEST_KERN and setting.face.is_measurable:
            # Ghostscript kerns two letters with a space that it shrinks to nothing.
            pair = self.text[end - 1] + self.text[start]
            if pair.isalpha() and pair[0] != "f" and not _IRREGULAR.search(pair):
                pen = glyphs.origin(end - 1, frame)[0] + glyphs.width(end - 1, end, setting.face)
                word.is_attached = glyphs.origin(start, frame)[0] - pen < tol.WIDEST_KERN * size

    def _mark_fixed_pitch(self) -> None:
        """Mark as monospaced the fonts whose letters show it, though their names do not."""
        faces = [face for face in self._glyphs.faces.values() if not face.font.is_monospaced]
        widths: dict[int | None, dict[str, float]] = defaultdict(dict)
        for face in faces:
            widths[face.address] |= {c: w / (face.scale or 1) for c, w in face.advances.items()}
        fonts = {
            face: face.font._replace(is_monospaced=True)
            for face in faces
            if has_fixed_pitch(widths[face.address])
        }
        for word, (_, _, setting) in self._places.items() if fonts else ():
            word.font = fonts.get(setting.face, word.font)
        for face, font in fonts.items():
            face.font = font

    def _in_reading_order(self, start: int, end: int, frame: Frame) -> str:
        """Return a right-to-left word in reading order. PDFium reverses most, but not all."""
        box = self._glyphs.box
        letters = [index for index in range(start, end) if is_right_to_left(self.text[index])]
        first, last = (frame.box(*box(index)) for index in (letters[0], letters[-1]))
        if first.left >= last.left or any(map(str.isdigit, self.text[start:end])):
            return self.text[start:end]
        glyphs = [list(indexes) for _, indexes in groupby(range(start, end), box)]
        glyphs.sort(key=lambda glyph: -frame.box(*box(glyph[0])).middle_x)
        return "".join(self.text[index] for glyph in glyphs for index in glyph)

    def _ligature_in_order(self, pair: re.Match[str]) -> str:
        """Undo PDFium's reversal of the two letters in one lam-alef glyph."""
        is_one_glyph = self._glyphs.box(pair.start()) == self._glyphs.box(pair.start() + 1)
        return pair[0][::-1] if is_one_glyph else pair[0]


def _squeeze(words: list[Word], edge: float) -> bool:
    """Fit the last words, which are clipped at `edge`, into their cell. False if none is in it."""
    last = words[-1]
    for start in range(len(words) - 1, -1, -1):
        left = words[start].left
        if words[start].bottom != last.bottom:
            break
        if left < edge:
            scale = (edge - left) / (last.right - left)
            for word in words[start:]:
                word.left, word.right = (left + scale * (x - left) for x in (word.left, word.right))
            last.ends_cell = True
            return True
    return False


def _close_up_grid(words: list[Word], tracked: list[Word]) -> None:
    """Attach the tokens of code that is spread over a grid. A space there takes a whole cell."""
    fonts = {(word.font.family, word.font.size) for word in tracked if word.font.is_monospaced}
    for last, word in pairwise(words if fonts else ()):
        font = word.font
        if (
            (font.family, font.size) in fonts
            and last.font.is_monospaced
            and last.bottom == word.bottom
        ):
            word.is_attached |= 0 <= word.left - last.right < tol.WIDEST_LETTER_GAP * font.size
