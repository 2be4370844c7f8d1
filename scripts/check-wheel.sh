#!/bin/sh
# Build the wheel, install it alone, and run the demo with it from another folder.
set -eu

project=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/source"
git ls-files -z | xargs -0 tar -cf - | tar -xf - -C "$work/source"
.venv/bin/pip wheel --quiet --no-deps --wheel-dir "$work" "$work/source"

# A subpackage that pyproject.toml does not list works in a checkout, and is missing here.
.venv/bin/python -m zipfile -l "$work"/*.whl | awk '{print $1}' >"$work/packed"
for file in $(git ls-files crawler formats pipelines spiders); do
    grep -qx "sitesheaf/$file" "$work/packed" || { echo "The wheel lacks $file" && exit 1; }
done

grep -v '^-e' requirements.txt >"$work/pins"
.venv/bin/python -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --constraint "$work/pins" "$work"/*.whl
cd "$work"
venv/bin/python "$project/examples/demo.py" >/dev/null
[ "$(grep -c '"success": true' demo-output/corpus.jsonl)" = 8 ]
echo "The wheel harvests the example site."
