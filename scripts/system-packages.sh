#!/bin/sh
# Install those of the named programs that are missing. The cases below list the names.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

apt_packages="" brew_packages=""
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
        ;;
    *) echo "Unknown program: $program" >&2 && exit 2 ;;
    esac
done
[ -n "$apt_packages" ] || exit 0

if has apt-get; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    echo "Installing system packages with ${as_root:+sudo }apt-get:$apt_packages"
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-remove $apt_packages >/dev/null
elif has brew; then
    echo "Installing system packages with brew:$brew_packages"
    brew install $brew_packages
else
    echo "Neither apt-get nor brew is here. Please install:$apt_packages" >&2
    exit 1
fi
