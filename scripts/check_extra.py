"""Use an extra as the manual does, with the sitesheaf that is installed beside this Python.

python check_extra.py browser|cluster|mcp|meaning|parquet STATE
"""

import asyncio
import json
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

PROGRAMS = Path(sys.executable).parent
SCRIPTED = """<!doctype html><title>App</title><div id="app"></div>
<script>app.textContent = "Drawn by " + "a script."</script>"""


def sitesheaf(*words: object) -> str:
    return subprocess.check_output([PROGRAMS / "sitesheaf", *map(str, words)], text=True)


def browser(state: str, work: Path) -> None:
    (work / "index.html").write_text(SCRIPTED)
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=work)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    item = json.loads(sitesheaf("fetch", f"http://127.0.0.1:{server.server_port}/"))
    assert item["data"] == {"content": "Drawn by a script."}, item


@contextmanager
def dask(work: Path, *words: str) -> Iterator[None]:
    bound = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen([PROGRAMS / "dask", *words, *bound], cwd=work) as process:
        try:
            yield
        finally:
            process.terminate()


def cluster(state: str, work: Path) -> None:
    (work / "note.txt").write_text("Read on a cluster.")
    contact, deadline = work / "scheduler.json", time.monotonic() + 120
    with dask(work, "scheduler", "--port", "0", "--scheduler-file", contact.name):
        while not (contact.exists() and contact.read_text().rstrip().endswith("}")):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.1)
        address = json.loads(contact.read_text())["address"]
        settings = ["-s", f"EXTRACTION_CLUSTER={address}", "-s", "EXTRACTION_CLUSTER_WAIT=120"]
        with dask(work, "worker", address, "--nthreads", "1"):
            record = json.loads(sitesheaf("files", work / "note.txt", *settings))
    assert record["content"] == "Read on a cluster.", record


def mcp(state: str, work: Path) -> None:
    from mcp import ClientSession, StdioServerParameters, stdio_client

    async def search() -> str:
        server = StdioServerParameters(command=str(PROGRAMS / "sitesheaf"), args=["mcp", state])
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            return str(await session.call_tool("search", {"query": "crane"}))

    answer = asyncio.run(search())
    assert "annual-report.pdf#page=2" in answer, answer


def meaning(state: str, work: Path) -> None:
    """It needs the model that `check-wheel.sh` has written."""
    copy = shutil.copytree(state, work / "state")
    sitesheaf("index", copy, "--model", "../model")
    # The example site lacks this word, which to that model means the same as "crane".
    assert "annual-report.pdf#page=2" in sitesheaf("search", copy, "hoist")


def parquet(state: str, work: Path) -> None:
    from pyarrow.parquet import read_table

    sitesheaf("export", state, "-O", work / "corpus.parquet")
    assert read_table(work / "corpus.parquet")["success"].to_pylist() == [True] * 8


if __name__ == "__main__":
    checks = {check.__name__: check for check in (browser, cluster, mcp, meaning, parquet)}
    with TemporaryDirectory() as folder:
        checks[sys.argv[1]](sys.argv[2], Path(folder))
