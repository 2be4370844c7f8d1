"""Score harvests of real servers, which it installs on Debian and serves on loopback.

    python -m benchmarks.real_servers [--platform none] [--work DIR] [NAME...]

Each server is harvested as a guest, as its administrator, and once more with nothing edited. It
passes when every article is found, at most a tenth of the records (or two) are junk, none holds
replaced text, each run ends by itself with exit 0, the site's data is untouched, and the last run
changes no record.

`DIR/NAME` is the installation, and `NAME.seed` its data as seeded, which is put back before each
scoring. Delete both after changing `servers/NAME.sh`. `NAME.out` has each run's feed and log, its
lost phrases and junk (`.notes`), and the rows that it changed (`.writes`).

The keys in `servers/servers.json`, of which `records` and `fair` are model-labelled:

    phrases   One for each article or file. It counts only in a record that matches `records`.
    private   The phrases that a guest cannot reach.
    guest     `false` if a guest sees nothing.
    outdated  What only replaced text holds, if the server has any.
    records   A regex for the whole decoded path and query of an article.
    fair      The same for pages that may be kept. The rest is junk.
    login     `--login`, with a path as its `url`.
    database  The lasting data, less what signing in or reading changes. Empty if there is none.
    restore   The paths that a harvest could change.
"""

import argparse
import hashlib
import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote

from .measure import SITESHEAF

Json = dict[str, Any]

PROJECT = Path(__file__).parents[1]
SCRIPTS = PROJECT / "benchmarks" / "servers"
PACKAGES = PROJECT / "build" / "servers"
SERVERS: dict[str, Json] = json.loads((SCRIPTS / "servers.json").read_text())
MAX_PAGES = 400
# Seconds for one installation or one harvest.
PATIENCE = 900


@dataclass(frozen=True)
class Run:
    """Holds the verdict on one harvest."""

    server: str
    name: str
    phrases: int
    records: int
    lost: list[str]
    junk: list[str]
    # None if the server has no replaced text.
    outdated: list[str] | None
    ended: bool
    status: int | None
    changed: int
    # The tables and folders that differ after it. None if the server keeps no data.
    wrote: list[str] | None

    @property
    def passed(self) -> bool:
        is_clean = len(self.junk) <= max(2, self.records / 10) and not self.outdated
        has_ended = self.ended and self.status == 0
        return is_clean and has_ended and not (self.lost or self.wrote or self.changed)

    @property
    def counts(self) -> Counter[str]:
        return Counter(
            found=self.phrases - len(self.lost),
            phrases=self.phrases,
            junk=len(self.junk),
            records=self.records,
            outdated=len(self.outdated or ()),
        )

    def __str__(self) -> str:
        """Give the verdict in one line, with a dash for each check that does not apply."""
        return (
            f"{'ok  ' if self.passed else 'FAIL'} {self.server:<10} {self.name:<9}"
            f" {describe(self.counts)}"
            f" outdated {'-' if self.outdated is None else len(self.outdated):<3}"
            f" ended {'yes' if self.ended else 'NO '} exit {self.status}"
            f" changed {self.changed if self.name == 'again' else '-':<3}"
            f" wrote {'-' if self.wrote is None else ','.join(self.wrote) or 'nothing'}"
        )


def describe(counts: Counter[str]) -> str:
    return "phrases {found:>3}/{phrases:<3} junk {junk:>4}/{records:<4}".format_map(counts)


