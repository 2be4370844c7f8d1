"""A format that we recognise and cannot read is refused by name, and never passes as text."""

import hashlib
import random
from base64 import encodebytes
from binascii import b2a_uu
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_BZIP2, ZIP_LZMA, ZipFile

import pytest

from sitesheaf.formats import ExtractionError, load
from sitesheaf.formats.office.binary.ole import ole_file
from support.documents import SAMPLES, zipped

NOISE = random.Random(1).randbytes(6000)
BASE64 = encodebytes(NOISE)
PEM = b"-----BEGIN CERTIFICATE-----\n%s-----END CERTIFICATE-----\n" % BASE64


def powerpoint_95():
    def entry(name):
        spelled = f"{name}\0".encode("utf-16-le")
        return spelled.ljust(64, b"\0") + bytes([len(spelled)])

    data = (SAMPLES / "shown" / "ppt-lists.ppt").read_bytes()
    return data.replace(entry("\x01CompObj"), entry("PersistentStorage Directory"))


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.ppt", powerpoint_95(), "PowerPoint 95"),
        ("a.ppt", ole_file("PP40", NOISE), "PowerPoint 4"),
        ("a.doc", b"\xdb\xa5\x2d\0" + NOISE, "Word 2"),
        ("a.doc", b"\xffWPC" + NOISE, "WordPerfect"),
        ("a.zip", b"7z\xbc\xaf\x27\x1c" + NOISE, "7z"),
        ("a.z01", b"PK\7\x08PK\3\4" + NOISE, "split zip"),
        ("a.zip", NOISE + b"PK\5\6\2\0\2\0" + bytes(14), "split zip"),
        ("a", b"Rar!\x1a\x07\x01\0" + NOISE, "rar"),
        ("a", b"!BDN1234SM" + NOISE, "pst"),
        ("Inbox.msf", b'// <!-- <mdb:mork:z v="1.4"/> -->\n< <(a=c)>', "Thunderbird"),
        ("a", b"\1\1\1\1\nFrom ada\nSubject: Fog\n\n" + BASE64, "MMDF"),
        ("a.pdf", b"%!PS-Adobe-3.0\n/Times findfont\n", "PostScript"),
        ("a.txt", b"begin 644 a.bin\n" + b2a_uu(NOISE[:45]) + b"`\nend\n", "uuencoded"),
        ("a.crt", PEM, "PEM"),
        ("a.pem", (b"# Issuer: Harbour\n" + PEM) * 3, "PEM"),
        ("a.txt", b"Bag Attributes\n    friendlyName: a\nsubject=CN = a\n" + PEM, "PEM"),
        ("a.txt", BASE64, "base64"),
        ("a.pages", zipped({"Index/Document.iwa": NOISE}), "iWork"),
        ("a", zipped({"[Content_Types].xml": "ms-visio", "visio/document.xml": ""}), "Visio"),
        ("a", ole_file("VisioDocument", NOISE), "Visio"),
        ("a.xml", b'<?xml version="1.0"?>\n<VisioDocument/>', "Visio"),
        ("a.s19", b"S00600004844521B\nS107000001020304EE\nS9030000FC\n", "Motorola"),
        ("a.iso", bytes(5000), "disk image"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_is_refused_by_name(name, data, expected):
    Path(name).write_bytes(data)
    with pytest.raises(ExtractionError, match=expected) as refusal:
        load(name)
    assert refusal.value.code == "unsupported_type"


@pytest.mark.parametrize(
    "text",
    [
        "MZ is the code of Mozambique.",
        "begin 100 metres from the quay\nand walk north",
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nThe quay is closed.",
        f"Install this certificate:\n\n{PEM.decode()}",
        f"# Certificates\n\nInstall this one.\n\n{PEM.decode()}",
        "\n".join(hashlib.sha256(bytes(n)).hexdigest() for n in range(20)),
        f"# Our certificate\n\n{PEM.decode()}\nInstall it before you sign in.",
        f"{BASE64.decode()}\nThat is the logo.",
        "S0140673620301835\nS0140673620302117\nS0092867420302294\n",
        "\n".join(
            f"/srv/Harbour/Office/Minutes/2024/Committee/Moorings/Approved/{7**n}" for n in range(9)
        ),
        "ID;Price\nB;12",
        "P1\n12 14 and more",
    ],
    ids=lambda text: text[:12],
)
def test_text_that_only_looks_like_one_is_read(text):
    Path("a.key").write_text(text)
    assert load("a.key").content == text


def test_an_encoded_file_inside_xml_is_left_out():
    data = b'<?xml version="1.0"?><book><p>Tides</p><binary>%s</binary></book>' % BASE64
    assert load(data).content == "Tides"


@pytest.mark.parametrize("method", [ZIP_BZIP2, ZIP_LZMA])
@pytest.mark.parametrize("kind", [None, "word"])
def test_a_document_is_not_unpacked_by_a_method_that_has_no_limit(method, kind, monkeypatch):
    with ZipFile(SAMPLES / "letter.docx") as old, ZipFile(file := BytesIO(), "w", method) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name))
    monkeypatch.setattr(ZipFile, "open", lambda *_: pytest.fail("A part was unpacked"))
    with pytest.raises(ExtractionError, match="packed in a way") as refusal:
        load(file.getvalue(), type=kind)
    assert refusal.value.code == "unsupported_type"
