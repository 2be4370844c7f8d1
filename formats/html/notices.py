"""Find the banner which warns that a page is of an old or an unreleased version.

It stands outside the article, where a site's other banners do, but it changes what the text means.
"""

import re

from turbohtml import Element

from .page import Page
from .tree import outermost

_BANNER_NAME = re.compile(
    r"[\w-]*(?:banner|warning|alert|notice|admonition|outdated|deprecat|obsolete)[\w-]*", re.I
)
# Such a name says it in every language.
_VERSION_BANNER = re.compile(r"(?:version|outdated)[-_]*(?:banner|warning|notice|alert)", re.I)
_WARNS = re.compile(
    r"no longer (?:\w+ )?(?:maintained|supported|updated)|\bend[- ]of[- ]life\b|\bunreleased\b"
    r"|\b(?:old|older|outdated|archived|unsupported|insecure|development|previous)"
    r" (?:version|release)"
    r"|nicht mehr (?:\w+ )?(?:gepflegt|gewartet|unterstützt)|n['’]est plus (?:\w+ )?maintenue?"
    r"|ya no (?:se mantiene|recibe)|больше не поддерживается|不再(?:积极)?维护",
    re.I,
)
_SUBJECT = re.compile(r"(?i)version|versión|do[ck]|release|page|верси|документ|版本|文档")
_NOT_THE_PAGE = re.compile(r"(?i)browser|internet explorer|navigateur")
_IN_SECTION = "dd *, section section *"
_LONGEST_BANNER = 600


def version_banners(page: Page) -> list[Element]:
    found = page.classes.matching(_BANNER_NAME)
    found += page.tree.select("[role=alert], [id*=warning], [id*=banner]")
    banners = list(filter(_is_version_banner, found))
    return [each for each in outermost(banners) if page.tree in each.ancestors][:1]


def _is_version_banner(element: Element) -> bool:
    # A manual's own notes are many, and are in its text already.
    if element.matches(_IN_SECTION) or len(text := element.text) > 3 * _LONGEST_BANNER:
        return False
    text = " ".join(text.split())
    if not text or len(text) > _LONGEST_BANNER or element.select_one("h1, nav, select"):
        return False
    if _VERSION_BANNER.search(f"{element.attr('class')} {element.attr('id')}"):
        return True
    return bool(_SUBJECT.search(text) and _WARNS.search(text) and not _NOT_THE_PAGE.search(text))
