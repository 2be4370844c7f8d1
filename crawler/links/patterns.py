"""Find the pattern of a URL, and the page that a link is aimed at.

In a pattern, `{id}` stands for a number, a hash or a date, and `*` for words that vary.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from urllib.parse import quote, unquote, urlsplit

from ...corpus.similarity import words_in
from ...corpus.store.leads import Clue, Lead
from ...corpus.store.texts import Links
from ...corpus.urls import REDACTED, SCRIPT_ENDING, is_document_name, query_pairs
from ...formats.hints import Link, LinkFlag
from .words import (
    COMMAND_PARAMETERS,
    MANUALS,
    PAGING_PARAMETERS,
    READING_LABELS,
    keyword_of,
    words_of,
)

ID = "{id}"
_ID = re.compile(r"-?\d[\d_:+-]*|(?=.*\d)[0-9a-f-]{7,}|(?=.*\d[a-z]+\d)\w{8,}", re.I)
_NUMBERED_NAME = re.compile(r"([a-z]+[-_]?)\d+|\d+(-.+)", re.I)
_YEAR_OR_VERSION = re.compile(r"(?:19|20)\d\d|\d+\.[\d.]+")
HASH = re.compile(r"\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,}\b")
_ENDING = re.compile(r"\.[a-z]\w{1,4}$", re.I)
_STATIC_ENDING = re.compile(r"\.[sx]?html?$", re.I)
_VERSION = re.compile(r"(?:v|version-|release-)?(\d{1,3}(?:\.(?:\d{1,3}|x)){0,3})", re.I)
# Where each stands among the numbered versions. A URL with no version outranks all.
_NAMED_VERSIONS = {"stable": 1002, "current": 1002, "latest": 1001}
_NAMED_VERSIONS |= dict.fromkeys(("next", "dev", "devel", "nightly", "unreleased"), -1)
# The most parameters of a URL that are left out in every combination.
_MOST_COMBINED = 5
# The most links between a control and its object.
_LONGEST_ROW = 20

Pair = tuple[str, str]


@dataclass(frozen=True)
class Address:
    origin: str
    # Decoded. A script's route follows the path's segments, after a `#`.
    segments: tuple[str, ...]
    pairs: tuple[Pair, ...] = ()

    @cached_property
    def path(self) -> tuple[str, ...]:
        """The segments without their endings."""
        return tuple(_ENDING.sub("", segment) for segment in self.segments)

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        return *self.path, *(value for _, value in self.pairs if value)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The tokens that tell it from its siblings: its ids, and its first value or last word."""
        own = self.tokens[len(self.segments) :][:1] or self.tokens[-1:]
        is_script = not self.pairs and SCRIPT_ENDING.search(self.last)
        return () if is_script else (*own, *filter(is_id, self.path))

    @property
    def last(self) -> str:
        return self.segments[-1] if self.segments else ""

    @property
    def is_document(self) -> bool:
        return is_document_name(self.last)

    @property
    def is_title(self) -> bool:
        """True if only the last segment has a capital, as a wiki's `/pages/123/Restore` has."""
        is_capital = self.last[:1].isupper() and ":" not in self.last
        return is_capital and "".join(self.segments[:-1]).islower() and not self.pairs

    @property
    def has_object(self) -> bool:
        """True if it has a number or a parameter, which a verb could be aimed at."""
        return bool(self.pairs) or any(map(is_id, self.path))

    @property
    def has_hash(self) -> bool:
        return any(map(HASH.fullmatch, self.tokens))

    @property
    def commands(self) -> list[str]:
        """The values of parameters such as `action`."""
        return [value for name, value in self.pairs if keyword_of(name) in COMMAND_PARAMETERS]

    @property
    def is_static(self) -> bool:
        return not self.pairs and bool(_STATIC_ENDING.search(self.last))

    @cached_property
    def is_in_manual(self) -> bool:
        return not MANUALS.isdisjoint(map(keyword_of, self.segments[:-1])) or bool(self.version)

    @cached_property
    def version(self) -> tuple[int, tuple[int, ...]] | None:
        """Where a version of documentation stands among the segments, and its rank."""
        for at, segment in enumerate(self.segments):
            if segment in _NAMED_VERSIONS and at + 1 < len(self.segments):
                return at, (_NAMED_VERSIONS[segment],)
            is_in_manual = at > 0 and keyword_of(self.segments[at - 1]) in MANUALS
            if (found := _VERSION.fullmatch(segment)) and (is_in_manual or not segment.isdigit()):
                return at, tuple(
                    int(part) for part in found[1].lower().replace("x", "999").split(".")
                )
        return None

    @cached_property
    def folder(self) -> str:
        """Its pattern among pages that links name: `/wiki/*`, `/issues/{id}`, `/shop?hue=*`."""
        shapes = list(map(_shape, self.segments))
        if shapes and not self.pairs and not _ENDING.sub("", shapes[-1]).endswith(ID):
            shapes[-1] = "*" + (self.last[self.last.rfind(".") :] if self.is_document else "")
        return self._written(shapes, lambda name, _: keyword_of(name) in COMMAND_PARAMETERS)

    def template(self, subject: Iterable[str], label: str) -> str:
        """Its pattern as a control, with wildcards for the subject's tokens: `/users/*/ban`."""
        variable, shapes = set(subject), list[str]()
        for at, (segment, token) in enumerate(zip(self.segments, self.tokens, strict=False)):
            is_kept = at == 0 and (len(variable) > 1 or SCRIPT_ENDING.search(segment))
            is_kept = is_kept or (self.version and at == self.version[0])
            is_wild = token in variable and not is_kept and not is_id(token)
            if not (is_wild and shapes[-1:] == ["*"]):
                shapes.append("*" if is_wild else _shape(segment))

        def is_fixed(name: str, value: str) -> bool:
            is_said = value.casefold() in words_of(label) and value not in variable
            return keyword_of(name) in COMMAND_PARAMETERS or is_said

        return self._written(shapes, is_fixed)

    def family(self, pairs: Iterable[Pair] | None = None) -> str:
        """Return a key that all pages of one list or article share, in all their versions."""
        segments = [s for at, s in enumerate(self.segments) if at != (self.version or (-1,))[0]]
        path = re.sub(r"/page/\d+$", "", "/".join(["", *segments]))
        kept = sorted(pair for pair in (self.pairs if pairs is None else pairs) if not _pages(pair))
        return f"{self.origin}{path}?{kept if kept else ''}"

    def plainer_families(self) -> list[str]:
        """Return the families that it would belong to with fewer parameters, plainest first."""
        pairs = [pair for pair in self.pairs if not _pages(pair)]
        sizes = range(min(len(pairs), _MOST_COMBINED))
        return [
            self.family(some) for n in sizes for some in combinations(pairs[:_MOST_COMBINED], n)
        ]

    def shorter(self) -> Iterable["Address"]:
        """Yield the addresses that this one may extend, longest first."""
        for at in reversed(range(len(self.pairs))):
            yield Address(self.origin, self.segments, self.pairs[:at])
        for count in (1, 2)[: max(0, len(self.segments) - 1)]:
            yield Address(self.origin, self.segments[:-count])

    def _written(self, shapes: list[str], is_fixed: Callable[[str, str], bool]) -> str:
        query = "&".join(
            f"{name}={ID if is_id(value) else value if is_fixed(name, value) else '*'}"
            if value
            else name + "*"
            for name, value in self.pairs
        )
        return f"{self.origin}/{'/'.join(shapes)}{'?' if query else ''}{query}"


