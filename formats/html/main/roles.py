"""What an element's names say that it is, in the words that `label_words` gives."""

from functools import lru_cache

from ..outline import Label
from .features import label_words

# What may be left out of a manual, and what of other texts.
FURNITURE = frozenset("<footer> <form> #menu #foot #share #advert #signup #notice".split())
INSERTS = FURNITURE | frozenset(
    "<nav> <header> <dialog> #side #comment #related #author #meta #hidden".split()
)
PICTURES = frozenset({"<aside>", "<figure>", "<figcaption>", "#caption"})
FOOTNOTES = frozenset({"#footnote"})
_ROLES = INSERTS | PICTURES | FOOTNOTES


@lru_cache(20_000)
def roles_of(label: Label) -> frozenset[str]:
    """Without its id, which is often made from a heading."""
    return _roles((label[0], label[1], label[-1]))


@lru_cache(20_000)
def possible_roles(label: Label) -> frozenset[str]:
    """With its id, if that is one word or its only name."""
    identifier, classes = label[-2:]
    return (
        _roles(label) if identifier and (identifier.isalpha() or not classes) else roles_of(label)
    )


def _roles(label: Label) -> frozenset[str]:
    return _ROLES.intersection(label_words(label))
