"""Keep out of results the characters that are not text."""

import re

# With a terminal's escape character goes the colour code that it starts.
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ufeff\ufffe\uffff](?:(?<=\x1b)\[[\d;]*[A-Za-z])?")
_SURROGATES = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot hold."""
    try:
        # Many times quicker than the search.
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATES.sub("\ufffd", text)
    return text


def printable(text: str) -> str:
    is_clean = text.replace("\n", " ").isprintable()
    return text if is_clean else _CONTROLS.sub("", well_formed(text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
