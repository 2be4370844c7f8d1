"""Make Twisted read the head of a response as browsers do.

It drops a whole response for one header line that it does not like, and has no setting for that.
So this changes its parser, which is private. Scrapy's subclass of it skips lines with no colon.
"""

import re
from typing import Any

from twisted.web._newclient import HTTPClientParser

from .failures import LONGEST_HEADER, HeaderTooLong

_NAME = re.compile(rb"[!#$%&'*+.^_`|~0-9a-z-]+")
_LENGTHS = re.compile(rb"\d+(?:[ \t]*,[ \t]*\d+)*")

_parser: Any = HTTPClientParser
_take_status, _take_header = _parser.statusReceived, _parser.headerReceived


def make_parser_lenient() -> None:
    # Twisted drops a response at a header of 16 kB, and does not say why.
    _parser.MAX_LENGTH, _parser.lineLengthExceeded = LONGEST_HEADER, _refuse_long_header
    _parser.statusReceived, _parser.headerReceived = _on_status, _on_header


def _refuse_long_header(_parser: object, _line: bytes) -> None:
    raise HeaderTooLong


def _on_status(parser: Any, line: bytes) -> None:
    _take_status(parser, b" ".join(line.split()))
    # An indented first line continues no header. Give it a nameless one, which is skipped.
    parser._partialHeader = [b":"]


def _on_header(parser: Any, name: bytes, value: bytes) -> None:
    name = name.rstrip(b" \t").lower()
    if name == b"transfer-encoding":
        # Any other coding, such as `identity`, says nothing about where the body ends.
        if b"chunked" in map(bytes.strip, value.lower().split(b",")):
            _take_header(parser, name, b"chunked")
    elif name == b"content-length":
        # Without a length, the body ends with the connection. Two that differ stay an error.
        if _LENGTHS.fullmatch(value):
            _take_header(parser, name, value)
    elif _NAME.fullmatch(name):
        _take_header(parser, name, value)
