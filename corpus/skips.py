"""Why a URL or a file gives no record, and the evidence on which a link's fate was decided."""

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
    MEMBERS_ONLY = "containers opened only for the members that include matches"
    TOO_DEEP = "beyond max_depth"
    DUPLICATE = "duplicates"
    ACTS = "links that act (sign out, delete, vote)"
    MIGHT_ACT = "links that might act, and show a guest nothing"
    ACCOUNT_AREA = "account and administration pages"

    OTHER_VIEW = "other views of a page (edit, history, print)"
    VARIANT = "sorted or filtered copies of a list"
    TOOL = "sign-in, search and other tools of the site"
    ARCHIVE = "archives that only repeat posts"
    OLD_VERSION = "superseded versions of documentation"
    TRAP = "links into an endless series"

    HIDDEN_FILE = "hidden or temporary"
    FOLDER_LINK = "links to folders"
    ESCAPING_LINK = "links that lead out of the folder"
    OWN_OUTPUT = "sitesheaf's own output"
    OUTSIDE_PATH = "no longer under path"

    # A URL that we made up, or that only `rel=canonical` names. The summary leaves it out.
    GUESS = "guesses"
    # Marks the observation that stands for a removed record until the removal is delivered.
    REMOVED = "removed"

    # Each link that is left out is counted by its reason, and Enum hashes its name in Python.
    __hash__ = object.__hash__


# The reasons that `follow=all` turns off.
NOT_CONTENT = frozenset({Skip.OTHER_VIEW, Skip.VARIANT, Skip.TOOL, Skip.ARCHIVE, Skip.OLD_VERSION})
# The reasons that are our own guesses, which `take` overrules.
GUESSED = NOT_CONTENT | {Skip.ACTS, Skip.MIGHT_ACT, Skip.ACCOUNT_AREA, Skip.TRAP}


class Evidence(Enum):
    """What decided a URL's fate. States store the names; `explain` shows the values."""

    START = "you named it"
    TAKE = "`take` matches it"
    PROFILE = "the profile of its platform says so"
    NAME = "links name it"
    PLAIN = "nothing marks it as a control or a view"
    DOCUMENT = "its address is a document's"
    SEQUEL = "it is a further page, or a part, of a page that was read"
    SITEMAP = "a sitemap lists it"
    EARLIER = "an earlier run took it"
    READING_WORD = "its label or address has a word for reading, and none for a change"

    TOKEN = "its address holds a token that lets it act"
    COMMAND = "its links have data-method, or ask for confirmation"
    VERB = "its address has a verb, is aimed at an object, and its label or markup agrees"
    CONTROL = "its links are labelled or dressed as controls, so it gets no credentials"
    SIGN_IN = "its address names a sign-in page, and where to go afterwards"
    AREA = "it lies in an account or administration area"

    OWN_TEXT = "it has text or figures of its own"
    REPEATS = "it only repeats another page"
    LISTS = "it only lists other pages, or is a form"
    HISTORY = "it is a history, a diff, an edit form or an old revision"
    SIGNS = "its links, its address and its markup together mark it as a view or a tool"
    NEWER_VERSION = "its pages are near copies of a newer version's"
    FROM_VIEW = "only pages that are no records lead to it"
    SAMPLE = "the first pages of its pattern were no records"
