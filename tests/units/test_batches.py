import time
from pathlib import Path

import pytest

from sitesheaf.crawler.signin.secrets import Redactor
from sitesheaf.crawler.workers.batches import Call, is_light, next_batch, run_batch
from sitesheaf.crawler.workers.jobs import extract_record
from sitesheaf.formats import Options, Source


def reading(markup):
    source = Source(markup.encode(), "a.html", "http://example.com/a.html", "text/html")
    return Call(extract_record, (source, Options(keep="main", format="markdown"), Redactor()))


def test_pages_read_together_give_what_they_give_alone():
    tides, ferries = (
        reading(f"<h1>{name}</h1><p>Read about <a href='{name}.html'>{name}</a>.<pre>{name}</pre>")
        for name in ("Tides", "Ferries")
    )
    calls = [tides, reading("<h1>Page not found</h1>"), Call(len, ("abc",)), ferries]
    first, missing, length, last = run_batch(calls)
    assert [first, last] == [extract_record(*call.arguments) for call in (tides, ferries)]
    assert "Tides" in first.document.content
    assert (missing.code, length) == ("not_found", 3)


@pytest.mark.filterwarnings("error")
def test_a_fault_ends_the_whole_batch_quietly():
    with pytest.raises(ZeroDivisionError):
        run_batch([reading("<p>Half read"), Call(divmod, (1, 0))])


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([10, 10, 10], [0, 1, 2]),
        ([10] * 25, list(range(20))),
        ([250_000] * 3, [0, 1]),
        ([10, 10, 500_000, 10], [0, 1, 3]),
        ([500_000, 10], [0]),
    ],
)
def test_a_batch_ends_when_it_is_full_and_leaves_out_large_pages(sizes, expected):
    assert next_batch([reading("x" * size) for size in sizes]) == expected


def test_small_files_share_a_batch_unless_they_may_need_ocr(tmp_path):
    names = ["a.docx", "scan.pdf", "b.txt", "scan.png", "unknown", "gone.txt", "c.xlsx"]
    for name in set(names) - {"gone.txt"}:
        Path(tmp_path, name).write_text("small")
    sources = [Source(b"", name, path=str(tmp_path / name)) for name in names]
    batch = next_batch([Call(extract_record, (source,)) for source in sources])
    assert [names[index] for index in batch] == ["a.docx", "b.txt", "c.xlsx"]


def test_a_slow_batch_leaves_the_rest_of_its_calls():
    assert run_batch([Call(time.sleep, (0.6,)), Call(len, ("abc",))]) == [None]


def test_only_a_backlog_or_a_large_job_calls_for_another_worker():
    small = [reading("x" * 15_000)] * 25
    assert is_light(small)
    assert not is_light([reading("x" * 100_000)] * 10)
    assert not is_light([*small, Call(len, ("a document",))])
