"""Why a URL or a file gives no record."""

from enum import Enum


class Skip(Enum):
    """A reason to leave a source out. States store the names; the summary shows the values."""

    OUTSIDE_HOST = "on outside hosts"
    BLOCKED_HOST = "on blocked domains"
    ROBOTS = "disallowed by robots.txt"
    EXCLUDED = "matched by exclude"
    NOT_INCLUDED = "not matched by include"
    OUTSIDE_FOLDER = "pages outside the start folder"
    LINKS_ONLY = "pages read only for their links"
    TOO_DEEP = "beyond max_depth"
    DUPLICATE = "duplicates"
    ACTS = "links that act (sign out, delete, vote)"
    MIGHT_ACT = "links that might act for a signed-in user"

    OTHER_VIEW = "other views of a page (edit, history, print)"
    VARIANT = "sorted or filtered copies of a list"
    TOOL = "sign-in, search and other tools of the site"
    ARCHIVE = "archives that only repeat posts"

    HIDDEN_FILE = "hidden or temporary"
    FOLDER_LINK = "links to folders"
    ESCAPING_LINK = "links that lead out of the folder"
    OWN_OUTPUT = "sitesheaf's own output"
    OUTSIDE_PATH = "no longer under path"

    # A URL that we made up, or that only `rel=canonical` names. The summary leaves it out.
    GUESS = "guesses"
    # Marks the observation that stands for a removed record until the removal is delivered.
    REMOVED = "removed"


# The reasons that `follow=all` turns off.
NOT_CONTENT = frozenset({Skip.OTHER_VIEW, Skip.VARIANT, Skip.TOOL, Skip.ARCHIVE})
