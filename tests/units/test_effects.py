import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.corpus.store.texts import LinkFlag
from sitesheaf.crawler.links.effects import Effect, effect_of, label_flag, without_tokens

SITE = "https://example.com"
TOKEN = "9f86d081884c7d659a2feaa0c55ad015"
ACTING = f"""
/logout /user/logout /accounts/logout/ /de/abmelden /auth/sign_out /Account/LogOff /logout.php
/d%C3%A9connexion /cerrar-sesion /wyloguj /выход /退出 /?logout /?logout=1 /ucp.php?mode=logout
/index.php?route=account/logout /index.php?r=site%2Flogout /index.php?task=user.logout
/index.php/Special:UserLogout /index.php/Spezial:Abmelden /wp-login.php?action=logout
/posts/12/delete /posts/delete/12 /delete?id=3 /deleteWidget.php?id=3 /delete_comment.php?c=4
/beitrag/7/loeschen /articles/7/supprimer /delete/backups /items?delete=5 /?aktion=löschen
/files/delete/report.pdf /doku.php?id=start&do=revert&rev=17 /index.php?title=A&action=rollback
/index.php?title=A&action=watch /index.php?title=A&action=markpatrolled&rcid=3
/delete?page=Backups /watch?topic=3
/vote?id=12&how=up /vote/12/up /answers/12/upvote /topic/12/watch /viewtopic.php?t=3&watch=topic
/comments/12/approve /unsubscribe?list=news /?add-to-cart=12 /cart/add/blue-mug /add-to-cart/3
/warenkorb/hinzufuegen?artikel=3 /index.php?action=notify;sesc={TOKEN} /x?csrf_token=a
/x?_wpnonce=ab12 /x?sectok={TOKEN} /x?authenticity_token=a /x?sesskey=a /x?{TOKEN}=1
/api.php?action=feedwatchlist&wltoken={TOKEN} /issues.atom?key={TOKEN}
/flag/it?token={TOKEN} /a.pdf?op=zap&csrf=1 /files?action=delete&file=a.pdf&token={TOKEN}
"""
EITHER = """
/reference/delete /docs/logout /docs/15/rollback /wiki/Vote /help/delete-account /api/remove.html
/watch?v=dQw4 /watch/12 /2024/05/vote /questions/123/delete-file /wp-admin/post-new.php
/doku.php?id=start&do=edit /docs/http?method=delete /wiki.php?page=Logout
"""
HARMLESS = f"""
/ /blog/how-to-delete-your-account /help/logging-out /blog/remove-stains /docs/sql-delete.html
/wiki/Deletion_policy /doku.php?id=delete /index.php?title=Logout /news/12 /list?page=2
/search?q=delete+a+file /list?pageToken={TOKEN} /jobs?annonce=12 /glossary?token=noun
/files/report.pdf?token={TOKEN} /download?id=3&token={TOKEN} /get/3?token={TOKEN}&expires=17
/?action=download&id=3&_wpnonce=ab12 /get?file=a.pdf&token={TOKEN} /forms/unsubscribe.pdf
/index.php?action=view&id=3 /civicrm/event?reset=1&id=3 /docs/add /about/update /list?like=0
/calendar?event=watch-party
"""


@pytest.mark.parametrize(
    ("paths", "expected"),
    [(ACTING, Effect.CERTAIN), (EITHER, Effect.POSSIBLE), (HARMLESS, Effect.NONE)],
    ids=["acting", "either", "harmless"],
)
def test_the_effect_of_a_url(paths, expected):
    assert [path for path in paths.split() if effect_of(SITE + path) is not expected] == []


@pytest.mark.parametrize(
    ("path", "labels", "expected"),
    [
        ("/x.php?k=5", ["Löschen"], Effect.CERTAIN),
        ("/x.php?k=5", ["Add to cart"], Effect.CERTAIN),
        ("/x.php?k=5", ["Add to cart", "Blue mug"], Effect.NONE),
        ("/bye", ["ログアウト"], Effect.POSSIBLE),
        ("/reference/delete", ["DELETE"], Effect.POSSIBLE),
        ("/doku.php?id=delete", ["delete"], Effect.POSSIBLE),
        ("/watch/12", ["Watch this page"], Effect.CERTAIN),
        ("/a?id=3", ["How to delete a page"], Effect.NONE),
    ],
)
def test_a_label_is_evidence(path, labels, expected):
    assert effect_of(SITE + path, label_flag(labels)) is expected


def test_a_button_acts_whatever_its_url():
    assert effect_of(f"{SITE}/posts/1", LinkFlag.BUTTON) is Effect.CERTAIN


@pytest.mark.parametrize("path", [path for path in ACTING.split() if TOKEN in path])
def test_a_redacted_link_has_no_token_and_still_acts(path):
    redacted = without_tokens(SITE + path)
    assert TOKEN not in redacted
    assert effect_of(redacted) is Effect.CERTAIN


@given(st.text(), st.sampled_from(["/", "/?", "/#/", "/a?token="]))
def test_redaction_keeps_the_effect_of_any_url(text, start):
    url = SITE + start + text
    assert effect_of(without_tokens(url)) is effect_of(url)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/api-reference/users?method=delete", Effect.POSSIBLE),
        ("/help-desk/5/delete", Effect.CERTAIN),
        ("/f/9?nonce=ab12cd34&exp=1700000000", Effect.NONE),
    ],
)
def test_manuals_and_signed_downloads_are_told_from_commands(path, expected):
    assert effect_of(SITE + path) is expected
