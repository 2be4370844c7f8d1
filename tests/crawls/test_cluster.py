import os
import shutil
import signal
from pathlib import Path

import pytest
import trustme

from support.changing import changes, harvest, pages
from support.cluster import Cluster
from support.command import FAULTY, code, crawl, crawl_words, read_lines, start, wait_until
from support.documents import SAMPLES, saved, scan
from support.server import page


@pytest.fixture
def cluster():
    clusters = []

    def launch(**options):
        clusters.append(Cluster("cluster", **options))
        return clusters[-1]

    yield launch
    for launched in clusters:
        launched.close()


def on(cluster):
    return "-s", f"EXTRACTION_CLUSTER={cluster.address}"


def timeless(feed):
    return [item | {"fetched_at": None} for item in read_lines(feed)]


def test_the_records_are_those_of_a_local_run_though_a_worker_is_killed(cluster):
    shutil.copytree(SAMPLES, "docs")
    Path("docs/scan.png").write_bytes(saved(scan(), "PNG"))
    Path("docs/c.html").write_text(page("fault:pause"))
    crawl("files", "-O", "local.jsonl", path="docs")
    dask = cluster(env=FAULTY)
    for _ in range(2):
        dask.add_worker(nanny="--no-nanny")
    run = start(*crawl_words("files", "-O", "dask.jsonl", *on(dask), path="docs"))
    paused = Path("cluster/paused")
    os.kill(int(wait_until(lambda: paused.exists() and paused.read_text())), signal.SIGKILL)
    assert run.wait() == 0
    assert timeless("dask.jsonl") == timeless("local.jsonl")


def test_a_file_that_crashes_hangs_or_kills_workers_fails_alone(cluster):
    Path("docs").mkdir()
    for name in ("fault:crash", "fault:hang", "fault:kill-parent", "good", "fine"):
        Path(f"docs/{name}.html").write_text(page(name))
    dask = cluster(env=FAULTY | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1"})
    dask.add_worker()
    done = crawl("files", *on(dask), "-s", "EXTRACTION_TIMEOUT=5", path="docs")
    assert {Path(item["source"]).stem: code(item) for item in done.items} == {
        **dict.fromkeys(["fault:crash", "fault:kill-parent"], "extractor_crashed"),
        **dict.fromkeys(["good", "fine"]),
        "fault:hang": "timeout",
    }


def test_a_cluster_that_cannot_do_the_work_is_a_clear_error_and_the_state_stands(serve, cluster):
    site, dask = serve(pages("a")), cluster()
    harvest(site)
    site.routes["/a"] = page("Edited")

    def failure():
        done = harvest(site, *on(dask), "-s", "EXTRACTION_CLUSTER_WAIT=3")
        assert done.status == 1
        assert "Traceback" not in done.stderr
        return done.stderr

    assert "has no worker" in failure()
    dask.add_worker(env=FAULTY | {"OTHER_VERSION": "1"})
    assert "has sitesheaf 99.0" in failure()
    dask.close()
    # The scheduler's port is now free, so a web server of our own stands in for a wrong address.
    dask.address = f"tcp://127.0.0.1:{serve().port}"
    assert "Cannot reach the Dask scheduler" in failure()
    harvest(site)
    assert changes() == {"/": "unchanged", "/a": "changed"}


def test_dasks_tls_settings_work(serve, cluster):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(trusted := Path("ca.pem").absolute())
    certificate = authority.issue_cert("127.0.0.1")
    certificate.private_key_and_cert_chain_pem.write_to_path(own := Path("own.pem").absolute())
    prefix = "DASK_DISTRIBUTED__COMM__"
    tls = {f"{prefix}TLS__{role}__CERT": str(own) for role in ("SCHEDULER", "WORKER", "CLIENT")}
    tls |= {f"{prefix}TLS__CA_FILE": str(trusted), f"{prefix}REQUIRE_ENCRYPTION": "True"}
    dask = cluster(scheme="tls", env=tls)
    dask.add_worker()
    done = crawl("fetch", *on(dask), url=serve({"/": page("Hello")}).url(), env=tls)
    assert (dask.address[:4], done.item["data"]) == ("tls:", {"content": "Hello"})
