"""Read subtitles as a transcript: running paragraphs with their speakers, and no time codes."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import ErrorCode, ExtractionError
from ..model import Block, Paragraph, Reading
from ..source import Options, Source
from ..text.decoding import decoded_xml
from ..text.scripts import UNSPACED

# SubRip, WebVTT and SubViewer start each cue with such a line. pysubs2 reads the other formats;
# in these it would take notes and cues' names for speech, and drop the speakers.
_TIME = r"(?:\d+:)?\d+:\d+(?:[.,:]\d+)?"
_TIMING = re.compile(rf"^[ \t]*({_TIME})(?:[ \t]*--?>[ \t]*|,(?=\d+:\d+:))({_TIME})[^\n]*", re.M)
_NEXT_NUMBER = re.compile(r"\n[ \t\ufeff]*\d+[ \t]*\n\Z")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]++([^<>\n]*)>")
_MARKUP = re.compile(
    r"<rt\b[^<>]*>[^<]*|</?(?:[biusvc]|font|lang|ruby|rt|span|em|strong)(?:[.\s][^<>]*)?>"
    r"|<\d[\d:.]*>|\{\\[^{}]*\}",
    re.I,
)
_BREAK = re.compile(r"\n|\[br\]|<br ?/?>|\\N", re.I)
_NEW_SPEAKER = re.compile(r"[-–—](?!\d)|>>")
_SENTENCE_END = re.compile(r"[.!?…。！？♪\])][\"'”’»」]?$")
_UNSPACED_JOINT = re.compile(rf"(?<={UNSPACED}|[、。！？，])\n(?={UNSPACED})")
# In seconds.
_PAUSE, _LONG_PAUSE, _INSTANT = 2, 10, 0.05
# In characters. A longer paragraph ends with its sentence, or at twice this if it has none.
_LONG_PARAGRAPH = 600


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]
    speaker: str = ""


def read(source: Source, options: Options) -> Reading:
    text, warnings = decoded_xml(source.data, source.charset)
    text = re.sub("\r\n?", "\n", text.rstrip("\x1a"))
    is_vtt = text.lstrip().startswith("WEBVTT")
    cues = _timed_cues(text, is_vtt) if is_vtt or _TIMING.search(text) else _other_cues(text)
    return Reading(_paragraphs(_without_repeats(cues)), warnings=warnings)


def _timed_cues(text: str, is_vtt: bool) -> Iterator[_Cue]:
    _, *pieces = _TIMING.split(text)
    for index in range(0, len(pieces), 3):
        start, end, body = pieces[index : index + 3]
        if is_vtt:
            body = body.partition("\n\n")[0]
        elif index + 3 < len(pieces):
            body = _NEXT_NUMBER.sub("", body)
        turns = ["", *_VOICE.split(body)]
        for speaker, said in zip(turns[::2], turns[1::2], strict=True):
            yield _Cue(_seconds(start), _seconds(end), _lines(said), html.unescape(speaker).strip())


def _other_cues(text: str) -> list[_Cue]:
    from pysubs2.exceptions import FormatAutodetectionError
    from pysubs2.ssafile import SSAFile

    try:
        # Some formats count frames, and the times only place the paragraphs.
        events = SSAFile.from_string(text, fps=25).get_text_events()
    except FormatAutodetectionError:
        message = "It has no time codes, so it is not subtitles. Read it with type=text."
        raise ExtractionError(ErrorCode.CORRUPT, message) from None
    return [
        _Cue(event.start / 1000, event.end / 1000, _lines(event.plaintext), event.name)
        for event in sorted(events, key=lambda event: event.start)
    ]


def _seconds(time: str) -> float:
    whole, _, fraction = time.replace(",", ".").partition(".")
    parts = reversed(whole.split(":")[:3])
    return sum(int(part) * 60**power for power, part in enumerate(parts)) + float(f"0.{fraction}")


def _lines(said: str) -> list[str]:
    lines = (html.unescape(line) for line in _BREAK.split(_MARKUP.sub("", said)))
    return [" ".join(line.split()) for line in lines if line.strip()]


def _without_repeats(cues: Iterable[_Cue]) -> Iterator[_Cue]:
    """Drop what a cue only keeps on the screen. Live captions show each line two or three times."""
    last = _Cue(0, 0, [])
    for cue in (cue for cue in cues if cue.lines):
        kept = 0
        if cue.start - last.end < _INSTANT and cue.speaker == last.speaker:
            counts = range(min(len(cue.lines), len(last.lines)), 0, -1)
            kept = next((count for count in counts if cue.lines[:count] == last.lines[-count:]), 0)
        # A whole cue that follows its like was said again, unless it only bridges two others.
        if cue.lines == last.lines and cue.start >= last.end and cue.end - cue.start > _INSTANT:
            kept = 0
        yield cue._replace(lines=cue.lines[kept:])
        last = cue


def _paragraphs(cues: Iterable[_Cue]) -> list[Block]:
    paragraphs: list[list[str]] = []
    length, end, speaker = 0, 0.0, ""
    for cue in cues:
        pause, end = cue.start - end, cue.end
        for line in cue.lines:
            is_turn = cue.speaker != speaker or _NEW_SPEAKER.match(line)
            if not paragraphs or is_turn or _is_over(paragraphs[-1][-1], length, pause):
                paragraphs.append([])
                length, speaker = 0, cue.speaker
                line = f"{speaker}: {line}" if speaker else line
            paragraphs[-1].append(line)
            length, pause = length + len(line), 0
    texts = (_UNSPACED_JOINT.sub("", "\n".join(lines)) for lines in paragraphs)
    return [Paragraph(text.replace("\n", " ")) for text in texts]


def _is_over(last_line: str, length: int, pause: float) -> bool:
    if _SENTENCE_END.search(last_line):
        return pause > _PAUSE or length > _LONG_PARAGRAPH
    return pause > _LONG_PAUSE or length > 2 * _LONG_PARAGRAPH
