#!/bin/sh
# Install those of the named programs that are missing. The cases below list the names.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

apt_packages="" brew_packages="" wants_shell=""
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
need() { apt_packages="$apt_packages $1" brew_packages="$brew_packages $2"; }
debian() { dpkg -s "$1" 2>/dev/null | grep -q '^Status: .* installed' || need "$1" "$1"; }

for program in "$@"; do
    case $program in
    tesseract) has tesseract || need tesseract-ocr tesseract ;;
    nginx) has nginx || [ -x /usr/sbin/nginx ] || need nginx-light nginx ;;
    german) need tesseract-ocr-deu tesseract-lang ;;
    php) for part in cli sqlite3 mbstring xml intl mysql gd; do debian "php-$part"; done ;;
    mariadb) debian mariadb-server-core && debian mariadb-client-core ;;
    fossil) has fossil || need fossil fossil ;;
    manuals) debian python3.11-doc && debian postgresql-doc-15 ;;
    reference) debian debian-reference-en ;;
    venv) need python3-venv python ;;
    chromium)
        has chromium || has chromium-browser || has google-chrome ||
            [ -d "/Applications/Google Chrome.app" ] || need chromium google-chrome
        has chromium-headless-shell || has chrome-headless-shell || wants_shell=yes
        ;;
    *) echo "Unknown program: $program" >&2 && exit 2 ;;
    esac
done

apt_install() {
    echo "Installing system packages with ${as_root:+sudo }apt-get: $*"
    $as_root apt-get update -qq &&
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-remove "$@" >/dev/null
}

if [ -z "$apt_packages" ]; then
    :
elif has apt-get; then
    apt_install $apt_packages
elif has brew; then
    echo "Installing system packages with brew:$brew_packages"
    brew install $brew_packages
else
    echo "Neither apt-get nor brew is here. Please install:$apt_packages" >&2
    exit 1
fi

# The headless shell only saves CPU, and only Debian packages it, so doing without it is no failure.
if [ -n "$wants_shell" ] && has apt-cache && apt-cache show chromium-headless-shell 2>/dev/null | grep -q .; then
    apt_install chromium-headless-shell || echo "Going on without Chromium's headless shell." >&2
fi
