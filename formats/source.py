"""What goes into a reader: the bytes with what is known about them, and the user's options."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Literal

Keep = Literal["main", "body", "all"]
Format = Literal["text", "markdown"]
Ocr = Literal["auto", "never", "always"]


@dataclass(frozen=True, slots=True)
class Source:
    data: bytes = field(repr=False)
    name: str = ""
    url: str = ""
    media_type: str = ""
    charset: str = ""
    modified: int = 0
    # A browser is available for this page; a browser has already rendered it.
    can_be_rendered: bool = False
    is_rendered: bool = False
    # `auto` or a CSS selector, if a list's "more" control is to be pressed before it is read.
    expand: str = ""
    # Whether a sign-in page is a failure, and a CSS selector that every signed-in page matches.
    refuses_sign_in: bool = False
    logged_in: str = ""
    # Its link or the user says that it is a page, even if its words say "not found".
    is_known_page: bool = False
    # The file that holds the bytes until a worker loads them. Only an archive's stay there.
    path: str = ""
    # The caller takes an archive's members out itself, so its text need not list them.
    is_unpacked: bool = False
    # For a member from a site, the address of its outermost container.
    container_url: str = ""

    @property
    def size(self) -> int:
        return Path(self.path).stat().st_size if self.path else len(self.data)

    @property
    def extension(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


@dataclass(frozen=True, slots=True)
class Options:
    keep: Keep = "all"
    format: Format = "text"
    type: str | None = None
    content_selector: str | None = None
    drop_selector: str | None = None
    ocr: Ocr = "auto"
    ocr_language: str = "eng"
    password: str | None = field(default=None, repr=False)
    properties: Mapping[str, object] = field(default_factory=dict)
    # The text of the user's own profile of a platform.
    profile: str = ""
