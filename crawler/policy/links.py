"""What the page that holds a link says about it."""

from enum import IntFlag


class Mark(IntFlag):
    NONE = 0
    NOFOLLOW = 1
    # It has `data-method` or asks for confirmation.
    BUTTON = 2
    # Its label is a bare command, such as "Sign out" or "Delete".
    COMMAND_LABEL = 4
    # Its label is a verb that may also invite to read, such as "Watch".
    REACTION_LABEL = 8
    # It is one of a page's own tabs, such as `edit` beside `history`.
    TAB = 16
    # Only `rel=canonical` names it, so it may well not exist.
    GUESS = 32


# A page's links in their order, by URL.
Links = dict[str, Mark]
