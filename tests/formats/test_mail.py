"""Mail in MIME and in Outlook's format, and saved pages in MHTML."""

import codecs
import plistlib
from base64 import b64encode, encodebytes
from datetime import UTC, datetime
from email.message import EmailMessage
from pathlib import Path

import msgforge
import pytest
from PIL import Image

from sitesheaf.formats import ExtractionError, load
from support.containers import mail
from support.documents import saved

HEADERS = "From: Ada Reed <ada@example.org>\nTo: crew@example.org\nDate: 2024-03-09 10:30+01:00\n"
LOGO = saved(Image.new("RGB", (120, 40)), "PNG")
SCREENSHOT = saved(Image.new("RGB", (1200, 800)), "PNG")


def read(data, name="letter.eml", **options):
    Path(name).write_bytes(data if isinstance(data, bytes) else data.as_bytes())
    return load(name, **options)


@pytest.mark.parametrize("name", ["a.eml", "a.txt", "1709976600.M1P2.host", "a.doc"])
def test_a_mail_gives_its_headers_and_then_its_body(name):
    document = read(mail("Crème order", "Each costs 9 €.\nCash only.\n\nAda"), name)
    assert document.type == "mail"
    assert (
        document.content == f"{HEADERS}Subject: Crème order\n\nEach costs 9 €.\nCash only.\n\nAda"
    )
    properties = document.properties
    assert (properties["title"], properties["author"]) == ("Crème order", "Ada Reed")
    assert properties["publish_at"] == datetime(2024, 3, 9, 9, 30, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("sender", "expected"),
    [
        ("=?utf-8?q?M=C3=BCller=2C_Hans?= <h@example.org>", "Müller, Hans"),
        ('"Reed, Ada" <ada@example.org>', "Reed, Ada"),
        ("ada@example.org (Ada Reed)", "Ada Reed"),
        ("<ada@example.org>", "ada@example.org"),
    ],
)
def test_the_author_is_the_senders_whole_name(sender, expected):
    assert read(f"From: {sender}\n\nYes".encode()).properties["author"] == expected


def test_a_memo_with_a_heading_like_a_mails_stays_text():
    memo = b"From: Ada\nTo: All\nReceived: 3 March\nSubject: Keys\n\nReturn them."
    assert read(memo, "memo.txt").type == "text"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<table><tr><td>Berth<td>12<tr><td>Quay<td>7</table>", "Berth\t12\nQuay\t7"),
        ("<head><title>x</title></head><p>&nbsp;</p>", "Berth 12, quay 7"),
        ("<style>p {margin: 0}</style><!--[if mso]>96<![endif]--><img src=a>", "Berth 12, quay 7"),
    ],
)
def test_the_body_is_read_once_in_its_richest_form_that_has_text(html, expected):
    message = mail("Fees", "Berth 12, quay 7")
    message.add_alternative(html, subtype="html")
    message.add_alternative("BEGIN:VCALENDAR", subtype="calendar")
    document = read(message, keep="main", content_selector="#absent")
    assert (document.content.partition("\n\n")[2], document.members) == (expected, [])


def test_a_plain_body_stays_text_in_markdown():
    content = read(mail("Hi", "<script>x</script> ![a](b)"), format="markdown").content
    assert "<script>" not in content.replace("\\<", "")
    assert "![a](b)" not in content


def test_logos_and_signatures_are_no_members_but_a_screenshot_is():
    message = mail("Fault")
    pictures = {"logo": LOGO, "wide-logo": SCREENSHOT, "shot": SCREENSHOT}
    html = '<p>See:<img src="cid:shot"><img src="cid:logo"><img width=90 src="cid:wide-logo">'
    message.add_alternative(html, subtype="html")
    for name, data in pictures.items():
        message.get_payload()[1].add_related(
            data, "image", "png", cid=f"<{name}>", filename=f"{name}.png"
        )
    message.add_attachment(LOGO, "image", "png", filename="stamp.png")
    message.add_attachment(LOGO, "image", "png", filename="image001.png")
    message.add_attachment(b"0", "application", "pkcs7-signature", filename="smime.p7s")
    document = read(message)
    assert document.members == ["shot.png", "stamp.png"]
    assert document.content.endswith("Attachments:\n\n- shot.png\n- stamp.png")


