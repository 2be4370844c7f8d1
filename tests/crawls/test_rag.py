"""Chunks, search, MCP and the Python calls, over real runs."""

import asyncio
import os
import re
import subprocess
import sys
import threading
from dataclasses import asdict
from importlib import import_module
from operator import itemgetter
from pathlib import Path
from unittest.mock import ANY, Mock

import psutil
import pytest
from mcp import Client, StdioServerParameters

import sitesheaf
from support import command
from support.command import PROGRAM, environment, read_lines, wait_until
from support.server import Reply, page
from support.stored import record, write_state

PROJECT = Path(__file__).parents[2]
GUIDE = """<title>Guide</title><main><h1 id="top">Guide</h1><p>Welcome to the harbour.</p>
<h2 id="fees">Fees</h2><p>A <a href="/tides">mooring</a> costs ten pounds.</p>
<h2 id="staff">Staff</h2><p>The master is Secret Person.</p></main>"""


@pytest.fixture(autouse=True)
def without_proxy(monkeypatch):
    for name in [name for name in os.environ if "proxy" in name.lower()]:
        monkeypatch.delenv(name)


def test_every_output_has_the_chunks_of_the_redacted_text(serve):
    class Redact:
        def process_item(self, item):
            item.content = item.content.replace("Secret Person", "withheld").replace("Wel", "W\n\n")
            return item

    class Embed:
        def process_item(self, item):
            item.extra["seen"] = [[chunk["id"], chunk["text"]] for chunk in item.chunks]
            return item

    site = serve({"/": GUIDE, "/tides": page("Tides turn twice a day.", "/gone")})
    options = {"state": Path("state"), "chunk_size": 80, "format": "markdown"}
    options |= {"on_error": "continue", "fallback": "Failed"}
    settings = {"ITEM_PIPELINES": {Redact: 100, Embed: 200}, "FEEDS": {"run.jsonl": {}}}
    guide, gone, tides = run = list(sitesheaf.harvest(site.url(), settings=settings, **options))
    assert [(chunk["text"], chunk["url"]) for chunk in guide.chunks[1:]] == [
        ("## Fees\n\nA mooring costs ten pounds.", site.url("/#fees")),
        ("## Staff\n\nThe master is withheld.", site.url("/#staff")),
    ]
    assert guide.extra["seen"] == [[chunk["id"], chunk["text"]] for chunk in guide.chunks]
    assert (gone.content, gone.chunks) == ("Failed", [])
    assert not Path("state/search.sqlite").exists()
    assert list(sitesheaf.records("state")) == run
    exported = command.sitesheaf("export", "state").items
    assert exported == read_lines("run.jsonl") == list(map(asdict, run))
    hits = command.sitesheaf("search", "state", "who is the master?", "--json").items
    assert hits == sitesheaf.search("state", "who is the master?")
    facts = {"source": site.url(), "title": "Guide", "is_stale": False, "copies": []}
    assert hits == [guide.chunks[2] | facts | {"score": ANY, "modified_at": ANY}]
    assert sitesheaf.search("state", "secret failed") == []

    del site.routes["/tides"]
    site.routes["/"] = GUIDE.replace("ten", "twelve")
    changed, removed = sitesheaf.harvest(site.url(), settings=settings, emit="changes", **options)
    assert [a == b for a, b in zip(guide.chunks, changed.chunks, strict=True)] == [
        True,
        False,
        True,
    ]
    assert (removed.source, removed.change, removed.chunks) == (tides.source, "removed", [])
    assert [each.chunks for each in sitesheaf.records("state", since=1)] == [changed.chunks, []]
    assert sitesheaf.search("state", "tides ten") == []
    shown = command.sitesheaf("search", "state", "mooring", "cost").stdout
    assert shown.startswith(f"[1] Guide › Fees\n    {site.url('/#fees')}\n")
    assert "twelve pounds" in shown
    done = command.sitesheaf("export", "state", "--folder", "out")
    (file,) = Path("out").rglob("*.md")
    assert done.status == 0 and file.read_text().endswith(f"\n---\n\n{changed.content}\n")


def test_leaving_the_loop_loses_no_change_even_at_the_last_record():
    Path("documents").mkdir()
    for name in "ab":
        Path(f"documents/{name}.txt").write_text(f"About {name}")
    options = {"state": "state", "emit": "changes", "settings": {"FEEDS": {"run.jsonl": {}}}}
    for each in sitesheaf.files("documents", **options):
        if each.content == "About b":
            wait_until(lambda: command.sitesheaf("export", "state").status == 0)
            break
    assert not Path("run.jsonl").exists()
    assert [each.change for each in sitesheaf.files("documents", **options)] == ["new", "new"]
    assert list(sitesheaf.files("documents", **options)) == []


