"""The words in URLs and link labels by which a link that acts, or a sign-in page, is known."""

import re
import unicodedata
from functools import lru_cache

from ...corpus.urls import SCRIPT_ENDING

_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=10_000)
def words_of(text: str) -> tuple[str, ...]:
    """Split into words without case or accents: `addToCart` and `Add to cart` give the same."""
    spaced = _CAMEL_JOINT.sub(" ", text)
    if not spaced.isascii():
        letters = unicodedata.normalize("NFKD", spaced.replace("ı", "i").replace("ł", "l"))
        spaced = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(_WORD.findall(spaced.casefold()))


def keyword_of(text: str) -> str:
    """Return the words joined, which is the form that the vocabularies hold."""
    return "".join(words_of(text))


def vocabulary(keywords: str) -> frozenset[str]:
    return frozenset(map(keyword_of, keywords.split()))


SIGN_OUT = vocabulary(
    """logout logoff signout signoff userlogout dologout logmeout endsession
    abmelden ausloggen déconnexion déconnecter se-déconnecter cerrar-sesión desconectar salir
    sair terminar-sessão encerrar-sessão esci disconnetti disconnettiti uitloggen afmelden
    logga-ut logg-ut log-ud kirjaudu-ulos wyloguj wyloguj-się wylogowanie odhlásit odhlásit-se
    odhlášení kijelentkezés deconectare odjava çıkış çıkış-yap oturumu-kapat αποσύνδεση
    выход выйти вийти вихід vyhod 退出 退出登录 注销 登出 ログアウト サインアウト 로그아웃
    đăng-xuất keluar ออกจากระบบ خروج تسجيل-الخروج התנתק התנתקות"""
)
# Verbs for a change, which seldom name anything else.
CHANGE_VERBS = vocabulary(
    """delete remove destroy erase trash untrash undelete purge revert rollback
    unwatch unfollow unlike unsubscribe upvote downvote vote-up vote-down unvote
    mark-read mark-as-read mark-all-read mark-unread markpatrolled unapprove unpublish deactivate
    add-to-cart add2cart add-cart add-to-basket add-to-bag add-to-wishlist add-to-compare
    add-to-favorites add-to-favourites remove-item remove-from-cart empty-cart clear-cart
    löschen loeschen entfernen zurücksetzen zuruecksetzen in-den-warenkorb
    supprimer effacer révoquer ajouter-au-panier eliminar borrar revertir
    añadir-al-carrito agregar-al-carrito excluir apagar remover adicionar-ao-carrinho
    elimina rimuovi cancella aggiungi-al-carrello verwijder verwijderen in-winkelwagen
    ta-bort radera slet slett poista usuń dodaj-do-koszyka do-koszyka smazat odstranit törlés
    șterge sil sepete-ekle διαγραφή удалить откатить в-корзину видалити udalit
    删除 刪除 加入购物车 加入購物車 回退 削除 カートに入れる カートに追加 삭제 xóa hapus حذف"""
)
# Verbs that also name pages: a guide to voting, a video to watch.
REACTION_VERBS = vocabulary(
    """vote like dislike watch follow subscribe
    abstimmen beobachten abonnieren voter suivre votar seguir vota stem głosuj
    голосовать следить подписаться 投票 点赞 关注 收藏"""
)
# These act only as a command's value, or after the number of what they act on.
WEAK_VERBS = vocabulary(
    """add approve reject accept decline confirm cancel undo restore reset clear publish activate
    enable disable toggle lock unlock ban unban block unblock hide unhide pin unpin flag unflag
    star unstar favorite favourite bookmark rate spam move merge duplicate clone reopen resolve
    save update send buy protect unprotect draftdel
    hinzufügen hinzufuegen ajouter añadir agregar adicionar aggiungi toevoegen dodaj добавить"""
)
# With a verb, these make a command (`delete-post`), where other words make a title.
OBJECTS = vocabulary(
    """do me my now all this confirm up down item post page comment user account file entry record
    row message thread topic product article attachment image photo session cart revision edit"""
)
CARTS = vocabulary(
    """cart basket bag wishlist warenkorb panier carrito carrinho carrello winkelwagen koszyk
    korzina корзина sepet"""
)
# Folders in which `logout` can only be the command.
ACCOUNT_FOLDERS = vocabulary(
    """user users account accounts my-account auth session sessions member members profile admin
    sso saml oauth oidc cas login site home index app portal customer identity security
    special spezial konto benutzer compte cuenta usuario"""
)
# Folders in which a number is a version or an article's, and a verb is a subject.
MANUAL_FOLDERS = vocabulary(
    "docs doc documentation manual reference help guide tutorial faq kb version chapter"
)

# These may also name a subject.
LOOSE_COMMAND_PARAMETERS = vocabulary("a operation cmd command function method mode event")
COMMAND_PARAMETERS = LOOSE_COMMAND_PARAMETERS | vocabulary(
    "action act do op task func sa aktion accion acao azione actie akcja"
)
# These say how to show a page, or which video, and never what to act on.
NON_SUBJECT_PARAMETERS = vocabulary("v video version view lang hl year tab")
# On a site that has a single script, their value is the page's path.
ROUTE_PARAMETERS = vocabulary("route r q page p view controller module")
CSRF_PARAMETER = re.compile(
    r".*(?:csrf|xsrf|nonce).*|sectok|sesskey|sesc|formkey|formhash|mypostkey|logout(?:key|hash)"
    r"|pauth|transientkey|(?:authenticity|atl|form|security|xf|logout|requestverification"
    r"|antiforgery|edit|action)token"
)
# With a random value, these are a CSRF token or a key. A token for the next page is neither.
SECRET_PARAMETER = re.compile(
    r"(?!.*(?:page|paging|next|prev|continu|cursor|skip|scroll|resumption)).*token|apikey"
)
DOWNLOAD_WORDS = vocabulary(
    "download downloads dl attachment attachments getfile pluginfile herunterladen télécharger"
)

# Merely opening these as a signed-in user leaves a trace: a draft, or a lock on a page.
TOOLS_WITH_EFFECTS = re.compile(
    r"/wp-admin/|/administrator/|^/admin/"  # WordPress, Joomla, and most others
    r"|[?&]reauth=1"  # WordPress ends the session
    r"|[?&]do=(?:edit|draft|recover|locked|admin|check)\b"  # DokuWiki
    r"|/bin/(?:edit|inline|lock)/"  # XWiki, Foswiki
    r"|/(?:editpage|createpage|createblogpost|resumedraft)\.action"  # Confluence
)


# Words that name a sign-in page, and those that do so only beside other evidence: `anmeldung` is
# also an enrolment, and `giriş` an introduction.
SIGN_IN = vocabulary(
    """login logon signin userlogin wp-login servicelogin anmelden einloggen connexion se-connecter
    iniciar-sesión entrar accedi inloggen logga-in zaloguj logowanie přihlášení
    вход войти 登录 ログイン 로그인"""
)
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


def path_keywords(path: str) -> list[str]:
    """Return each segment of the path as a keyword, without an ending such as `.php`."""
    return [keyword_of(SCRIPT_ENDING.sub("", segment)) for segment in path.split("/")]


def is_in_manual(path: str, by_any_word: bool = False) -> bool:
    """True below a folder such as `docs`, where a verb in a URL is usually a page's subject.

    `by_any_word` also counts `/api-reference/users`, but then `/help-desk/5` too.
    """
    return not MANUAL_FOLDERS.isdisjoint(
        words_of(path) if by_any_word else path_keywords(path)[:-1]
    )
