"""Find ages such as "5 minutes ago", in the languages whose dates we read.

An age changes while the page does not, so texts are compared without their ages.
"""

import re
from collections.abc import Iterable, Iterator

# By language, in the order of the months' names in `dates.py`.
_UNITS = r"""
    sec(?:ond)?s? | min(?:ute)?s? | h(?:ou)?rs? | days? | w(?:ee)?ks? | mo(?:nth)?s? | y(?:ea)?rs?
    | moments? | while | decades?
    | sek(?:unden?)? | minuten | std | stunden? | tag(?:en?)? | wochen? | monat(?:en?)?
    | jahr(?:en?)? | kurzem
    | secondes? | heures? | jours? | semaines? | mois | ans? | années? | instants?
    | seg(?:undos?)? | minut[oi]s? | horas? | d[ií]as? | semanas? | m[eê]s(?:es)? | a[ñn]os?
    | momentos? | instantes?
    | second[oi] | or[ae] | giorn[oi] | settiman[ae] | mes[ei] | ann[oi] | poco | pouco
    | seconden | minuut | u(?:ur|ren) | dag(?:en|ar)? | weken | maand(?:en)? | jaar | jaren
    | sekunder | minut(?:er)? | tim(?:me|mar)? | veck(?:a|or) | månad(?:er)? | år
    | sekund[ęya]? | minut[ęya] | godz(?:in[ęya]?)? | dzień | dni(?:a)? | tydzień
    | tyg(?:odni[ea]?)? | miesi(?:ąc[ea]?|ęcy) | rok | lata? | chwilę
    | сек(?:унд[уыа]?)? | мин(?:ут[уыа]?)? | час(?:а|ов)? | д(?:ень|ня|ней|н) | нед(?:ел[юиья])?
    | мес(?:яц(?:а|ев)?)? | года? | лет | [чд]
    | saniye | sn | dakika | dk | saat | sa | gün | hafta | ay | yıl | sene
    | [smhdwyj]
"""
_AMOUNTS = r"""
    \d{1,3}(?:[.,]\d)?\+? | an? | one | two | three | few | several | couple(?:\ of)? | half
    | eine[mr]? | wenigen | einigen | paar | halben | une? | quelques | un[ao]s? | algun[ao]s
    | pochi | qualche | alcuni | uma? | alguns | poucos | een | één | enkele | en | ett | några
    | kilka | несколько | пару | bir | birkaç
"""
_HEDGES = r"""
    about | over | almost | nearly | around | less\ than | more\ than
    | etwa | ca\. | fast | über | weniger\ als | mehr\ als | ein
    | environ | presque | plus\ d[e'’] | moins\ d[e'’] | alrededor\ de | cerca\ de | casi | quase
    | m(?:ás|ais|enos)\ de | aproximadamente | circa | quasi | oltre | meno\ di | più\ di
    | ongeveer | bijna | m(?:eer|inder)\ dan | ungefär | nästan | m(?:er|indre)\ än
    | około | ponad | prawie | mniej\ niż | около | почти | более | больше | менее | меньше
    | yaklaşık | neredeyse
"""
_LENGTH = rf"(?:(?:{_AMOUNTS})[ '’]?){{0,2}}(?:{_UNITS})(?![^\W\d])\.?"
_DURATION = (
    rf"(?:(?:{_HEDGES})\ ?){{0,2}}{_LENGTH}"
    rf"(?:,?\ (?:(?:and|und|et|y|e|en|och|i|и|ve)\ )?(?=\d){_LENGTH}){{0,3}}"
)
# Markdown may set the duration apart from its word, as in `**5 minutes** ago`.
_GAP = r"[*\[\]]*\ [*\[\]]*"
# The words that make a duration an age, by whether they stand after it or before it.
_AFTER = ("ago", "fa", "atrás", "geleden", "sedan", "temu", "назад")
_BEFORE = ("vor", "il y a", "hace", "há")
# These also mean "before", as in a deadline, so they count only in a line that is no sentence.
_AGO_OR_BEFORE, _UNSPACED_AGO_OR_BEFORE = ("önce",), ("前", "전")
_UP_TO_WORD = re.compile(rf"(?<!\w)(?:för\ )?{_DURATION}{_GAP}$", re.X)
_FROM_WORD = re.compile(rf"{_GAP}{_DURATION}(?<!\.)", re.X)
_UP_TO_UNSPACED = re.compile(
    r"""(?<![\d月월])(?:(?:大约|大約|約|约|약)\ ?)?
    (?:(?:\d{1,3}|[半几幾数數一两몇한])\ ?(?:[个個ヶかカケ]\ ?)?
    (?:秒[钟鐘]?|分[钟鐘]?|小[时時]|時間|[天日年]|(?<!\d)月|[周週]間?|星期
    |초|분|시간|일|주일?|개월|달|년)\ ?)+[以之]?$""",
    re.X,
)
# These are ages by themselves. They are also everyday words, so they count only in a short line.
_MOMENTS = (
    *("just now", "today", "yesterday", "last week", "last month", "last year"),
    *("gerade eben", "soeben", "heute", "gestern", "vorgestern", "letzte woche", "letzten monat"),
    *("à l'instant", "à l’instant", "aujourd'hui", "aujourd’hui", "hier à", "avant-hier"),
    *("ahora mismo", "justo ahora", "hoy", "ayer", "anteayer", "proprio ora", "oggi", "ieri"),
    *("agora mesmo", "hoje", "ontem", "zojuist", "vandaag", "gisteren", "eergisteren"),
    *("just nu", "nyss", "idag", "i dag", "igår", "i går", "przed chwilą", "dzisiaj", "wczoraj"),
    *("только что", "сегодня", "вчера", "позавчера", "şimdi", "az önce", "bugün", "dün"),
)
_UNSPACED_MOMENTS = tuple("刚刚 剛剛 今天 昨天 前天 たった今 今日 昨日 방금 오늘 어제".split())
_SPACED_WORDS = (*_AFTER, *_BEFORE, *_AGO_OR_BEFORE, *_MOMENTS)
_ANY_WORD = re.compile(
    rf"\b(?:{'|'.join(_SPACED_WORDS)})\b|{'|'.join(_UNSPACED_AGO_OR_BEFORE + _UNSPACED_MOMENTS)}"
)
_LETTERS = re.compile("[a-z]+")
_KEY_WORDS = frozenset(max(word.split(), key=len) for word in _SPACED_WORDS)
_TIME_OF_DAY = re.compile(r",? ?(?:\S{1,5} ){0,2}\d\d?[:h]\d\d(?::\d\d)?(?: ?[ap]\.?m\b| uhr)?")
_REST_OF_SENTENCE = re.compile(r"[^\n\t|]{2,60}(?:[。！]|[.!](?!\S))")
_EDGE = re.compile(r"\n|\t|\||<br>")
# In words: "Posted yesterday by Ann Lee".
_LONGEST_STAMP = 8
_REACH = 60

