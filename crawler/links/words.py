"""Words in URLs and labels. Where a link has a label, they are only a second witness."""

import re
from functools import lru_cache

from ...formats.text.words import VERBS, keyword_of, vocabulary, words_of

CARTS = vocabulary("cart basket wishlist warenkorb panier carrito carrello winkelwagen koszyk")
# With a verb, these make a command (`delete-post`), where other words make a title.
OBJECTS = vocabulary(
    """do me my now all this the as read confirm up down item post page comment user account file
    entry record row message thread topic product article attachment image photo session cart
    revision ticket issue"""
)
# Their value says what to do, and so is a fixed word of the URL.
COMMAND_PARAMETERS = vocabulary(
    "action act do op task func sa cmd command operation aktion accion acao azione actie akcja"
)
DOWNLOAD_WORDS = vocabulary(
    "download downloads dl attachment attachments getfile pluginfile herunterladen télécharger"
)
PAGING_PARAMETERS = vocabulary(
    "page paged pg pagenum pageno start offset from pagefrom after cursor seite pagina limitstart"
)

DIFFS = vocabulary("diff diffs diffpatch compare changeset commit")
# Other views of a page.
VIEWS = DIFFS | vocabulary(
    """history log timeline activity activities changes recent recent-changes commits rev revision
    revisions revid oldid version versions blame annotate backlink backlinks print printable
    printer printview raw plain text txt source viewsource export pdf permalink feed rss atom
    versionen verlauf drucken druckansicht historique imprimer historial histórico imprimir
    cronologia stampa afdrukken drukuj печать 打印 印刷"""
)
SIGN_IN = vocabulary(
    """login logon signin userlogin wp-login servicelogin anmelden einloggen connexion se-connecter
    iniciar-sesión entrar accedi inloggen logga-in zaloguj logowanie přihlášení
    вход войти 登录 ログイン 로그인"""
)
TOOLS = SIGN_IN | vocabulary(
    """register signup lostpassword forgot-password reset-password password-reset search query
    checkout dashboard sitemap special spezial registrieren suche recherche buscar búsqueda
    pesquisa cerca zoeken szukaj поиск 搜索 検索"""
)
ARCHIVES = vocabulary(
    """tag tags category categories author authors archive archives label labels user users profile
    members page paged cat kategorie schlagwort autor archiv catégorie categoria etiqueta"""
)
AREAS = vocabulary(
    """admin administrator wp-admin settings preferences prefs account my-account control-panel
    einstellungen verwaltung konto paramètres ajustes configuración impostazioni instellingen
    ustawienia настройки 设置 設定 管理"""
)
# These may also name a department or a page about one.
LOOSE_AREAS = AREAS | vocabulary(
    """administration site-administration manage sysadmin my my-profile edit-profile notifications
    subscriptions"""
)
# Labels that invite to read, whatever their target.
READING_LABELS = vocabulary(
    """read more view show open see details detail here link click full continue reading on next
    previous prev older newer first last page posts entries article story all the back download
    weiterlesen mehr weiter zurück anzeigen ansehen lire la suite voir suivant précédent leer más
    ver siguiente anterior leggi lees meer volgende więcej подробнее далее 更多 详情 詳細 下一页"""
)
# What a URL adds to another's when it leads to a part, a list or a filter of it.
READING_WORDS = (
    (VIEWS - vocabulary("export"))
    | DOWNLOAD_WORDS
    | vocabulary(
        """view show read display browse get detail details index list overview about contact
        faq info summary description specs introduction intro installation configuration usage
        guide reference wiki pages docs documents files issues tickets tasks pulls news blog
        posts articles events forum forums boards topics threads comments discussion releases
        roadmap reports minutes team src tree blob id name title slug state status filter sort
        order tab type category tag year month date lang language"""
    )
)
# Folders in which a verb is a page's subject.
MANUALS = vocabulary(
    """docs doc documentation manual reference help guide tutorial faq kb wiki cli commands
    api-reference version chapter"""
)

# These name a sign-in page only beside other evidence: `anmeldung` is also an enrolment.
ALL_SIGN_IN = SIGN_IN | vocabulary(
    "sso authorize authenticate auth anmeldung acceder aanmelden giriş"
)
_RETURN_PARAMETER = re.compile(
    r"next|continue|destination|(?:return|redirect)(?:to)?(?:ur[il])?|backurl"
)
# On other pages these may mean something else, as in `/recent?from=2020`.
_RETURN_PARAMETER_OF_SIGN_IN = re.compile(
    r"service|from|camefrom|goto|dest|osdestination|rd|samlrequest|(?:back|callback)(?:to)?(?:ur[il])?"
)


def is_return_parameter(name: str, is_sign_in_page: bool = True) -> bool:
    """True if the parameter says where to send the reader afterwards, as `next` does."""
    keyword = keyword_of(name)
    if is_sign_in_page and _RETURN_PARAMETER_OF_SIGN_IN.fullmatch(keyword):
        return True
    return bool(_RETURN_PARAMETER.fullmatch(keyword))


@lru_cache(maxsize=10_000)
def verb_of(text: str) -> str | None:
    """Return the verb of a bare command, such as `deletePost` or "Delete this page"."""
    words = words_of(text)
    rest = "".join(word for word in words if word not in OBJECTS and not word.isdigit())
    return next((verb for verb in ("".join(words), rest) if verb in VERBS), None)


def invites_to_read(label: str) -> bool:
    """True for a label such as "Read more", which neither names its target nor commands."""
    return bool(words := words_of(label)) and READING_LABELS.issuperset(words)