def test_attachments_get_names_that_differ_and_a_forwarded_mail_is_one():
    message = mail("Papers", attachments={"Gebühren.txt": "One"})
    message.add_attachment("Two", filename="Gebühren.txt")
    message.add_attachment(mail("Fog/mist", "Visibility is low."))
    document = read(message)
    assert document.members == ["Gebühren.txt", "Gebühren (2).txt", "Fog mist.eml"]
    assert "Visibility" not in document.content
    assert load(document.attachments[2].data).content.endswith("Visibility is low.")


def test_a_forwarded_mail_in_base64_is_a_member():
    raw = mail("Papers", attachments={"Fog.eml": mail("Fog", "Low").as_bytes()}).as_bytes()
    (member,) = read(raw.replace(b"application/octet-stream", b"message/rfc822")).attachments
    assert (member.name, load(member.data).content) == ("Fog.eml", f"{HEADERS}Subject: Fog\n\nLow")


def test_a_forwarded_mail_that_is_damaged_fails_alone():
    message = mail("Papers", "Read this.")
    message.add_attachment(mail("Fog", "Low"))
    broken = b"Content-Type: multipart/mixed; boundary=absent\nSubject: Fog"
    document = read(message.as_bytes().replace(b"Subject: Fog", broken).replace(b"Low", b"L\xe9w"))
    assert "Read this." in document.content
    assert [(each.name, each.error.code) for each in document.attachments] == [
        ("message.eml", "corrupt")
    ]


def test_a_forwarded_mail_whose_subject_starts_with_a_dot_is_no_hidden_file():
    message = mail("Papers")
    message.add_attachment(mail(".NET licences"))
    assert read(message).members == ["_NET licences.eml"]


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (
            "Subject: Причал\nContent-Type: text/plain; charset=koi8-r\n\nДа".encode("koi8-r"),
            "Причал\n\nДа",
        ),
        ("Subject: Café\n\nCrème".encode(), "Café\n\nCrème"),
        (b"Subject: =?utf-8?q?Caf=C3?=\n =?utf-8?q?=A9?= menu\n\nYes", "Café menu\n\nYes"),
        ("\ufeffSubject: Café\r\n\r\nCrème".encode("utf-16-le"), "Café\n\nCrème"),
        (b"Content-Transfer-Encoding: Base64 \n\nQ3LDqG1l \n", "Crème"),
        (b"Content-Transfer-Encoding: quoted-printable \n\nCr=C3=A8= \t\nme", "Crème"),
        (b"Subject: =?x-none?q?Quay?=\nFrom: <>:;\nDate: never\n\nYes", "Quay\n\nYes"),
        (
            b"Subject: A\nContent-Type: text/plain; format=flowed\n\nOne \nline.\n-- \nAda",
            "One line.\n-- \nAda",
        ),
    ],
)
def test_mail_as_old_programs_write_it(raw, expected):
    assert read(raw).content.endswith(expected)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_header_that_is_wrapped_without_a_space_does_not_end_the_headers(ending):
    raw = mail("Order of rope", attachments={"a.bin": LOGO}).as_bytes()
    document = read(raw.replace(b"Order of", b"Order\nof").replace(b"\n", ending))
    assert document.content == (
        f"{HEADERS}Subject: Order of rope\n\nSee you at the quay.\n\nAttachments:\n\n- a.bin"
    )


def test_an_endless_header_is_cut():
    words, semicolons = b"=?utf-8?q?abc?= " * 100_000, b";" * 100_000
    document = read(b'Subject: %b\nContent-Type: text/plain; a="%b\n\nYes' % (words, semicolons))
    assert document.content == f"Subject: {'abc' * 6250}\n\nYes"


def test_a_mail_whose_parts_cannot_be_found_is_not_passed_on_raw():
    raw = mail("Order", attachments={"a.bin": LOGO}).as_bytes().replace(b'="between', b'="other')
    with pytest.raises(ExtractionError, match="boundary"):
        read(raw)


@pytest.mark.parametrize(
    "saved_as", [lambda raw: b"Saved today\n\n" + raw, lambda raw: raw.replace(b"\n", b"\r\r\n")]
)
def test_a_mail_under_a_title_or_with_doubled_returns_is_not_passed_on_raw(saved_as):
    raw = mail("Order", attachments={"a.bin": LOGO}).as_bytes()
    assert read(saved_as(raw)).content == read(raw).content


