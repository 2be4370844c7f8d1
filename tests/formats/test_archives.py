"""Zips, tars and mailboxes, and the attachments of PDFs."""

import bz2
import gzip
import lzma
import tarfile
import tracemalloc
from base64 import b64decode
from io import BytesIO
from pathlib import Path
from struct import pack
from zipfile import ZIP_BZIP2, ZIP_LZMA, ZipFile, ZipInfo
from zlib import crc32

import pypdfium2 as pdfium
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.formats import ExtractionError, Source, load
from sitesheaf.formats.containers import unpacking
from sitesheaf.formats.containers.members import SEPARATOR, Allowance, MemberNames
from sitesheaf.formats.containers.unpacking import members_of
from support.containers import mail, mailbox, tarred
from support.documents import SAMPLES, docx, saved, zipped

FILES = {"a.txt": b"Anchor", "x/bü.txt": b"Buoy"}
# `zip -P orchard`, with a.txt, which says "Anchor".
LOCKED = b64decode(
    "UEsDBAoACQAAAABfIl5LFP1gEgAAAAYAAAAFAAAAYS50eHQs75i2BlPTK/Olc4ss/+50DvJQSwcISxT9YBIAAAAG"
    "AAAAUEsBAh4DCgAJAAAAAF8iXksU/WASAAAABgAAAAUAAAAAAAAAAQAAAKSBAAAAAGEudHh0UEsFBgAAAAABAAEA"
    "MwAAAEUAAAAAAA=="
)


def unpacked(data, largest=1000, password=None):
    return list(members_of(Source(data), Allowance.of(len(data), largest), password))


@pytest.mark.parametrize("mode", ["zip", "w", "w:gz", "w:bz2", "w:xz"])
def test_an_archive_is_known_by_its_bytes_and_lists_its_members(mode):
    data = zipped(FILES) if mode == "zip" else tarred(FILES, mode)
    Path("download").write_bytes(data)
    for document in (load(data), load("download")):
        assert (document.type, document.members, document.warnings) == ("archive", [*FILES], [])
        assert document.content == "Members:\n\n- a.txt\n- x/bü.txt"
    assert {member.name: member.data for member in unpacked(data)} == FILES


