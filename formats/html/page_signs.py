"""What a page's markup says about the kind of page that it is."""

from ..hints import PageFlag
from .head import Head
from .sign_in import SURROUNDINGS

_PLATFORM_SIGNS = {
    PageFlag.TOOL: """body.mediawiki.ns-special, body.mediawiki.action-edit,
        body.mediawiki.action-history, body.mediawiki.action-info,
        .dokuwiki.mode_edit, .dokuwiki.mode_revisions, .dokuwiki.mode_diff, .dokuwiki.mode_search,
        body.search.search-results, body.search.search-no-results, body.wp-admin""",
    # WordPress, then Ghost.
    PageFlag.ARCHIVE: """body.archive.category, body.archive.tag, body.archive.author,
        body.archive.date, body.blog.paged, body.attachment.attachment-template-default,
        body.tag-template, body.author-template""",
    PageFlag.MISSING: "body.error404, .dokuwiki.notFound, body.mediawiki .noarticletext",
}


def page_signs(head: Head) -> PageFlag:
    signs = PageFlag.NONE
    for sign, selectors in _PLATFORM_SIGNS.items():
        if head.select(selectors):
            signs |= sign
    if "noindex" in " ".join(head.tags.get("robots", ())).lower():
        signs |= PageFlag.NOINDEX
    # Single-page applications tell search engines in this way.
    if head.first("prerender-status-code") in ("404", "410"):
        signs |= PageFlag.MISSING
    for form in head.page.tree.select("form"):
        if not form.closest(SURROUNDINGS):
            signs |= PageFlag.FORM
            if any(area.text.strip() for area in form.select("textarea")):
                signs |= PageFlag.EDITOR
    return signs


def canonical_url(head: Head) -> str:
    return head.page.absolute(head.canonical) if head.canonical else ""