@lru_cache(maxsize=5000)
def address_of(url: str) -> Address:
    parts = urlsplit(url)
    route, _, route_query = parts.fragment.partition("?")
    path = f"{parts.path}/#/{route.lstrip('!')}" if route else parts.path
    segments = tuple(unquote(segment) for segment in path.split("/") if segment)
    pairs = tuple(query_pairs(f"{parts.query}&{route_query}"))
    return Address(f"{parts.scheme}://{parts.netloc}", segments, pairs)


def is_id(token: str) -> bool:
    return bool(_ID.fullmatch(token))


def version_pattern(address: Address) -> str | None:
    """Return the pattern of all pages of one version, such as `/docs/1.0/*`."""
    at = address.version and address.version[0]
    return None if at is None else "/".join((address.origin, *address.segments[: at + 1], "*"))


class LinkingContext:
    """The links of one page, among which a control finds its subject: the page, or its row's."""

    def __init__(self, url: str, links: Links, read_title: Callable[[], str]) -> None:
        self._url, self._page = url, address_of(url)
        self._given_links, self._read_title = links, read_title

    def lead(self, url: str, link: Link, clues: int) -> Lead:
        address, words = address_of(url), words_in(link.label)
        subject, kinship = self._kinship(address, words)
        # With no subject in sight, the last word or the query may still be a command for the rest.
        has_pairs = any(not value.startswith(REDACTED) for _, value in address.pairs)
        ends_in_word = not has_pairs and ID not in _shape(address.last)
        is_member = has_pairs and len(address.path) > 1 and not SCRIPT_ENDING.search(address.last)
        base = Address("", address.segments[:-1] if ends_in_word else address.segments * is_member)
        base = address_of(subject) if kinship is Clue.AIMED else base
        is_numbered = any(ID in _shape(name) for name in base.names)
        is_aimed_at_number = is_numbered and not (
            kinship or address.is_static or self._is_slug(address)
        )
        if kinship is Clue.AIMED or is_aimed_at_number:
            kinship = Clue.AIMED | (Clue.AT_NUMBER * is_numbered)
            kinship |= Clue.AT_MEMBER * (len(base.tokens) > 1) | Clue.ON_SUBJECT * (
                base == self._page
            )
            # "Close 5" and "Delete Crane survey" vary only by naming their subject.
            own = words_in(" ".join(token for token in address.tokens if token not in base.tokens))
            # In "Annual report 2021", though, the year is part of a title.
            own |= set(filter(_YEAR_OR_VERSION.fullmatch, words & set(address.path[:-1])))
            named = words_in(" ".join((self._links.get(subject, Link()).label, *base.tokens)))
            words = {
                word for word in words if word in own or not (word in named or word[0].isdigit())
            }
        template, wording = address.template(base.tokens, link.label), " ".join(sorted(words))
        return Lead(
            url, template, address.folder, subject, link.label, wording, link.flags, clues | kinship
        )

    def _kinship(self, address: Address, words: frozenset[str]) -> tuple[str, Clue]:
        """Return a link's subject, if it has one, and how it stands to that or to this page."""
        page = self._page
        # A file such as `fees.html` is no command, though it may be an export of `/fees`.
        is_file = address.is_static and page.is_static
        subject = "" if is_file else self._subject(address)
        if address.family() == page.family() and address.version == page.version:
            return "", Clue.PAGING
        base, is_numbered = address_of(subject), address.folder.endswith(ID)
        is_member = (
            is_id(address.last)
            and subject
            and not address.pairs
            and address.segments[:-1] == base.segments
        )
        if is_numbered and (is_member or address.folder == page.folder):
            return "", Clue.NUMBERED
        is_number = words == set(address.tokens[-1:]) and is_numbered and len(address.tokens) == 2
        if subject and not is_number and (not address.is_static or address.tokens == base.tokens):
            return subject, Clue.AIMED
        is_bare = words - READING_LABELS <= words_in(address.last)
        is_part = is_numbered and is_bare and page.folder.endswith(ID)
        return (self._url, Clue.PART) if is_part else ("", Clue.NONE)

    def _subject(self, address: Address) -> str:
        """Return the linked page whose name the address repeats, or whose address it extends."""
        extended = next(filter(None, map(self._urls.get, address.shorter())), "")
        # The history at `/w/Fees/log` need not link to `/w/Fees`, to which its revisions belong.
        if address.pairs and not extended and address.segments == self._page.segments[:-1] != ():
            extended = "/".join((address.origin, *map(quote, address.segments)))
        base, tokens = address_of(extended).tokens, address.tokens
        for token in reversed(address.names if extended else tokens):
            if token in base or not (url := self._owners.get(token)):
                continue
            owner = address_of(url)
            if owner == address or set(tokens) < set(owner.tokens):
                continue
            # Two controls of one kind share their fixed word, and neither is the other's subject.
            is_alike = len(owner.tokens) == len(tokens) > 2 and owner.tokens[0] == tokens[0]
            is_export = owner.tokens == tokens and not address.pairs
            is_elsewhere = len(base) > 1 and owner.tokens[: len(base)] != base
            is_near = self._are_in_one_row(owner, address) and not is_elsewhere
            if owner == self._page or (is_near and (is_export or not is_alike)):
                return url
        return extended

    def _are_in_one_row(self, one: Address, other: Address) -> bool:
        """True if no link of either's pattern stands between them, as in two lists it would."""
        first, last = sorted(self._places.get(address, 0) for address in (one, other))
        between = self._addresses[first + 1 : min(last, first + _LONGEST_ROW + 2)]
        return len(between) <= _LONGEST_ROW and all(
            each.folder not in (one.folder, other.folder) for each in between
        )

    @cached_property
    def _addresses(self) -> list[Address]:
        return list(self._urls)

    @cached_property
    def _places(self) -> dict[Address, int]:
        return {address: place for place, address in enumerate(self._urls)}

    def _is_slug(self, address: Address) -> bool:
        """True if each number has a word of its own, as in `/topic/11/showers`."""
        slugs = self._slugs.get(address.folder, {})
        return len(slugs) > 1 and slugs.get(address.segments[:-1]) == address.last

    @cached_property
    def _links(self) -> Links:
        """The page under its title, and then its links."""
        title = {self._url: Link(self._read_title() or "")}
        return title | self._given_links | title

    @cached_property
    def _urls(self) -> dict[Address, str]:
        return {address_of(url): url for url in self._links}

    @cached_property
    def _owners(self) -> dict[str, str]:
        """By name, the page itself or else the first link that has a label of its own."""
        uses, owners = Counter(link.label for link in self._links.values()), dict[str, str]()
        for url, (label, flags) in self._links.items():
            address = address_of(url)
            is_plain = uses[label] == 1 and not flags & (LinkFlag.ICON | LinkFlag.BUTTON)
            if address == self._page or (is_plain and address.origin == self._page.origin):
                for name in address.names:
                    owners.setdefault(name, url)
        return owners

    @cached_property
    def _slugs(self) -> dict[str, dict[tuple[str, ...], str]]:
        """By pattern and then by folder, the first last word that no other folder has."""
        uses = Counter((address.folder, address.last) for address in self._urls)
        slugs: dict[str, dict[tuple[str, ...], str]] = {}
        for address in self._urls:
            if uses[address.folder, address.last] == 1:
                slugs.setdefault(address.folder, {}).setdefault(address.segments[:-1], address.last)
        return slugs


def _shape(segment: str) -> str:
    stem = _ENDING.sub("", segment)
    if _VERSION.fullmatch(segment) and not segment.isdigit():
        return segment
    numbered = _NUMBERED_NAME.fullmatch(stem)
    shape = (
        ID if is_id(stem) else f"{numbered[1] or ''}{ID}{numbered[2] or ''}" if numbered else stem
    )
    return shape + segment[len(stem) :]


def _pages(pair: Pair) -> bool:
    """True if the parameter turns a page. `page=Fees` names one instead."""
    name = keyword_of(pair[0])
    return name in PAGING_PARAMETERS and (pair[1].isdigit() or not name.startswith(("p", "s")))
