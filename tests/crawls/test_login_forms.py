"""A password form is sent as a browser sends it."""

import json
from email import message_from_bytes

import pytest

from support.command import crawl
from support.server import Reply, page

FIELDS = "<input name=user><input type=password name=pw>"
ROWS = "<tr><td><input name=user></td></tr><tr><td><input type=password name=pw></td></tr>"
TYPED = "user=ada&pw=hush"
FORMS = {
    "in a table": (
        f"<table><form><input type=hidden name=t value=1>{ROWS}</form></table><input name=q>",
        f"t=1&{TYPED}",
    ),
    "closed early": (
        f"<div><form></div>{FIELDS}<script>'</form>'</script><input name=a></form>",
        f"{TYPED}&a=",
    ),
    "owned by id": (
        f"<input form=in name=a><form id=in>{FIELDS}<input form=other name=b></form>",
        f"a=&{TYPED}",
    ),
    "hidden decoy": (
        f'<form><p style="display: none"><input type=password name=pw2></p>{FIELDS}</form>',
        f"pw2=&{TYPED}",
    ),
    "decoy by class": (
        f"<form>{FIELDS}<input type=password name=trap class=x></form>",
        f"{TYPED}&trap=",
    ),
    "password shown later": (
        "<form><input name=user><input hidden type=password name=pw></form>",
        TYPED,
    ),
    "image": (
        f"<form>{FIELDS}<input type=image name=go><button name=cancel>Cancel</button></form>",
        f"{TYPED}&go.x=0&go.y=0",
    ),
    "nameless image": (f"<form><input type=image>{FIELDS}</form>", f"x=0&y=0&{TYPED}"),
    "button without a label": (
        f"<form>{FIELDS}<input type=submit name=go></form>",
        f"{TYPED}&go=Submit",
    ),
    "other controls": (
        f"<form>{FIELDS}<input type=hidden name=_charset_><input type=file name=f>"
        "<textarea name=t dirname=d>a\nb</textarea><fieldset disabled><input name=no></fieldset>"
        "<template><input name=never></template></form>",
        f"{TYPED}&_charset_=UTF-8&f=&t=a%0D%0Ab&d=ltr",
    ),
    "plain text": (
        f"<form>{FIELDS}<button formenctype=text/plain></form>",
        "user=ada\r\npw=hush\r\n",
    ),
}


def signs_in(serve, door, password="hush", landing="<p>Welcome"):
    site = serve({"/door": lambda seen: landing if seen.body else door, "/": page("For members")})
    login = {"url": site.url("/door"), "fields": {"user": "ada", "pw": password}}
    done = crawl("fetch", url=site.url(), login=json.dumps(login))
    return done, next((seen for seen in site.requests if seen.body), None)


@pytest.mark.parametrize("kind", FORMS)
def test_a_form_sends_what_a_browser_would(serve, kind):
    markup, body = FORMS[kind]
    done, post = signs_in(serve, markup)
    assert (done.status, post.body.decode()) == (0, body)


@pytest.mark.parametrize(
    ("charset", "accepted", "password", "sent"),
    [
        ("windows-874", "", "ก€é", "%A1%80%26%23233%3B"),
        ("x-mac-cyrillic", "", "Я", "%9F"),
        ("iso-8859-8-i", "", "א", "%E0"),
        ("shift_jis", "", "①", "%87%40"),
        ("utf-8", "unknown tis-620 utf-8", "ก", "%A1"),
        ("windows-1252", "utf-16", "é", "%C3%A9"),
    ],
)
def test_a_form_is_sent_in_its_encoding(serve, charset, accepted, password, sent):
    markup = f'<form accept-charset="{accepted}">{FIELDS}</form>'
    done, post = signs_in(serve, Reply(markup, type=f"text/html; charset={charset}"), password)
    assert (done.status, post.body.decode()) == (0, f"user=ada&pw={sent}")


def test_a_multipart_form_is_sent_in_parts(serve):
    markup = f"<form enctype=Multipart/Form-Data>{FIELDS}<input type=file name='a\"b'></form>"
    done, post = signs_in(serve, markup, "hüsh")
    message = message_from_bytes(post.headers.as_bytes() + post.body)
    parts = [
        (part["Content-Disposition"], part.get_payload(decode=True))
        for part in message.get_payload()
    ]
    assert (done.status, message.defects) == (0, [])
    assert parts == [
        ('form-data; name="user"', b"ada"),
        ('form-data; name="pw"', "hüsh".encode()),
        ('form-data; name="a%22b"; filename=""', b""),
    ]


def test_a_form_that_sets_a_password_is_not_one_to_sign_in_with(serve):
    change = f"<form>{FIELDS}<input type=password name=pw_confirmation></form>"
    done, post = signs_in(serve, change)
    assert post is None
    assert "has no password form" in done.stderr
    assert signs_in(serve, f"<form>{FIELDS}</form>", landing=change)[0].status == 0


@pytest.mark.parametrize("kind", ["in a table", "hidden decoy", "decoy by class"])
def test_a_wrong_password_is_noticed_in_any_form(serve, kind):
    done, _ = signs_in(serve, FORMS[kind][0], landing=FORMS[kind][0])
    assert "did not accept" in done.stderr
