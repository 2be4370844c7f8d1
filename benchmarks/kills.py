"""Kill a harvest's second night at 200 seeded moments, and resume it: python -m benchmarks.kills

The kills are spread over its three phases: gathering, judging, and delivering with its feeds.
"""

import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep

from .measure import crawl
from .serving import Served, served, write_site

PAGES, KILLS = 300, 200
# Requests, and pages that wait for one of two workers.
MOST_IN_FLIGHT = 24 + 2 * 2
# What the log says when each phase begins, and when the last one is over.
PHASES = {"gather": "Spider opened", "judge": "Judging what", "deliver": "Delivering the"}
END = "Spider closed"


def change_site(site: Path, dice: random.Random) -> None:
    """Edit half of the pages, and delete ten that link to no others."""
    for number in dice.sample(range(1, PAGES), PAGES // 2):
        page = site / f"{number}.html"
        page.write_text(page.read_text() + "<p>A sentence was added in the second night.</p>")
    for number in range(PAGES - 10, PAGES):
        (site / f"{number}.html").unlink()


class Harvest:
    def __init__(self, server: Served, work: Path) -> None:
        self.state, self._feed = work / "state", work / "feed.jsonl"
        flags = ("-O", self._feed, "-s", "EXTRACTION_WORKERS=2", "-L", "INFO")
        self._command = list(map(str, crawl("harvest", *flags, url=server.url, state=self.state)))

    def run(self, kill_in: str | None = None, after: float = 0) -> dict[str, float]:
        """When each phase began that it reached."""
        self._feed.unlink(missing_ok=True)
        process = subprocess.Popen(self._command, stderr=subprocess.PIPE, text=True)
        began: dict[str, float] = {}
        for line in process.stderr or ():
            for phase, sign in (PHASES | {"end": END}).items():
                if sign in line:
                    began[phase] = monotonic()
                    if phase == kill_in:
                        sleep(after)
                        process.kill()
        if process.wait() and not kill_in:
            sys.exit("A harvest that was not killed has failed.")
        return began

    def changes(self) -> dict[str, tuple[str, str]]:
        """What the feed holds, if there is one, but for the unchanged."""
        lines = self._feed.read_text().splitlines() if self._feed.exists() else []
        told = (item for item in map(json.loads, lines) if item["change"] != "unchanged")
        return {item["source"]: (item["change"], item["content"]) for item in told}


def main(work: Path) -> None:
    dice, killed_in, most_again = random.Random(0), Counter[str](), 0
    with served(site := write_site(work / "site", PAGES)) as server:
        harvest = Harvest(server, work)
        harvest.run()
        first_night = shutil.copytree(harvest.state, work / "first")
        change_site(site, dice)
        began = harvest.run()
        expected, times = harvest.changes(), list(began.values())
        assert {change for change, _ in expected.values()} == {"changed", "removed"}
        lengths = {phase: times[at + 1] - times[at] for at, phase in enumerate(PHASES)}
        while (attempt := sum(killed_in[phase] for phase in PHASES)) < KILLS:
            shutil.rmtree(harvest.state)
            shutil.copytree(first_night, harvest.state)
            server.take_requests()
            phase = list(PHASES)[attempt % len(PHASES)]
            reached = list(harvest.run(phase, dice.uniform(0, lengths[phase])))[-1]
            killed_in[reached] += 1
            # The machine's speed drifts, so the next kill aims earlier if this one came too late.
            lengths[phase] *= 1.02 if reached == phase else 0.8
            delivered = harvest.changes()
            harvest.run()
            bodies = Counter(path for status, path in server.take_requests() if status == "200")
            most_again = max(most_again, bodies.total() - len(bodies))
            if delivered | harvest.changes() != expected or most_again > MOST_IN_FLIGHT:
                sys.exit(
                    f"Kill {attempt} ({phase}) lost a change, or cost more than was in flight."
                )
    print(f"{KILLS} of {KILLS} gave the same {len(expected)} changes; killed in {dict(killed_in)}.")
    print(f"At most {most_again} pages were fetched again.")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
