"""One spelling for the words in URLs and link labels, whatever their case, accents or joints."""

import re
import unicodedata
from functools import lru_cache

_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=10_000)
def words_of(text: str) -> tuple[str, ...]:
    """`addToCart`, `add-to-cart` and `Add to cart` give the same three words."""
    spaced = _CAMEL_JOINT.sub(" ", text)
    if not spaced.isascii():
        letters = unicodedata.normalize("NFKD", spaced.replace("ı", "i").replace("ł", "l"))
        spaced = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(_WORD.findall(spaced.casefold()))


def term_of(text: str) -> str:
    """The words joined, which is how the vocabularies hold them."""
    return "".join(words_of(text))


def vocabulary(terms: str) -> frozenset[str]:
    return frozenset(map(term_of, terms.split()))
