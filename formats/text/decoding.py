"""Bytes to text: a byte-order mark decides, then what is stated, and only then a guess."""

import re
from typing import NamedTuple

from w3lib.encoding import read_bom, resolve_encoding

_XML_DECLARATION = re.compile(rb"\s*<\?xml[^>]*?encoding\s*=\s*[\"']([\w.:-]+)")
# The detector obeys a <meta charset> in the first 1,024 bytes, which only HTML may do.
_PAST_META = b" " * 1024


class Decoded(NamedTuple):
    text: str
    warnings: list[str]


def decode(data: bytes, charset: str = "") -> str:
    return decoded(data, charset).text


def decoded(data: bytes, charset: str = "") -> Decoded:
    """Decode bytes. `charset` is what a server or an XML declaration has stated."""
    marked, mark = read_bom(data)
    if codec := marked or resolve_encoding(charset):
        return Decoded(data[len(mark or b"") :].decode(codec, "replace"), [])
    # The crawler imports this module and seldom needs the detector, which is slow to import.
    from turbohtml.detect import detect

    guess = detect(_PAST_META + data)
    return Decoded(data.decode(guess.codec or "utf-8"), guess_warnings(guess.encoding, data))


def decoded_xml(data: bytes, charset: str = "") -> Decoded:
    declared = found[1].decode() if (found := _XML_DECLARATION.match(data)) else ""
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    return decoded(data, charset or ("" if "utf-16" in declared.lower() else declared))


def guess_warnings(encoding: str | None, data: bytes) -> list[str]:
    if not encoding or encoding.startswith("UTF") or data.isascii():
        return []
    return [f"It states no encoding, so it was read as {encoding}. UTF-8 would leave no doubt."]
