import pytest

from sitesheaf.crawler.signin.secrets import Redactor
from sitesheaf.crawler.workers.jobs import extract_record
from sitesheaf.crawler.workers.process import Call, is_light, next_batch, run_all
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
    first, missing, length, last = run_all(calls)
    assert [first, last] == [extract_record(*call.arguments) for call in (tides, ferries)]
    assert "Tides" in first.document.content
    assert (missing.code, length) == ("not_found", 3)


@pytest.mark.filterwarnings("error")
def test_a_fault_ends_the_whole_batch_quietly():
    with pytest.raises(ZeroDivisionError):
        run_all([reading("<p>Half read"), Call(divmod, (1, 0))])


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([10, 10, 10], 3),
        ([10] * 25, 10),
        ([250_000] * 3, 2),
        ([10, 10, 500_000, 10], 2),
        ([500_000, 10], 1),
    ],
)
def test_a_batch_ends_when_it_is_full_or_before_a_large_page(sizes, expected):
    assert next_batch(reading("x" * size) for size in sizes) == expected


def test_only_a_backlog_or_a_large_job_calls_for_another_worker():
    small = [reading("x" * 15_000)] * 25
    assert is_light(small)
    assert not is_light([reading("x" * 100_000)] * 10)
    assert not is_light([*small, Call(len, ("a document",))])
