#!/bin/sh
# Write the pinned exports of pyproject.toml.
set -eu

pin() {
    file=$1 && shift
    .venv/bin/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 \
        --no-header --no-annotate "$@" >"$file.draft"
    { echo "# Made by \`make lock\` from pyproject.toml." && cat "$file.draft" && echo "-e ."; } >"$file"
    rm "$file.draft"
}

pin requirements-dev.txt --extra browser --extra cluster --extra mcp --extra meaning \
    --extra parquet --extra dev
constraints=$(mktemp)
grep -v '^-e' requirements-dev.txt >"$constraints"
pin requirements.txt --constraints "$constraints"
rm "$constraints"
