"""Kill a 600-page harvest at 30 seeded moments, and resume it: python -m benchmarks.kills"""

import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

from .measure import crawl, measure
from .serving import served, write_site

PAGES, KILLS = 600, 30
# Requests, and pages that wait for one of two workers.
MOST_IN_FLIGHT = 24 + 2 * 2


def corpus(feed: Path) -> list[tuple[str, str]]:
    return [
        (item["source"], item["content"]) for item in map(json.loads, feed.read_text().splitlines())
    ]


def main(work: Path) -> None:
    dice, feed, refetched = random.Random(0), work / "feed.jsonl", []
    with served(write_site(work / "site", PAGES)) as server:

        def command(state: str) -> list[str]:
            flags = ("-O", feed, "-s", "EXTRACTION_WORKERS=2")
            return list(map(str, crawl("harvest", *flags, url=server.url, state=work / state)))

        seconds = measure(*command("unbroken")).wall
        expected = corpus(feed)
        assert len(dict(expected)) == len(expected) == PAGES
        for attempt in range(KILLS):
            feed.unlink()
            server.take_requests()
            process = subprocess.Popen(command(f"state{attempt}"), stderr=subprocess.DEVNULL)
            sleep(moment := dice.uniform(0, seconds))
            process.kill()
            process.wait()
            before = server.take_requests()
            measure(*command(f"state{attempt}"))
            bodies = Counter(
                path for status, path in before + server.take_requests() if status == "200"
            )
            refetched.append(bodies.total() - len(bodies))
            print(f"{moment:5.2f} s, after {len(before):3} requests: {refetched[-1]} fetched again")
            if corpus(feed) != expected or refetched[-1] > MOST_IN_FLIGHT:
                sys.exit("The resumed harvest differs, or fetched more than was in flight.")
    print(
        f"{KILLS} of {KILLS} gave the same {PAGES} records; at most {max(refetched)} fetched again."
    )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
