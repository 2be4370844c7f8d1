"""Recognise a page that stays empty until its scripts run."""

import re

from .page import Page

_SCRIPTS = 'script:is(:not([type]), [type=""], [type=module], [type*=javascript i])'
_WORDLESS_CONTENT = ":is(img, iframe, frame, embed, object, video):not(noscript *)"
_PLACEHOLDER = re.compile(
    r"(?:loading|please wait)?\W*|.{0,150}\b(?:enable|requires?|without) javascript\b.{0,100}",
    re.I | re.S,
)


def could_be_shell(page: Page) -> bool:
    """Ask before scripts are removed from the tree."""
    return bool(page.tree.select_one(_SCRIPTS)) and not page.tree.select_one(_WORDLESS_CONTENT)


def is_placeholder(text: str) -> bool:
    """Whether this is all that a shell shows: nothing, "Loading…" or a plea for JavaScript."""
    return bool(_PLACEHOLDER.fullmatch(text.strip()))