def test_the_base64_of_a_mail_that_is_quoted_raw_is_no_text():
    opening = b"From: daemon@example.org\n\nIt failed:\n\n"
    content = read(opening + mail("Order", attachments={"a.bin": LOGO}).as_bytes()).content
    assert "See you at the quay." in content
    assert not any(line in content for line in encodebytes(LOGO).decode().split())


def test_an_encrypted_mail_gives_its_headers_and_a_warning():
    message = mail("Pay")
    message.set_content(b"0" * 99, "application", "pkcs7-mime", filename="smime.p7m")
    document = read(message)
    assert (document.content, document.members) == (f"{HEADERS}Subject: Pay", [])
    assert "S/MIME" in document.warnings[0]


def test_what_is_encoded_within_a_plain_body_is_not_its_text():
    file = codecs.encode(b"Anchor", "uu").decode().replace("<data>", "a.txt")
    armour = "-----BEGIN PGP {0}-----\nVersion: 2\n\nhQEMA1x9\n=abcd\n-----END PGP {0}-----\n"
    signed = read(mail("Pay", f"Crème\n\n{file}\nAda\n{armour.format('SIGNATURE')}"))
    assert signed.content == f"{HEADERS}Subject: Pay\n\nCrème\n\nAda\n\nAttachments:\n\n- a.txt"
    assert (signed.attachments[0].data, signed.warnings) == (b"Anchor", [])
    sealed = read(mail("Pay", armour.format("MESSAGE")))
    assert sealed.content == f"{HEADERS}Subject: Pay"
    assert "PGP" in sealed.warnings[0]


@pytest.mark.parametrize(
    "body", [{"text_body": "Été at 9 €"}, {"html_body": "<p>Été at 9 €<img src='cid:l'>"}]
)
def test_an_outlook_message_reads_like_any_mail(body):
    message = msgforge.Message(
        subject="Crème order",
        to=[("crew@example.org", "Reed, Ben")],
        cc=["office@example.org"],
        sender=("ada@example.org", "Ada Reed"),
        **body,
    )
    message.attach_bytes("Gebühren.txt", b"Twelve")
    message.attach_bytes("logo.png", LOGO, content_id="l")
    document = read(message.as_bytes(), "a.msg")
    assert document.content == (
        'From: Ada Reed <ada@example.org>\nTo: "Reed, Ben" <crew@example.org>\n'
        "Cc: office@example.org\nSubject: Crème order\n\nÉté at 9 €\n\n"
        "Attachments:\n\n- Gebühren.txt"
    )
    assert document.attachments[0].data == b"Twelve"


@pytest.mark.parametrize("name", ["page.mhtml", "page.doc", "page"])
def test_a_saved_page_is_read_as_the_page_that_it_is(name):
    message = EmailMessage()
    message["Subject"], message["Message-ID"] = "Exported", "<1@wiki>"
    location = ["Content-Location: https://example.org/a/"]
    html = "<title>Tides</title><h1>Café</h1><a href=b>More</a>"
    message.set_content(html, "html", "iso-8859-1", cte="quoted-printable", headers=location)
    message.add_related(LOGO, "image", "png")
    message.add_related("<p>In a frame", "html")
    document = read(message, name, format="markdown")
    assert (document.type, document.properties["title"]) == ("webarchive", "Tides")
    assert document.content == "# Café\n\n[More](https://example.org/a/b)\n\nIn a frame"
    assert (document.members, document.links) == ([], [])
    assert b64encode(LOGO).decode()[:20] not in document.content


@pytest.mark.parametrize(
    ("more", "body", "expected"),
    [
        ("", "> On the \n> ninth? \nNo, the \ntenth.", "> On the ninth? \nNo, the tenth."),
        ("", ">> Fog \n> Mist \n>\n> Rain", ">> Fog \n> Mist \n>\n> Rain"),
        ("", "Go.\n From noon \n on. \n-- \nAda", "Go.\nFrom noon on. \n-- \nAda"),
        ("; delsp=yes", "> Har \n> bour  \n> fees", "> Harbour fees"),
    ],
)
def test_flowed_lines_are_joined_only_within_one_level_of_quoting(more, body, expected):
    raw = f"Content-Type: text/plain; format=flowed{more}\n\n{body}"
    assert read(raw.encode()).content == expected


