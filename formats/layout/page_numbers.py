"""The numbers in a header or a footer, and whether one of them counts the pages."""

import re

_NUMBER = re.compile(r"\d{1,6}|\b(?:[ivxlc]{1,7}|[IVXL]{1,7}$)\b")
_PAGE_WORD = r"(?i:p(?:age|ágina|agina|g|\.)?|seite|s\.|side|sida|strona|стр\.?|第)"
_ONLY_PAGE_NUMBER = re.compile(
    rf"\W*(?:{_PAGE_WORD}\W*|[A-Z]{{1,2}}-)?#(?:\W*(?:\w{{1,4}}\W*)?#)?\W*页?"
)
_SET_APART = re.compile(rf"(?:[|•·–—/-]|{_PAGE_WORD}) ?#|# ?[|•·–—/-]")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}


def pattern_of(text: str) -> str:
    """The text with # for each number."""
    return _NUMBER.sub("#", text.replace("#", "№"))


def numbers_in(text: str) -> list[int]:
    return [int(word) if word.isdecimal() else _roman(word) for word in _NUMBER.findall(text)]


def _roman(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral.lower()]
    following = [*values[1:], 0]
    return sum(-v if v < after else v for v, after in zip(values, following, strict=True))


def is_only_page_number(piece: str) -> bool:
    return bool(_ONLY_PAGE_NUMBER.fullmatch(pattern_of(piece)))


def may_hold_page_number(pattern: str, number: int, is_bold: bool) -> bool:
    """The number in "Invoice 1001" or "Question 2" may rise with the pages too, and is content."""
    if _ONLY_PAGE_NUMBER.fullmatch(pattern) or _SET_APART.search(pattern):
        return True
    is_beside_title = len(pattern) > 20 and "#" in (pattern[0], pattern[-1])
    return is_beside_title and not is_bold and number < 1000
