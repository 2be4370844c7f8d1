"""Validate and indent JSON and JSON Lines. Keys, their order and numbers stay as written."""

import json
import re

from ..errors import ErrorCode, ExtractionError
from ..model import Code, Reading
from ..source import Options, Source
from ..text.decoding import decoded

# Indentation grows with the square of the depth.
MAX_DEPTH = 500
_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|\{\s*\}|\[\s*\]|[\[\]{},:]|[^\s\[\]{},:"]+')
_SPACE = re.compile(r"\s*")
_VALIDATOR = json.JSONDecoder(parse_int=len, parse_float=len, object_pairs_hook=len)


def read(source: Source, options: Options) -> Reading:
    text, warnings = decoded(source.data, source.charset)
    text = text.rstrip("\x1a")
    values, position = [], _after_space(text, 0)
    while position < len(text):
        try:
            _, end = _VALIDATOR.raw_decode(text, position)
            if text[end : end + 1].strip():
                raise json.JSONDecodeError("Extra data", text, end)
        except json.JSONDecodeError as error:
            raise ExtractionError(
                ErrorCode.CORRUPT, f"It is not valid JSON: {error}. Fix it."
            ) from error
        values.append(_indented(text[position:end]))
        position = _after_space(text, end)
    return Reading([Code("\n".join(values), "json")], warnings=warnings)


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _indented(valid: str) -> str:
    pieces: list[str] = []
    line_start = "\n"
    for token in _TOKEN.findall(valid):
        if token in ("{", "["):
            line_start += "  "
            token += line_start
            if len(line_start) > 2 * MAX_DEPTH + 1:
                raise ExtractionError(ErrorCode.TOO_LARGE, f"It is nested over {MAX_DEPTH} deep.")
        elif token in ("}", "]"):
            line_start = line_start[:-2]
            token = line_start + token
        elif token == ",":
            token += line_start
        elif token == ":":
            token = ": "
        elif token[0] in "{[":
            token = token[0] + token[-1]
        elif "\\" in token:
            token = json.dumps(json.loads(token), ensure_ascii=False)
        pieces.append(token)
    return "".join(pieces)
