#!/bin/sh
# Install sitesheaf from a wheel and from a git URL, each with the pip that Python ships,
# and use it and each of its extras from another folder.
set -eu
unset PYTHONPATH PYTHONDONTWRITEBYTECODE

extras="browser cluster mcp meaning parquet"
project=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A repository of its own, so that changes that are not committed yet are checked too.
mkdir "$work/source"
git ls-files -z | xargs -0 tar -cf - | tar -xf - -C "$work/source"
git -C "$work/source" init --quiet
git -C "$work/source" add --all
git -C "$work/source" -c user.name=check -c user.email=check@localhost -c commit.gpgsign=false \
    commit --quiet --message check
.venv/bin/python -m pip wheel --quiet --disable-pip-version-check --no-deps \
    --wheel-dir "$work" "$work/source"
wheel=$(echo "$work"/*.whl)

# A subpackage that pyproject.toml does not list works in a checkout, and is missing here.
.venv/bin/python -m zipfile -l "$wheel" | awk '{print $1}' >"$work/packed"
for file in $(git ls-files __init__.py corpus crawler formats pipelines spiders); do
    grep -qx "sitesheaf/$file" "$work/packed" || { echo "The wheel lacks $file" && exit 1; }
done

grep -v '^-e' requirements-dev.txt >"$work/pins"
.venv/bin/python -c 'import sys, tests.support.model as m; m.write_model(sys.argv[1])' "$work/model"

enter() {
    mkdir "$work/$1"
    cd "$work/$1"
    "$project/.venv/bin/python" -m venv venv
    echo "From $1, with $(venv/bin/pip --version | cut -d' ' -f1,2):"
}

install() {
    venv/bin/pip install --quiet --disable-pip-version-check --no-compile \
        --constraint "$work/pins" "$1"
}

quietly() {
    "$@" >log 2>&1 || { cat log && exit 1; }
}

check_demo() {
    quietly venv/bin/python "$project/examples/demo.py"
    [ "$(grep -c '"success": true' demo-output/corpus.jsonl)" = 8 ]
    grep -q '<h2>Healthy</h2>' demo-output/report.html
    echo "  the demo works"
}

check_extra() {
    quietly venv/bin/python "$project/scripts/check_extra.py" "$1" demo-output/state-example
    echo "  the $1 extra works"
}

enter wheel
install "$wheel"
check_demo
for extra in $extras; do
    venv/bin/sitesheaf doctor | grep -q "^missing  The $extra extra" ||
        { echo "The $extra extra is there before it was installed" && exit 1; }
    install "${wheel}[$extra]"
    check_extra "$extra"
done
rm -rf venv

enter git
# The pip of Python 3.11 refuses a URL without a host after `name[extra] @`.
install "sitesheaf[$(echo "$extras" | tr ' ' ,)] @ git+file://localhost$work/source"
check_demo
for extra in $extras; do
    check_extra "$extra"
done