@pytest.mark.parametrize(("ending", "module"), [("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file_is_an_archive_of_one(ending, module):
    Path(f"a.txt.{ending}").write_bytes(module.compress(b"Anchor"))
    assert load(f"a.txt.{ending}").members == ["a.txt"]


@pytest.mark.parametrize("data", [zipped(FILES), tarred(FILES)], ids=["zip", "tgz"])
def test_an_archive_that_is_gzipped_once_more_gives_its_members(data):
    assert {member.name: member.data for member in unpacked(gzip.compress(data))} == FILES


def test_a_document_that_is_called_zip_is_still_a_document():
    Path("a.zip").write_bytes(docx("<w:p><w:r><w:t>Anchor</w:t></w:r></w:p>"))
    assert load("a.zip").content == "Anchor"


def test_a_cut_zip_is_not_taken_for_a_zip_inside_it():
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("inner.zip", zipped(FILES))
        archive.writestr("b.txt", "Buoy" * 100)
    with pytest.raises(ExtractionError, match="cut short"):
        load(file.getvalue()[:-300])


@pytest.mark.parametrize("length", [700, 1024, 1100, 2048])
def test_a_tar_that_is_cut_anywhere_fails(length):
    with pytest.raises(ExtractionError, match="cut short"):
        unpacked(tarred({"a.txt": "a" * 500, "b.txt": "b"}, "w")[:length])


def test_a_tar_with_a_blanked_header_or_a_wrong_checksum_fails():
    files = FILES | {"c.txt": b"Cleat"}
    plain = tarred(files, "w", format=tarfile.GNU_FORMAT)
    with pytest.raises(ExtractionError, match="stretch of zeros"):
        unpacked(plain[:1024] + bytes(1024) + plain[2048:])
    with pytest.raises(ExtractionError, match="CRC"):
        unpacked(gzip.compress(plain, 0).replace(b"Cleat", b"Cleaf"))


def test_a_damaged_member_of_a_zip_fails_alone():
    with ZipFile(file := BytesIO(), "w") as archive:
        for name, data in FILES.items():
            archive.writestr(name, data)
    broken, whole = unpacked(file.getvalue().replace(b"Anchor", b"Anchov"))
    assert (broken.error.code, whole.data) == ("corrupt", b"Buoy")


@pytest.mark.parametrize("method", [ZIP_BZIP2, ZIP_LZMA])
def test_a_member_that_understates_its_size_is_not_unpacked_whole(method):
    with ZipFile(file := BytesIO(), "w", method) as archive:
        archive.writestr("a.txt", b"Anchor" * 99)
        archive.writestr("b.txt", b"ab" * 500_000 + bytes(20_000_000))
        archive.filelist[1].file_size = 10
    tracemalloc.start()
    whole, bomb = unpacked(file.getvalue())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (whole.data, bomb.error.code) == (b"Anchor" * 99, "corrupt")
    assert peak < 15_000_000


@pytest.mark.parametrize(
    ("password", "expected"),
    [(None, "Pass its password"), ("pear", "is wrong"), ("orchard", "Anchor")],
)
def test_an_encrypted_member_opens_with_the_password(password, expected):
    (member,) = unpacked(LOCKED, password=password)
    assert expected in (member.error.message if member.error else member.data.decode())


@pytest.mark.parametrize(
    "saved_as",
    [
        lambda data: data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.rstrip(),
        lambda data: data.replace(b"\n>From ", b"\nFrom "),
        lambda data: data.replace(b"From ada@example.org Sat", b"From ada at example.org  Sat"),
        lambda data: data.replace(b"ada@example.org Sat Mar  9 10:30:00 2024", b"\r"),
        gzip.compress,
    ],
)
def test_a_mailbox_splits_into_its_messages_however_it_was_saved(saved_as):
    body = "Hours:\n\nFrom Monday 10:30 until noon\nwe are open."
    members = unpacked(saved_as(mailbox(mail("Hours", body), mail("Fog"), mail("Fog"))))
    assert [member.name for member in members] == [
        "hours@example.org.eml",
        "fog@example.org.eml",
        "fog@example.org (2).eml",
    ]
    assert load(members[0].data).content.endswith(body)
    assert members[1].data.split() == members[2].data.split()


def test_a_mailbox_splits_wherever_its_pieces_end(monkeypatch):
    data = mailbox(*(mail(f"Berth {n}", "Quay. " * 40 * n) for n in range(9)))
    expected = unpacked(data, largest=10_000)
    assert [member.name for member in expected] == [f"berth{n}@example.org.eml" for n in range(9)]
    for size in (1, 7, 333):
        monkeypatch.setattr(unpacking, "_PIECE_SIZE", size)
        assert unpacked(data, largest=10_000) == expected


def test_a_message_that_thunderbird_has_deleted_is_no_member():
    messages = [mail("Hours"), mail("Fog"), mail("Tides")]
    for message, status in zip(messages, ("0009", "0001", "100b"), strict=True):
        message["X-Mozilla-Status"] = status
    assert [member.name for member in unpacked(mailbox(*messages))] == ["fog@example.org.eml"]


def test_a_file_that_is_called_a_mail_is_a_mailbox_only_if_it_holds_several():
    Path("one.eml").write_bytes(mailbox(mail("Hours")))
    Path("two.eml").write_bytes(mailbox(mail("Hours"), mail("Fog")))
    assert (load("one.eml").type, len(load("two.eml").members)) == ("mail", 2)


def test_a_message_without_an_id_keeps_its_name_when_it_moves():
    messages = [mail("Hours"), mail("Fog")]
    for message in messages:
        del message["Message-ID"]
    names = [member.name for member in unpacked(mailbox(*messages))]
    assert [member.name for member in unpacked(mailbox(*messages[::-1]))] == names[::-1]


def test_a_tar_is_refused_before_it_unpacks_to_too_much():
    with pytest.raises(ExtractionError, match="holds over 10,000 files"):
        load(tarred({str(number): "" for number in range(10_001)}))


@pytest.mark.parametrize("form", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
@pytest.mark.parametrize("first", [{}, FILES])
def test_a_tars_endless_header_is_not_loaded(form, first):
    with pytest.raises(ExtractionError, match="a header is over 1,000,000 bytes"):
        load(tarred(first | {"a" * 2_000_000: "Anchor"}, format=form))
    (member,) = unpacked(tarred({"a" * 900: "b" * 3_000_000}, format=form), largest=10**7)
    assert (member.name, len(member.data)) == ("a" * 900, 3_000_000)


@given(st.lists(st.text("a.!/\\ (2)\n", max_size=6), max_size=12))
def test_names_differ_and_never_hold_the_separator(stated):
    names = list(map(MemberNames().add, stated))
    assert len(set(names)) == len(stated)
    assert all(name.isprintable() and name and SEPARATOR not in name for name in names)


def test_a_pdf_lists_its_attachments_after_its_own_text():
    pdf = pdfium.PdfDocument(SAMPLES / "arabic.pdf")
    for name in ("invoice.xml", "Press.joboptions"):
        pdf.new_attachment(name).set_data(b"<total>12</total>")
    document = load(saved(pdf))
    own = load(SAMPLES / "arabic.pdf").content
    assert document.content == f"{own}\n\nAttachments:\n\n- invoice.xml"
    assert [member.data for member in document.attachments] == [b"<total>12</total>"]


def test_a_pdfs_attachments_are_unpacked_only_up_to_the_limit(monkeypatch):
    monkeypatch.setattr("sitesheaf.formats.containers.members._LEAST_BYTES", 2500)
    pdf = pdfium.PdfDocument(SAMPLES / "arabic.pdf")
    for name in "abcd":
        pdf.new_attachment(name).set_data(bytes(1000))
    found = [
        (len(each.data), each.error and each.error.code) for each in load(saved(pdf)).attachments
    ]
    assert found == [(1000, None), (1000, None), (0, "too_large"), (0, "too_large")]


def test_an_attachment_that_is_named_as_by_pdfattach_is_read():
    pdf = pdfium.PdfDocument(SAMPLES / "arabic.pdf")
    pdf.new_attachment("a.txt").set_data(b"Anchor")
    data = saved(pdf)
    assert data.count(b"/F(a.txt)") == 1
    (member,) = load(data.replace(b"/F(a.txt)", b"/X(a.txt)")).attachments
    assert (member.name, member.data, member.error) == ("a.txt", b"Anchor", None)


def test_the_names_in_an_incremental_tar_do_not_start_with_a_time():
    data = bytearray(tarred(FILES, "w", format=tarfile.GNU_FORMAT))
    for start in (0, 1024):
        data[start + 345 : start + 369] = b"15316653315\0" * 2
        data[start + 148 : start + 156] = b" " * 8
        data[start + 148 : start + 155] = b"%06o\0" % sum(data[start : start + 512])
    assert load(bytes(data)).members == [*FILES]


def test_a_name_in_a_tar_that_is_not_utf_8_keeps_its_letters():
    files = {"bü.txt": "Buoy", "bö.txt": "Boat"}
    assert load(tarred(files, format=tarfile.GNU_FORMAT, encoding="latin-1")).members == [*files]


@pytest.mark.parametrize(
    ("stored", "checked", "expected"),
    [
        ("Договор.txt".encode("cp866"), "Договор.txt".encode("cp866"), "Договор.txt"),
        (b"renamed.txt", "Договор.txt".encode("cp866"), "renamed.txt"),
        ("Gebühr.txt".encode("cp437"), b"", "Gebühr.txt"),
        ("見積表.txt".encode("cp932"), b"", "î⌐É╧ò%5C.txt"),
    ],
)
def test_a_name_in_a_zip_that_is_not_utf_8(stored, checked, expected):
    info, added = ZipInfo("x" * len(stored)), "Договор.txt".encode()
    info.extra = pack("<HHBI", 0x7075, 5 + len(added), 1, crc32(checked)) + added
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr(info, "Anchor")
    (member,) = unpacked(file.getvalue().replace(info.filename.encode(), stored))
    assert (member.name, member.data) == (expected, b"Anchor")


def test_a_zip_that_was_split_into_one_piece_is_read():
    (file := BytesIO()).write(b"PK\7\x08")
    with ZipFile(file, "w") as archive:
        archive.writestr("a.txt", "Anchor")
    assert [member.data for member in unpacked(file.getvalue())] == [b"Anchor"]
