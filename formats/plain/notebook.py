"""Read a Jupyter notebook: its text, its code, and what the code printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..errors import ErrorCode, ExtractionError
from ..model import Block, Code, Heading, Paragraph, Reading, plain
from ..source import Options, Source
from ..text.decoding import decoded
from ..text.tex.source import formula_span
from ..unsupported import is_base64
from .markdown import fragment_blocks, markdown_blocks, opening_of

Json = dict[str, Any]

# Colours and cursor movements, then titles and links.
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][A-Z0-9])")
_LONG_WORD = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{100,}={0,2}")
# What Python prints for a figure or a widget, such as `<Figure size 640x480 with 1 Axes>`.
_PLACEHOLDER = re.compile(r"\[?<[^\n]*(?: at 0x[0-9A-Fa-f]+| object| Axes|Axes\w*:[^\n]*)>\]?")
_DISPLAYED_FORMULA = re.compile(r"\${1,2}(?:\\displaystyle )?([^$]+)\${1,2}")
# Colab adds forms of its own to plain values.
_DRAWN_FORM = re.compile(r"image/|application/(?!vnd\.google\.colaboratory\.intrinsic)")
_LANGUAGE = re.compile(r"[\w+#-]+")
# Format 3 names an output's forms by these words, and not by media types.
_OLD_FORMS = {"text": "text/plain", "html": "text/html", "latex": "text/latex", "png": "image/png"}


def read(source: Source, options: Options) -> Reading:
    text, warnings = decoded(source.data, source.charset)
    try:
        notebook = json.loads(text.rstrip("\x1a"))
    except json.JSONDecodeError as error:
        message = f"It is not valid JSON, as a notebook is: {error}. Fix it."
        raise ExtractionError(ErrorCode.CORRUPT, message) from error
    if not isinstance(notebook, dict) or not notebook.keys() & {"cells", "worksheets"}:
        message = "It is JSON, but not a notebook: it has no cells. Read it with type=json."
        raise ExtractionError(ErrorCode.CORRUPT, message)
    metadata = notebook.get("metadata") or {}
    sheets = notebook.get("worksheets") or [notebook]
    cells = (cell for sheet in sheets for cell in sheet.get("cells") or ())
    language = _language(metadata)
    blocks = [block for cell in cells for block in _cell(cell, language)]
    return Reading(blocks, _properties(metadata, blocks), warnings)


def _language(metadata: Json) -> str:
    stated = (metadata.get("language_info") or {}).get("name")
    return stated or (metadata.get("kernelspec") or {}).get("language") or ""


def _properties(metadata: Json, blocks: list[Block]) -> dict[str, object]:
    headings = (plain(block.text) for block in blocks if isinstance(block, Heading))
    authors = metadata.get("authors") or []
    names = [each.get("name", "") if isinstance(each, dict) else str(each) for each in authors]
    return opening_of(blocks) | {
        "title": metadata.get("title") or next(headings, ""),
        "author": authors if isinstance(authors, str) else ", ".join(names),
    }


def _cell(cell: Json, language: str) -> Iterator[Block]:
    kind, text = cell.get("cell_type"), _joined(cell.get("source") or cell.get("input"))
    if kind == "markdown":
        yield from markdown_blocks(text)
    elif kind == "heading":
        yield Heading(text, cell.get("level") or 1)
    elif kind == "code":
        stated = str(cell.get("language") or language).lower()
        yield _code(text, stated if _LANGUAGE.fullmatch(stated) else "")
        yield from _outputs(cell.get("outputs") or [])
    else:
        yield _code(text)


def _outputs(outputs: list[Json]) -> Iterator[Block]:
    # A program's printing is stored in pieces, as it arrived.
    printed: list[str] = []
    for output in outputs:
        if output.get("output_type") == "stream":
            printed.append(_joined(output.get("text")))
            continue
        yield _terminal("".join(printed))
        printed = []
        if "ename" in output:
            lines = output.get("traceback") or [f"{output['ename']}: {output.get('evalue', '')}"]
            yield _terminal("\n".join(lines))
        else:
            old = {form: output[name] for name, form in _OLD_FORMS.items() if name in output}
            yield from _display(output.get("data") or old)
    yield _terminal("".join(printed))


def _display(forms: Json) -> list[Block]:
    """Return the richest of an output's forms that is text."""
    if "text/markdown" in forms:
        return markdown_blocks(_joined(forms["text/markdown"]))
    if "text/html" in forms and (blocks := fragment_blocks(_joined(forms["text/html"]))):
        return blocks
    if formula := _DISPLAYED_FORMULA.fullmatch(_joined(forms.get("text/latex")).strip()):
        return [Paragraph([formula_span(formula[1], is_display=True)])]
    if "application/json" in forms:
        return [_code(json.dumps(forms["application/json"], indent=2, ensure_ascii=False), "json")]
    text = _joined(forms.get("text/plain")).strip("\n")
    # Beside a picture or a widget, the plain form only names it.
    is_drawn = any(map(_DRAWN_FORM.match, forms))
    if is_drawn or _PLACEHOLDER.fullmatch(text):
        text = _joined(forms.get("text/latex"))
    return [_terminal(text)]


def _terminal(printed: str) -> Code:
    """Return what a terminal is left showing: a progress bar writes its line again and again."""
    lines = _ESCAPES.sub("", printed).split("\n")
    last_writings = (re.split("[\r\b]", line.rstrip("\r\b"))[-1] for line in lines)
    return _code("\n".join(last_writings))


def _code(text: str, language: str = "") -> Code:
    text = _LONG_WORD.sub(lambda word: "…" if is_base64(word[0]) else word[0], text)
    return Code(text.strip("\n").rstrip(), language)


def _joined(text: str | list[str] | None) -> str:
    return "".join(text or "").replace("\r\n", "\n")
