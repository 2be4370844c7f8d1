"""The members of archives, mailboxes, mail and PDFs as records, night after night."""

import csv
import gzip
import os
import resource
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pypdfium2 as pdfium
import pytest

from support.command import code, crawl, crawl_words, sitesheaf, start, wait_until
from support.containers import as_bytes, mail, mailbox, tarred
from support.documents import SAMPLES, saved, zipped
from support.server import Reply, page, redirect

ORDER = "inbox.mbox!/order@example.org.eml"


def write(files):
    for name, content in files.items():
        Path("drive", name).parent.mkdir(parents=True, exist_ok=True)
        Path("drive", name).write_bytes(as_bytes(content))


def night(*flags, **arguments):
    return crawl("files", *flags, path="drive", state="state", **arguments)


def by_name(done, top="/drive/"):
    return {item["source"].partition(top)[2]: item for item in done.items}


def changes(done, top="/drive/"):
    found = {name: item["change"] for name, item in by_name(done, top).items()}
    return {name: change for name, change in found.items() if change != "unchanged"}


def opened(done):
    return "'extraction/opened'" in done.stderr


def by_git(members):
    return tarred(members, pax_headers={"comment": "c0ffee12" * 5})


def with_stats(**arguments):
    return night("-s", "LOG_LEVEL=INFO", "-s", "STATS_DUMP=1", **arguments)


def test_a_zip_in_a_mail_in_a_mailbox_is_kept_current_over_three_nights():
    def inbox(terms, *others):
        return mailbox(mail("Order", attachments={"terms.zip": zipped(terms)}), *others)

    terms = {"terms.txt": "Pay within 30 days.", "fees/2024.csv": "berth,fee\nA,12"}
    write({"inbox.mbox": inbox(terms, mail("Tides", "From noon the tide is high."))})
    first = by_name(night())
    assert {name: item["type"] for name, item in first.items()} == {
        "inbox.mbox": "archive",
        ORDER: "mail",
        f"{ORDER}!/terms.zip": "archive",
        f"{ORDER}!/terms.zip!/terms.txt": "text",
        f"{ORDER}!/terms.zip!/fees/2024.csv": "csv",
        "inbox.mbox!/tides@example.org.eml": "mail",
    }
    member = first[f"{ORDER}!/terms.zip!/terms.txt"]
    assert member["content"] == "Pay within 30 days."
    assert member["container"] == first[f"{ORDER}!/terms.zip"]["source"]
    assert member["file_path"] == first["inbox.mbox"]["source"]
    assert first["inbox.mbox"]["container"] is None
    assert "\nFrom noon the tide" in first["inbox.mbox!/tides@example.org.eml"]["content"]

    terms["terms.txt"] = "Pay within 14 days."
    write({"inbox.mbox": inbox(terms, mail("Tides", "From noon the tide is high."), mail("Fog"))})
    assert changes(night()) == {
        f"{ORDER}!/terms.zip!/terms.txt": "changed",
        "inbox.mbox!/fog@example.org.eml": "new",
    }

    del terms["fees/2024.csv"]
    write({"inbox.mbox": inbox(terms, mail("Fog"))})
    third = night()
    assert changes(third) == {
        f"{ORDER}!/terms.zip!/fees/2024.csv": "removed",
        "inbox.mbox!/tides@example.org.eml": "removed",
    }
    assert by_name(third)["inbox.mbox!/tides@example.org.eml"]["container"].endswith("inbox.mbox")
    assert changes(night()) == {}