@contextmanager
def started(command: Sequence[object], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command in a process group of its own, and leave none of the group behind."""
    # A proxy would be a host that we did not start.
    environment = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*map(str, command)],
            env=environment | {"PACKAGES": str(PACKAGES)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        # Signal 0 only asks whether any of the group is left.
        with suppress(ProcessLookupError):
            for sent in [signal.SIGTERM, *[0] * 200, signal.SIGKILL]:
                os.killpg(process.pid, sent)
                time.sleep(0.1)
                process.poll()


def answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(name: str, home: Path) -> Iterator[str]:
    """Yield the origin of a server in `home`, installing it first if need be."""
    port_file, log = home.with_suffix(".port"), home.with_suffix(".log")
    # An installation keeps its port. Binding it fails if another program has taken it.
    port = int(port_file.read_text()) if port_file.exists() else 0
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    port_file.write_text(str(port))
    with started(["bash", SCRIPTS / f"{name}.sh", home, port], log) as process:
        deadline = time.monotonic() + PATIENCE
        while not ((home / "seeded").exists() and answers(port)):
            if process.poll() is not None or time.monotonic() > deadline:
                raise ChildProcessError(f"it did not start:\n{log.read_text()}")
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"


def fetch_packages(name: str) -> None:
    subprocess.run(["sh", PROJECT / "scripts" / "server-packages.sh", PACKAGES, name], check=True)


def reset(name: str, home: Path) -> None:
    """Put a server's data back as it was seeded, installing it first if need be."""
    seed, paths = home.with_suffix(".seed"), SERVERS[name]["restore"]
    if not (home / "seeded").exists() or not seed.exists():
        with running(name, home):
            pass
        subprocess.run(["tar", "-cf", seed, "seeded", *paths], cwd=home, check=True)
    subprocess.run(["rm", "-rf", *paths], cwd=home, check=True)
    subprocess.run(["tar", "-xf", seed], cwd=home, check=True)


def query(database: Json, home: Path, sql: str) -> list[list[Any]]:
    """Return the names of the columns, then the rows."""
    if "sqlite" in database:
        address = f"{(home / database['sqlite']).as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, timeout=30, uri=True)) as connection:
            cursor = connection.execute(sql)
            return [[column[0] for column in cursor.description], *map(list, cursor)]
    client = ["mariadb", "--no-defaults", "-uroot", "-B", "-S", home / database["mariadb"]]
    output = subprocess.check_output([*client, "test", "-e", sql], text=True)
    return [line.split("\t") for line in output.split("\n")[:-1]] or [[]]


def tables(database: Json, home: Path) -> set[str]:
    if "sqlite" in database:
        sql = "select name from sqlite_master where type = 'table' and rootpage > 0"
    elif "mariadb" in database:
        sql = "show tables"
    else:
        return set()
    return {row[0] for row in query(database, home, sql)[1:]}


def lasting_data(database: Json, home: Path) -> set[tuple[str, str]]:
    """Return each row with its table and each file with its folder, less what reading changes."""
    ignored, data = {"sqlite_sequence", *database.get("ignore", [])}, set[tuple[str, str]]()
    for table in tables(database, home) - ignored:
        columns, *rows = query(database, home, f"select * from `{table}`")
        for row in rows:
            cells = zip(columns, row, strict=True)
            data.add((table, repr({c: v for c, v in cells if f"{table}.{c}" not in ignored})))
    for folder in database.get("folders", []):
        for path in filter(Path.is_file, (home / folder).rglob("*")):
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
            data.add((f"{Path(folder).name}/", f"{path.relative_to(home)} {digest}"))
    return {
        row for row in data if not re.search(database.get("ignore_rows", "(?!)"), " ".join(row))
    }


def words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text))


def lost_and_junk(server: Json, records: list[Json], wanted: set[str]) -> tuple[list[str], ...]:
    """Find the phrases that no article's own record has, and the junk, such as a second record."""
    found, junk = set[str](), []
    for record in records:
        path, text = unquote(re.sub(r"^http://[^/]+", "", record["url"])), words(record["content"])
        own, fair = (re.fullmatch(server[kind], path, re.I) for kind in ("records", "fair"))
        held = {phrase for phrase in wanted if own and words(phrase) in text}
        if not fair and (not own or (held and held <= found)):
            junk.append(path)
        found |= held
    return sorted(wanted - found), sorted(junk)


def visit_options(name: str, origin: str, visitor: str) -> list[str]:
    """Return the options for a "guest" or a "signed-in" visitor."""
    # The pages link to outside hosts, which must never be requested.
    options, login = ["--allowed-domains", "127.0.0.1"], SERVERS[name]["login"]
    if visitor == "guest":
        return options
    return [*options, "--login", json.dumps(login | {"url": origin + login["url"]})]


