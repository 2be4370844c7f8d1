"""Find ages such as "5 minutes ago", in the languages whose dates we read.

An age changes while the page does not, so texts are compared without their ages. The same words in
a sentence, as in "orders placed 30 days ago are final", are the author's, and are no age.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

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
    \d{1,3}(?:[.,]\d)?\+? | an? | one | two | three | four | five | six | seven | eight | nine
    | ten | eleven | twelve | few | several | couple(?:\ of)? | half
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
# These also mean "before", as in a deadline.
_AGO_OR_BEFORE, _UNSPACED_AGO_OR_BEFORE = ("önce",), ("前", "전")
_UP_TO_WORD = rf"(?x)(?<!\w)(?:för\ )?{_DURATION}{_GAP}$"
_FROM_WORD = rf"(?x){_GAP}{_DURATION}(?<!\.)"
_UP_TO_UNSPACED = r"""(?x)
    (?<![\d月월])(?:(?:大约|大約|約|约|약)\ ?)?
    (?:(?:\d{1,3}|[半几幾数數一两몇한])\ ?(?:[个個ヶかカケ]\ ?)?
    (?:秒[钟鐘]?|分[钟鐘]?|小[时時]|時間|[天日年]|(?<!\d)月|[周週]間?|星期
    |초|분|시간|일|주일?|개월|달|년)\ ?)+[以之]?$"""
# These are ages by themselves. They are also everyday words, so they need more evidence.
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
_ALL_MOMENTS = frozenset((*_MOMENTS, *_UNSPACED_MOMENTS))
_UNSPACED_WORDS = (*_UNSPACED_AGO_OR_BEFORE, *_UNSPACED_MOMENTS)
# UTF-8 with its ASCII letters in lower case, and a space for all else.
_ONLY_LETTERS = bytes(
    code | 32 if code < 128 and chr(code).isalpha() else 32 for code in range(256)
)
_TIME_OF_DAY = re.compile(r",? ?(?:\S{1,5} ){0,2}\d\d?[:h]\d\d(?::\d\d)?(?: ?[ap]\.?m\b| uhr)?")
_EDGE = re.compile(r"\n|\t|\||<br>")
_SENTENCE_END = re.compile(r"[。！]|[.!?][*\]]*(?!\S)")
# What a site says was done at some time. These are the beginnings of words.
_EVENT = r"""(?xi)^\W*(?:by|von|par|por)\b | \b(?:
    last\ (?!week|month|year) | post(?:ed|é) | updated | edit[ea]d | added | (?:re)?opened
    | closed | created | modifi | commented | replied | wrote | asked | answered | submitted
    | publi(?:shed|cad|é) | merged | pushed | committed | authored | released | uploaded | joined
    | reported | generated | synced | changed | zuletzt | aktualisiert | bearbeitet
    | erstellt | hinzugefügt | geändert | geschrieben | veröffentlicht | mise?\ à\ jour | ajouté
    | créé | ac?tualiza | añadid | adicionad | cr[ei]a[dt] | aggiornat | aggiunt | bijgewerkt
    | toegevoegd | geplaatst | gewijzigd | uppdatera | tillagd | skapa | z?aktualiz | uaktualn
    | dodan | обновл | добав | измен | создан | опублик | güncellen | eklen | oluşturul
    ) | 更新 | [编編][辑輯集] | [发發][表布佈] | 回[复覆] | 添加 | 追加 | 投稿
    | 작성 | 수정 | 추가"""
# A rule or a statement has such words, and a report of an event does not.
_STATEMENT = r"(?i)\b(?:i|we|that|which|if|unless|when|than|is|are|will|must|not|wenn|nicht)\b"
# What may follow an age in such a report, as "by Ann" does.
_LINKING_WORD = r"(?:by|in|on|at|to|from|via|with|von|par|por|door|av|przez|da)\b"
_OPENING_WORDS = re.compile(r"[*\]]*,?((?: [^\W\d]+)*)")
# In words: "Posted yesterday by Ann Lee".
_LONGEST_STAMP = 8
_SHORTEST_CLAUSE = 4
# In characters.
_REACH = 60
_LONGEST_SENTENCE = 150

# What forums shorten an age to. "9m" may as well be metres, so the markup must say that it is one.
_SHORT_AGE = rf"(?xi)\d{{1,3}}\ ?(?:{_UNITS})\.?|now"
_ANY_AGE = "<age>"
# The long patterns would slow every start, and most runs need few of them.
_compiled = cache(re.compile)


def _word_index() -> tuple[dict[bytes, list[str]], dict[int, list[str]]]:
    """Return the words by their longest run of ASCII letters, or else by a byte beyond ASCII."""
    by_letters, by_byte = defaultdict(list), defaultdict(list)
    for word in (*_AFTER, *_BEFORE, *_AGO_OR_BEFORE, *_MOMENTS, *_UNSPACED_WORDS):
        runs = word.encode().translate(_ONLY_LETTERS).split()
        # The last of equals, since "week" is rarer than "last".
        longest = max(reversed(runs), key=len, default=b"")
        if word.isascii() or len(longest) > 2:
            by_letters[longest].append(word)
        else:
            by_byte[next(byte for byte in word.capitalize().encode() if byte > 127)].append(word)
    return dict(by_letters), dict(by_byte)


_BY_LETTERS, _BY_BYTE = _word_index()
_KEY_LETTERS = frozenset(_BY_LETTERS)
_NO_KEYS = bytes(byte for byte in range(256) if byte not in _BY_BYTE)


def find_ages(text: str, is_dated: bool = False) -> list[tuple[int, int]]:
    """Return the start and end of each age in the text, in order.

    With `is_dated`, the markup gives the text a date, so a duration counts even in a sentence.
    """
    if not (words := _possible_words(text)):
        return []
    # Offsets must agree with the text's, and "İ" alone grows longer in lower case.
    lowered = text.replace("İ", "I").lower().replace("\xa0", " ").replace("\u202f", " ")
    ages = (
        age
        for word in words
        for place in _places(lowered, word)
        if (age := _age_at(lowered, word, *place))
        and (_is_stamp(text, *age, word in _ALL_MOMENTS) or (is_dated and word not in _ALL_MOMENTS))
    )
    spans: list[tuple[int, int]] = []
    for start, end in sorted(ages, key=lambda span: (span[0], -span[1])):
        if not spans or start >= spans[-1][1]:
            spans.append((start, end))
    return spans


def without_ages(text: str, mark: str = _ANY_AGE) -> str:
    """Return the text with the same mark in place of each age."""
    pieces, at = [], 0
    for start, end in find_ages(text):
        pieces += (text[at:start], mark)
        at = end
    return "".join(pieces) + text[at:]


def is_short_age(text: str) -> bool:
    """True for a text such as "9m" or "3 days", which is an age if it stands where a date would."""
    return (text[:1].isdigit() or len(text) == 3) and bool(_compiled(_SHORT_AGE).fullmatch(text))


def _possible_words(text: str) -> list[str]:
    """Return the words worth seeking, in one quick pass, since every record is tried."""
    data = text.encode("utf-8", "replace")
    found = _KEY_LETTERS.intersection(data.translate(_ONLY_LETTERS).split())
    words = [word for letters in found for word in _BY_LETTERS[letters]] if found else []
    if len(data) > len(text):
        words += [word for byte in set(data.translate(None, _NO_KEYS)) for word in _BY_BYTE[byte]]
    return words


def _age_at(text: str, word: str, start: int, end: int) -> tuple[int, int] | None:
    """Return the place of the age that this word belongs to, if it belongs to one."""
    if word in _BEFORE:
        found = _compiled(_FROM_WORD).match(text, end)
        return found and (start, found.end())
    if word not in _ALL_MOMENTS:
        duration = _compiled(_UP_TO_UNSPACED if word in _UNSPACED_WORDS else _UP_TO_WORD)
        if not (found := duration.search(text, max(start - _REACH, 0), start)):
            return None
        start = found.start()
    time = word not in _AFTER and _TIME_OF_DAY.match(text, end)
    return start, time.end() if time else end


def _places(text: str, word: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (start := text.find(word, end)) >= 0:
        end = start + len(word)
        is_in_word = text[end : end + 1].isalnum() or text[start - 1 : start].isalnum()
        if not is_in_word or word in _UNSPACED_WORDS:
            yield start, end


def _is_stamp(text: str, start: int, end: int, is_moment: bool) -> bool:
    """True if the words at this place date something, and are no part of prose or code."""
    line = _EDGE.split(text[max(start - _LONGEST_SENTENCE, 0) : start])[-1]
    after = _EDGE.split(text[end : end + _LONGEST_SENTENCE])[0]
    if line.count("`") % 2 or line.endswith(("'", '"', "“", "=", "than ")):
        return False
    before = _SENTENCE_END.split(line)[-1]
    rest, *later = _SENTENCE_END.split(after, maxsplit=1)
    following = _following_words(rest)
    is_event = bool(_compiled(_EVENT).search(f"{before} {rest}"))
    is_linked = not following or any(
        _compiled(pattern).match(following[0]) for pattern in (_LINKING_WORD, _EVENT)
    )
    # A post's own sentence may follow its stamp, after a sign or with a capital.
    is_in_sentence = later and (following or not rest.strip("*] ") or rest[0].isalpha())
    if is_in_sentence and (before + rest).strip("*[] "):
        return is_event and is_linked and not _compiled(_STATEMENT).search(before)
    if not is_moment:
        return is_linked or len(following) < _SHORTEST_CLAUSE
    if is_event:
        return is_linked
    # As in "Sale ends today". A name would have a capital, or stand alone.
    ends_phrase = len(words := before.split()) > 1 and words[-1].isalpha() and words[-1].islower()
    is_short = len(line + after) < 2 * _REACH and len((line + after).split()) <= _LONGEST_STAMP
    return is_short and is_linked and not ends_phrase


def _following_words(text: str) -> list[str]:
    """Return the words in lower case that the text opens with."""
    found = _OPENING_WORDS.match(text)
    return list(takewhile(str.islower, found[1].split())) if found else []