def test_an_unchanged_container_is_opened_again_only_when_other_members_are_wanted():
    write({"a.zip": zipped({"a.txt": "Anchor", "b.md": "Buoy"}), "c.txt": "Cleat"})
    assert opened(with_stats())
    os.utime("drive/a.zip")
    second = with_stats()
    assert not opened(second)
    assert by_name(second)["a.zip!/a.txt"]["content"] == "Anchor"
    third = night(exclude="*.md")
    assert changes(third) == {"a.zip!/b.md": "removed"}
    assert code(by_name(third)["a.zip!/b.md"]) == "out_of_scope"
    assert changes(night()) == {"a.zip!/b.md": "new"}


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz", "a.mbox"])
def test_a_container_that_is_cut_short_removes_nothing(name):
    texts = {f"{n}.txt": " ".join(str(n * k**3) for k in range(400)) for n in range(1, 5)}
    whole = {
        "a.zip": zipped(texts),
        "a.tar": tarred(texts, "w"),
        "a.tar.gz": tarred(texts),
        "a.mbox": mailbox(*(mail(name, text) for name, text in texts.items())),
    }[name]
    write({name: whole, "other.txt": "Other"})
    texts = {source: item["content"] for source, item in by_name(night()).items()}
    assert len(texts) == 6
    write({name: whole[: len(whole) // 2].rstrip(b"\n")})
    for _ in range(2):
        cut = by_name(night())
        assert {source: item["content"] for source, item in cut.items()} == texts
        assert (cut[name]["change"], code(cut[name])) == ("stale", "corrupt")
        assert {item["change"] for item in cut.values()} == {"stale", "unchanged"}
    write({name: whole})
    assert changes(night()) == {}


def test_a_mail_or_a_pdf_that_is_cut_short_loses_no_attachment():
    letter = mail("Order", "Text " * 200, {"a.txt": "Anchor"}).as_bytes()
    pdf = pdfium.PdfDocument(SAMPLES / "arabic.pdf")
    pdf.new_attachment("a.txt").set_data(b"Anchor")
    write({"a.eml": letter, "a.pdf": (paper := saved(pdf))})
    night()
    write(
        {
            "a.eml": letter[:1200],
            "a.pdf": paper[: paper.rindex(b"stream\r\n", 0, paper.rindex(b"endstream"))],
        }
    )
    for _ in range(2):
        cut = by_name(night())
        for name in ("a.eml!/a.txt", "a.pdf!/a.txt"):
            assert (cut[name]["change"], cut[name]["content"]) == ("stale", "Anchor")
    write({"a.eml": mail("Order").as_bytes()})
    assert changes(night())["a.eml!/a.txt"] == "removed"


def test_the_members_of_a_container_that_was_never_whole_go_when_it_goes():
    write({"a.tar": tarred({"a.txt": "Anchor", "b.txt": "Buoy"}, "w")[:1024], "c.txt": "Cleat"})
    first = by_name(night())
    assert (code(first["a.tar"]), first["a.tar!/a.txt"]["content"]) == ("corrupt", "Anchor")
    Path("drive/a.tar").unlink()
    assert changes(night())["a.tar!/a.txt"] == "removed"


@pytest.mark.parametrize("pack", [zipped, by_git])
def test_members_whose_removal_is_held_back_are_not_taken_for_unchanged(pack):
    texts = {f"{n}.txt": f"Berth {n}" for n in range(8)}
    write({"a.zip": pack(texts)})
    night()
    write({"a.zip": pack({"0.txt": "Berth 0"})})
    for _ in range(2):
        held = night()
        assert held.status == 1
        assert changes(held) == {f"a.zip!/{n}.txt": "stale" for n in range(1, 8)}
    assert set(changes(night(accept_changes=True)).values()) == {"removed"}


def test_a_large_archive_does_not_hide_the_loss_of_all_else():
    write({"a.zip": zipped({f"{n}.txt": f"Berth {n}" for n in range(60)})})
    write({f"{n}.txt": f"Quay {n}" for n in range(6)})
    night()
    for n in range(6):
        Path(f"drive/{n}.txt").unlink()
    assert set(changes(night()).values()) == {"stale"}


def test_include_reaches_members_and_their_containers_are_no_records():
    attached = mail("Order", attachments={"fees.csv": "a,b", "note.txt": "Note"})
    write({"inbox.mbox": mailbox(attached), "a.zip": zipped({"x/b.csv": "c,d", "c.md": "C"})})
    for _ in range(2):
        done = night(include="*.csv")
        assert set(by_name(done)) == {f"{ORDER}!/fees.csv", "a.zip!/x/b.csv"}
    mistyped = night(include="*.cvs")
    assert (mistyped.status, changes(mistyped)) == (1, {})
    assert set(by_name(crawl("files", path="drive", include="a.zip"))) == {
        "a.zip",
        "a.zip!/x/b.csv",
        "a.zip!/c.md",
    }
    assert set(by_name(crawl("files", path="drive", include="a.zip!/x"))) == {"a.zip!/x/b.csv"}


def test_a_glob_that_matches_a_container_covers_its_members_in_a_diff():
    write({"a.zip": zipped({"a.txt": "Anchor"}), "b.txt": "Buoy"})
    night()
    write({"a.zip": zipped({"a.txt": "Anchor chain"}), "b.txt": "Buoy rope"})
    night()
    shown = sitesheaf("diff", "state", "--include", "a.zip").stdout
    assert "Anchor chain" in shown
    assert "Buoy" not in shown


def test_a_kill_in_the_middle_of_a_container_loses_and_invents_nothing():
    messages = [mail(f"Berth {n}") for n in range(3000)]
    write({"inbox.mbox": mailbox(*messages)})

    def staged():
        files = list(Path("state").glob("*.sqlite*"))
        with suppress(sqlite3.Error, ValueError), closing(sqlite3.connect(min(files))) as database:
            return database.execute("SELECT count(*) FROM staged").fetchone()[0]

    process = start(*crawl_words("files", "-O", "out.jsonl", path="drive", state="state"))
    wait_until(lambda: (staged() or 0) > 100)
    process.kill()
    process.communicate()
    assert staged() < 3000
    # The killed run had read the first message, which is deleted meanwhile.
    write({"inbox.mbox": mailbox(*messages[1:])})
    done = night()
    assert "Resumed an interrupted run" in done.stderr
    expected = {"inbox.mbox", *(f"inbox.mbox!/berth{n}@example.org.eml" for n in range(1, 3000))}
    assert changes(done) == dict.fromkeys(expected, "new")


def zeros(count, megabytes):
    with ZipFile("zeros.zip", "w", ZIP_DEFLATED) as archive:
        for number in range(count):
            archive.writestr(f"{number}.txt", bytes(megabytes * 1_000_000))
    return Path("zeros.zip").read_bytes()


def test_a_zip_that_unpacks_without_end_is_refused_and_nothing_else_is_lost():
    deep = zipped({"a.txt": "The bottom"})
    for _ in range(30):
        deep = zipped({"again.zip": deep})
    bomb = wide = zeros(4, 70)
    for _ in range(4):
        wide = zipped({f"{n}.zip": wide for n in range(16)})
    write({"deep.zip": deep, "wide.zip": wide, "a.txt": "Anchor"})
    write({"mixed.zip": zipped({"bomb.zip": bomb, "b.txt": "Buoy"})})
    found = by_name(night())
    assert code(found["deep.zip" + "!/again.zip" * 10]) == "too_large"
    assert code(found["wide.zip"]) == code(found["mixed.zip!/bomb.zip"]) == "too_large"
    assert "unpacks to over 250,000,000 bytes" in found["wide.zip"]["error"]["message"]
    assert (found["a.txt"]["content"], found["mixed.zip!/b.txt"]["content"]) == ("Anchor", "Buoy")
    assert len(found) < 200


def test_what_a_members_own_reader_unpacks_counts_too():
    Path("sitecustomize.py").write_text(
        "from sitesheaf.formats.containers import members\nmembers._LEAST_BYTES = 2_000_000"
    )
    packed = gzip.compress(b"word " * 20_000)
    write({"a.zip": zipped({"b.zip": zipped({f"{n}.txt.gz": packed for n in range(200)})})})
    found = by_name(night(env={"PYTHONPATH": str(Path.cwd())}))
    assert code(found["a.zip!/b.zip"]) == "too_large"
    assert len(found) < 150


def test_the_size_limit_applies_to_each_member_of_a_local_archive():
    write({"inbox.mbox": mailbox(mail("Long", "word " * 900), *map(mail, "abcdefghij"))})
    found = by_name(night(max_document_size=1000))
    assert {name for name, item in found.items() if code(item) == "too_large"} == {
        "inbox.mbox!/long@example.org.eml"
    }
    assert len(found) == 12


def test_a_members_name_is_never_a_path(tmp_path):
    names = ["../../up.txt", "/etc/absolute.txt", "..\\..\\windows.txt", "a/../../../side.txt"]
    members = {name: f"Text {number}" for number, name in enumerate(names)}
    write({"a.zip": zipped(members), "a.tar": tarred(members, "w")})
    write({"a.eml": mail("Order", attachments=members).as_bytes()})
    night()
    before = set(tmp_path.rglob("*"))
    assert sitesheaf("export", "state", "--folder", "one/two/three/out").status == 0
    written = set(tmp_path.rglob("*.md")) - before
    assert all(path.is_relative_to(tmp_path / "one/two/three/out") for path in written)
    texts = sorted(path.read_text().split("---\n\n")[-1] for path in written)
    assert [text for text in texts if text.startswith("Text")] == sorted(
        [f"{text}\n" for text in members.values()] * 3
    )


def test_a_citation_opens_the_container_and_names_the_member():
    paper = (SAMPLES / "arabic.pdf").read_bytes()
    write({"a b.zip": zipped({"x/my notes.txt": "The crane is yellow.", "paper.pdf": paper})})
    found = by_name(night(chunk_size=500))
    container = Path("drive/a b.zip").absolute().as_uri()
    assert found["a b.zip!/x/my notes.txt"]["chunks"][0]["url"] == f"{container}#x/my%20notes.txt"
    chunk = found["a b.zip!/paper.pdf"]["chunks"][0]
    assert (chunk["url"], chunk["part"]) == (f"{container}#paper.pdf", "Page 1")
    assert f"{container}#x/my%20notes.txt" in sitesheaf("search", "state", "crane").stdout


@pytest.mark.parametrize("arguments", [{}, {"chunk_size": 100}])
def test_container_is_the_last_column_and_an_earlier_feed_can_be_appended_to(arguments):
    write({"a.zip": zipped({"a.txt": "Anchor"})})
    crawl("files", "-O", "out.csv", path="drive", **arguments)
    rows = list(csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert [row[-1] for row in rows] == ["container", "", str(Path("drive/a.zip").absolute())]
    with Path("out.csv").open("w", newline="") as file:
        csv.writer(file).writerows(row[:-1] for row in rows)
    assert crawl("files", "-o", "out.csv", path="drive", **arguments).status == 0
    appended = list(csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert [len(row) for row in appended] == [len(rows[0]) - 1] * 5


def test_a_parquet_feed_without_container_can_be_appended_to():
    from pyarrow.parquet import read_table, write_table

    write({"a.txt": "Anchor"})
    crawl("files", "-O", "out.parquet", path="drive")
    table = read_table("out.parquet")
    write_table(table.drop_columns("container"), "out.parquet")
    assert crawl("files", "-o", "out.parquet", path="drive").status == 0
    assert read_table("out.parquet")["content"].to_pylist() == ["Anchor", "Anchor"]


def archive(members, **headers):
    return Reply(zipped(members), type="application/zip", headers=headers)


def test_a_sites_archive_follows_its_server(serve):
    members = {f"{n}.txt": f"Berth {n}" for n in range(3)} | {"i.html": "<a href=/x>Quay</a>"}
    site = serve({"/": page("Start", "/a.zip"), "/a.zip": archive(members)})

    def harvest():
        return crawl("harvest", url=site.url(), state="state")

    top = site.url()
    member = by_name(harvest(), top)["a.zip!/0.txt"]
    assert (member["url"], member["container"]) == (site.url("/a.zip#0.txt"), site.url("/a.zip"))
    assert "/x" not in site.paths
    assert changes(harvest(), top) == {}
    for trouble in (Reply(status=503), page("We will be back soon.")):
        site.routes["/a.zip"] = trouble
        done = harvest()
        assert done.status == 0
        assert {by_name(done, top)[f"a.zip!/{name}"]["change"] for name in members} == {"stale"}
    site.routes["/a.zip"] = archive({"0.txt": "Berth 0", "1.txt": "Berth one"})
    assert changes(harvest(), top) == {
        "a.zip": "changed",
        "a.zip!/1.txt": "changed",
        "a.zip!/2.txt": "removed",
        "a.zip!/i.html": "removed",
    }
    del site.routes["/a.zip"]
    gone = dict.fromkeys(("a.zip", "a.zip!/0.txt", "a.zip!/1.txt"), "removed")
    assert changes(harvest(), top) == gone


def test_an_archive_at_two_addresses_gives_its_members_once(serve):
    large = zipped({"a.txt": "Anchor", "noise.bin": os.urandom(1_200_000)})
    routes = {"/a.zip": Reply(large, type="application/zip"), "/latest": redirect("/a.zip")}
    site = serve(routes | {"/": page("Start", "/latest", "/a.zip")})
    # With a state nothing is streamed, so it does not matter which address answers first.
    found = by_name(crawl("harvest", url=site.url(), state="all"), site.url())
    assert set(found) == {"", "a.zip", "a.zip!/a.txt", "a.zip!/noise.bin"}
    only = by_name(crawl("harvest", url=site.url(), include="*.txt", state="some"), site.url())
    assert set(only) == {"", "a.zip!/a.txt"}


def test_a_forges_archive_of_its_source_is_opened_only_on_request(serve):
    routes = {
        "/tides/release.tgz": Reply(by_git({"main.c": "int main;"}), type="application/gzip"),
        "/tides/archive/main.zip": archive({"main.c": "int main;"}),
    }
    own = "archive/minutes-2019.zip", "archive/plans-v2.zip", "get/3f2a9c1b7e4d"
    routes |= {f"/{path}": archive({"may.txt": f"Filed as {path}"}) for path in own}
    site = serve(routes | {"/": page("Start", *routes)})

    def members(**arguments):
        done = crawl("harvest", url=site.url(), state="state", **arguments)
        return {item["source"].removeprefix(site.url()) for item in done.items if item["container"]}

    assert members() == members() == {f"{path}!/may.txt" for path in own}
    assert len(members(take="/tides")) == 5


def test_explain_knows_a_member_by_its_source_or_its_url(serve):
    members = {"my notes.txt": "Anchor", "a.bin": bytes(range(256))}
    site = serve({"/": page("Start", "/a.zip"), "/a.zip": archive(members)})
    crawl("harvest", url=site.url(), state="state")
    expected = {
        "/a.zip!/my notes.txt": "my notes.txt is a record.\n  why: it is a member of",
        site.url("/a.zip#my%20notes.txt"): "a.zip!/my notes.txt is a record.",
        "/a.zip!/a.bin": "is not a record.\n  why: Its type (.bin)",
        "/a.zip!/b.txt": "is not a record.\n  why: its container does not hold it",
    }
    for given, answer in expected.items():
        assert answer in sitesheaf("explain", "state", given).stdout


def test_fetch_lists_an_archives_members(serve):
    site = serve({"/a.zip": archive({"a.txt": "Anchor", "x/b.txt": "Buoy"})})
    content = crawl("fetch", url=site.url("/a.zip")).item["data"]["content"]
    assert content == "Members:\n\n- a.txt\n- x/b.txt"


def test_few_of_a_folders_archives_are_open_at_once():
    with ZipFile("one.zip", "w", ZIP_DEFLATED) as archive:
        # It fills a batch, so the archive stays open for the next.
        archive.writestr("blank.bin", bytes(8_000_000))
        archive.writestr("last.txt", "The end")
    write({f"{number}.zip": Path("one.zip").read_bytes() for number in range(64)})
    done = sitesheaf(
        *crawl_words("files", "-s", "EXTRACTION_WORKERS=2", path="drive"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
    )
    assert [item["content"] for item in done.items].count("The end") == 64


def test_a_maildirs_folders_are_not_hidden_on_a_drive_or_in_an_archive():
    sent = ["mail/.Sent/cur/1709976600.M1P2.host:2,S", "mail/.Sent/new/1709976601.M1P2.host"]
    sent.append("mail/cur/1709976602.M1P2.host")
    hidden = [f"home/.maildir/{folder}/1709976603.M1P2.host" for folder in ("cur", "new")]
    files = {name: mail(name).as_bytes() for name in (*sent, *hidden, "mail/.cache/new/a.eml")}
    write(files | {"a.tgz": tarred(files)})
    assert set(by_name(night())) == {*sent, "a.tgz", *(f"a.tgz!/{name}" for name in sent)}