# What forums shorten an age to. "9m" may as well be metres, so the markup must say that it is one.
_SHORT_AGE = re.compile(rf"\d{{1,3}}\ ?(?:{_UNITS})\.?|now", re.X | re.I)
_ANY_AGE = "<age>"


def find_ages(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each age in the text, in order."""
    # Offsets must agree with the text's, and "İ" alone grows longer in lower case.
    lowered = text.replace("İ", "I").lower().replace("\xa0", " ")
    spans: list[tuple[int, int]] = []
    for start, end in sorted(_ages(lowered), key=lambda span: (span[0], -span[1])):
        if not spans or start >= spans[-1][1]:
            spans.append((start, end))
    return spans


def has_age(line: str) -> bool:
    """True if a line has an age. It is quicker than `find_ages` on the many that have none."""
    lowered = line.lower()
    may_have = not lowered.isascii() or not _KEY_WORDS.isdisjoint(_LETTERS.findall(lowered))
    return may_have and bool(_ANY_WORD.search(lowered)) and bool(find_ages(line))


def without_ages(text: str, mark: str = _ANY_AGE) -> str:
    """Return the text with the same mark in place of each age."""
    pieces, at = [], 0
    for start, end in find_ages(text):
        pieces += (text[at:start], mark)
        at = end
    return "".join(pieces) + text[at:]


def is_short_age(text: str) -> bool:
    """True for a text such as "9m" or "3 days", which is an age if it stands where a date would."""
    return _SHORT_AGE.fullmatch(text) is not None


def _ages(text: str) -> Iterator[tuple[int, int]]:
    # Every record is searched, and looking for each word is many times quicker than one pattern.
    yield from _ending_in(text, _places(text, _AFTER), _UP_TO_WORD)
    for start, end in _places(text, _BEFORE):
        if found := _FROM_WORD.match(text, end):
            yield start, found.end()
    moments = list(_places(text, _MOMENTS))
    if not text.isascii():
        unspaced = _places(text, _UNSPACED_AGO_OR_BEFORE, are_words=False)
        doubtful = [
            *_ending_in(text, unspaced, _UP_TO_UNSPACED),
            *_ending_in(text, _places(text, _AGO_OR_BEFORE), _UP_TO_WORD),
        ]
        moments += [age for age in doubtful if not _REST_OF_SENTENCE.match(text, age[1])]
        moments += _places(text, _UNSPACED_MOMENTS, are_words=False)
    for start, end in moments:
        if time := _TIME_OF_DAY.match(text, end):
            yield start, time.end()
        elif _is_in_stamp(text, start, end):
            yield start, end


def _ending_in(
    text: str, words: Iterable[tuple[int, int]], duration: re.Pattern[str]
) -> Iterator[tuple[int, int]]:
    for start, end in words:
        if found := duration.search(text, max(start - _REACH, 0), start):
            yield found.start(), end


def _places(text: str, words: tuple[str, ...], are_words: bool = True) -> Iterator[tuple[int, int]]:
    for word in filter(text.__contains__, words):
        end = 0
        while (start := text.find(word, end)) >= 0:
            end = start + len(word)
            is_in_word = text[end : end + 1].isalnum() or text[start - 1 : start].isalnum()
            if not (are_words and is_in_word):
                yield start, end


def _is_in_stamp(text: str, start: int, end: int) -> bool:
    """True if the line or cell around this place is too short to be prose."""
    before = _EDGE.split(text[max(start - _REACH, 0) : start])[-1]
    after = _EDGE.split(text[end : end + _REACH])[0]
    return max(len(before), len(after)) < _REACH and len((before + after).split()) <= _LONGEST_STAMP
