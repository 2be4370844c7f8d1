import json
import os
import shutil
from pathlib import Path

import pytest

from sitesheaf.formats import load
from support.command import code, crawl, sitesheaf
from support.documents import SAMPLES, saved, scan
from support.server import Reply, page


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def by_name(done):
    return {Path(item["source"]).name: item for item in done.items}


def test_a_document_reads_the_same_by_every_way_in(serve):
    files = {
        path.name: path.read_bytes() for path in SAMPLES.glob("*.*") if "lock" not in path.name
    }
    files |= {"scan.png": saved(scan(), "PNG"), "a.csv": b"a;b\n1;2", "a.json": b"[1]"}
    write({f"docs/{name}": data for name, data in files.items()})
    site = serve({f"/{name}": Reply(data, type=None) for name, data in files.items()})
    urls = [site.url(path) for path in site.routes]
    site.routes["/"] = page("Start", *urls)
    expected = {name: load(f"docs/{name}").content for name in files}
    local, harvested = (
        by_name(crawl("files", path="docs")),
        by_name(crawl("harvest", url=site.url())),
    )
    fetched = crawl("fetch", urls=urls).by_path
    assert {name: local[name]["content"] for name in files} == expected
    assert {name: harvested[name]["content"] for name in files} == expected
    assert {name: fetched[f"/{name}"]["data"]["content"] for name in files} == expected


def test_a_stated_charset_is_used(serve):
    site = serve({"/a": Reply("Łódź".encode("iso-8859-2"), type="text/plain; charset=iso-8859-2")})
    assert crawl("fetch", url=site.url("/a")).item["data"]["content"] == "Łódź"


def test_a_bad_file_costs_one_record():
    write(
        {
            "d/good.txt": "Good",
            "d/empty.txt": "",
            "d/bad.pdf": "%PDF-1.7",
            "d/big.txt": "x" * 999_999,
        }
    )
    shutil.copy(SAMPLES / "locked.pdf", "d")
    os.mkfifo("d/pipe")
    Path("d/dangling").symlink_to("nowhere")
    done = crawl("files", path="d", max_document_size="100KB")
    assert done.status == 0
    assert {name: code(item) for name, item in by_name(done).items()} == {
        "good.txt": None,
        "empty.txt": "corrupt",
        "bad.pdf": "corrupt",
        "big.txt": "too_large",
        "locked.pdf": "password_required",
        "pipe": "unreadable",
        "dangling": "not_found",
    }
    good = by_name(done)["good.txt"]
    assert (good["file_path"], good["url"], good["size"]) == (
        str(Path("d/good.txt").resolve()),
        None,
        4,
    )


TREE = {
    "d/a.txt": "a",
    "d/b.md": "b",
    "d/sub/c.TXT": "c",
    "d/[x].txt": "x",
    "d/.git/h": "h",
    "out.txt": "o",
}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"path": "d"}, "a b c x"),
        ({"path": "d/[x].txt"}, "x"),
        ({"path": "d/*.txt"}, "a x"),
        ({"path": "d/**/[bc].*"}, "b c"),
        ({"path": "d", "include": "*.txt", "exclude": "sub"}, "a x"),
        ({"path": "sub", "root": "d"}, "c"),
    ],
)
def test_which_files_are_read(arguments, expected):
    write(TREE)
    Path("d/leak.txt").symlink_to("../out.txt")
    Path("d/loop").symlink_to("..")
    assert (
        " ".join(sorted(item["content"] for item in crawl("files", **arguments).items)) == expected
    )


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("../out.txt", "outside_root"),
        ("leak.txt", "outside_root"),
        ("..", "outside_root"),
        ("../*.txt", "outside_root"),
        ("missing.txt", "not_found"),
        ("*.pdf", "not_found"),
    ],
)
def test_a_named_path_that_cannot_be_read_fails_the_run(path, expected):
    write(TREE)
    Path("d/leak.txt").symlink_to("../out.txt")
    done = crawl("files", path=path, root="d")
    assert (done.status, code(done.item), done.item["content"]) == (1, expected, "")


def test_type_password_and_properties():
    write({"a.dat": "a;b"})
    overrides = json.dumps({"author": "Office", "year": 2020})
    item = crawl("files", path="a.dat", type="CSV", properties=overrides).item
    assert (item["content"], item["properties"]["author"]) == ("a\tb", "Office")
    assert item["properties"]["year"] == "2020"
    assert crawl("files", path=SAMPLES / "locked.pdf", password="anchor").item["success"]
    assert "no property autor" in crawl("files", path="a.dat", properties='{"autor": ""}').stderr


def test_without_tesseract_a_scan_fails_with_the_cure_and_doctor_agrees():
    write({"d/scan.png": saved(scan(), "PNG"), "d/a.txt": "a"})
    items = by_name(crawl("files", path="d", state="s", env={"PATH": "/nowhere"}))
    assert (code(items["scan.png"]), code(items["a.txt"])) == ("missing_dependency", None)
    assert "install tesseract" in items["scan.png"]["error"]["message"]
    assert "missing  Tesseract" in sitesheaf("doctor", env={"PATH": "/nowhere"}).stdout
    assert "ok       Tesseract" in sitesheaf("doctor").stdout
    assert by_name(crawl("files", path="d", state="s"))["scan.png"]["success"]


def changes(**arguments):
    done = crawl("files", path="d", state="d/state", **arguments)
    return {name: item["change"] for name, item in by_name(done).items()}


def test_changes_to_a_folder():
    write({f"d/{name}.txt": name for name in ("same", "touched", "edited", "broken", "sub/gone")})
    assert set(changes().values()) == {"new"}
    before = Path("d/edited.txt").stat()
    write(
        {"d/edited.txt": "EDITED", "d/touched.txt": "touched", "d/broken.txt": "", "d/new.txt": "n"}
    )
    os.utime("d/edited.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    shutil.rmtree("d/sub")
    assert changes(emit="changes") == {
        "edited.txt": "changed",
        "broken.txt": "stale",
        "new.txt": "new",
        "gone.txt": "removed",
    }
    assert changes(emit="changes", exclude="new.*,broken.*") == {
        "new.txt": "removed",
        "broken.txt": "removed",
    }


def test_a_folder_that_is_not_mounted_removes_nothing():
    write({"d/a.txt": "a"})
    crawl("files", path="d", state="s")
    Path("d").rename("away")
    done = crawl("files", path="d", state="s")
    stale = by_name(done)["a.txt"]
    assert (done.status, stale["change"], stale["content"]) == (1, "stale", "a")
    Path("away").rename("d")
    assert crawl("files", path="d", state="s").item["change"] == "unchanged"


def test_a_run_can_end_while_files_are_being_read():
    write({f"d/{number}.txt": "text" for number in range(200)})
    assert crawl("files", "-s", "CLOSESPIDER_ITEMCOUNT=5", path="d").status == 0
    pipelines = 'ITEM_PIPELINES={"support.components.RaisesOnSecondItem": 500}'
    assert crawl("files", "-s", pipelines, path="d").status == 1


def test_a_folders_own_earlier_feeds_are_skipped():
    write({"d/a.txt": "a", "d/list.csv": "source,type\n/a,b"})
    dated = [
        word
        for ending in ("json", "jsonl", "csv", "xlsx", "parquet")
        for word in ("-O", f"d/day1.{ending}")
    ]
    crawl("files", *dated, path="d")
    done = crawl("files", path="d")
    assert sorted(by_name(done)) == ["a.txt", "list.csv"]
    assert "5 sitesheaf's own output" in done.stderr
