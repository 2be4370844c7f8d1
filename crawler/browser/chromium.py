"""Find Chromium, and give the options that keep it off the network except through us."""

import os
import re
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...formats import ExtractionError
from ...formats.errors import ErrorCode
from ...formats.programs import CHROMIUM, install_command

# The headless shell is Chromium without its windows. It opens a page for half the CPU.
_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_FULL_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    # WebRTC's UDP would go round the proxy.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--js-flags=--max-old-space-size=1024",
)


class NoBrowser(ExtractionError):
    """There is no browser that works. `advice` says how to get one."""

    def __init__(self, advice: str) -> None:
        message = f"The page needs a browser. {advice}, or pass render=never to take it as it is."
        super().__init__(ErrorCode.MISSING_DEPENDENCY, message)
        self.advice = advice


def has_playwright() -> bool:
    return find_spec("scrapy_playwright") is not None


def find_chromiums(setting: str | None, playwrights_own: str) -> list[str]:
    """Return the installed browsers, headless shells first, or only the one that is set."""
    # Playwright installs its shell beside its Chromium, under the same build number.
    build = re.fullmatch(r"(.*)/chromium-(\d+)/.*", playwrights_own)
    beside = Path(build[1]).glob(f"chromium_headless_shell-{build[2]}/*/*shell") if build else ()
    names = (setting,) if setting else (*_SHELLS, *beside, *_FULL_BROWSERS, playwrights_own)
    return [path for name in names if (path := shutil.which(str(name)))]


def is_headless_shell(executable: str) -> bool:
    return executable.endswith(("headless-shell", "headless_shell"))


def launch_options(executable: str, proxy_port: int) -> dict[str, Any]:
    return {
        "executable_path": executable,
        "args": list(_FLAGS),
        # Chromium cannot start its sandbox as root.
        "chromium_sandbox": os.geteuid() != 0,
        "proxy": {"server": f"http://127.0.0.1:{proxy_port}", "bypass": "<-loopback>"},
    }


def no_chromium(setting: str | None) -> NoBrowser:
    if setting:
        return NoBrowser(f"Correct BROWSER_EXECUTABLE ({setting} is not a program)")
    return NoBrowser(f"Install one with `{install_command(CHROMIUM)}`")
