"""Find the verbs and the fixed words in an address."""

import re
from functools import lru_cache

from ...corpus.urls import SCRIPT_ENDING
from ...formats.text.words import CHANGE_VERBS, SIGN_OUT
from . import words as known
from .patterns import Address, address_of, is_id
from .words import keyword_of, verb_of, words_of


@lru_cache(maxsize=1000)
def verbs_in(address: Address) -> frozenset[str]:
    """Return the verbs among the URL's segments, its parameters' names and its commands."""
    # MediaWiki names its special pages with a colon, as in `Special:UserLogout`.
    texts = [
        part.rpartition(":")[2] for part in address.path[: -1 if address.is_document else None]
    ]
    if SCRIPT_ENDING.search(address.last) and address.pairs:
        texts += words_of(address.last)
    for name, value in address.pairs:
        if keyword_of(name) in known.COMMAND_PARAMETERS:
            texts += [value, *words_of(value)]
        elif name == "mode" or ("/" in value and not known.is_return_parameter(name)):
            texts += value.split("/")
        elif ":" in value:
            texts += SIGN_OUT & {keyword_of(value.rpartition(":")[2])}
        if value.lower() not in ("0", "false", "no"):
            texts.append(name)
    return frozenset(filter(None, map(verb_of, texts)))


def is_about_verb(address: Address) -> bool:
    """True if a verb in the URL is rather the subject of a page, as in `/cli/delete/`."""
    return (
        address.is_title or address.is_static or (address.is_in_manual and not address.has_object)
    )


def signs_out(address: Address) -> bool:
    return bool(verbs_in(address) & SIGN_OUT)


def acts_without_label(address: Address) -> bool:
    """True if the URL alone is a command, as one in a sitemap or a redirect must be."""
    if not (verbs := verbs_in(address)) or is_about_verb(address):
        return False
    is_in_cart = not known.CARTS.isdisjoint(map(keyword_of, address.path))
    return is_in_cart or signs_out(address) or (address.has_object and bool(verbs & CHANGE_VERBS))


def may_act_without_label(address: Address) -> bool:
    """True if a redirect to the URL must not have credentials."""
    is_in_area = not (known.AREAS.isdisjoint(map(keyword_of, address.path)) or address.is_in_manual)
    is_command = address.has_object and bool(verbs_in(address)) and not is_about_verb(address)
    return is_in_area or is_command or acts_without_label(address)


def command_words(address: Address) -> set[str]:
    """Return the fixed words beside a parameter's value or a number, unless they only read."""
    texts = [*(name for name, _ in address.pairs), *address.commands]
    if any(map(is_id, address.tokens[-1:])):
        texts += [part for part in address.path if not is_id(part)][-1:]
    return {word for text in texts for word in words_of(text)} - known.READING_WORDS


def added_words(address: Address, subject: str) -> set[str]:
    """Return the fixed words that the URL adds to its subject's, or else its last ones."""
    base = address_of(subject)
    words = [part for part in address.path if not is_id(part) and part not in base.tokens]
    if SCRIPT_ENDING.search(address.last) and address.commands:
        words = []
    words = words if subject else words[-1:]
    for name, value in address.pairs:
        if value not in ("", "0", *base.tokens):
            words.append(value if keyword_of(name) in known.COMMAND_PARAMETERS else name)
    keywords = (keyword_of(word.removesuffix("_id")) for word in words)
    return {re.sub(r".*(?=history$)", "", word) for word in keywords} - known.PAGING_PARAMETERS
