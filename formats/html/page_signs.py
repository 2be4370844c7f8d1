"""What a page's markup says about the kind of page that it is."""

from ..hints import Sign
from .head import Head
from .sign_in import SURROUNDINGS

_PLATFORM_SIGNS = {
    Sign.TOOL: """body.mediawiki.ns-special, body.mediawiki.action-edit,
        body.mediawiki.action-history, body.mediawiki.action-info,
        .dokuwiki.mode_edit, .dokuwiki.mode_revisions, .dokuwiki.mode_diff, .dokuwiki.mode_search,
        body.search.search-results, body.search.search-no-results, body.wp-admin""",
    # WordPress, then Ghost.
    Sign.ARCHIVE: """body.archive.category, body.archive.tag, body.archive.author,
        body.archive.date, body.blog.paged, body.attachment.attachment-template-default,
        body.tag-template, body.author-template""",
    Sign.MISSING: "body.error404, .dokuwiki.notFound, body.mediawiki .noarticletext",
}


def page_signs(head: Head) -> Sign:
    signs = Sign.NONE
    for sign, selectors in _PLATFORM_SIGNS.items():
        if head.select(selectors):
            signs |= sign
    if "noindex" in " ".join(head.tags.get("robots", ())).lower():
        signs |= Sign.NOINDEX
    # Single-page applications tell search engines in this way.
    if head.first("prerender-status-code") in ("404", "410"):
        signs |= Sign.MISSING
    for form in head.page.tree.select("form"):
        if not form.closest(SURROUNDINGS):
            signs |= Sign.FORM
            if any(area.text.strip() for area in form.select("textarea")):
                signs |= Sign.EDITOR
    return signs


def canonical_url(head: Head) -> str:
    return head.page.absolute(head.canonical) if head.canonical else ""
