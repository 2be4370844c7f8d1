"""How URLs name other views of a page. Data only; `views` has the rules."""

import re

from ...corpus.skips import Skip
from .words import SIGN_IN, vocabulary

_SPECIAL = (
    r"(?:[/?&]|title=)(?:Special|Spezial|Spécial|Especial|Speciale|Speciaal|Specjalna|Speciális"
    r"|Speciální|Toiminnot|Spesial|Speciel|Özel|Служебная|Спеціальна|特別|特殊|특수|خاص|מיוחד):"
)
_ALL_PAGES = (
    r"(?:SpecialPages|AllPages|Spezialseiten|Alle_Seiten|Pages_spéciales|Toutes_les_pages"
    r"|PáginasEspeciales|Todas|PagineSpeciali|TutteLePagine)(?:$|[&/])"
)

# For widespread platforms. The first that matches the path and query decides; None is content.
_PLATFORM_RULES: dict[str, list[tuple[str, Skip | None]]] = {
    "MediaWiki": [
        (_SPECIAL + r"(?:MyLanguage|FilePath|Redirect/file)/", None),
        # They lead to the pages that nothing links to.
        (_SPECIAL + _ALL_PAGES + r"(?!.*(?:oldid|printable|returnto)=)", Skip.LINKS_ONLY),
        (_SPECIAL, Skip.TOOL),
        (r"[?&](?:oldid|curid|veaction|mobileaction|useskin|uselang|redlink)=", Skip.OTHER_VIEW),
        (r"[?&]title=.*&(?:redirect=no|action=(?:info|credits))|/images/archive/", Skip.OTHER_VIEW),
    ],
    "DokuWiki": [
        (r"(?:/doku\.php\?(?:id=start&)?|/start\?)(?:do=index$|idx=)", Skip.LINKS_ONLY),
        (r"/doku\.php\?.*\b(?:idx=|do=(?:index|media|resendpwd))|/lib/exe/mediam", Skip.TOOL),
        (r"/_export/|[?&]do=export_|/fetch\.php\?.*\b(?:rev|w|h)=\d", Skip.OTHER_VIEW),
        (r"/lib/exe/detail\.php|/_detail/", Skip.LINKS_ONLY),
    ],
    "WordPress": [
        (r"/wp-(?:admin/|login\.php|signup\.php|json/)|/xmlrpc\.php|[?&]rest_route=", Skip.TOOL),
        (r"[?&](?:replytocom=|preview=true|feed=(?:comments-)?(?:rss|atom))", Skip.OTHER_VIEW),
        (r"[?&]share=(?:twitter|x|facebook|linkedin|reddit|email|pinterest)$", Skip.OTHER_VIEW),
    ],
    "Drupal": [
        (r"/node/\d+/revisions|/comment/reply/|/print(?:pdf|mail)/", Skip.OTHER_VIEW),
        (r"/user/(?:password|\d+/contact)$|/search/(?:node|user)\b", Skip.TOOL),
    ],
    "Joomla": [(r"[?&]option=com_(?:users|search|finder|mailto)\b", Skip.TOOL)],
    "Confluence": [
        (
            r"/(?:viewpreviousversions|diffpages\w*|viewinfo|viewpagesrc|viewpagestorage|editpage"
            r"|copypage|pdfpageexport)\.action|/exportword\?|[?&]pageVersion=",
            Skip.OTHER_VIEW,
        ),
        (r"/(?:dosearchsite|login|signup|forgotuserpassword)\.action", Skip.TOOL),
    ],
    "XWiki, Foswiki": [
        (
            r"/bin/(?:edit|inline|export|rdiff|compare|oops|attach|manage|viewrev)/"
            r"|[?&]viewer=(?:history|changes|code|information)|[?&]xpage=",
            Skip.OTHER_VIEW,
        ),
        (r"/bin/(?:login|register|search)/", Skip.TOOL),
    ],
    "MoinMoin, PmWiki": [
        (r"[?&]action=(?:recall|refresh|LikePages|LocalSiteMap|RenderAs\w+)\b", Skip.OTHER_VIEW),
        (r"[?&]action=(?:fullsearch|userprefs|newaccount|recoverpass|attr|upload)\b", Skip.TOOL),
    ],
    "Redmine": [(r"/wiki/[^/]+/(?:history|diff|\d+/(?:diff|annotate))(?:$|\?)", Skip.OTHER_VIEW)],
    "GitLab, Gitea": [
        (r"/-/(?:blame|commits?|compare|edit|raw)/|[?&]action=_(?:revision|edit)", Skip.OTHER_VIEW)
    ],
    "Trac": [(r"/timeline\?.*(?:daysback|precision)=", Skip.TOOL)],
    "phpBB": [(r"/(?:posting|memberlist)\.php\?mode=|/(?:ucp|mcp|viewonline)\.php", Skip.TOOL)],
    "SharePoint": [(r"(?i:/_layouts/(?!.*download\.aspx))|/_vti_history/", Skip.TOOL)],
}
PLATFORM_RULES = [
    (re.compile(pattern), skip) for rules in _PLATFORM_RULES.values() for pattern, skip in rules
]

