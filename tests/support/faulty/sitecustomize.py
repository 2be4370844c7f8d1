"""With this folder on PYTHONPATH, a page can make the HTML reader crash, hang, dawdle or swell."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from sitesheaf.crawler.workers import remote
from sitesheaf.formats.html import reader

read_normally = reader.read


def read(source, options):
    if b"fault:crash" in source.data:
        os.kill(os.getpid(), signal.SIGSEGV)
    if b"fault:kill-parent" in source.data:
        os.kill(os.getppid(), signal.SIGKILL)
    if b"fault:pause" in source.data and not Path("paused").exists():
        Path("paused").write_text(str(os.getppid()))
        signal.pause()
    if b"fault:dawdle" in source.data:
        time.sleep(0.6)
    if b"fault:swell" in source.data:
        bytearray(3_000_000_000)
    if b"fault:hang" in source.data:
        helper = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
        Path("helper.draft").write_text(str(helper.pid))
        Path("helper.draft").rename("helper.pid")
        helper.wait()
    return read_normally(source, options)


reader.read = read

if "OTHER_VERSION" in os.environ:
    remote.extractor_version = lambda: "99.0"
