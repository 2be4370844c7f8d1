"""Sites on loopback, served by nginx."""

import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

import psutil

REAL_SITES = {"python": "python3.11-doc", "postgresql": "postgresql-doc-15"}
_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    types {{ text/html html; text/xml xml; application/pdf pdf; text/javascript js; text/css css; }}
    log_format short '$status $request_uri'; access_log access.log short;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    {directives}
    server {{ listen 127.0.0.1:{port}; root "{root}"; }}
}}
"""


@dataclass(frozen=True)
class Served:
    url: str
    _log: Path

    def take_requests(self) -> list[tuple[str, str]]:
        """The status and path of each request since this was last called."""
        lines = self._log.read_text().splitlines()
        self._log.write_text("")
        return [(line[:3], line[4:]) for line in lines]


@contextmanager
def served(root: Path, directives: str = "") -> Iterator[Served]:
    """`directives` go into nginx's `http` block."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(
            _CONFIGURATION.format(port=port, root=root, directives=directives)
        )
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        server = psutil.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"])
        try:
            while not server.net_connections():
                sleep(0.02)
            yield Served(f"http://127.0.0.1:{port}/", Path(folder, "access.log"))
        finally:
            server.terminate()
            server.wait()


def package_root(package: str, index: str = "/html/index.html") -> Path:
    listed = subprocess.run(["dpkg", "-L", package], capture_output=True, text=True)
    if listed.returncode:
        sys.exit(f"This needs a Debian package: sudo apt install {package}")
    return Path(next(name for name in listed.stdout.split("\n") if name.endswith(index))).parent


def write_site(folder: Path, count: int) -> Path:
    """A tree of `count` distinct pages of about 2 KB, with ten links each."""
    folder.mkdir()
    for number in range(count):
        name = "".join(chr(97 + int(digit)) for digit in str(number))
        children = range(10 * number + 1, min(10 * number + 11, count))
        links = "".join(f'<li><a href="{child}.html">Page {child}</a>' for child in children)
        text = f"<p>The {name} page has a paragraph, and {'some ordinary words, ' * 15}too.</p>" * 5
        page = (
            f"<!doctype html><title>{name}</title><nav><ul>{links}</ul></nav><h1>{name}</h1>{text}"
        )
        (folder / f"{number or 'index'}.html").write_text(page)
    return folder
