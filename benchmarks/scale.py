"""Time and memory at ten times the size: python -m benchmarks.scale [runs] [inputs] [limits]"""

import gzip
import json
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.support.documents import docx, saved
from tests.support.pdf import pdf, text_at

from .measure import Cost, crawl, measure
from .serving import served, write_site

PROSE = "some ordinary words that fill a line of text, "
LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))


def growth(title: str, sizes: tuple[int, int], run: Callable[[int], Cost]) -> None:
    small, large = costs = [run(size) for size in sizes]
    print(title)
    for size, cost in zip(sizes, costs, strict=True):
        print(f"  {size:>10,}{cost}, main process {cost.main_memory:.0f} MB")
    print(f"  CPU time for each: {large.cpu / small.cpu * sizes[0] / sizes[1]:.2f}×", flush=True)


def runs(work: Path) -> None:
    feeds = [
        word for kind in ("jsonl", "json", "csv", "xlsx") for word in ("-O", work / f"f.{kind}")
    ]

    def checked(cost: Cost, count: int) -> Cost:
        with (work / "f.jsonl").open() as lines:
            assert sum(json.loads(line)["success"] for line in lines) == count
        return cost

    def pages(count: int) -> Cost:
        with served(write_site(work / f"site{count}", count)) as server:
            command = crawl("harvest", *feeds, url=server.url, state=work / f"state{count}")
            return checked(measure(*command), count)

    def files(count: int) -> Cost:
        return checked(
            measure(*crawl("files", *feeds, path=write_site(work / f"files{count}", count))), count
        )

    growth("Pages, with state and all four feeds", (10_000, 100_000), pages)
    growth("Local files, with all four feeds", (1_000, 10_000), files)


def inputs(work: Path) -> None:
    def read(name: str, make: Callable[[int], bytes]) -> Callable[[int], Cost]:
        def run(size: int) -> Cost:
            (work / name).write_bytes(make(size))
            return measure(*crawl("files", path=work / name, keep="main", format="markdown"))

        return run

    def sitemap(count: int) -> Cost:
        with served(folder := write_site(work / f"map{count}", 1)) as server:
            urls = "".join(f"<url><loc>{server.url}x/{n}.html</loc></url>" for n in range(count))
            (folder / "sitemap.xml").write_text(f"<urlset>{urls}</urlset>")
            return measure(*crawl("harvest", url=server.url, exclude="/x/*"))

    section = f"<h2>Part</h2><p>{PROSE * 4}<a href='a.html'>a <b>link</b></a></p><ul><li>One</ul>"
    sheet = "".join(text_at(72, 720 - 14 * line, PROSE) for line in range(40))
    page = read("page.html", lambda size: (section * (size // len(section))).encode())
    growth("A page, in bytes", (500_000, 5_000_000), page)
    growth("A PDF, in pages", (200, 2_000), read("long.pdf", lambda count: pdf(*[sheet] * count)))
    rows = read("long.csv", lambda count: b'17,"Quay, north",4.5,2024-03-09,open\n' * count)
    growth("A CSV file, in rows", (100_000, 1_000_000), rows)
    growth("A sitemap, in URLs, which are queued but not requested", (5_000, 50_000), sitemap)


def limits(work: Path) -> None:
    past_a_limit = {
        "size.txt": b"x" * 101_000_000,
        "expansion.docx": docx(" " * 1_000_000_000),
        "expansion.txt.gz": gzip.compress(b" " * 1_000_000_000, 1),
        "pixels.png": saved(Image.new("1", (30_000, 30_000)), "PNG"),
        "entities.xml": f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]><r>&e11;</r>'.encode(),
        "nesting.xml": b"<a>" * 1_000_000 + b"</a>" * 1_000_000,
        "nesting.json": b"[" * 1_000_000 + b"]" * 1_000_000,
    }
    print("Refusals, under a cap of 10 s and 1.5 GB")
    caps = ["-s", "EXTRACTION_TIMEOUT=10s", "-s", "EXTRACTION_MEMORY=1.5GB"]
    for name, data in past_a_limit.items():
        (work / name).write_bytes(data)
        feed = work / f"{name}.jsonl"
        cost = measure(*crawl("files", "-O", feed, *caps, path=work / name), statuses=(1,))
        print(f"  {name:18}{cost}  {json.loads(feed.read_text())['error']['code']}")


if __name__ == "__main__":
    for part in (runs, inputs, limits):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with TemporaryDirectory() as folder:
                part(Path(folder))
