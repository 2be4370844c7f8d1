"""The things that a page describes in JSON-LD."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .page import Page

Thing = dict[str, Any]


def described_things(page: Page) -> list[Thing]:
    """The top-level ones, and those that they name as the page's subject."""
    things: list[Thing] = []
    for script in page.tree.select('script[type="application/ld+json" i]'):
        with suppress(ValueError, RecursionError):
            things += _things(json.loads(script.text.strip().removesuffix(";"), strict=False))
    return things


def types_of(thing: Thing) -> list[str]:
    stated = thing.get("@type")
    return [str(name).rpartition("/")[2] for name in (stated if type(stated) is list else [stated])]


def _things(value: object) -> Iterator[Thing]:
    if isinstance(value, list):
        for member in value:
            yield from _things(member)
    elif isinstance(value, dict):
        yield value
        yield from _things([value.get("@graph"), value.get("mainEntity")])
