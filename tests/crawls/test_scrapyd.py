import json
import socket
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from support.changing import pages
from support.command import by_path, environment, wait_until
from support.server import Reply, page

EXAMPLE = Path(__file__).parents[2] / "examples" / "scrapyd"


@pytest.fixture
def scrapyd():
    Path("scrapy.cfg").write_text((EXAMPLE / "scrapy.cfg").read_text())
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = (EXAMPLE / "scrapyd.conf").read_text().replace("6800", str(port))
    Path("scrapyd.conf").write_text(f"{settings}poll_interval = 0.2\n")
    program = Path(sys.executable).with_name("scrapyd")
    server = psutil.Popen([program, "--pidfile="], stdout=subprocess.DEVNULL, env=environment())
    wait_until(server.net_connections)

    def ask(path, **form):
        url, body = f"http://127.0.0.1:{port}/{path.lstrip('/')}", urlencode(form).encode() or None
        text = build_opener(ProxyHandler({})).open(url, body).read().decode()
        return json.loads(text) if ".json" in path else text

    yield ask
    server.terminate()
    server.wait()


def test_a_site_is_harvested_cancelled_and_resumed_and_a_failure_shows(serve, scrapyd):
    def schedule(site, state):
        form = {"project": "sitesheaf", "spider": "harvest", "url": site.url(), "state": state}
        return scrapyd("schedule.json", retries=0, **form)["jobid"]

    def finished(job):
        def find():
            listed = scrapyd("listjobs.json?project=sitesheaf")["finished"]
            return next((entry for entry in listed if entry["id"] == job), None)

        return wait_until(find)

    listed = scrapyd("listspiders.json?project=sitesheaf")["spiders"]
    assert listed == ["extract", "fetch", "files", "harvest", "links", "metadata"]
    site, release = serve(pages("a", "slow")), threading.Event()
    site.routes["/slow"] = lambda _: release.wait(60) and page("Slow")
    job = schedule(site, "state/one")
    wait_until(lambda: site.seen("/slow"))
    scrapyd("cancel.json", project="sitesheaf", job=job)
    assert "Stopped by SIGINT" in scrapyd(finished(job)["log_url"])
    release.set()
    resumed = finished(schedule(site, "state/one"))
    items = map(json.loads, scrapyd(resumed["items_url"]).splitlines())
    assert list(by_path(list(items))) == ["/", "/a", "/slow"]
    assert len(site.seen("/")) == 1
    assert "The run finished" in scrapyd(resumed["log_url"])
    broken = finished(schedule(serve({"/": Reply(status=503)}), "state/two"))
    assert "ERROR: The run failed" in scrapyd(broken["log_url"])
