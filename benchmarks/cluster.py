"""OCR throughput on the local pool and on Dask: python -m benchmarks.cluster"""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.cluster import Cluster
from tests.support.documents import PROSE, scan

from .measure import crawl, measure

PAGES = 24


def main(work: Path) -> None:
    (scans := work / "scans").mkdir()
    for number in range(PAGES):
        scan([f"Page {number}", *PROSE * 10]).save(scans / f"{number}.png")
    with closing(Cluster(work / "cluster")) as cluster:
        for workers in (1, 2):
            cluster.add_worker()
            local = measure(*crawl("files", "-s", f"EXTRACTION_WORKERS={workers}", path=scans)).wall
            remote = measure(
                *crawl("files", "-s", f"EXTRACTION_CLUSTER={cluster.address}", path=scans)
            ).wall
            rates = f"local {PAGES / local:.2f}, Dask {PAGES / remote:.2f} pages a second"
            print(f"{workers} worker(s): {rates}; overhead {remote / local - 1:+.0%}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
