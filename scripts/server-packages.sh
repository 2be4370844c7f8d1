#!/bin/sh
# server-packages.sh FOLDER NAME...: put what the named servers of benchmarks/servers are made from
# into FOLDER, and install the programs that they need. It needs Debian.
set -eu

scripts=$(dirname "$0")
mkdir -p "$1" && folder=$(cd "$1" && pwd) && shift

system() { sh "$scripts/system-packages.sh" "$@"; }
update() { $([ "$(id -u)" = 0 ] || echo sudo) apt-get update -qq; }

# Each of these four fills the current folder.
debian() {
    # The lists may be missing or old, and only a failure shows that.
    apt-get download -qq "$@" 2>/dev/null || { update && apt-get download -qq "$@"; }
}
pypi() { python3 -m venv . && bin/pip install --quiet --disable-pip-version-check "$@"; }
conda_forge() { micromamba create --quiet --yes --prefix "$PWD/env" --channel conda-forge "$@"; }
node_modules() {
    # Debian 12's Node.js is too old for Docusaurus.
    conda_forge 'nodejs>=20,<27'
    echo '{"private": true}' >package.json
    PATH=$PWD/env/bin:$PATH npm install --no-audit --no-fund --silent --ignore-scripts "$@"
}

has_micromamba() {
    command -v micromamba >/dev/null && return
    echo "Going on without $name: it needs conda-forge, and micromamba is missing." && return 1
}

once() {
    [ ! -e "$folder/$name/complete" ] || return 0
    rm -rf "${folder:?}/$name" && mkdir "$folder/$name"
    (cd "$folder/$name"; "$@"; touch complete)
}

for name in "$@"; do
    case $name in
    mediawiki)
        system php
        once debian mediawiki mediawiki-classes
        ;;
    dokuwiki)
        system php
        once debian dokuwiki libphp-simplepie php-geshi php-phpseclib php-random-compat
        ;;
    wordpress)
        system php mariadb
        once debian wordpress wordpress-theme-twentytwentyone php-getid3
        ;;
    mkdocs) once pypi 'mkdocs<2' 'mkdocs-material>=9.5,<10' ;;
    spirit) once pypi 'django-spirit>=0.14.3,<0.15' ;;
    fossil) system fossil ;;
    gitea)
        has_micromamba || continue
        once conda_forge 'gitea=1.25'
        ;;
    docusaurus)
        has_micromamba || continue
        system chromium
        once node_modules @docusaurus/core@3 @docusaurus/preset-classic@3 react@19 react-dom@19 \
            swagger-ui-dist@5
        ;;
    spa)
        has_micromamba || continue
        system chromium
        once node_modules vue@3
        ;;
    *) echo "Unknown server: $name" >&2 && exit 2 ;;
    esac
done
