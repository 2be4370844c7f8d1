"""Harvest the example site, or the one in DEMO_URL, show the results, and ask it a question."""

import json
import os
import shlex
import subprocess
import sys
import threading
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path
from shutil import rmtree

from rich.console import Console
from rich.table import Table
from rich.text import Text

OUTPUT = Path("demo-output")
SITESHEAF = str(Path(sys.executable).with_name("sitesheaf"))
SHOWN_RECORDS = 12
QUESTION = "When will the crane be restored?"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def serve_example() -> str:
    handler = partial(QuietHandler, directory=Path(__file__).with_name("site"))
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"


def run(*words: object) -> None:
    print("$ sitesheaf", shlex.join(map(str, words)), flush=True)
    if status := subprocess.call([SITESHEAF, *map(str, words)]):
        sys.exit(status)


def show(feed: Path) -> None:
    table = Table("source", "type", box=None, pad_edge=False)
    table.add_column("text", no_wrap=True, max_width=46)
    with feed.open(encoding="utf-8") as lines:
        for record in map(json.loads, islice(lines, SHOWN_RECORDS)):
            text = record["error"]["message"] if record["error"] else record["content"]
            path = "/" + record["source"].split("/", 3)[-1]
            cells = path[-30:], record["type"] or "-", " ".join(text[:300].split())
            table.add_row(*map(Text, cells))
    Console().print("", table, "")


def question_for(feed: Path) -> str:
    """Nothing is known of the user's site, so ask about its longest page."""
    with feed.open(encoding="utf-8") as lines:
        longest = max(map(json.loads, lines), key=lambda record: len(record["content"]))
    subject = longest["properties"]["title"] or longest["content"]
    return f"What about {' '.join(subject.split()[:10])}?"


def main() -> None:
    given = os.environ.get("DEMO_URL")
    # A second demo of the same site is incremental. The example's port differs each time.
    state = OUTPUT / f"state-{sha256(given.encode()).hexdigest()[:8] if given else 'example'}"
    if not given:
        rmtree(state, ignore_errors=True)
    feed, sheet = OUTPUT / "corpus.jsonl", OUTPUT / "corpus.xlsx"
    run("harvest", given or serve_example(), "--state", state, "-O", feed, "-O", sheet)
    show(feed)
    run("report", state, "-o", OUTPUT / "report.html")
    print()
    run("search", state, question_for(feed) if given else QUESTION, "--limit", 1)


if __name__ == "__main__":
    main()
