import signal
import sys
from pathlib import Path
from zipfile import ZipFile

import psutil
import pytest

from support.command import (
    FAULTY,
    code,
    crawl,
    crawl_words,
    descendants,
    have_ended,
    start,
    wait_until,
)
from support.documents import SAMPLES
from support.server import page


@pytest.mark.parametrize(
    ("fault", "expected", "cure"),
    [
        ("crash", "extractor_crashed", "crashed"),
        ("hang", "timeout", "EXTRACTION_TIMEOUT"),
        pytest.param(
            "swell",
            "extractor_crashed",
            "EXTRACTION_MEMORY",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory"),
        ),
    ],
)
def test_a_faulty_reader_costs_one_record(serve, fault, expected, cure):
    links = [f"/{number}" for number in range(10)]
    site = serve({link: page(f"Page {link}") for link in links})
    site.routes |= {"/": page("Start", *links), "/3": page(f"fault:{fault}")}
    limits = ("-s", "EXTRACTION_TIMEOUT=6s", "-s", "EXTRACTION_MEMORY=2GB")
    done = crawl("harvest", *limits, url=site.url(), env=FAULTY)
    failed = [item for item in done.items if not item["success"]]
    assert (done.status, len(done.items)) == (0, 11)
    assert [(item["source"], code(item)) for item in failed] == [(site.url("/3"), expected)]
    assert cure in failed[0]["error"]["message"]


def test_the_files_in_a_batch_survive_one_that_is_faulty_or_slow():
    faults = {5: "fault:crash", 17: "fault:hang", 30: "fault:dawdle", 31: "fault:dawdle"}
    Path("docs").mkdir()
    for number in range(60):
        Path(f"docs/{number:02}.html").write_text(page(f"File {number} {faults.get(number, '')}"))
    done = crawl("files", "-s", "EXTRACTION_TIMEOUT=6s", path="docs", env=FAULTY)
    by_number = {int(Path(item["source"]).stem): item for item in done.items}
    failed = {number: code(by_number.pop(number)) for number in (5, 17)}
    assert failed == {5: "extractor_crashed", 17: "timeout"}
    assert len(by_number) == 58
    assert all(f"File {number}" in item["content"] for number, item in by_number.items())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
@pytest.mark.parametrize(("damage", "expected"), [(b"", None), (b"<", "corrupt")])
def test_a_worker_lets_go_of_each_file_that_it_has_read(damage, expected):
    Path("docs").mkdir()
    with ZipFile(SAMPLES / "letter.docx") as sample, ZipFile("letter.docx", "w") as letter:
        for name in sample.namelist():
            letter.writestr(name, sample.read(name) + damage * (name == "word/document.xml"))
        letter.writestr("word/media/film.bin", bytes(20_000_000))
    for number in range(40):
        Path(f"docs/{number}.docx").hardlink_to("letter.docx")
    limits = ("-s", "EXTRACTION_WORKERS=1", "-s", "EXTRACTION_MEMORY=500MB")
    items = crawl("files", *limits, path="docs").items
    assert [item["error"] and code(item) for item in items] == [expected] * 40


def helper_process():
    wait_until(Path("helper.pid").exists)
    return psutil.Process(int(Path("helper.pid").read_text()))


def test_a_timeout_ends_the_programs_that_the_worker_started(serve):
    site = serve({"/": page("fault:hang")})
    process = start(*crawl_words("fetch", "-s", "EXTRACTION_TIMEOUT=5", url=site.url()), env=FAULTY)
    helper = helper_process()
    assert process.wait() == 1
    assert wait_until(lambda: have_ended([helper]))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_run(serve, number):
    process = start(*crawl_words("fetch", url=serve({"/": page("fault:hang")}).url()), env=FAULTY)
    helper, family = helper_process(), descendants(process)
    assert helper in family
    process.send_signal(number)
    process.wait()
    assert wait_until(lambda: have_ended(family))
