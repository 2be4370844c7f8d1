"""Publishing software whose markup says exactly where the article is."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Platform:
    """Each field but the name is a CSS selector; an empty one matches nothing."""

    name: str
    # It recognises the platform too, so it must be particular to it.
    article: str
    # The heading, where it lies outside the article.
    title: str = ""
    # What the platform puts into the article, some of it only for those who are signed in.
    furniture: str = ""
    modified: str = ""
    keywords: str = ""
    # A wiki's page has no byline, so names and dates near its heading are part of its text.
    is_wiki: bool = False


PLATFORMS = (
    Platform(
        "MediaWiki",
        article="div#mw-content-text",
        title="#firstHeading, h1.firstHeading, h1.page-header__title",
        furniture=""".mw-editsection, .mw-editsection-like, #toc, .toc, .printfooter, .patrollink,
            .mw-cite-backlink, .navbox, .navbar, sup.noprint, .mw-indicators, .catlinks,
            .ext-discussiontools-init-replylink-buttons, #filetoc, #filehistory,
            #mw-imagepage-section-filehistory, .mw-imagepage-upload-links""",
        modified="#footer-info-lastmod, #lastmod",
        keywords="#mw-normal-catlinks li a",
        is_wiki=True,
    ),
    Platform(
        "DokuWiki",
        article=".dokuwiki div.dw-content, .dokuwiki div.page",
        furniture=""".dw__toc, #dw__toc, .secedit, .docInfo, .pageId, div.tags,
            .page > :is(div.error, div.info, div.success, div.notify)""",
        modified=".docInfo, .dw-page-info",
        keywords="div.tags a",
        is_wiki=True,
    ),
    Platform(
        "Material for MkDocs",
        article="article.md-content__inner",
        furniture=""".md-content__button, .md-source-file, .md-feedback, .md-tags, .headerlink,
            .footnote-backref, div.toc""",
        modified=".md-source-file__fact",
        keywords=".md-content__inner > .md-tags .md-tag",
    ),
    Platform(
        "Docusaurus",
        article="div.theme-doc-markdown",
        furniture=".hash-link, .table-of-contents, .data-footnote-backref",
        modified=".theme-last-updated",
        keywords=".theme-doc-footer-tags-row a",
    ),
    Platform(
        "Starlight",
        article="main div.sl-markdown-content",
        title="h1#_top",
        furniture=".sl-anchor-link, .data-footnote-backref",
        modified="footer .meta time",
    ),
)

# WordPress's themes share no layout, but its tools for those who are signed in are always these.
ADMIN_BAR = "div#wpadminbar"
SIGNED_IN_TOOLS = """div#respond.comment-respond, span.edit-link, a.post-edit-link,
    a.comment-edit-link, div.wp-block-comment-edit-link, .widget_meta, .wp-block-loginout"""
SIGNED_IN_CLASSES = ("logged-in", "admin-bar", "no-customize-support", "customize-support")
