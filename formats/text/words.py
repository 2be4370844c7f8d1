"""Split labels and addresses into words, and know the verbs that command, in many languages."""

import re
import unicodedata
from functools import lru_cache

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
CHANGE_VERBS = SIGN_OUT | vocabulary(
    """delete del remove destroy erase flush clear restart reboot untrash undelete purge revert
    rollback unwatch unfollow unlike unsubscribe upvote downvote vote-up vote-down unvote
    mark-read mark-as-read mark-all-read mark-unread markpatrolled unapprove unpublish
    deactivate add-to-cart add2cart add-cart add-to-basket add-to-bag add-to-wishlist
    add-to-compare add-to-favorites add-to-favourites remove-item remove-from-cart empty-cart
    clear-cart löschen loeschen entfernen zurücksetzen zuruecksetzen in-den-warenkorb supprimer
    effacer révoquer ajouter-au-panier eliminar borrar revertir añadir-al-carrito
    agregar-al-carrito excluir apagar remover adicionar-ao-carrinho elimina rimuovi cancella
    aggiungi-al-carrello verwijder verwijderen in-winkelwagen ta-bort radera slet slett poista
    usuń dodaj-do-koszyka do-koszyka smazat odstranit törlés șterge sil sepete-ekle διαγραφή
    удалить откатить в-корзину видалити udalit 删除 刪除 加入购物车 加入購物車 回退 削除
    カートに入れる カートに追加 삭제 xóa hapus حذف"""
)
# Verbs that often open a title: "Vote on the harbour bill", "Trash collection".
TITLE_VERBS = vocabulary("vote watch trash new update restore stop like")
VERBS = (
    CHANGE_VERBS
    | TITLE_VERBS
    | vocabulary(
        """dislike follow subscribe migrate add create edit modify reply quote upload
    approve reject accept decline confirm cancel undo reset publish activate
    enable disable toggle lock unlock ban unban block unblock hide unhide pin unpin flag unflag
    star unstar favorite favourite bookmark spam move rename merge duplicate clone fork
    close reopen resolve assign mark save send resend buy protect unprotect
    retry sync revoke uninstall
    abstimmen beobachten abonnieren bearbeiten hinzufügen voter suivre ajouter modifier votar seguir
    añadir agregar editar adicionar vota aggiungi modifica toevoegen bewerken głosuj dodaj edytuj
    голосовать следить подписаться добавить править 投票 点赞 关注 收藏 编辑 編集"""
    )
)