@pytest.mark.parametrize(
    ("charset", "text"),
    [("unicode-1-1-utf-7", "Grüße"), ("iso-2022-kr", "회의"), ("ibm850", "Søndag")],
)
def test_a_charset_that_only_mail_uses(charset, text):
    data = text.encode(charset)
    subject = f"=?{charset.upper()}?B?{b64encode(data).decode()}?="
    headers = f"Subject: {subject}\nContent-Type: text/plain; charset={charset}\n\n"
    assert read(headers.encode() + data).content == f"Subject: {text}\n\n{text}"


@pytest.mark.parametrize(
    "kind", ["delivery-status", "global-delivery-status", "disposition-notification"]
)
def test_a_bounce_or_a_receipt_says_whom_it_concerns_and_why(kind):
    fields = "Reporting-MTA: dns; mx\n\nFinal-Recipient: rfc822; jörg@example.org\nStatus: 5.1.1"
    raw = (
        "Content-Type: multipart/report; boundary=B\n\n--B\n\nIt failed.\n"
        f"--B\nContent-Type: message/{kind}\n\n{fields}\n\n--B--\n"
    )
    document = read(raw.encode())
    assert (document.content, document.members) == (f"It failed.\n\n{fields}", [])


def test_a_binary_patch_is_no_text():
    opening = "Add the logo\n\nGIT binary patch"
    patch = "literal 6\nNcmZQzWMXDv0RR9G00jU5\n\nliteral 0\nHcmV?d00001\n\n"
    content = read(mail("Logo", f"{opening}\n{patch}-- \n2.39")).content
    assert content.endswith(f"{opening}\n\n-- \n2.39")


def test_words_that_resemble_a_binary_patch_are_text():
    body = "Teams:\ndelta 4\nMonday\nFriday\n\nBye"
    assert read(mail("Shifts", body)).content.endswith(body)


def test_a_mail_that_carries_a_piece_of_a_split_one_keeps_its_text():
    raw = b"Content-Type: multipart/mixed; boundary=B\n\n--B\n\nHello\n--B\n"
    raw += b"Content-Type: message/partial; number=1; id=a\n\nSubject: Logo\n\nabc\n--B--\n"
    document = read(raw)
    assert (document.content.startswith("Hello"), len(document.attachments)) == (True, 1)


def test_a_piece_of_a_split_mail_is_refused_by_name():
    with pytest.raises(ExtractionError, match="split") as refusal:
        read(b"Content-Type: message/partial; number=3; id=a\n\n" + encodebytes(LOGO))
    assert refusal.value.code == "unsupported_type"


@pytest.mark.parametrize("name", ["12.emlx", "12"])
@pytest.mark.parametrize("attachments", [{}, {"a.bin": LOGO}])
def test_a_message_of_apple_mail_reads_like_any_mail(name, attachments):
    raw = mail("Order", attachments=attachments).as_bytes()
    emlx = b"%-10d\n%b%b" % (len(raw), raw, plistlib.dumps({"flags": 1}))
    assert read(emlx, name).content == read(raw).content


@pytest.mark.parametrize(
    "headers",
    [b"ARC-Seal: b=%b\nMIME-Version: 1.0\n" % (b"\n abcdefgh" * 900), b""],
    ids=["sealed", "bare"],
)
def test_a_mail_in_a_maildir_is_known_whatever_headers_it_starts_with(headers):
    raw = headers + b"Subject: Menu\nContent-Transfer-Encoding: base64\n\nQ3LDqG1l\n"
    assert read(raw, "1709976600.M1P2.host").content == "Subject: Menu\n\nCrème"


def test_a_bounces_fields_in_base64_are_decoded():
    headers = b"Content-Type: message/global-delivery-status\nContent-Transfer-Encoding: base64\n\n"
    fields = "Final-Recipient: jörg@example.org\n\nStatus: 5.1.1"
    assert read(headers + encodebytes(fields.encode())).content == fields


def test_a_file_that_uuencode_wrote_in_base64_is_a_member():
    document = read(mail("Pay", "See:\nbegin-base64 644 a.txt\nQW5jaG9ycw==\n====\n"))
    assert document.content.endswith("Pay\n\nSee:\n\nAttachments:\n\n- a.txt")
    assert document.attachments[0].data == b"Anchors"
