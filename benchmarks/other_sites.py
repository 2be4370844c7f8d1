"""Score harvests of documentation made by other generators.

    python -m benchmarks.other_sites SCORER_FOLDER

`other_sites.json` names the Debian packages. Its main regions are model-labelled.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .measure import crawl, measure
from .serving import package_root, served

SITES = Path(__file__).with_suffix(".json")


def main(scorer: str) -> None:
    for name, site in json.loads(SITES.read_text()).items():
        with (
            served(package_root(site["package"], site["index"])) as server,
            TemporaryDirectory() as work,
        ):
            feed, start = Path(work, "feed.jsonl"), server.url + Path(site["index"]).name
            measure(*crawl("harvest", "-O", feed, url=start, format="markdown", render="never"))
            command = [sys.executable, Path(scorer, "score.py"), SITES, name, feed]
            print(f"{name:18}", subprocess.check_output(command, text=True), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