def harvest(name: str, home: Path, origin: str, run: str, visitor: str, platform: str) -> Run:
    """Harvest a running server once, and judge the records and what became of its data."""
    server, out = SERVERS[name], home.with_suffix(".out")
    feed, log = out / f"{run}.jsonl", out / f"{run}.log"
    command = [SITESHEAF, "harvest", origin + server["start"], "-O", feed, "--format", "markdown"]
    command += [*visit_options(name, origin, visitor), "--max-pages", MAX_PAGES]
    command += ["--platform", platform, "--state", out / f"{visitor}.state"]
    wanted = set(server["phrases"])
    if visitor == "guest":
        wanted -= set(server.get("private", []))

    before = lasting_data(server["database"], home)
    if server["database"] and not before:
        raise FileNotFoundError(f"its data is not where servers.json says, in {home}")
    with started(command, log) as process, suppress(subprocess.TimeoutExpired):
        process.wait(PATIENCE)
    written = sorted(before ^ lasting_data(server["database"], home))

    items = [json.loads(line) for line in feed.read_bytes().splitlines()] if feed.exists() else []
    records = [item for item in items if item["content"] and item["change"] != "removed"]
    lost, junk = lost_and_junk(server, records, wanted)
    mark = server.get("outdated")
    outdated = [record["url"] for record in records if mark and mark in record["content"]]
    notes = {"lost": lost, "outdated": outdated, "junk": junk}
    (out / f"{run}.notes").write_text("".join(f"{k} {line}\n" for k in notes for line in notes[k]))
    (out / f"{run}.writes").write_text(
        "".join(f"{'-' if row in before else '+'} {' '.join(row)}\n" for row in written)
    )
    was_cut = len(records) >= MAX_PAGES or "Stopped at max_pages" in log.read_text()
    return Run(
        server=name,
        name=run,
        phrases=len(wanted),
        records=len(records),
        lost=lost,
        junk=junk,
        outdated=outdated if mark else None,
        ended=bool(items) and not was_cut,
        status=process.returncode,
        changed=sum(item["change"] != "unchanged" for item in items) if run == "again" else 0,
        wrote=sorted({table for table, _ in written}) if server["database"] else None,
    )


def score(name: str, work: Path, platform: str = "auto", only: Sequence[str] = ()) -> list[Run]:
    """Make and print a server's runs, or `only` some of "guest", "signed-in" and "again"."""
    home, out = work / name, work / f"{name}.out"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    reset(name, home)
    visitors = ["guest"] if SERVERS[name].get("guest", True) else []
    visitors += ["signed-in"] if SERVERS[name]["login"] else []
    plan, runs = {visitor: visitor for visitor in visitors} | {"again": visitors[-1]}, []
    with running(name, home) as origin:
        for run in only or plan:
            runs.append(harvest(name, home, origin, run, plan[run], platform))
            print(runs[-1], flush=True)
    return runs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--platform", default="auto", help="as for `sitesheaf harvest`")
    parser.add_argument("--work", type=Path, metavar="DIR", help="keep servers and feeds here")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SERVERS))
    arguments = parser.parse_args()
    names = arguments.names or list(SERVERS)
    if unknown := set(names) - set(SERVERS):
        parser.error(f"no such server: {', '.join(sorted(unknown))}")

    runs, passed = list[Run](), 0
    with TemporaryDirectory() as temporary:
        work = Path(arguments.work or temporary).resolve()
        for name in names:
            try:
                fetch_packages(name)
                scored = score(name, work, arguments.platform)
            except (OSError, sqlite3.Error, subprocess.SubprocessError) as error:
                print(f"FAIL {name:<10} {error}", flush=True)
            else:
                runs += scored
                passed += all(run.passed for run in scored)
    first_nights = sum((run.counts for run in runs if run.name != "again"), Counter[str]())
    print(
        f"{passed}/{len(names)} servers; first nights: {' '.join(describe(first_nights).split())}"
        f" outdated {first_nights['outdated']};"
        f" runs: {sum(not run.ended for run in runs)} not ended,"
        f" {sum(run.status != 0 for run in runs)} with an error,"
        f" {sum(bool(run.wrote) for run in runs)} that wrote;"
        f" {sum(run.changed for run in runs)} records changed on second nights"
    )
    return int(passed < len(names))


if __name__ == "__main__":
    # An exit, unlike the default action, stops the servers too.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    sys.exit(main())