def test_records_stream_inside_an_event_loop_and_leaving_stops_the_run(serve):
    release = threading.Event()
    site = serve({"/": page("Start", "/slow"), "/slow": lambda _: release.wait(90) and page()})

    async def first():
        run = sitesheaf.harvest(site.url())
        return next(run), psutil.Process().children(recursive=True)

    others = psutil.Process().children(recursive=True)
    got, processes = asyncio.run(first())
    started = set(processes) - set(others)
    assert got.content == "Start" and started
    wait_until(lambda: command.have_ended(started))
    release.set()


def test_errors_are_raised(serve):
    with pytest.raises(ValueError, match=r"unknown argument chunksize.*chunk_size"):
        sitesheaf.files("documents", chunksize=5)
    with pytest.raises(ValueError, match="cannot be sent"):
        sitesheaf.files("documents", settings={"LOCK": threading.Lock()})
    with pytest.raises(sitesheaf.RunError, match="holds no state"):
        sitesheaf.records("nowhere")
    site = serve({"/": page("Start"), "/down": Reply(status=503)})
    run = sitesheaf.harvest([site.url(), site.url("/down")], retries=0, state="state")
    assert [next(run).success, next(run).success] == [True, False]
    with pytest.raises(sitesheaf.RunError, match=r"/down \[http_error\]"):
        next(run)


def test_importing_the_package_imports_nothing_else():
    code = "import sitesheaf, sys; print([name for name in sys.modules if 'sitesheaf.' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
    assert all(getattr(sitesheaf, name).__name__ == name for name in sitesheaf.__all__)


def test_the_mcp_server_answers_the_sdks_client_while_a_harvest_runs(serve):
    long = "\n".join(f"Line {number} of the log." for number in range(2500))
    renamed = record("https://site.test/log", long, "Log")
    renamed.url = "https://site.test/moved"
    write_state("other", [renamed])
    release = threading.Event()
    site = serve({"/": lambda _: release.wait(90) and GUIDE})
    run = sitesheaf.harvest(site.url(), state="state")
    server = StdioServerParameters(command=PROGRAM, args=["mcp", "state", "other"], cwd=Path.cwd())

    async def converse():
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            tools = (await client.list_tools()).tools
            assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
                "search": True,
                "read": True,
            }
            early = await call("search", query="mooring log", limit=2)
            assert [hit["title"] for hit in early["hits"]] == ["Log", "Log"]
            assert "still going" in early["warnings"][0]
            release.set()
            next(run)
            site.requests.clear()
            first = await call("read", source=renamed.source)
            rest = [await call("read", source=renamed.url, page=n) for n in (2, 3)]
            assert first["pages"] == 3
            assert "".join(each["content"] for each in (first, *rest)) == long
            assert "the last is 3" in await call("read", source=renamed.source, page=4)
            list(run)
            (hit,) = (await call("search", query="What does a mooring cost?"))["hits"]
            assert hit["url"] == site.url("/#fees")
            assert "Welcome" in (await call("read", source=hit["url"]))["content"]
            for source in (site.url("/other"), __file__):
                assert "No document" in await call("read", source=source)
            assert site.requests == []

    asyncio.run(converse())


def test_the_manuals_recipe_keeps_a_vector_store_current(serve, monkeypatch):
    import lancedb

    site = serve({"/": GUIDE, "/tides": page("Tides turn twice a day.")})
    manual = (PROJECT / "docs" / "rag.md").read_text().replace("https://example.com", site.origin)
    blocks = re.findall(r"```python.*?\n(.*?)```", manual, re.S)
    model, recipe = (next(b for b in blocks if word in b) for word in ("def embed", "create_table"))
    Path("embedding.py").write_text(model)
    monkeypatch.syspath_prepend(Path.cwd())
    embedding = import_module("embedding")
    embed = Mock(wraps=embedding.embed)
    monkeypatch.setattr(embedding, "embed", embed)

    def night():
        embed.reset_mock()
        exec(recipe, {})
        rows = lancedb.connect("vectors").open_table("chunks").to_arrow().to_pylist()
        chunks = [chunk for each in sitesheaf.records("state") for chunk in each.chunks]
        fields = itemgetter("id", "url", "text")
        assert sorted(map(fields, rows)) == sorted(map(fields, chunks))
        return len(rows), embed.call_count

    assert night() == (4, 4)
    del site.routes["/tides"]
    site.routes["/"] = GUIDE.replace("ten", "twelve").replace('"staff"', '"people"')
    assert night() == (3, 1)


def test_the_demo_ends_with_a_cited_answer():
    demo = [sys.executable, PROJECT / "examples" / "demo.py"]
    shown = subprocess.check_output(demo, env=environment(), text=True)
    answer = shown.rpartition("$ sitesheaf search")[2]
    assert re.search(r"/files/annual-report\.pdf#page=2\n.*\s+Next year the old crane", answer)
