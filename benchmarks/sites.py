"""Harvest two real documentation sites beside the peers, and score and time each harvest.

    python -m benchmarks.sites [--scorer FOLDER] [--rounds 3] [--peers trafilatura …]

FOLDER holds `score.py` and `sites.json`.
"""

import argparse
import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory

from .measure import Cost, crawl, measure, medians
from .peers import peer
from .serving import REAL_SITES, package_root, served

PEERS = {
    "trafilatura": "scrapy_trafilatura.py",
    "crawl4ai": "crawl4ai_site.py",
    "scrapling": "scrapling_site.py",
}


def compare(site: str, work: Path, arguments: argparse.Namespace) -> dict[str, Cost]:
    with served(package_root(REAL_SITES[site])) as server:
        ours = crawl("harvest", "-O", work / "sitesheaf.jsonl", url=server.url, format="markdown")
        kept = [*ours, "-a", f"state={work / 'state'}"]
        statuses: Counter[str] = Counter()

        def first() -> Cost:
            rmtree(work / "state", ignore_errors=True)
            return measure(*kept)

        def again() -> Cost:
            server.take_requests()
            cost = measure(*kept)
            statuses.clear()
            statuses.update(status for status, _ in server.take_requests())
            return cost

        contenders = {"sitesheaf": partial(measure, *ours), "with state": first, "unchanged": again}
        for name in arguments.peers:
            command = [*peer(name, PEERS[name]), server.url, work / f"{name}.jsonl"]
            contenders[name] = partial(measure, *command)
        costs = medians(contenders, arguments.rounds)
    print(f"\n{site}")
    for name, cost in costs.items():
        ratio = cost.cpu / costs["sitesheaf"].cpu
        print(f"  {name:12}{cost} {ratio:5.1f}× {score(site, work / f'{name}.jsonl', arguments)}")
    share = costs["unchanged"].cpu / costs["with state"].cpu
    print(f"  The unchanged run took {share:.2f} of the first's CPU, and got {dict(statuses)}.")
    return costs


def score(site: str, feed: Path, arguments: argparse.Namespace) -> str:
    if not (arguments.scorer and feed.exists()):
        return ""
    command = [sys.executable, arguments.scorer / "score.py", arguments.scorer / "sites.json"]
    return subprocess.check_output([*command, site, feed], text=True).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scorer", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    arguments = parser.parse_args()
    with TemporaryDirectory() as work:
        results = [compare(site, Path(work), arguments) for site in REAL_SITES]
    for name in arguments.peers:
        ours, theirs = (sum(costs[who].cpu for costs in results) for who in ("sitesheaf", name))
        print(f"Both sites: {ours / theirs:.3f} of the CPU of {name}")


if __name__ == "__main__":
    main()
