#!/bin/sh
# Run the format and unit tests with the lowest versions that pyproject.toml allows.
set -eu

work=build/oldest
.venv/bin/uv venv --quiet --clear --python .venv/bin/python "$work"
.venv/bin/uv pip install --quiet --python "$work" --resolution lowest-direct --editable '.[browser]'
grep -iE '^(hypothesis|msgforge|psutil|pytest|pytest-xdist|pyyaml|trustme)==' requirements-dev.txt |
    .venv/bin/uv pip install --quiet --python "$work" --requirements -
"$work/bin/pytest" --numprocesses auto tests/formats tests/units
