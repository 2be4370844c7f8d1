#!/bin/sh
# Put what the real servers of tests/servers are made from into a folder. It needs Debian.
set -eu

folder=$1
sh "$(dirname "$0")/system-packages.sh" php mariadb manuals

download() {
    name=$1 && shift
    [ ! -d "$folder/$name" ] || return 0
    rm -rf "$folder/draft" && mkdir -p "$folder/draft"
    # The lists may be missing or old, and only a failure shows that.
    (cd "$folder/draft" && { apt-get download -qq "$@" 2>/dev/null || { update && apt-get download -qq "$@"; }; })
    mv "$folder/draft" "$folder/$name"
}
update() { $([ "$(id -u)" = 0 ] || echo sudo) apt-get update -qq; }

download mediawiki mediawiki mediawiki-classes
download dokuwiki dokuwiki libphp-simplepie php-geshi php-phpseclib php-random-compat
download wordpress wordpress wordpress-theme-twentytwentyone php-getid3
if [ ! -x "$folder/mkdocs/bin/mkdocs" ]; then
    python3 -m venv "$folder/mkdocs"
    "$folder/mkdocs/bin/pip" install --quiet --disable-pip-version-check 'mkdocs<2' 'mkdocs-material>=9.5,<10'
fi
