"""Cut a post's head to its author and its day, without ranks, badges and counters."""

import re
from itertools import dropwhile, takewhile

from ...model import IMAGE, Block, Heading, Paragraph, Span, plain
from ...text.ages import find_ages
from ...text.dates import find_date, place_of_date
from .measures import text_of

_PROFILE = re.compile(
    r"/(?:u|users?|members?|people|profiles?|author)[/.?]|[-?&]uid|viewprofile|/[~@]"
)
_TIME_OR_COUNTER = re.compile(
    r"(?i)(?:,* ?(?:at |um |à )?(?<![\d:])\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b|Z\b)?| ?#\d+\b)"
)
_SEPARATORS = " \n·•|,"
# A head with more words than this, besides its name and date, says something of its own.
_MOST_EXTRA_WORDS = 10


def byline(author: Block, stamp: Block, is_whole: bool) -> list[Span]:
    """Return `author · day`. The two may be one block. With `is_whole`, nothing is cut."""
    head, name = spans_of(stamp), profile_link(author)
    if author is not stamp:
        name = name if name and not is_whole else _trimmed(spans_of(author))
    day = None if is_whole else _day(head)
    if author is stamp and not (name and day):
        return head if is_whole else _without_time(head)
    date = day or _trimmed(head if is_whole else _without_time(head))
    return [*name, Span(" · "), *date]


def profile_link(block: Block) -> list[Span]:
    """Return the spans of the block's first worded link to someone's profile, or none."""
    worded = (span for span in spans_of(block) if not span.style & IMAGE)
    rest = [*dropwhile(lambda span: not (_PROFILE.search(span.url) and span.text.strip()), worded)]
    return _trimmed([*takewhile(lambda span: span.url == rest[0].url, rest)])


def spans_of(block: Block) -> list[Span]:
    text = block.text if isinstance(block, Heading | Paragraph) else text_of(block)
    return [Span(text)] if isinstance(text, str) else text


def _day(head: list[Span]) -> list[Span] | None:
    """Return the first date or age in a head, with its link, if the rest can be spared."""
    text = "".join(span.text for span in head)
    places = sorted(filter(None, (place_of_date(text), *find_ages(text))))
    if not places:
        return None
    start, end = places[0]
    if len(f"{text[:start]} {text[end:]}".split()) > _MOST_EXTRA_WORDS:
        return None
    day = text[start:end]
    # Forums spell a day out once its age is great, which must not make the thread another.
    if any(map(str.isalpha, day)) and (date := find_date(day)):
        day = f"{date:%Y-%m-%d}"
    offset = 0
    for span in head:
        if (offset := offset + len(span.text)) > start:
            return [Span(day, url="" if span.style & IMAGE else span.url)]
    return None


def _without_time(head: list[Span]) -> list[Span]:
    """Return the head without times of day and posts' numbers, unless they are all its figures."""
    rest: list[Span] = []
    for span in head:
        text = _TIME_OR_COUNTER.sub("", span.text)
        if rest and rest[-1].text.endswith(" "):
            text = text.lstrip(" ")
        rest += [span._replace(text=text)] if text else []
    return _trimmed(rest) if any(map(str.isdigit, plain(rest))) else head


def _trimmed(spans: list[Span]) -> list[Span]:
    """Return the spans without the separators at either end."""
    worded = [at for at, span in enumerate(spans) if span.text.strip(_SEPARATORS)]
    if not worded:
        return spans
    spans = spans[worded[0] : worded[-1] + 1]
    spans[0] = spans[0]._replace(text=spans[0].text.lstrip(_SEPARATORS))
    spans[-1] = spans[-1]._replace(text=spans[-1].text.rstrip(_SEPARATORS))
    return spans
