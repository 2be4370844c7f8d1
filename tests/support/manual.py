"""Run the examples of a page of the manual, in their order and in one folder.

- An `sh` or `python` block is run. It must exit with 0, or with N if it opens as ```sh exit=N.
- A `text` block straight after it is its output, standard error included. Each line must be found,
  in that order. `…` stands for anything, and all runs of spaces are equal.
- No run may report a failure unless that output shows it. Each file named by -O must have content.
- A block that opens as ```python title="pipelines.py" is saved under that name, and is not run.
  A `toml` block without a title is jobs.toml.
- The test's server stands in for https://example.com, and for the tutorial's own server.
- Other blocks are left alone. Commands that install things or need other machines are `console`.
"""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .command import PROGRAM, environment

_BLOCK = re.compile(
    r"^```(?P<language>\w+)(?P<options>[^\n]*)\n(?P<text>.*?)^```"
    r"(?:\n+```text\n(?P<output>.*?)^```)?",
    re.S | re.M,
)
_TUTORIAL_ORIGIN = "http://127.0.0.1:8000"
_EXAMPLE_ORIGIN = "https://example.com"
_RUNNERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-uc"]}
# The summary lists each failure with its code. A record that was taken out of scope is none.
_TROUBLE = re.compile(r"Traceback|^  \S+ \[(?!out_of_scope)\w+\] |\bERROR\b|^Error:")
_WRITTEN = re.compile(r" -[oO] ([\w./-]+\.\w+)(?!\S)")


@dataclass
class Example:
    language: str
    text: str
    output: str
    file_name: str | None
    status: int


def examples(page):
    found = []
    for block in _BLOCK.finditer(page.replace(_TUTORIAL_ORIGIN, _EXAMPLE_ORIGIN)):
        options = dict(re.findall(r'(\w+)="?([^"\s]+)', block["options"]))
        file_name = options.get("title", "jobs.toml" if block["language"] == "toml" else None)
        if file_name or block["language"] in _RUNNERS:
            status = int(options.get("exit", 0))
            found.append(
                Example(block["language"], block["text"], block["output"] or "", file_name, status)
            )
    return found


def missing_line(expected, output):
    """The first expected line that the output lacks, if there is one."""
    lines = iter(output.splitlines())
    for wanted in _lines(expected):
        if not any(_matches(wanted, line) for line in lines):
            return wanted
    return None


def _lines(expected):
    return [line for line in expected.splitlines() if line.replace("…", "").strip()]


def _matches(wanted, line):
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in wanted.split("…"))
    return re.fullmatch(pattern, " ".join(line.split()))


def run(example, origin):
    """`origin` stands in for https://example.com."""
    text = example.text.replace(_EXAMPLE_ORIGIN, origin)
    assert not re.search(r"example\.(com|org|net)", text), "an example would request another host"
    if example.file_name:
        Path(example.file_name).parent.mkdir(parents=True, exist_ok=True)
        Path(example.file_name).write_text(text)
        return
    variables = environment(PYTHONUNBUFFERED="1")
    variables["PATH"] = f"{Path(PROGRAM).parent}:{variables['PATH']}"
    done = subprocess.run(
        [*_RUNNERS[example.language], text],
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    output = done.stdout.replace(origin, _EXAMPLE_ORIGIN)
    shown = f"\n{example.text}\ngave:\n{output}"
    assert done.returncode == example.status, shown
    assert (line := missing_line(example.output, output)) is None, f"No line {line!r}:{shown}"
    if not example.status:
        for line in filter(_TROUBLE.search, output.splitlines()):
            is_expected = any(_matches(wanted, line) for wanted in _lines(example.output))
            assert is_expected, f"Unexpected {line!r}:{shown}"
        for name in _WRITTEN.findall(text):
            # A night without changes rightly gives an empty feed.
            assert Path(name).stat().st_size or re.search("changes|--since", text), name