# As a command's value these are certain. In a path they may be a subject, as `/about/history` is.
VIEWS = vocabulary(
    """edit editor history diff diffs compare revision revisions versions changes blame annotate
    print printable printer printview printpage print-version export raw source viewsource pdf
    info backlink backlinks reply quote feed rss atom
    bearbeiten versionen verlauf drucken druckansicht antworten modifier historique imprimer
    répondre editar historial histórico imprimir responder modifica cronologia stampa bewerken
    afdrukken edytuj drukuj править печать 编辑 打印 編集 印刷"""
)
TOOLS = SIGN_IN | vocabulary(
    """register signup lostpassword forgot-password reset-password password-reset search
    preferences prefs settings profile recent recent-changes admin cart basket checkout wishlist
    registrieren suche einstellungen warenkorb recherche panier buscar búsqueda carrito pesquisa
    cerca carrello zoeken szukaj поиск 搜索 検索"""
)
SEARCHES = vocabulary("search suche recherche buscar búsqueda pesquisa cerca zoeken szukaj поиск")
# Scripts that show a view of the page that their query names: `/wdiff?id=3`.
VIEW_SCRIPT = re.compile(
    r"(?:w|wiki|page|view|show|post|topic)?(?:edit|diff|revisions?|blame|print|reply)(?:page|view)?"
    r"|(?:w|wiki|page|view|show)history"
)
# Every form below these is a tool.
TOOL_FOLDERS = vocabulary("prefs preferences settings einstellungen account my-account")
# These also name content, so they need more evidence.
ALSO_CONTENT = vocabulary("history info source pdf profile changes compare quote recent versions")

# These name content even as a command: `?action=info&id=3` may be a product's page.
CONTENT_COMMANDS = vocabulary("info pdf profile compare quote")
# Commands that show the page itself, or hand out a file.
PLAIN_COMMANDS = vocabulary(
    "view show read display browse detail details get file getfile download"
)

# Parameters that choose how a page is shown, each with the values for which it does.
_ANY, _SWITCH = r".*", r"|1|true|yes|on|y"
DISPLAY_PARAMETERS = {
    name: (re.compile(values, re.I), skip)
    for names, values, skip in (
        (
            """sort sortby sortorder sortdir sortfield sorting orderby orderdir ordering sortierung
            tri orden ordenar product_list_order product_list_dir product_list_mode
            limit per_page pagesize items_per_page""",
            _ANY,
            Skip.VARIANT,
        ),
        ("order", r"\D+", Skip.VARIANT),
        ("dir direction", "asc|desc", Skip.VARIANT),
        ("view display layout mode", "grid|list|table|compact", Skip.VARIANT),
        # Apache's listings
        ("C O", "[NMSDA]", Skip.VARIANT),
        ("print printable drucken amp mobile edit raw history", _SWITCH, Skip.OTHER_VIEW),
        ("format output", "print|rss|atom|feed|txt|raw|amp", Skip.OTHER_VIEW),
        ("export", _ANY, Skip.OTHER_VIEW),
        ("tmpl", "component|print", Skip.OTHER_VIEW),
        ("rev revision revid diff highlight replyto reply quote", _ANY, Skip.OTHER_VIEW),
        ("sid session", r"[0-9a-z]{16,}", Skip.OTHER_VIEW),
    )
    for name in vocabulary(names)
}
# Parameters that say which page it is, or which part of a long one.
IDENTITY_PARAMETERS = vocabulary(
    """id title p pid page_id article_id post_id item_id product_id nid t topic f name slug file
    media doc lang language hl"""
)
PAGING_PARAMETERS = vocabulary(
    "page paged pg pagenum pageno start offset from pagefrom after cursor seite pagina limitstart"
)
SEARCH_PARAMETERS = vocabulary("search query searchterm searchtext keywords suchbegriff")
FILTER_PARAMETER = re.compile(
    r".*(?:filter|facet).*|fq|f\d+|q|s|(?:min|max)?price(?:min|max|from|to)?|colou?rs?|sizes?"
    r"|brands?|material|rating|instock|availability|category|tags?"
    r"|farbe|gro(?:ss|ess)e|marke|preis|couleur|taille|marque|prix|talla|marca|precio"
)
# These may give another view of the page, or other content, so the texts are compared.
VIEW_PARAMETERS = vocabulary("v version format output")
ARCHIVE_URL = re.compile(
    r"/(?:tags?|categor(?:y|ies)|authors?|archives?|labels?|kategorie|schlagwort|autor"
    r"|archiv|cat[ée]gori[ea]|etiqueta)(?:\.html$|(?:/[^/?]+){0,2}/?$)"
    r"|/(?:19|20)\d\d(?:/\d\d?){0,2}/?(?:index\.html)?$|/page/?\d+/?(?:index\.html)?$"
    r"|[?&](?:tag|cat|author|m|paged)=",
    re.I,
)
