"""Harvest 302 pages behind nginx's `limit_req`: python -m benchmarks.limiter."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from .measure import crawl
from .serving import served, write_site

PAGES = 302
RATE = 5
LIMITS = {
    "429": "limit_req zone=all; limit_req_status 429;",
    "503": "limit_req zone=all;",
    "503 after a burst of 20": "limit_req zone=all burst=20 nodelay;",
}


def main(work: Path) -> None:
    root, feed = write_site(work / "site", PAGES), work / "feed.jsonl"
    zone = f"limit_req_zone $binary_remote_addr zone=all:1m rate={RATE}r/s;"
    for name, limit in LIMITS.items():
        with served(root, f"{zone} {limit}") as server:
            started = monotonic()
            command = list(map(str, crawl("harvest", "-O", feed, url=server.url)))
            subprocess.run(command, check=True, capture_output=True)
            seconds = monotonic() - started
            statuses = [status for status, _ in server.take_requests()]
        read = sum(json.loads(line)["success"] for line in feed.read_text().splitlines())
        refused = sum(status in ("429", "503") for status in statuses)
        print(
            f"{RATE} a second, {name}: {read} of {PAGES} pages in {seconds:.0f} s, "
            f"{refused} of {len(statuses)} requests refused ({refused / len(statuses):.0%})"
        )
        assert read == PAGES
        assert refused < len(statuses) / 5


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
