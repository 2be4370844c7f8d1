"""What must be given back when a crawl ends, however it ends."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory


class Resources(ExitStack):
    @cached_property
    def scratch(self) -> Path:
        folder = TemporaryDirectory(prefix="sitesheaf-", ignore_cleanup_errors=True)
        return Path(self.enter_context(folder))
